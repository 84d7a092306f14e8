//! A lock's keys are as "What is stored" in `docs/internals/protocol.md` says, once a script has committed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::Condition;
use super::sweep::NEVER;
use crate::server::{Keyspace, Value};

type Checked<T = ()> = Result<T, String>;

macro_rules! require {
    ($holds:expr, $($what:tt)*) => {
        if !$holds {
            return Err(format!($($what)*));
        }
    };
}

#[derive(Deserialize)]
struct Hold {
    token: String,
    phase: String,
    mode: String,
    slots: Option<usize>,
    slot: Option<usize>,
    fence: String,
    steps: usize,
    members: BTreeMap<String, Member>,
    eviction: Option<IgnoredAny>,
    pause_on_failure: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Member {
    kind: String,
    ends: u64,
    /// Of a step.
    id: Option<String>,
    token: Option<String>,
    pause_on_failure: Option<IgnoredAny>,
}

/// The field `lock`.
#[derive(Deserialize)]
struct Rest {
    slots: Option<usize>,
    taken: Option<String>,
    #[serde(default)]
    pauses: Vec<Pause>,
    revision: Option<Mark>,
    served: Option<Mark>,
    #[serde(default)]
    series: Vec<Series>,
}

#[derive(Deserialize)]
struct Pause {
    id: String,
    ends: Option<u64>,
}

#[derive(Deserialize)]
struct Mark {
    at: u64,
    unsure: Option<IgnoredAny>,
    before: Option<Box<Mark>>,
}

#[derive(Deserialize)]
struct Series {
    key: String,
    ends: u64,
}

#[derive(Deserialize)]
struct Waiter {
    arrival: String,
    mode: String,
    slots: Option<usize>,
    revision: Option<String>,
    token_digest: Option<String>,
}

struct Stored<'a> {
    keys: &'a Keyspace,
    key: &'a str,
    /// What its other keys start with.
    base: String,
    state: BTreeMap<&'a str, &'a str>,
    is_intact: bool,
}

pub fn check(keys: &Keyspace, key: &str, condition: Condition) -> Checked {
    let (base, is_intact) = (format!("lock:{{{key}}}:"), condition == Condition::Intact);
    let mut stored = Stored { keys, key, base, state: BTreeMap::new(), is_intact };
    stored.state = stored.hash("state");
    stored.check_expiries()?;
    if stored.text("format") != "2" {
        return Ok(());
    }
    let rest: Rest = parse(stored.text("lock"))?;
    let holds: Vec<Hold> = stored.records("hold:")?;
    let steps: Vec<Member> = stored.records("step:")?;
    let held_until = stored.check_leases(&holds, &steps)?;
    let paused_until = stored.check_pauses(&rest)?;
    stored.check_holds(&holds, &rest)?;
    stored.check_key(&holds, held_until.max(paused_until))?;
    let pauses_on_lapse = holds.iter().any(|hold| hold.pause_on_failure.is_some())
        || steps.iter().any(|step| step.pause_on_failure.is_some());
    stored.check_keep(&rest, if pauses_on_lapse { Some(NEVER.0) } else { held_until.max(paused_until) })?;
    rest.check_marks()?;
    if is_intact { stored.check_queue() } else { Ok(()) }
}

fn parse<T: DeserializeOwned>(text: &str) -> Checked<T> {
    serde_json::from_str(text).map_err(|error| format!("{error} in {text}"))
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

fn has_no_repeats<T: Ord>(items: impl ExactSizeIterator<Item = T>) -> bool {
    items.len() == BTreeSet::from_iter(items).len()
}

impl<'a> Stored<'a> {
    fn value(&self, suffix: &str) -> Option<&'a Value> {
        Some(&self.keys.get(format!("{}{suffix}", self.base).as_bytes())?.value)
    }

    fn hash(&self, suffix: &str) -> BTreeMap<&'a str, &'a str> {
        let Some(Value::Hash(fields)) = self.value(suffix) else { return BTreeMap::new() };
        fields.iter().map(|(field, value)| (text(field), text(value))).collect()
    }

    fn scores(&self, suffix: &str) -> BTreeMap<String, i64> {
        let Some(Value::SortedSet(members)) = self.value(suffix) else { return BTreeMap::new() };
        members.iter().map(|(score, member)| (text(member).into(), *score as i64)).collect()
    }

    fn text(&self, field: &str) -> &'a str {
        self.state.get(field).copied().unwrap_or_default()
    }

    fn number(&self, field: &str) -> u64 {
        self.text(field).parse().unwrap_or(0)
    }

    fn records<T: DeserializeOwned>(&self, kind: &str) -> Checked<Vec<T>> {
        self.state.iter().filter(|(field, _)| field.starts_with(kind)).map(|(_, text)| parse(text)).collect()
    }

    /// Nothing that decides has an expiry, and all else has one. All is written beside a record that the registry names.
    fn check_expiries(&self) -> Checked {
        for (key, entry) in self.keys.starting_with(self.base.as_bytes()) {
            let suffix = text(&key[self.base.len()..]);
            let decides = ["state", "leases", "registry"].contains(&suffix);
            require!(entry.expires.is_none() == decides, "{suffix} has the expiry {:?}", entry.expires);
            require!(!self.is_intact || !self.state.is_empty(), "{suffix} belongs to no record");
        }
        if self.is_intact && !self.state.is_empty() {
            let name = &self.key.as_bytes()["lock:".len()..];
            let is_listed = self.keys.starting_with(b"lock:{locks:").any(|(_, registry)| {
                let Value::SortedSet(names) = &registry.value else { return false };
                registry.expires.is_none() && names.iter().any(|(_, listed)| listed == name)
            });
            require!(is_listed, "the registry does not name the lock");
        }
        Ok(())
    }

    /// Returns when the last one ends.
    fn check_leases(&self, holds: &[Hold], steps: &[Member]) -> Checked<Option<u64>> {
        let mut leases = BTreeMap::new();
        for hold in holds {
            let own = Vec::from_iter(steps.iter().filter(|step| step.token.as_ref() == Some(&hold.token)));
            require!(own.len() == hold.steps, "a hold counts {} steps, and has {}", hold.steps, own.len());
            require!(own.len() + hold.members.len() > 0, "a hold has no member");
            require!(hold.members.values().all(|member| member.kind != "join"), "a step is in its hold's record");
            let named = own.into_iter().filter_map(|step| Some((step.id.as_ref()?, step)));
            let members = hold.members.iter().chain(named);
            leases.extend(members.map(|(id, member)| (format!("{id} {}", hold.token), member.ends as i64)));
        }
        let members = steps.len() + holds.iter().map(|hold| hold.members.len()).sum::<usize>();
        let counted = self.number("leases") as usize;
        require!(counted == members && members == leases.len(), "it counts {counted} leases, and has {leases:?}");
        require!(self.scores("leases") == leases, "`leases` has {:?}, not {leases:?}", self.scores("leases"));
        require!(leases.values().all(|ends| *ends >= self.keys.now_ms()), "a lease that has lapsed stays");
        let is_timed = leases.is_empty() || self.number("clock") as i64 == self.keys.now_ms();
        require!(is_timed, "`clock` is not the time of the last script");
        Ok(leases.values().max().map(|ends| *ends as u64))
    }

    fn check_holds(&self, holds: &[Hold], rest: &Rest) -> Checked {
        require!(self.number("holders") as usize == holds.len(), "`holders` is not {}", holds.len());
        require!(holds.is_empty() == self.text("mode").is_empty(), "`mode` is {:?}", self.text("mode"));
        require!(holds.len() < 2 || self.text("mode") != "exclusive", "two exclusive holds stand");
        let mut taken = rest.slots.map(|count| vec![b'0'; count]);
        for hold in holds {
            require!(hold.mode == self.text("mode") && hold.slots == rest.slots, "a hold has another mode");
            require!(hold.fence.parse().is_ok_and(|own: u64| own <= self.number("fence")), "`fence` is too low");
            require!((hold.phase == "evicted") == hold.eviction.is_some(), "an evicted hold is {}", hold.phase);
            if let Some(taken) = &mut taken {
                let digit = hold.slot.and_then(|slot| taken.get_mut(slot)).filter(|digit| **digit == b'0');
                *digit.ok_or("a hold has no slot to itself")? = if hold.phase == "offered" { b'2' } else { b'1' };
            }
        }
        require!(taken.as_deref().map(text) == rest.taken.as_deref(), "the slots taken are not {:?}", rest.taken);
        Ok(())
    }

    /// Returns when the last one ends.
    fn check_pauses(&self, rest: &Rest) -> Checked<Option<u64>> {
        let lifted: Vec<String> = self.state.get("lifted").map_or(Ok(Vec::new()), |text| parse(text))?;
        let ids = Vec::from_iter(rest.pauses.iter().map(|pause| &pause.id).chain(&lifted));
        require!(has_no_repeats(ids.iter()) && lifted.len() <= 64, "the pauses and the lifted ones are {ids:?}");
        require!(rest.pauses.is_empty() == self.text("paused").is_empty(), "`paused` is {:?}", self.text("paused"));
        Ok(rest.pauses.iter().map(|pause| pause.ends.unwrap_or(NEVER.0)).max())
    }

    /// It shows other programs whether the lock is held or paused, and for how long.
    fn check_key(&self, holds: &[Hold], until: Option<u64>) -> Checked {
        let value = self.text("value");
        let is_right = match holds.first() {
            Some(hold) if hold.mode == "exclusive" => value == hold.token,
            Some(hold) => value.strip_prefix(&hold.mode).is_some_and(|rest| rest.starts_with(':')),
            None => value == if until.is_some() { "paused" } else { "" },
        };
        require!(is_right, "`value` is {value:?}");
        let entry = self.keys.get(self.key.as_bytes());
        let own = entry.filter(|entry| matches!(&entry.value, Value::Text(own) if own == value.as_bytes()));
        if entry.is_some() && own.is_none() {
            require!(holds.is_empty() && !self.is_intact, "the lock's key does not hold {value:?}");
            return Ok(());
        }
        let lasts = own.map(|entry| entry.expires.map_or(NEVER.0, |expires| expires as u64));
        let is_in_step = lasts == until || lasts == until.map(|until| until + 1);
        require!(is_in_step, "the lock's key lasts until {lasts:?}, not {until:?}");
        Ok(())
    }

    fn check_keep(&self, rest: &Rest, in_use_until: Option<u64>) -> Checked {
        const DAY: u64 = 24 * 3600 * 1000;
        let marks = [(&rest.revision, 365 * DAY), (&rest.served, DAY)];
        let marks = marks.into_iter().filter_map(|(mark, lasts)| Some(mark.as_ref()?.at + lasts));
        let others = [in_use_until.unwrap_or(0), self.number("kept"), self.number("fence") / 1000];
        let needed = marks.chain(rest.series.iter().map(|series| series.ends)).chain(others).max().unwrap();
        let keep = self.number("keep");
        require!(keep >= needed, "the record is kept until {keep}, and needed until {needed}");
        require!(keep < NEVER.0 || in_use_until.is_some(), "the record of an idle lock is kept for ever");
        Ok(())
    }

    /// The sorted sets have each waiter that is present, and nobody but waiters.
    fn check_queue(&self) -> Checked {
        let (mut allowed, mut needed) = (BTreeSet::new(), Vec::new());
        for (call, record) in self.hash("waiters") {
            let Waiter { arrival, mode, slots, revision, token_digest } = parse(record)?;
            let place = |line: String| (line, call.to_string(), arrival.parse().unwrap_or(0));
            let mode = (mode != "exclusive").then(|| mode + &slots.map_or(String::new(), |count| count.to_string()));
            let mut lines = vec![place("queue".into())];
            lines.extend(mode.into_iter().chain(token_digest).map(|name| place(format!("queue:{name}"))));
            let score = revision.and_then(|revision| revision.parse::<i64>().ok());
            lines.extend(score.map(|score| ("queue:revisions".into(), format!("{arrival} {call}"), -score)));
            if self.value(&format!("here:{call}")).is_some() {
                needed.extend(lines.iter().cloned());
            }
            allowed.extend(lines);
        }
        let mut found = BTreeSet::new();
        for (key, _) in self.keys.starting_with(format!("{}queue", self.base).as_bytes()) {
            let line = text(&key[self.base.len()..]);
            found.extend(self.scores(line).into_iter().map(|(member, score)| (line.to_string(), member, score)));
        }
        let wrong = found.difference(&allowed).next().or(needed.iter().find(|place| !found.contains(place)));
        wrong.map_or(Ok(()), |place| Err(format!("the queue's sets and its waiters differ in {place:?}")))
    }
}

impl Rest {
    /// Under a mark lie at most the one before it and the last sure one, so the record does not grow.
    fn check_marks(&self) -> Checked {
        for top in [&self.revision, &self.served].into_iter().flatten() {
            let under = Vec::from_iter(std::iter::successors(top.before.as_deref(), |mark| mark.before.as_deref()));
            let is_short = matches!(under[..], [] | [_] | [Mark { unsure: Some(_), .. }, Mark { unsure: None, .. }]);
            require!(is_short, "{} marks lie under the last one", under.len());
        }
        let keys = self.series.iter().map(|series| &series.key);
        require!(self.series.len() <= 32 && has_no_repeats(keys), "it has {} series", self.series.len());
        Ok(())
    }
}
