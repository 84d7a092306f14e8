//! Follows a drill's statements. `docs/internals/simulator.md` has their forms.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use redflock::lock::{Detail, Selection, ServerTime};
use redflock::store::hear;
use redflock::store::scripts::notes::Notes;
use redflock::store::scripts::readings;
use redflock::store::scripts::requests::{self, Access, Manner, Options, Wire};
use serde_json::{Value, json};

use super::actor::{Actor, LASTING, lock_of, options_of};
use super::{Words, expectation};
use crate::audit::{Bench, Condition};
use crate::history::Invariant;
use crate::scenario::TIMEOUT;
use crate::server::{Keyspace, Reply, Server};
use crate::world::{EPOCH, Scripts, unpack};

type Followed<T = ()> = Result<T, (Invariant, String)>;

/// In a drill, `@` is the key of the lock `job`, and `@state` one of its others.
const KEYS: [(&str, &str); 3] =
    [("@registry", "lock:{locks:1}"), ("@other:", "lock:{lock:other}:"), ("@", "lock:{lock:job}:")];

pub struct Stage<'a> {
    scripts: &'a Scripts,
    server: Server,
    now: u64,
    condition: Condition,
    snapshot: Keyspace,
    /// What every later call has.
    common: Words,
    actors: BTreeMap<String, Actor>,
    notes: BTreeMap<String, Arc<Mutex<Notes>>>,
}

impl<'a> Stage<'a> {
    /// The server has been up for long, and has no keys.
    pub fn new(scripts: &'a Scripts) -> Self {
        let (mut server, now) = (Server::default(), EPOCH.as_micros() as u64);
        server.start(0, 1);
        let (condition, snapshot, common, actors, notes) =
            (Condition::Intact, Keyspace::default(), Words::default(), BTreeMap::new(), BTreeMap::new());
        Self { scripts, server, now, condition, snapshot, common, actors, notes }
    }

    pub fn follow(&mut self, statement: &str) -> Followed {
        let statement = &*self.with_fences(statement);
        let (action, expected) =
            statement.split_once(" -> ").map_or((statement, None), |(one, other)| (one, Some(other)));
        let words = Vec::from_iter(action.split(' '));
        let own = |from: usize| Words(words[from..].iter().map(|word| word.to_string()).collect());
        self.now += 1;
        match words[..] {
            ["all", ..] => self.common.0.extend(own(1).0),
            ["unaudited"] => self.worsen(Condition::Spoiled),
            ["wait", time] => self.now += humantime::parse_duration(time).unwrap().as_micros() as u64,
            ["server", ..] => self.befall(&words[1..]),
            ["redis", ..] => {
                let reply = self.command(&words[1..]);
                self.expect(expected, &reply)?;
            }
            [verb @ ("status" | "history" | "forget" | "init" | "list" | "output"), ..] => {
                let reply = self.read(verb, &Words([self.common.0.clone(), own(1).0].concat()));
                self.expect(expected, &reply)?;
            }
            [names, verb, ..] => {
                for name in self.cast(names) {
                    let reply = self.act(&name, verb, &own(2))?;
                    self.expect(expected, &reply)?;
                }
            }
            _ => panic!("`{statement}` is no statement"),
        }
        Ok(())
    }

    /// `$a` is the fence that `a` had before this statement.
    fn with_fences(&self, statement: &str) -> String {
        let known = self.actors.values().rev().filter_map(|actor| Some((&actor.name, actor.fence?)));
        known.fold(statement.into(), |text, (name, fence)| text.replace(&format!("${name}"), &fence.to_string()))
    }

    fn expect(&self, expected: Option<&str>, reply: &Value) -> Followed {
        let is_error = ["error", "damaged"].iter().any(|kind| reply["is"] == *kind);
        match expected.map_or(is_error.then_some("an answer"), |expected| expectation::unmet(expected, reply)) {
            Some(word) if is_error => Err((Invariant::WorkingScripts, format!("not {word}: {reply}"))),
            Some(word) => Err((Invariant::Drills, format!("not {word}: {reply}"))),
            None => Ok(()),
        }
    }

    /// `a`, `a,b`, `w1..9`, or `-` for a call that is not needed again.
    fn cast(&mut self, names: &str) -> Vec<String> {
        let names: Vec<_> = match names.split_once("..") {
            _ if names == "-" => vec![format!("x{}", self.actors.len())],
            Some((first, last)) => (first[1..].parse().unwrap()..=last.parse().unwrap())
                .map(|count: u32| format!("{}{count}", &first[..1]))
                .collect(),
            None => names.split(',').map(String::from).collect(),
        };
        for name in &names {
            self.actors.entry(name.clone()).or_insert_with(|| Actor::named(name.clone(), self.common.clone()));
        }
        names
    }

    fn act(&mut self, name: &str, verb: &str, own: &Words) -> Followed<Value> {
        let actor = self.actors.get_mut(name).unwrap();
        let lasts = |word: &&String| LASTING.split(' ').any(|lasting| word.split('=').next() == Some(lasting));
        let numbered = |word: &String| word.replace('#', &name[1..]);
        actor.words.0.extend(own.0.iter().filter(lasts).map(numbered));
        let words = Words(actor.words.0.iter().cloned().chain(own.0.iter().map(numbered)).collect());
        match verb {
            "take" => {
                let reply = self.act(name, "acquire", own)?;
                let reply = if reply["is"] == "offered" { self.act(name, "confirm", own)? } else { reply };
                return self.expect(Some("granted"), &reply).map(|()| reply);
            }
            "run" => {
                self.act(name, "take", own)?;
                self.now += own.time("lasts").unwrap_or_default().as_micros() as u64;
                let reply = self.act(name, "release", own)?;
                return self.expect(Some("released"), &reply).map(|()| reply);
            }
            "acquire" => actor.next_round(),
            _ => {}
        }
        let host = words.get("host").unwrap_or_default().to_string();
        let notes = words.has("notes").then(|| self.notes.entry(host).or_default().clone());
        let options = Options { notes, ..options_of(&words) };
        if verb != "resend" {
            let others = Vec::from_iter(words.list("of").map(|other| &self.actors[other]));
            let request = self.actors[name].request(verb, &words, &others, self.now);
            let Wire::Script(mut invocation) = requests::encode(&request, &options) else { unreachable!() };
            if words.has("malformed") {
                invocation.request = "{}".into();
            }
            self.actors.get_mut(name).unwrap().sent.insert(verb.into(), Arc::new((request, invocation)));
        }
        if words.has("delayed") {
            return Ok(Value::Null);
        }
        let (request, invocation) = &*self.actors[name].sent[if verb == "resend" { &own.0[0] } else { verb }].clone();
        let packed = unpack(&invocation.packed_in(Manner::default(), words.has("unknown")));
        let condition = self.condition;
        let (reply, finding) = self.bench().audit(invocation, &packed, &options, condition);
        if !matches!(reply, Reply::Error(_))
            && let Ok(heard) = hear(reply.clone().into(), invocation, request, &String::new)
        {
            self.actors.get_mut(name).unwrap().hear(&heard);
            options.notes.iter().for_each(|notes| notes.lock().unwrap().learn(request, &heard));
        }
        self.now += 1;
        finding.map_or_else(|| Ok(self.describe(reply)), Err)
    }

    fn bench(&mut self) -> Bench<'_> {
        Bench { server: &mut self.server, scripts: self.scripts, now: self.now }
    }

    fn read(&mut self, verb: &str, words: &Words) -> Value {
        let (name, options) = (lock_of(words), options_of(words));
        let invocation = match verb {
            "status" if words.has("glance") => readings::inspect(&name, Detail::Glance, true, &options),
            "status" => readings::inspect(&name, Detail::Full, true, &options),
            "history" => {
                let all = Selection { since: None, only_failed: false, limit: None, with_output: false };
                readings::entries(&name, &all, Some(ServerTime::NEVER), 100, &options)
            }
            "output" => readings::output(&name, &[&words.get("of").unwrap().into()], &options),
            "forget" => readings::forget(&name, Some(&self.now.to_string()), TIMEOUT, &options),
            "init" => readings::acknowledge(None, &options),
            _ => readings::tidy(&[], None, &options),
        };
        let access = if words.has("undeclared") { Access::Undeclared } else { Access::ReadWrite };
        let packed = invocation.packed_in(Manner { access, slot_is_moving: words.has("moving") }, false);
        let reply = self.bench().eval(invocation.script, &unpack(&packed));
        self.describe(reply)
    }

    /// The reply, with what its script did.
    fn describe(&self, reply: Reply) -> Value {
        let mut fields = plain(reply);
        if !fields.is_object() {
            fields = json!({ "is": fields });
        }
        let abridged = |command: &str| {
            let command = KEYS.iter().fold(command.to_string(), |text, (short, key)| text.replace(key, short));
            command.replace("lock:job", "@").replacen(" @", "@", 1).replace(' ', ":")
        };
        let sent = Vec::from_iter(self.server.sent().map(abridged));
        let woken = sent.iter().filter_map(|command| command.strip_prefix("RPUSH@wake:")?.split(':').next());
        fields["woke"] = woken.collect();
        fields["usual"] = (!self.server.took_general_path).into();
        fields["rewrote"] = sent.iter().any(|command| command == "HSET@state:format").into();
        (fields["cost"], fields["sent"]) = (sent.len().into(), sent.join("|").into());
        fields
    }

    /// As another program would send it.
    fn command(&mut self, words: &[&str]) -> Value {
        if ["SET", "HSET", "HDEL", "ZADD", "ZREM", "RPUSH"].contains(&words[0]) {
            self.worsen(if words[1].starts_with('@') && words[1] != "@" {
                Condition::Spoiled
            } else {
                Condition::Lossy
            });
        }
        let words = Vec::from_iter(words.iter().map(|word| key(word).into_bytes()));
        let reply = plain(self.server.run(self.now, &words));
        if reply.is_object() { reply } else { json!({ "is": reply }) }
    }

    fn worsen(&mut self, condition: Condition) {
        self.condition = if condition > self.condition { condition } else { self.condition };
    }

    fn befall(&mut self, words: &[&str]) {
        let server = &mut self.server;
        server.keys.now = self.now;
        let run_id = self.now;
        match *words {
            ["saves"] => self.snapshot = server.keys.clone(),
            ["restarts"] => {}
            ["reverts" | "forgets"] => server.keys = self.snapshot.clone(),
            ["empties"] => server.keys = Keyspace::default(),
            ["is-flushed"] => (server.keys, server.was_flushed) = (Keyspace::default(), true),
            ["drops", name] => server.evicted_keys += u32::from(server.keys.remove(key(name).as_bytes())),
            ["steps-back", time] => {
                server.keys.purge();
                self.now -= humantime::parse_duration(time).unwrap().as_micros() as u64;
            }
            ["gains-a-replica"] => server.replication_id = format!("{run_id:040x}"),
            ["is-promoted"] => (server.replication_id, server.was_promoted) = (format!("{run_id:040x}"), true),
            ["is-replaced"] => {
                server.start(0, run_id);
                server.was_promoted = true;
            }
            ["is-a-replica"] => server.is_replica = true,
            ["is-full"] => server.is_full = true,
            ["refuses", part, error] => server.refusals.push((key(part).replace('_', " "), error.replace('_', " "))),
            ["recovers"] => (server.refusals, server.is_full, server.is_replica) = (Vec::new(), false, false),
            ["garbles", field, old, new] => {
                let text = server.run(self.now, &["HGET", &key("@state"), field].map(Vec::from));
                let Reply::Bulk(text) = text else { panic!("the record has no {field}") };
                let text = String::from_utf8(text).unwrap().replace(old, new);
                server.run(self.now, &["HSET", &key("@state"), field, &text].map(Vec::from));
                self.worsen(Condition::Spoiled);
            }
            _ => panic!("a server never {words:?}"),
        }
        if ["restarts", "reverts", "empties"].contains(&words[0]) {
            self.server.start(self.now, run_id);
        }
        if ["reverts", "forgets", "empties", "is-flushed", "drops", "refuses"].contains(&words[0]) {
            self.worsen(Condition::Lossy);
        }
    }
}

fn key(word: &str) -> String {
    match KEYS.iter().find(|(short, _)| word.contains(short)) {
        _ if word.ends_with('@') => word.replace('@', "lock:job"),
        Some((short, key)) => word.replace(short, key),
        None => word.into(),
    }
}

fn plain(reply: Reply) -> Value {
    match reply {
        Reply::Nil => "nil".into(),
        Reply::Integer(number) => number.into(),
        Reply::Bulk(text) => serde_json::from_slice(&text).unwrap_or_else(|_| String::from_utf8_lossy(&text).into()),
        Reply::Status(text) => text.into(),
        Reply::Error(text) => json!({ "is": "error", "error": text }),
        Reply::Array(items) => items.into_iter().map(plain).collect(),
    }
}
