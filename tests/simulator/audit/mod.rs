//! Runs one script on one server, and checks what shows there and then: the stored record, the usual path, and the cost.

mod layout;
pub mod sweep;
mod usual;

use redflock::store::scripts::requests::{Invocation, Options, Script};

use crate::history::Invariant;
use crate::server::{Reply, Server};
use crate::world::{Scripts, unpack};

/// What has befallen a server's keys, beside redflock's scripts.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Condition {
    Intact,
    /// Any key may be missing, and the lock's own may be another program's.
    Lossy,
    Spoiled,
}

/// A server at one moment, and the scripts that it is sent.
pub struct Bench<'a> {
    pub server: &'a mut Server,
    pub scripts: &'a Scripts,
    pub now: u64,
}

impl Bench<'_> {
    /// `words` are those of EVAL or EVALSHA.
    pub fn eval(&mut self, script: &'static Script, words: &[Vec<u8>]) -> Reply {
        let declared = str::from_utf8(&words[2]).unwrap().parse().unwrap();
        let (keys, arguments) = words[3..].split_at(declared);
        self.server.eval(self.now, &self.scripts.compiled(script), keys, arguments)
    }

    pub fn invoke(&mut self, invocation: &Invocation) -> Reply {
        self.eval(invocation.script, &unpack(&invocation.packed()))
    }

    /// For a script that writes. Also returns what is wrong.
    pub fn audit(
        &mut self,
        invocation: &Invocation,
        words: &[Vec<u8>],
        options: &Options,
        condition: Condition,
    ) -> (Reply, Option<(Invariant, String)>) {
        if condition == Condition::Spoiled {
            return (self.eval(invocation.script, words), None);
        }
        let general = usual::without_usual_values(words, invocation.keys.len());
        let twin = general.map(|words| (self.server.clone(), words));
        let reply = self.eval(invocation.script, words);
        let Some(key) = invocation.keys.first().filter(|_| has_committed(&reply)) else { return (reply, None) };
        let difference = || {
            let (mut server, words) = twin.filter(|_| !self.server.took_general_path)?;
            let mut twin = Bench { server: &mut server, ..*self };
            let general = twin.eval(invocation.script, words);
            let usual = &mut Bench { server: &mut self.server.clone(), ..*self };
            usual::difference(key, options, (usual, &reply), (&mut twin, &general))
        };
        let layout = layout::check(&self.server.keys, key, condition).err().map(|what| (Invariant::Layout, what));
        let finding = layout
            .or_else(|| Some((Invariant::UsualCase, difference()?)))
            .or_else(|| Some((Invariant::Cost, repeated_read(self.server)?)));
        (reply, finding)
    }
}

fn has_committed(reply: &Reply) -> bool {
    let Reply::Bulk(text) = reply else { return false };
    let text = str::from_utf8(text).unwrap_or_default();
    text.starts_with('{') && !["\"damaged\"", "\"unmarked\"", "\"left_alone\""].iter().any(|kind| text.contains(kind))
}

/// A script keeps what it has read of a hold, a step, a waiter and the server.
fn repeated_read(server: &Server) -> Option<String> {
    let is_kept = |command: &&str| {
        let has = |parts: &[&str]| parts.iter().any(|part| command.contains(part));
        match command.split(' ').next() {
            Some("HGET") => has(&[" hold:", " step:", " lifted", ":waiters "]),
            Some("PTTL") => has(&[":here:"]),
            Some("ZRANGEBYSCORE") => command.ends_with(" -1"),
            name => name == Some("INFO"),
        }
    };
    let mut reads = Vec::from_iter(server.sent().filter(is_kept));
    reads.sort_unstable();
    reads.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| format!("it sent `{}` twice", pair[0]))
}
