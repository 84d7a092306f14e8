//! The scripts in `lua/`, and the JSON request that each one takes.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use redis::cmd;
use serde::Serialize;

use super::fields::Fields;
use super::keys::{self, Keys};
use super::notes::Notes;
use super::ticks::{self, TickFields};
use super::{slots, usual};
use crate::lock::protocol::{Ask, Owner, Request};
use crate::lock::*;
use crate::sync::locked;

pub struct Script {
    pub source: &'static str,
    pub sha: &'static str,
    /// For each line of `source`: the index of its file among these words, and its number there.
    files: &'static str,
    origins: &'static [(u8, u16)],
}

include!(concat!(env!("OUT_DIR"), "/scripts.rs"));

impl Script {
    /// Replaces Redis's `user_script:LINE` in an error with the file and line as they were written.
    pub fn locate(&self, error: &str) -> String {
        let located = error.split_once("user_script:").and_then(|(_, rest)| {
            let (line, message) = rest.split_once(':')?;
            let (file, number) = self.origins.get(line.trim().parse::<usize>().ok()?.checked_sub(1)?)?;
            Some(format!("{}:{number}:{message}", self.files.split(' ').nth(usize::from(*file))?))
        });
        located.unwrap_or_else(|| error.into())
    }
}

/// The settings that go into requests.
#[derive(Clone)]
pub struct Options {
    pub prefix: Prefix,
    /// `None` for the default, and zero for no quiet at all.
    pub restart_guard: Option<Duration>,
    /// Of a `run` on these servers.
    pub default_lease: Lease,
    pub history: Duration,
    pub fleet: Option<String>,
    pub sudo_user: Option<String>,
    /// On a quorum, the name that this server takes if it cannot tell its own.
    pub offered_identity: Option<CallId>,
    /// Of this server, if the host keeps any.
    pub notes: Option<Arc<Mutex<Notes>>>,
}

pub struct Invocation {
    pub script: &'static Script,
    pub keys: Vec<String>,
    pub request: String,
    pub extra: Extra,
}

/// ARGV[3] names it, and its values follow.
pub enum Extra {
    None,
    /// Such as kept output, which JSON could not carry.
    Bytes(Arc<[u8]>),
    Usual(Vec<String>),
}

/// How a script that only reads is sent, where the usual way is refused.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub access: Access,
    /// A Cluster then runs a script only if one node has all the keys that it declares.
    pub slot_is_moving: bool,
}

/// EVAL takes the right to write each key that it declares.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Access {
    #[default]
    ReadWrite,
    ReadOnly,
    /// For a user who may not call EVAL_RO either. Redis then checks each command by itself.
    Undeclared,
}

/// What is sent for a request.
pub enum Wire {
    Script(Invocation),
    /// BLPOP.
    Listen {
        key: String,
        time: Duration,
    },
}

pub fn encode(request: &Request, options: &Options) -> Wire {
    let (keys, fields) = (Keys::new(&options.prefix, &request.name), call_fields(request));
    let ttl = |lease: &Option<Lease>| lease.map(Lease::length);
    let sudo_user = &options.sudo_user;
    let (script, claim, fields) = match &request.ask {
        Ask::Listen(time) => return Wire::Listen { key: keys.wake(&request.call), time: *time },
        Ask::CheckIn => {
            let (keys, call) = (keys.of_waiter(&request.call), request.call.as_str().into());
            return Wire::Script(Invocation { script: &CHECK_IN, keys, request: call, extra: Extra::None });
        }
        Ask::Acquire { claim, careful, may_queue, arrival, slot } => {
            let fleet = FleetMark::of(&request.name, options);
            let fields = fields.with("careful", careful).with("queue", may_queue).with("slot", slot);
            (&ACQUIRE, Some(claim), fields.with_digits("arrival", arrival.map(|time| time.0)).with("fleet", &fleet))
        }
        Ask::Confirm { claim, offer, fence, unsure } => {
            let fields = fields.with("granted", &offer.token).with("member_kind", &offer.kind).with("unsure", unsure);
            (&CONFIRM, Some(claim), fields.with_digits("offered", offer.fence.0).with_digits("fence", fence.0))
        }
        Ask::Start { claim, unsure } => (&START, Some(claim), fields.with("unsure", unsure)),
        Ask::Peek { claim, ready, gives_up } => {
            (&PEEK, Some(claim), fields.with("ready", ready).with("gives_up", gives_up))
        }
        Ask::Undo { claim, leave } => (&WITHDRAW, Some(claim), fields.with("undo", &true).with("leave", leave)),
        Ask::Withdraw(claim) => (&WITHDRAW, Some(claim), fields),
        Ask::Renew(claim) => (&RENEW, Some(claim), fields),
        Ask::Restore { owner, grant, confirmed } => {
            let fields = fields.with("member_kind", &grant.kind).with("record", &grant.record);
            let fields = fields.with("confirmed", confirmed);
            match owner {
                Owner::Claim(claim) => (&RESTORE, Some(claim), fields),
                Owner::Plain { claim, left } => (&RESTORE, Some(claim), fields.with_time("left", *left)),
                Owner::Token(lease) => (&RESTORE, None, fields.with("kind", &Kind::Plain).with_time("ttl", ttl(lease))),
            }
        }
        Ask::Release { claim, account, may_restore } => {
            (&RELEASE, Some(claim), with_account(fields, account).with("may_restore", may_restore))
        }
        Ask::RenewToken { token, lease } => {
            (&RENEW_TOKEN, None, fields.with("token", token).with_time("ttl", ttl(lease)))
        }
        Ask::ReleaseToken { token, terms } => {
            let fields = fields.with("token", token).with("is_cleanup", &terms.is_cleanup);
            (&RELEASE_TOKEN, None, fields.with("stated", &terms.stated))
        }
        Ask::Evict(order) => {
            let fields = fields.with("fences", &Vec::from_iter(order.fences.iter().map(Fence::to_string)));
            let fields = fields.with("digest", &order.foreign).with("at_once", &order.at_once);
            (&EVICT, None, fields.with("eviction", &order.eviction).with("sudo_user", sudo_user))
        }
        Ask::Clear { keep_key } => (&CLEAR, None, fields.with("keep_key", keep_key)),
        Ask::Gate { lift, add, resumed_by } => {
            let pause = add.as_ref().map(|order| PauseFields {
                by: &order.by,
                reason: &order.reason,
                lasts: order.lasts.map(|time| time.as_millis() as u64),
            });
            let fields = fields.with("lift", lift).with("pause", &pause);
            (&GATE, None, fields.with("resumed_by", resumed_by).with("sudo_user", sudo_user))
        }
    };
    let keys = if matches!(request.ask, Ask::Renew(_)) { keys.of_holds() } else { keys.with_receipt(&request.call) };
    let is_acquire = matches!(request.ask, Ask::Acquire { .. });
    let notes = options.notes.as_ref().filter(|_| is_acquire).map(|notes| locked(notes).quote(&request.name));
    let extra = match &request.ask {
        Ask::Release { account: Account { output: Some(output), .. }, .. } => Extra::Bytes(output.clone()),
        _ => usual::values(request, options, notes.as_ref()).map_or(Extra::None, Extra::Usual),
    };
    let history = claim.map_or(options.history, |claim| ticks::history_for(claim, options.history));
    let fields = claim.into_iter().fold(fields.with("notes", &notes), |fields, claim| with_claim(fields, claim));
    Wire::Script(Invocation { extra, ..Invocation::new(script, keys, with_settings(fields, options, history)) })
}

/// The name that a server must be marked with, and where a lock's script finds it.
#[derive(Serialize)]
pub(super) struct FleetMark<'a> {
    pub name: &'a str,
    pub key: String,
    pub slot_key: String,
}

impl<'a> FleetMark<'a> {
    pub fn of(lock: &LockName, Options { fleet, prefix, .. }: &'a Options) -> Option<Self> {
        let name = fleet.as_deref()?;
        let slot = slots::slot_of(&prefix.key(lock));
        Some(Self { name, key: keys::mark(prefix, None), slot_key: keys::mark(prefix, Some(slot)) })
    }
}

#[derive(Serialize)]
struct PauseFields<'a> {
    by: &'a str,
    reason: &'a Option<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lasts: Option<u64>,
}

/// What every script about a lock gets.
pub(super) fn with_settings(fields: Fields, options: &Options, history: Duration) -> Fields {
    fields
        .with_time("history", history)
        .with_time("guard", options.restart_guard)
        .with_time("default_lease", options.default_lease.length())
        .with("quorum", &options.offered_identity)
}

fn call_fields(request: &Request) -> Fields {
    Fields::default()
        .with("call", &request.call)
        .with("round", &request.round)
        .with("gathering", &request.gathering)
        .with_digits("met", request.met.map(|time| time.0))
        .with_digits("looked", request.looked.map(|time| time.0))
        .with("began", &request.began)
        .with_time("waited", request.waited)
        .with_time("timeout", request.timeout)
}

fn with_claim(fields: Fields, claim: &Claim) -> Fields {
    fields
        .with("token", &claim.token)
        .with("kind", &claim.kind)
        .with("mode", claim.mode.word())
        .with("slots", &claim.mode.slots())
        .with_time("ttl", claim.lease.length())
        .with("who", &claim.who)
        .with("inherited", &claim.inherited)
        .with("must_join", &claim.must_join)
        .with("tick", &claim.tick.as_ref().map(TickFields::of))
        .with("until_success", &claim.tick.as_ref().is_some_and(|rule| rule.until_success))
        .with_time("at_least", claim.hold_at_least)
        .with("revision", &claim.revision.map(|revision| revision.to_string()))
        .with("pause_on_failure", &claim.pause_on_failure)
        .with("despite_pause", &claim.despite_pause)
        .with("command", &claim.command.as_ref().filter(|_| !claim.inherited.is_empty()))
        .with("attempts", &claim.tick.as_ref().and_then(|rule| rule.attempts))
        .with_time("overdue_after", claim.overdue_after)
        .with("version", env!("CARGO_PKG_VERSION"))
}

fn with_account(fields: Fields, Account { ending, eviction, .. }: &Account) -> Fields {
    let (outcome, exit_code) = match *ending {
        _ if eviction.is_some() => (Outcome::Evicted, None),
        Ending::Exited(code) | Ending::NotStarted(code) => (Outcome::Exited, Some(code)),
        Ending::TimedOut => (Outcome::TimedOut, None),
        Ending::Expired => (Outcome::Expired, None),
        Ending::Released => (Outcome::Released, None),
    };
    fields
        .with("outcome", &outcome)
        .with("exit_code", &exit_code)
        .with("not_started", &matches!(ending, Ending::NotStarted(_)))
        .with("eviction", eviction)
}

impl Invocation {
    pub(super) fn new(script: &'static Script, keys: Vec<String>, request: Fields) -> Self {
        Self { script, keys, request: request.into_text(), extra: Extra::None }
    }

    /// Such a script can be sent in any `Manner`. The mark's is refused if it does write.
    pub fn only_reads(&self) -> bool {
        [&INSPECT, &ENTRIES, &OUTPUT, &NAMES, &MARK].into_iter().any(|reader| std::ptr::eq(self.script, reader))
    }

    pub fn packed(&self) -> Vec<u8> {
        self.packed_in(Manner::default(), false)
    }

    /// For a server that does not have the script. It keeps it from then on.
    pub fn packed_with_source(&self) -> Vec<u8> {
        self.packed_in(Manner::default(), true)
    }

    pub fn packed_in(&self, manner: Manner, with_source: bool) -> Vec<u8> {
        let mut command = cmd(match (manner.access, with_source) {
            (Access::ReadOnly, false) => "EVALSHA_RO",
            (Access::ReadOnly, true) => "EVAL_RO",
            (_, false) => "EVALSHA",
            (_, true) => "EVAL",
        });
        let (declared, news) = match &self.keys[..] {
            _ if manner.access == Access::Undeclared => (&[][..], ""),
            // The second key is the one that has the record.
            [_, record, ..] if manner.slot_is_moving => (std::slice::from_ref(record), "slot is moving"),
            // To a user who is refused INFO, that is the only sign of a restart.
            all if with_source && std::ptr::eq(self.script, &ACQUIRE) => (all, "acquire was unknown"),
            all => (all, ""),
        };
        command.arg(if with_source { self.script.source } else { self.script.sha });
        command.arg(declared.len()).arg(declared).arg(&self.request).arg(news);
        match &self.extra {
            Extra::None if declared.len() < self.keys.len() => command.arg("keys").arg(&self.keys),
            Extra::None => &mut command,
            Extra::Bytes(bytes) => command.arg("bytes").arg(&**bytes),
            Extra::Usual(values) => command.arg("usual").arg(values),
        }
        .get_packed_command()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_a_script_is_traced_to_its_source() {
        // The first line has Dragonfly's flags, which build.rs adds.
        for (text, line) in ACQUIRE.source.lines().zip(1..).skip(1) {
            let located = ACQUIRE.locate(&format!("ERR user_script:{line}: oops"));
            let [file, number, " oops"] = located.split(':').collect::<Vec<_>>()[..] else { panic!("{located}") };
            let written = std::fs::read_to_string(format!("src/store/scripts/lua/{file}")).unwrap();
            let written = written.lines().nth(number.parse::<usize>().unwrap() - 1).unwrap();
            assert!(text.contains(written.trim().trim_start_matches("local ")), "{located}: {text}");
        }
    }
}
