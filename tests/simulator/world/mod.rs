//! Virtual time. Threads are `async` functions that can wait for a reply or a moment, and one
//! queue of events decides who goes next.

mod commands;
mod faults;
mod link;
mod monitor;
mod network;
mod notebook;
mod pipeline;
mod run;
mod scripts;
mod shell;
mod site;
mod store;
mod system;
mod trace;
mod witness;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Waker};
use std::time::Duration;

pub use network::unpack;
use redflock::lock::{CallId, Fence};
use redflock::store::scripts::requests::Options;
pub use scripts::{Patch, Scripts};
pub use site::EPOCH;
pub use trace::{Executed, Trace};

use crate::history::*;
use crate::mishaps::{FOR_EVER, ProcessId};
use crate::scenario::{Quiet, Scenario, seconds};
use network::{Message, News, Route};
use notebook::Notebook;
use shell::Shell;
use site::Site;

/// After the storm, calls that have not ended when nothing was granted for this long and ten leases never will.
const HORIZON: Duration = seconds(150);
const INSTANT: Duration = Duration::from_micros(1);

type Logic = Pin<Box<dyn Future<Output = ()>>>;
type ThreadId = u64;
/// By time, and then in the order in which they were made.
type EventId = (Duration, u64);

struct World {
    scenario: Scenario,
    scripts: Rc<Scripts>,
    now: Duration,
    events: BTreeMap<EventId, Event>,
    serial: u64,
    processes: Vec<Process>,
    threads: BTreeMap<ThreadId, Thread>,
    running: ThreadId,
    sites: Vec<Site>,
    /// By host and server.
    routes: Vec<Vec<Route>>,
    /// By host.
    notebooks: Vec<Option<Notebook>>,
    /// The call that each hold was first granted to and when, by its token and fence.
    first_granted: BTreeMap<(String, Fence), (usize, Duration)>,
    history: History,
    trace: Option<Trace>,
}

enum Event {
    Timer(ThreadId),
    Kill(usize),
    Arrival(Box<Message>),
    Delivery {
        thread: ThreadId,
        message: u64,
        news: News,
    },
    /// A BLPOP's time is up.
    Unblock {
        server: usize,
        message: u64,
    },
    Revert {
        server: usize,
        keys: crate::server::Keyspace,
    },
}

struct Process {
    id: ProcessId,
    host: usize,
    /// `None` once it has ended.
    main_thread: Option<ThreadId>,
    requests_sent: Vec<u32>,
    frozen_until: Duration,
    interrupted: bool,
    /// Its latest, as an index into the history.
    call: Option<usize>,
}

struct Thread {
    process: usize,
    /// `None` while it runs.
    logic: Option<Logic>,
    timer: Option<EventId>,
    /// The message whose reply it waits for, and that reply.
    awaited: u64,
    news: Option<News>,
}

pub fn play(scenario: &Scenario, scripts: &Rc<Scripts>) -> History {
    play_out(World::new(scenario, scripts, None)).0
}

pub fn play_traced(scenario: &Scenario, scripts: &Rc<Scripts>) -> (History, Trace) {
    let (history, trace) = play_out(World::new(scenario, scripts, Some(Trace::default())));
    (history, trace.unwrap())
}

fn play_out(world: World) -> (History, Option<Trace>) {
    let (stories, world) = (world.scenario.stories.clone(), Rc::new(RefCell::new(world)));
    for story in stories {
        let id = ProcessId { story: story.id, child: 0 };
        Shell::spawn(&world, id, story.host, async move |shell| commands::tell(shell, story).await);
    }
    loop {
        let Some(mut logic) = world.borrow_mut().next_to_run() else { break };
        let is_pending = logic.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending();
        world.borrow_mut().suspend(is_pending.then_some(logic));
    }
    let mut world = world.borrow_mut();
    (0..world.sites.len()).for_each(|server| drop(world.inspect(server, &commands::name("a"))));
    world.look_back();
    (0..world.processes.len()).for_each(|index| world.end_process(index, Exit::Never));
    world.history.in_reach = (0..world.routes.len()).map(|host| world.servers_in_reach(host)).collect();
    world.history.end = world.now;
    (std::mem::take(&mut world.history), world.trace.take())
}

pub fn call_id(text: String) -> CallId {
    serde_json::from_value(text.into()).unwrap()
}

impl World {
    fn new(scenario: &Scenario, scripts: &Rc<Scripts>, trace: Option<Trace>) -> Self {
        let servers = scenario.servers.len();
        Self {
            scenario: scenario.clone(),
            scripts: scripts.clone(),
            now: Duration::ZERO,
            events: BTreeMap::new(),
            serial: 0,
            processes: Vec::new(),
            threads: BTreeMap::new(),
            running: 0,
            sites: (0..servers).map(|index| Site::new(scenario, index)).collect(),
            routes: vec![vec![Route::default(); servers]; scenario.hosts.len()],
            notebooks: scenario.hosts.iter().map(|host| host.keeps_notes.then(|| Notebook::new(servers))).collect(),
            first_granted: BTreeMap::new(),
            history: History::default(),
            trace,
        }
    }

    fn options(&self, server: usize) -> Options {
        Options {
            prefix: "lock:".parse().unwrap(),
            restart_guard: match self.scenario.quiet {
                Quiet::Default => None,
                Quiet::Guarded => Some(self.scenario.longest_lease),
                Quiet::Off => Some(Duration::ZERO),
            },
            default_lease: redflock::lock::Lease::RENEWED_DEFAULT,
            notes: None,
            history: seconds(3600),
            fleet: None,
            sudo_user: None,
            offered_identity: (self.sites.len() > 1).then(|| call_id(format!("s{server}"))),
        }
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    fn schedule(&mut self, at: Duration, event: Event) -> EventId {
        let id = (at, self.next_serial());
        self.events.insert(id, event);
        id
    }

    fn start_process(&mut self, id: ProcessId, host: usize, logic: Logic) {
        let main_thread = Some(self.spawn(self.processes.len(), logic));
        let (requests_sent, frozen_until) = (vec![0; self.sites.len()], Duration::ZERO);
        self.processes.push(Process {
            id,
            host,
            main_thread,
            requests_sent,
            frozen_until,
            interrupted: false,
            call: None,
        });
    }

    fn spawn(&mut self, process: usize, logic: Logic) -> ThreadId {
        let id = self.next_serial();
        self.threads.insert(id, Thread { process, logic: Some(logic), timer: None, awaited: 0, news: None });
        self.wake(id, self.now);
        id
    }

    /// Replaces the thread's timer. Time always moves on, so that a busy loop meets the horizon.
    fn wake(&mut self, id: ThreadId, at: Duration) {
        let Some(thread) = self.threads.get_mut(&id) else { return };
        self.serial += 1;
        let timer = (at.max(self.now + INSTANT), self.serial);
        thread.timer.replace(timer).and_then(|old| self.events.remove(&old));
        self.events.insert(timer, Event::Timer(id));
    }

    /// Lets events happen until one needs a thread to run.
    fn next_to_run(&mut self) -> Option<Logic> {
        while !self.is_over() {
            let ((at, _), event) = self.events.pop_first()?;
            self.now = at;
            match event {
                Event::Timer(thread) => {
                    if let Some(logic) = self.resume(thread) {
                        return Some(logic);
                    }
                }
                Event::Delivery { thread: id, message, news } => {
                    if let Some(thread) = self.threads.get_mut(&id).filter(|thread| thread.awaited == message) {
                        thread.news = Some(news);
                        self.wake(id, at);
                    }
                }
                Event::Kill(index) => self.end_process(index, Exit::Killed),
                Event::Arrival(message) => self.arrive(message),
                Event::Unblock { server, message } => self.unblock(server, |listener| listener.id == message),
                Event::Revert { server, keys } => self.restart(server, Duration::ZERO, Some(keys)),
            }
        }
        None
    }

    fn resume(&mut self, id: ThreadId) -> Option<Logic> {
        let frozen_until = self.processes[self.threads.get(&id)?.process].frozen_until;
        if self.now < frozen_until {
            self.wake(id, frozen_until);
            return None;
        }
        self.running = id;
        self.threads.get_mut(&id)?.logic.take()
    }

    /// The running thread waits, or without any `logic` left it ends.
    fn suspend(&mut self, logic: Option<Logic>) {
        let thread = self.threads.get_mut(&self.running).unwrap();
        let running = self.running;
        thread.logic = logic;
        if thread.logic.is_none() {
            self.processes[thread.process].main_thread.take_if(|main| *main == running);
            self.threads.remove(&running);
        }
    }

    fn running_process(&self) -> usize {
        self.threads[&self.running].process
    }

    /// The processes of a sick host may go on for ever.
    fn is_over(&self) -> bool {
        let is_awaited = |process: &Process| {
            process.main_thread.is_some() && self.servers_in_reach(process.host).count() >= self.scenario.majority()
        };
        let calm_from = self.scenario.storm.max(self.history.settled);
        let last_grant = self.history.spells.last().map_or(calm_from, |spell| spell.time.start.max(calm_from));
        self.now > last_grant + HORIZON + 10 * self.scenario.longest_lease
            || self.history.scripts_run > self.scenario.most_scripts
            || self.now > calm_from && !self.processes.iter().rev().any(is_awaited)
    }

    fn end_other_threads(&mut self, process: usize) {
        let main_thread = self.processes[process].main_thread;
        self.threads.retain(|id, thread| thread.process != process || Some(*id) == main_thread);
    }

    fn end_process(&mut self, index: usize, exit: Exit) {
        let process = &mut self.processes[index];
        let call = process.main_thread.take().and(process.call);
        self.end_other_threads(index);
        if let Some(call) = call.filter(|call| self.history.calls[*call].ended == FOR_EVER) {
            self.end_job(call);
            self.history.calls[call].exit = exit;
            self.history.calls[call].ended = self.now;
        }
    }

    fn end_job(&mut self, call: usize) {
        let History { calls, spells, .. } = &mut self.history;
        let spells = spells.iter_mut().filter(|spell| spell.call == call && spell.reliance != Reliance::Promise);
        for time in spells.map(|spell| &mut spell.time).chain(calls[call].job.as_mut().map(|job| &mut job.time)) {
            time.end = time.end.min(self.now);
        }
    }

    fn violate(&mut self, invariant: Invariant, what: String) {
        self.history.violations.push(Violation { invariant, at: self.now, what });
    }

    fn note(&mut self, process: usize, text: impl FnOnce() -> String) {
        if let Some(trace) = &mut self.trace {
            trace.add(self.now, self.processes[process].id, None, text());
        }
    }
}
