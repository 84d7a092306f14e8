//! `--json`. Scripts depend on these fields: add some, but change or remove none.

use std::time::Duration;

use serde_json::{Value, json};

use super::is_unsafe;
use crate::lock::{Grant, Holder, LockName, LockView, Mode, Prefix, Run, ServerTime, Waiter};

pub fn grant(name: &LockName, grant: &Grant) -> String {
    text(
        &json!({ "name": name, "token": grant.token, "fence": grant.fence.0, "slot": grant.slot, "expires_at": time(grant.expires_at) }),
    ) + "\n"
}

pub fn status(views: &[LockView], prefix: &Prefix) -> String {
    // Lock by lock, since a tree of them all would take many times the memory of its text.
    let locks: Vec<_> = views.iter().map(|view| text(&lock(view, prefix))).collect();
    format!("{{\"locks\":[{}]}}\n", locks.join(","))
}

fn lock(view: &LockView, prefix: &Prefix) -> Value {
    let mut lock = json!({
        "name": view.name,
        "key": prefix.key(&view.name),
        "state": if view.is_held() { "held" } else { "free" },
        "mode": view.mode().map(Mode::word),
        "slots": view.mode().and_then(Mode::slots),
        "last_success_at": view.last_success.map(time),
        "holders": view.holders.iter().map(holder).collect::<Value>(),
        "waiters": view.waiters.iter().map(waiter).collect::<Value>(),
        "runs": view.runs.iter().map(run).collect::<Value>(),
    });
    if !view.servers.is_empty() {
        lock["servers"] = view
            .servers
            .iter()
            .map(|server| json!({ "server": server.server, "state": server.state.word(), "agrees": server.agrees }))
            .collect();
    }
    lock
}

fn holder(holder: &Holder) -> Value {
    let hold = holder.hold();
    let who = hold.map(|hold| &hold.who);
    json!({
        "user": who.map(|who| &who.user),
        "host": who.map(|who| &who.host),
        "pid": who.map(|who| who.pid),
        "program": who.map(|who| &who.program),
        "message": who.map(|who| &who.message),
        "fence": holder.fence().map(|fence| fence.0),
        "slot": hold.map(|hold| hold.slot),
        "foreign": hold.is_none(),
        "acquired_at": hold.map(|hold| time(hold.acquired_at)),
        "expires_in_ms": holder.expires_in().map(milliseconds),
    })
}

fn waiter(Waiter { who, waiting, .. }: &Waiter) -> Value {
    json!({ "user": who.user, "host": who.host, "pid": who.pid, "message": who.message, "waiting_ms": milliseconds(*waiting) })
}

fn run(run: &Run) -> Value {
    json!({
        "user": run.who.user,
        "host": run.who.host,
        "message": run.who.message,
        "fence": run.fence.0,
        "outcome": run.outcome,
        "exit_code": run.exit_code,
        "started_at": time(run.started_at),
        "duration_ms": milliseconds(run.duration),
        "evicted_by": run.evicted.as_ref().map(|eviction| &eviction.by),
        "reason": run.evicted.as_ref().map(|eviction| &eviction.reason),
    })
}

fn time(time: ServerTime) -> String {
    humantime::format_rfc3339_millis(time.as_system_time()).to_string()
}

fn milliseconds(duration: Duration) -> u64 {
    duration.as_millis() as u64
}

/// JSON allows some characters that a terminal acts on, so those are escaped too.
fn text(value: &Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        if is_unsafe(character) { text += &format!("\\u{:04x}", u32::from(character)) } else { text.push(character) }
    }
    text
}
