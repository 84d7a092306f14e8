//! What a script sees of Redis: `KEYS`, `ARGV`, `redis` and `cjson`. All servers of a thread share
//! one interpreter, in which a script can leave nothing behind.

use std::cell::RefCell;
use std::ffi::c_int;

use super::stack::{Function, Slot, Stack};
use super::{Reply, Server, cjson, commands};

/// As in Redis, a script may neither make a global nor read one that is missing. The clock and
/// chance are taken away too, since they would not replay.
const SANDBOX: &str = "
    function redis.error_reply(text) return { err = text } end
    function redis.status_reply(text) return { ok = text } end
    os, io, debug, package, require, dofile, loadfile, print, math.random = nil
    setmetatable(_G, {
      __index = function(_, name) error('Script attempted to access nonexistent global variable ' .. name, 2) end,
      __newindex = function() error('Attempt to modify a readonly table', 2) end,
    })";

thread_local! {
    static STACK: Stack = open();
    /// The server whose script is running.
    static SERVER: RefCell<Server> = RefCell::default();
    static PROBED: RefCell<Vec<bool>> = RefCell::default();
}

/// Good on the thread that compiled it.
pub struct Compiled(c_int);

impl Drop for Compiled {
    fn drop(&mut self) {
        STACK.with(|stack| stack.discard(self.0));
    }
}

/// The numbers of the probes that have met the value which they do not expect, since the last call.
pub fn take_probed() -> Vec<usize> {
    PROBED.take().into_iter().enumerate().filter_map(|(number, has_met)| has_met.then_some(number)).collect()
}

/// What lies between a script's usual case and its `return run_...` only defines functions, so that is run just once.
pub fn compile(source: &str) -> Compiled {
    let usual_end = source.find("\nuntil true\n").map_or(0, |at| at + "\nuntil true".len());
    let (usual, source) = source.split_at(usual_end);
    let (definitions, body) = source.split_at(source.rfind("\nreturn run_").unwrap_or(0));
    let function = format!("{definitions} return function() {usual} leave_usual_path() {body} end");
    STACK.with(|stack| {
        let compiles = stack.run(&function, c"@user_script");
        assert!(compiles, "a script does not compile: {:?}", read_reply(*stack));
        Compiled(stack.keep())
    })
}

pub fn eval(
    server: &mut Server,
    script: &Compiled,
    keys: &[impl AsRef<[u8]>],
    arguments: &[impl AsRef<[u8]>],
) -> Reply {
    let stack = STACK.with(|stack| *stack);
    set_global_list(stack, "KEYS", keys);
    set_global_list(stack, "ARGV", arguments);
    SERVER.with_borrow_mut(|running| std::mem::swap(running, server));
    let succeeded = stack.call(script.0);
    SERVER.with_borrow_mut(|running| std::mem::swap(running, server));
    let reply = match read_reply(stack) {
        Reply::Bulk(error) if !succeeded => Reply::Error(format!("ERR {}", String::from_utf8_lossy(&error))),
        reply => reply,
    };
    stack.set_top(0);
    reply
}

fn open() -> Stack {
    let stack = Stack::open();
    let push_library = |functions: &[(&str, Function)]| {
        stack.push(Slot::Table);
        for (name, function) in functions {
            stack.push(Slot::Text(name.as_bytes()));
            stack.push_function(*function);
            stack.set_field();
        }
    };
    push_library(&[("call", call), ("pcall", protected_call), ("sha1hex", sha1hex)]);
    stack.set_global("redis");
    push_library(&[("encode", cjson::encode), ("decode", cjson::decode)]);
    stack.push(Slot::Text(b"null"));
    stack.push(Slot::Null);
    stack.set_field();
    stack.set_global("cjson");
    stack.push_function(probe);
    stack.set_global("probe");
    stack.push_function(leave_usual_path);
    stack.set_global("leave_usual_path");
    assert!(stack.run(SANDBOX, c"sandbox"));
    stack.set_top(0);
    stack
}

fn set_global_list(stack: Stack, name: &str, items: &[impl AsRef<[u8]>]) {
    stack.push_table(items.len(), 0);
    for (index, item) in items.iter().enumerate() {
        stack.push(Slot::Text(item.as_ref()));
        stack.set_item(index + 1);
    }
    stack.set_global(name);
}

fn call(stack: Stack) -> Result<(), String> {
    match run_command(stack) {
        Reply::Error(error) => return Err(error),
        reply => push_reply(stack, &reply),
    }
    Ok(())
}

fn protected_call(stack: Stack) -> Result<(), String> {
    push_reply(stack, &run_command(stack));
    Ok(())
}

fn run_command(stack: Stack) -> Reply {
    for index in 1..=stack.top() {
        if let Slot::Number(number) = stack.get(index) {
            let mut text = Vec::new();
            cjson::print_number(&mut text, number, 17);
            stack.push(Slot::Text(&text));
            stack.replace(index);
        }
    }
    let word = |index| if let Slot::Text(word) = stack.get(index) { Some(word) } else { None };
    match (1..=stack.top()).map(word).collect::<Option<Vec<_>>>() {
        Some(words) => SERVER.with_borrow_mut(|server| commands::run(server, &words)),
        None => Reply::Error("ERR Lua redis lib command arguments must be strings or integers".into()),
    }
}

/// `probe(value, number, expected)` returns the value.
fn probe(stack: Stack) -> Result<(), String> {
    let (Slot::Number(number), Slot::Boolean(expected)) = (stack.get(2), stack.get(3)) else { unreachable!() };
    if matches!(stack.get(1), Slot::Nil | Slot::Boolean(false)) == expected {
        PROBED.with_borrow_mut(|probed| {
            probed.resize(probed.len().max(number as usize + 1), false);
            probed[number as usize] = true;
        });
    }
    stack.set_top(1);
    Ok(())
}

fn leave_usual_path(stack: Stack) -> Result<(), String> {
    SERVER.with_borrow_mut(|server| {
        server.took_general_path = true;
        server.log.clear();
    });
    stack.push(Slot::Nil);
    Ok(())
}

fn sha1hex(stack: Stack) -> Result<(), String> {
    let Slot::Text(text) = stack.get(1) else { return Err("sha1hex takes a string".into()) };
    stack.push(Slot::Text(sha1_smol::Sha1::from(text).digest().to_string().as_bytes()));
    Ok(())
}

fn push_reply(stack: Stack, reply: &Reply) {
    match reply {
        Reply::Nil => stack.push(Slot::Boolean(false)),
        Reply::Integer(number) => stack.push(Slot::Number(*number as f64)),
        Reply::Bulk(text) => stack.push(Slot::Text(text)),
        Reply::Status(text) | Reply::Error(text) => {
            stack.push_table(0, 1);
            stack.push(Slot::Text(if matches!(reply, Reply::Status(_)) { b"ok" } else { b"err" }));
            stack.push(Slot::Text(text.as_bytes()));
            stack.set_field();
        }
        Reply::Array(items) => {
            stack.push_table(items.len(), 0);
            for (index, item) in items.iter().enumerate() {
                push_reply(stack, item);
                stack.set_item(index + 1);
            }
        }
    }
}

/// What Redis makes of the value on top.
fn read_reply(stack: Stack) -> Reply {
    match stack.get(-1) {
        Slot::Text(text) => Reply::Bulk(text.into()),
        Slot::Number(number) => Reply::Integer(number as i64),
        Slot::Boolean(true) => Reply::Integer(1),
        Slot::Table if stack.grow() => read_table(stack, stack.top()),
        _ => Reply::Nil,
    }
}

fn read_table(stack: Stack, table: c_int) -> Reply {
    let text_of = |field| {
        stack.push_field(table, field);
        let text = if let Slot::Text(text) = stack.get(-1) { Some(String::from_utf8_lossy(text).into()) } else { None };
        stack.pop();
        text
    };
    let item = |position| {
        stack.push_item(table, position);
        let item = (!matches!(stack.get(-1), Slot::Nil)).then(|| read_reply(stack));
        stack.pop();
        item
    };
    let message = text_of("err").map(Reply::Error).or_else(|| text_of("ok").map(Reply::Status));
    message.unwrap_or_else(|| Reply::Array((1..).map_while(item).collect()))
}
