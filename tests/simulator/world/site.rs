//! A server on its machine, and the commands that reach it from outside a script.

use std::time::Duration;

use redflock::lock::{Detail, LockName, LockView, Selection};
use redflock::store::scripts::requests::{ACQUIRE, Script};
use redflock::store::scripts::{entries, readings, snapshot};

use super::network::{Message, News, Packet, unpack};
use super::trace::asked;
use super::witness::Witnessed;
use super::{Event, World};
use crate::audit::{Bench, Condition, sweep};
use crate::generate::LOCKS;
use crate::history::{Forgetting, Invariant};
use crate::scenario::{Clock, RECLAIM, Scenario, millis, seconds};
use crate::server::{Reply, Server};

/// When a simulation starts, since 1970.
pub const EPOCH: Duration = seconds(1_800_000_000);

pub struct Site {
    pub server: Server,
    clock: Clock,
    /// What steps have added to it, in microseconds.
    stepped: i64,
    last_reading: u64,
    pub started: Duration,
    pub frozen_until: Duration,
    pub down_until: Duration,
    pub replica_gone_until: Duration,
    pub listeners: Vec<Message>,
    /// `None` for all.
    cached: Option<Vec<&'static str>>,
    first_script_at: Option<Duration>,
    pub witnessed: Witnessed,
    pub deposed: Option<Deposed>,
}

/// The primary before a failover, which one host is cut off with.
pub struct Deposed {
    pub server: Server,
    pub host: usize,
    pub trusted_until: Duration,
    pub split_until: Duration,
}

impl Site {
    pub fn new(scenario: &Scenario, index: usize) -> Self {
        let mut server = Server::default();
        (server.released_acl, server.refuses_info) = (scenario.released_acl, scenario.refuses_info);
        server.start(0, index as u64);
        let never = Duration::ZERO;
        Self {
            server,
            clock: scenario.servers[index],
            stepped: 0,
            deposed: None,
            last_reading: 0,
            started: never,
            frozen_until: never,
            down_until: never,
            replica_gone_until: never,
            listeners: Vec::new(),
            cached: scenario.lacks_scripts.then(Vec::new),
            first_script_at: None,
            witnessed: Witnessed::default(),
        }
    }

    /// No two commands run in one microsecond.
    pub fn read_clock(&mut self, now: Duration) -> u64 {
        self.last_reading = self.reading(now).max(self.last_reading + 1);
        self.last_reading
    }

    pub fn reading(&self, now: Duration) -> u64 {
        ((EPOCH + self.clock.reading(now)).as_micros() as i64 + self.stepped) as u64
    }

    pub fn step_clock(&mut self, now: Duration, by_micros: i64) {
        self.server.keys.now = self.read_clock(now);
        self.server.keys.purge();
        (self.stepped, self.last_reading) = (self.stepped + by_micros, 0);
    }

    pub fn forget_scripts(&mut self) {
        self.cached = Some(Vec::new());
    }

    /// Whether it has the script, or has just been sent it.
    fn load(&mut self, script: &Script, is_sent: bool) -> bool {
        let Some(cached) = self.cached.as_mut().filter(|cached| !cached.contains(&script.sha)) else { return true };
        cached.extend(is_sent.then_some(script.sha));
        is_sent
    }
}

impl World {
    pub fn serve(&mut self, message: &Message) {
        let (now, site, words) = (self.now, &mut self.sites[message.server], &message.packets[0].words);
        let last_number = || str::from_utf8(words.last().unwrap()).unwrap().parse::<f64>().unwrap();
        match &words[0][..] {
            b"BLPOP" => {
                site.listeners.push(message.clone());
                // Redis looks at its timeouts ten times a second.
                let late = millis(u64::from(message.way_back.subsec_micros()) % 100);
                let unblock = Event::Unblock { server: message.server, message: message.id };
                self.schedule(now + Duration::from_secs_f64(last_number()) + late, unblock);
            }
            b"WAIT" => {
                let (lag, patience) = (site.replica_gone_until.saturating_sub(now), millis(last_number() as u64));
                self.reply_after(
                    lag.min(patience),
                    message,
                    News::Replies(vec![Reply::Integer((lag <= patience).into())]),
                );
            }
            _ => {
                let replies = message.packets.iter().map(|packet| self.execute(message, packet)).collect();
                self.reply(message, News::Replies(replies));
            }
        }
        let site = &mut self.sites[message.server];
        let reading = site.reading(now);
        let pops = |listener: &&Message| site.server.pop(reading, &listener.packets[0].words[1]);
        let woken: Vec<_> = site.listeners.iter().filter(pops).map(|listener| listener.id).collect();
        for listener in Vec::from_iter(site.listeners.extract_if(.., |listener| woken.contains(&listener.id))) {
            if let Some(trace) = &mut self.trace {
                let text = format!("wakes it for {}", listener.packets[0].request.name);
                trace.add(now, self.processes[listener.process].id, Some(message.server), text);
            }
            let popped = [listener.packets[0].words[1].clone(), b"1".into()].map(Reply::Bulk);
            self.reply(&listener, News::Replies(vec![Reply::Array(popped.into())]));
        }
    }

    pub fn unblock(&mut self, server: usize, is_meant: impl Fn(&Message) -> bool) {
        for listener in Vec::from_iter(self.sites[server].listeners.extract_if(.., |listener| is_meant(listener))) {
            self.reply(&listener, News::Replies(vec![Reply::Nil]));
        }
    }

    fn execute(&mut self, message: &Message, packet: &Packet) -> Reply {
        let site = &mut self.sites[message.server];
        let reading = site.read_clock(self.now);
        let Some(invocation) = &packet.script else {
            self.history.calls[message.call].last_request = self.now;
            return site.server.run(reading, &packet.words);
        };
        if !site.load(invocation.script, packet.words[0] == b"EVAL") {
            return Reply::Error("NOSCRIPT".into());
        }
        // Without INFO, that cannot be told from a restart.
        let is_sent_late = *site.first_script_at.get_or_insert(self.now) + RECLAIM * 99 / 100 < self.now;
        if self.scenario.refuses_info
            && is_sent_late
            && packet.words[0] == b"EVAL"
            && invocation.script.sha == ACQUIRE.sha
        {
            self.note_loss(message.server, Forgetting::Nothing);
        }
        let watch = self.watch_if_late(message, &packet.request);
        let (options, condition) = (self.options(message.server), self.condition());
        let mut bench = Bench { server: &mut self.sites[message.server].server, scripts: &self.scripts, now: reading };
        let (reply, finding) = bench.audit(invocation, &packet.words, &options, condition);
        if let Some((invariant, what)) = finding {
            self.violate(invariant, format!("after `{}` on s{}, {what}", asked(&packet.request), message.server));
        }
        self.history.scripts_run += 1;
        self.witness(message, packet, reading, &reply, watch);
        reply
    }

    fn condition(&self) -> Condition {
        if self.history.had_lost_a_key() { Condition::Lossy } else { Condition::Intact }
    }

    /// Reads the first server's history, and lets years pass on it.
    pub fn look_back(&mut self) {
        let (options, condition, site) = (self.options(0), self.condition(), &self.sites[0]);
        let now = site.reading(self.now).max(site.last_reading);
        let mut bench = Bench { server: &mut site.server.clone(), scripts: &self.scripts, now };
        let wishes = || self.scenario.stories.iter().filter_map(|story| story.plot.wish());
        let locks = Vec::from_iter(LOCKS.into_iter().filter(|lock| *lock == "a" || wishes().any(|it| it.names(lock))));
        let all = Selection { since: None, only_failed: false, limit: None, with_output: false };
        for name in locks.iter().map(|lock| super::commands::name(lock)) {
            if let Reply::Bulk(text) = bench.invoke(&readings::entries(&name, &all, Some(sweep::NEVER), 1000, &options))
                && let Ok(Ok(page)) = entries::decode(&text, &name, &all, "s0")
            {
                self.history.entries.extend(page.entries);
            }
        }
        if condition == Condition::Intact
            && let Some(what) = sweep::check(bench, &locks, &options)
        {
            self.violate(Invariant::Sweep, what);
        }
    }

    /// What `status` would show of one server, read without the network.
    pub fn inspect(&mut self, server: usize, name: &LockName) -> LockView {
        let invocation = readings::inspect(name, Detail::Summary, true, &self.options(server));
        let (words, site) = (unpack(&invocation.packed()), &mut self.sites[server]);
        let (keys, arguments) = words[3..].split_at(invocation.keys.len());
        let now = site.reading(self.now).max(site.last_reading);
        let view = match site.server.eval(now, &self.scripts.compiled(invocation.script), keys, arguments) {
            Reply::Bulk(text) => snapshot::decode(&text, name, "the server").map_err(|fault| fault.to_string()),
            other => Err(format!("{other:?}")),
        };
        if view.as_ref().is_ok_and(|read| read.loss.is_some()) && !self.history.had_lost_data(self.now) {
            self.violate(Invariant::Alarms, format!("s{server} reports a loss, and has lost nothing"));
        }
        match view.and_then(|snapshot::Read { mut view, .. }| {
            view.damage.pop().map_or(Ok(view), |damage| Err(damage.message))
        }) {
            Ok(view) => view,
            Err(why) => {
                self.violate(Invariant::WorkingScripts, format!("`inspect {name}` failed: {why}"));
                LockView::empty(name.clone())
            }
        }
    }
}
