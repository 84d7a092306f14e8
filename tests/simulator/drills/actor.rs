//! One call in a drill: what its words ask for, and what it has heard. It is as a client, but decides nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use redflock::lock::protocol::{Ask, Heard, Offer, Owner, Request, Round};
use redflock::lock::*;
use redflock::schedule::Schedule;
use redflock::store::scripts::requests::{Invocation, Options};

use super::Words;
use crate::scenario::{TIMEOUT, millis, seconds};
use crate::world::{EPOCH, call_id};

/// These stay with the call. All other words are for one request.
pub const LASTING: &str = "lock host program notes quorum guard history fleet token plain pid shared slots ttl in step \
    within every cron tz zone-given missed-after lead command quiet until-success attempts at-least revision \
    pause-on-failure despite-pause overdue";

#[derive(Default)]
pub struct Actor {
    pub name: String,
    pub words: Words,
    round: u32,
    met: Option<ServerInstant>,
    looked: Option<ServerInstant>,
    arrival: Option<ServerInstant>,
    offer: Option<Offer>,
    grant: Option<Grant>,
    /// Of its last offer or grant.
    pub fence: Option<Fence>,
    /// The last request of each verb, to be sent again.
    pub sent: BTreeMap<String, Arc<(Request, Invocation)>>,
}

pub fn lock_of(words: &Words) -> LockName {
    words.get("lock").unwrap_or("job").parse().unwrap()
}

pub fn options_of(words: &Words) -> Options {
    Options {
        prefix: "lock:".parse().unwrap(),
        restart_guard: words.time("guard"),
        default_lease: Lease::RENEWED_DEFAULT,
        history: words.time("history").unwrap_or(seconds(3600)),
        fleet: words.get("fleet").map(String::from),
        sudo_user: None,
        offered_identity: words.has("quorum").then(|| call_id("s0".into())),
        notes: None,
    }
}

impl Actor {
    pub fn named(name: String, words: Words) -> Self {
        Self { name, words, ..Self::default() }
    }

    pub fn hear(&mut self, heard: &Heard) {
        (self.met, self.looked) = (self.met.or(heard.now), heard.now.or(self.looked));
        self.arrival = self.arrival.or(heard.reply.busy().and_then(|busy| busy.arrival));
        if let Some(offer) = heard.reply.offer() {
            (self.offer, self.fence) = (Some(offer.clone()), Some(offer.fence));
        } else if let Some(grant) = heard.reply.grant() {
            (self.grant, self.fence) = (Some(grant.clone()), Some(grant.fence));
        }
    }

    pub fn next_round(&mut self) {
        self.round += 1;
    }

    /// `others` are the calls that the word `of` names.
    pub fn request(&self, verb: &str, words: &Words, others: &[&Self], now: u64) -> Request {
        let is_taking = ["acquire", "confirm", "start", "peek", "undo", "withdraw"].contains(&verb);
        let began = words.time("began").map(|time| ServerTime((EPOCH + time).as_millis() as u64));
        let began = began.or(self.met.map(|met| ServerTime(met.0 / 1000)));
        Request {
            name: lock_of(words),
            call: call_id(self.name.clone()),
            ask: self.ask(verb, words, others, ServerTime(self.met.map_or(now, |met| met.0) / 1000)),
            round: is_taking.then(|| Round(words.parse("round").unwrap_or(self.round))),
            gathering: words.has("gathering"),
            looked: if words.has("stale") { self.looked } else { Some(ServerInstant(now)) },
            met: self.met,
            began: began.filter(|_| !words.has("first")),
            waited: began.map_or(Duration::ZERO, |began| ServerTime(now / 1000).since(began)),
            timeout: TIMEOUT,
        }
    }

    fn ask(&self, verb: &str, words: &Words, others: &[&Self], began: ServerTime) -> Ask {
        let (claim, has) = (Arc::new(self.claim(words, began)), |word| words.has(word));
        let (token, lease) = (claim.token.clone(), words.time("for").and_then(|time| Lease::new(time).ok()));
        let (name, call) = (claim.name.clone(), claim.call.clone());
        let instant = |word| words.time(word).map(|time| (EPOCH + time).as_micros() as u64);
        let eviction = Eviction { by: self.name.clone(), reason: None };
        match verb {
            "acquire" => {
                let careful = has("careful") || has("quorum") || !claim.is_plain_run();
                let (arrival, slot) = (instant("arrival").map(ServerInstant).or(self.arrival), words.parse("slot"));
                Ask::Acquire { claim, careful, may_queue: has("queue"), arrival, slot }
            }
            "confirm" => {
                let offer = self.offer.clone().expect("an offer");
                let fence = instant("fence").map(Fence).or(others.first().and_then(|other| other.fence));
                Ask::Confirm { claim, fence: fence.unwrap_or(offer.fence), offer, unsure: has("unsure") }
            }
            "start" => Ask::Start { claim, unsure: has("unsure") },
            "peek" => Ask::Peek { claim, ready: has("ready"), gives_up: has("gives-up") },
            "undo" => Ask::Undo { claim, leave: has("leave") },
            "withdraw" => Ask::Withdraw(claim),
            "check-in" => Ask::CheckIn,
            "renew" => Ask::Renew(claim),
            "restore" => {
                let grant = others.first().unwrap_or(&self).grant.clone().expect("a grant");
                let owner = match words.time("left") {
                    Some(left) => Owner::Plain { claim, left },
                    None if has("by-token") => Owner::Token(lease),
                    None => Owner::Claim(claim),
                };
                Ask::Restore { owner, grant, confirmed: has("confirmed") }
            }
            "release" => {
                let ending = match words.parse("exit") {
                    Some(code) => Ending::Exited(code),
                    None if has("not-started") => Ending::NotStarted(127),
                    None if has("timed-out") => Ending::TimedOut,
                    None if has("pid") => Ending::Released,
                    None => Ending::Exited(0),
                };
                let output = words.get("output").map(|text| text.as_bytes().into());
                let account = Account { ending, output, eviction: has("evicted").then_some(eviction) };
                Ask::Release { claim, account, may_restore: has("may-restore") }
            }
            "renew-token" => Ask::RenewToken { token, lease },
            "release-token" => {
                let stated = words.get("outcome").map(|word| serde_json::from_value(word.into()).unwrap());
                Ask::ReleaseToken { token, terms: ReleaseTerms { is_cleanup: has("if-held"), stated } }
            }
            "evict" => {
                let fences = others.iter().map(|other| other.fence.expect("a fence")).collect();
                let foreign = words.get("foreign").map(|value| sha1_smol::Sha1::from(value).digest().to_string());
                Ask::Evict(Arc::new(EvictionOrder { name, call, fences, foreign, at_once: has("now"), eviction }))
            }
            "clear" => Ask::Clear { keep_key: false },
            "pause" | "resume" | "inquire" => {
                let (by, lasts) = (self.name.clone(), words.time("for"));
                let order = PauseOrder { name, call, by: by.clone(), sudo_user: None, reason: None, lasts };
                let lift = words.list("ids").map(|id| PauseId(id.into())).collect();
                let (add, resumed_by) = ((verb == "pause").then(|| order.into()), (verb == "resume").then_some(by));
                Ask::Gate { lift, add, resumed_by }
            }
            _ => panic!("{verb} is no verb"),
        }
    }

    fn claim(&self, words: &Words, began: ServerTime) -> Claim {
        let has = |word| words.has(word);
        let kind = [("plain", Kind::Plain), ("pid", Kind::Pid)].into_iter().find(|(word, _)| has(word));
        let who = Who {
            user: self.name.clone(),
            sudo_user: None,
            host: words.get("host").unwrap_or("h").into(),
            pid: 2,
            program: words.get("program").map(String::from),
            message: None,
        };
        let lease = Lease::new(words.time("ttl").unwrap_or(seconds(30))).unwrap();
        let inherited = words.get("in").or(words.get("step"));
        let command = CommandDigest::of(&[words.get("command").unwrap_or_default().into()]);
        Claim {
            call: call_id(self.name.clone()),
            token: words.get("token").unwrap_or(&self.name).parse().unwrap(),
            mode: words.parse("slots").map_or(if has("shared") { Mode::Shared } else { Mode::Exclusive }, Mode::Slots),
            inherited: Vec::from_iter(
                inherited.map(|token| Inherited { token: token.parse().unwrap(), encloses: has("in") }),
            ),
            must_join: has("step"),
            tick: cadence(words, began).map(|cadence| TickRule {
                cadence,
                until_success: has("until-success"),
                attempts: words.parse("attempts"),
                command: command.clone(),
                quiet: has("quiet"),
            }),
            hold_at_least: words.time("at-least"),
            revision: words.parse("revision"),
            pause_on_failure: has("pause-on-failure"),
            despite_pause: has("despite-pause"),
            command: Some(command),
            overdue_after: words.time("overdue"),
            ..Claim::new(lock_of(words), kind.map_or(Kind::Run, |(_, kind)| kind), lease, who, Moment::default())
        }
    }
}

/// `cron` has the first fields of the expression, with `_` between them. The host's clock is ahead by `lead`.
fn cadence(words: &Words, began: ServerTime) -> Option<Cadence> {
    let Some(fields) = words.get("cron") else {
        return words.time("within").map(Cadence::Window).or(words.time("every").map(Cadence::Period));
    };
    let fields = Vec::from_iter(fields.split('_').chain(["*"; 5]).take(5));
    let zone = words.get("tz").unwrap_or("UTC").parse().unwrap();
    let called = millis(began.0) + words.time("lead").unwrap_or_default();
    let schedule = Schedule { expression: fields.join(" ").parse().unwrap(), zone };
    let tick = DueTick::of_call(schedule, ServerTime(called.as_millis() as u64));
    Some(Cadence::Calendar(Arc::new(tick.with_options(words.has("zone-given"), words.time("missed-after")))))
}
