//! What happened in a simulation, as one who sees everything would note it. Times are true ones.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use redflock::lock::{Entry, Fence, LockName, Mode, Token};

use crate::mishaps::{FOR_EVER, Mishap, Occasion, ProcessId};
use crate::scenario::{Lock, Person, Wish};

#[derive(Default)]
pub struct History {
    pub calls: Vec<Call>,
    pub spells: Vec<Spell>,
    pub checks: Vec<Checked>,
    /// Each request, in the order of sending.
    pub occasions: Vec<Occasion>,
    pub mishaps: Vec<(Occasion, Mishap)>,
    pub freezes: Vec<(ProcessId, Range<Duration>)>,
    pub losses: Vec<Loss>,
    /// When a host, or with `None` every host, was kept from some server that was up.
    pub troubles: Vec<(Option<usize>, Range<Duration>)>,
    /// By now, all that heals has healed, and every late request has arrived.
    pub settled: Duration,
    /// From each fault until it has healed.
    pub upsets: Vec<Range<Duration>>,
    /// The times in which a server said that it was quiet.
    pub quiets: Vec<Range<Duration>>,
    /// For each host, the servers that it still reaches in good time. With no majority, it is sick.
    pub in_reach: Vec<Servers>,
    /// What `history` shows of the first server in the end.
    pub entries: Vec<Entry>,
    /// What was wrong on the spot.
    pub violations: Vec<Violation>,
    pub scripts_run: u64,
    pub end: Duration,
}

/// A restart, or anything else after which a server may be quiet.
pub struct Loss {
    pub server: usize,
    pub kind: Forgetting,
    pub at: Duration,
    /// When the server answers again.
    pub back_at: Duration,
    /// What was written before this may be lost. It is later than `at` where a deposed primary goes on.
    pub until: Duration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Forgetting {
    Nothing,
    /// One that has an expiry, and so decides nothing.
    VolatileKey,
    Key,
    /// The latest ones.
    Writes,
    Everything,
    /// Its clock was stepped.
    Time,
}

/// What `check` said of a scheduled lock, once the time for this tick's run to start was up.
pub struct Checked {
    pub at: Duration,
    pub tick: u64,
    pub is_missed: bool,
    pub has_finding: bool,
}

/// One invocation of redflock.
pub struct Call {
    pub process: ProcessId,
    pub host: usize,
    pub command: Command,
    pub began: Duration,
    pub ended: Duration,
    pub exit: Exit,
    pub heard_from: Servers,
    /// The servers that granted it NAME, whether or not it heard of that; when the first did, and when a majority had.
    pub granted_on: Servers,
    pub first_granted_at: Option<Duration>,
    pub granted_at: Option<Duration>,
    /// When it sent the request that won its last lock.
    pub decided: Duration,
    /// The lock and round whose confirmation has begun.
    pub confirming: Option<(LockName, u32)>,
    /// The servers that it has told whether its grant of NAME counted.
    pub settled_on: Servers,
    /// Each server that turned it away with a mark that may not count, and whose mark that was.
    pub unsure_marks: Vec<(usize, String)>,
    /// By its host's notes when it began: since when they knew each server, and the fences in them.
    pub noted_since: Vec<Duration>,
    pub noted_fences: Vec<(Lock, Fence)>,
    /// The call whose hold it runs inside, or is a step of.
    pub parent: Option<usize>,
    /// It has `--token`.
    pub must_join: bool,
    /// When a majority had its eviction.
    pub took_effect: Option<Duration>,
    /// When a server last ran one of its requests.
    pub last_request: Duration,
    pub job: Option<Ran>,
    /// It warned that it may have left a grant behind.
    pub left_in_doubt: bool,
    /// A majority knows that its hold ended without a failure.
    pub ended_well: bool,
}

#[derive(Clone)]
pub enum Command {
    Take(Wish),
    Renew(Lock),
    /// The process that a plain `acquire` leaves behind.
    LookAfter(Lock),
    Release(Lock),
    Evict {
        lock: Lock,
        fences: Vec<Fence>,
        at_once: bool,
    },
    Pause {
        lock: Lock,
        lasts: Duration,
        by: Person,
    },
    Resume {
        lock: Lock,
        by: Person,
        all: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    /// It was still running when the simulation ended.
    Never,
    Killed,
    Interrupted,
    /// For a `run`: its job ended by itself.
    Done,
    Busy,
    Served,
    Paused,
    Superseded,
    Evicted,
    /// It was told that its hold is gone.
    NotHeld,
    /// Its job was stopped for want of a renewal.
    Unrenewed,
    Unavailable,
}

pub struct Ran {
    pub time: Range<Duration>,
    pub succeeded: bool,
    pub report: Report,
}

/// What became of the release after a job.
#[derive(Clone, Copy, PartialEq)]
pub enum Report {
    Heard,
    /// It gave up while its lease still ran.
    GivenUp,
    /// The lease ended first, or the process did.
    TooLate,
}

/// A time in which somebody relies on holding a lock.
#[derive(Clone)]
pub struct Spell {
    pub call: usize,
    /// The call that took the hold, which is another one for a joiner or a repeat.
    pub owner: usize,
    pub reliance: Reliance,
    /// The servers made this hold for this call, and this is its first spell.
    pub is_grant: bool,
    pub lock: Lock,
    pub mode: Mode,
    pub token: Token,
    pub fence: Fence,
    pub slot: Option<u16>,
    pub time: Range<Duration>,
    /// When the first server made this hold a grant.
    pub granted: Duration,
    /// When the last request was sent that granted or renewed it.
    pub confirmed: Duration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reliance {
    /// A job or the process of `acquire --pid`, which stands still while its host is frozen, and ends with it.
    Job,
    /// A plain hold or `--hold-at-least`, which last their time whatever becomes of the host.
    Promise,
}

#[derive(Clone, Copy, Default)]
pub struct Servers(u32);

#[derive(Clone, Debug)]
pub struct Violation {
    pub invariant: Invariant,
    pub at: Duration,
    pub what: String,
}

/// `docs/internals/simulator.md` says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Invariant {
    Exclusion,
    Fences,
    Ticks,
    LateRequests,
    TrueAnswers,
    Progress,
    Order,
    Handover,
    Evictions,
    Survival,
    Quiet,
    Alarms,
    Pauses,
    Revisions,
    WorkingScripts,
    Layout,
    UsualCase,
    Cost,
    Sweep,
    Record,
    Drills,
}

impl History {
    /// The calls that ask for locks.
    pub fn takers(&self) -> impl Iterator<Item = (&Call, &Wish)> + Clone {
        self.calls.iter().filter_map(|call| Some((call, call.wish()?)))
    }

    /// The first spell of each new hold that a caller heard of.
    pub fn grants(&self) -> impl Iterator<Item = &Spell> + Clone {
        self.spells.iter().filter(|spell| spell.is_grant)
    }

    /// Each eviction of this hold: when it was ordered, and whether with `--now`.
    pub fn evictions(&self, spell: &Spell) -> impl Iterator<Item = (Duration, bool)> {
        self.calls.iter().filter_map(move |call| match &call.command {
            Command::Evict { lock, fences, at_once } if *lock == spell.lock && fences.contains(&spell.fence) => {
                Some((call.began, *at_once))
            }
            _ => None,
        })
    }

    /// From when the docs no longer promise that this spell has the lock.
    pub fn forfeit_at(&self, spell: &Spell) -> Duration {
        let forfeits = self.evictions(spell).filter(|(_, at_once)| *at_once || spell.reliance != Reliance::Job);
        forfeits.map(|(at, _)| at).min().unwrap_or(FOR_EVER)
    }

    /// The losses of something that decides, in that time.
    pub fn data_losses(&self, time: Range<Duration>) -> impl Iterator<Item = &Loss> {
        let decides = |loss: &&Loss| !matches!(loss.kind, Forgetting::Nothing | Forgetting::VolatileKey);
        self.losses.iter().filter(decides).filter(move |loss| time.start <= loss.until && loss.at <= time.end)
    }

    pub fn had_lost_data(&self, by: Duration) -> bool {
        self.data_losses(Duration::ZERO..by).next().is_some()
    }

    /// Whether the tick or revision of this grant may be lost by then. A holder that renews puts them back.
    pub fn may_have_lost_marks(&self, grant: &Spell, by: Duration) -> bool {
        self.data_losses(self.calls[grant.call].began..by)
            .any(|loss| loss.kind != Forgetting::Time && grant.confirmed < loss.back_at.max(loss.until))
    }

    pub fn was_stepped(&self, by: Duration) -> bool {
        self.losses.iter().any(|loss| loss.kind == Forgetting::Time && loss.at <= by)
    }

    /// Servers forget, but no request or process is held up.
    pub fn has_only_losses(&self) -> bool {
        self.troubles.is_empty() && self.losses.iter().all(|loss| loss.back_at == loss.at)
    }

    /// Receipts and the queue may be gone too.
    pub fn had_lost_a_key(&self) -> bool {
        self.losses.iter().any(|loss| loss.kind != Forgetting::Nothing)
    }

    pub fn was_troubled(&self, host: usize, time: Range<Duration>) -> bool {
        let mut troubles = self.troubles.iter().filter(|(own, _)| own.is_none_or(|own| own == host));
        troubles.any(|(_, trouble)| trouble.start <= time.end && time.start <= trouble.end)
    }

    /// Of all servers together, with a moment to reconnect each time.
    pub fn downtime(&self, time: Range<Duration>) -> Duration {
        let outages = self.losses.iter().filter(|loss| loss.at <= time.end && time.start <= loss.back_at);
        outages.map(|loss| loss.back_at - loss.at + Duration::from_millis(100)).sum()
    }

    /// Nothing goes wrong in that time, and what earlier faults left on the servers has lapsed.
    pub fn is_calm(&self, longest_lease: Duration, time: Range<Duration>) -> bool {
        let aftermath = 2 * longest_lease + Duration::from_secs(10);
        self.upsets.iter().all(|upset| time.end < upset.start || upset.end + aftermath < time.start)
            && self.losses.iter().all(|loss| time.end < loss.at)
            && self.quiets.iter().all(|quiet| time.end < quiet.start || quiet.end < time.start)
    }
}

impl Loss {
    pub fn begins_a_quiet(&self) -> bool {
        !matches!(self.kind, Forgetting::VolatileKey | Forgetting::Time)
    }
}

impl Call {
    pub fn new(process: ProcessId, host: usize, command: Command, began: Duration) -> Self {
        Self {
            process,
            host,
            command,
            began,
            ended: FOR_EVER,
            exit: Exit::Never,
            heard_from: Servers::default(),
            granted_on: Servers::default(),
            first_granted_at: None,
            granted_at: None,
            decided: began,
            confirming: None,
            settled_on: Servers::default(),
            unsure_marks: Vec::new(),
            took_effect: None,
            noted_since: Vec::new(),
            noted_fences: Vec::new(),
            parent: None,
            must_join: false,
            last_request: began,
            job: None,
            left_in_doubt: false,
            ended_well: false,
        }
    }

    pub fn wish(&self) -> Option<&Wish> {
        if let Command::Take(wish) = &self.command { Some(wish) } else { None }
    }
}

impl Servers {
    pub fn add(&mut self, server: usize) {
        self.0 |= 1 << server;
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn has(self, server: usize) -> bool {
        self.0 & 1 << server != 0
    }
}

impl FromIterator<usize> for Servers {
    fn from_iter<T: IntoIterator<Item = usize>>(servers: T) -> Self {
        Self(servers.into_iter().map(|server| 1 << server).sum())
    }
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Take(wish) => wish.fmt(formatter),
            Self::Renew(lock) => write!(formatter, "renew {lock}"),
            Self::LookAfter(lock) => write!(formatter, "look after {lock}"),
            Self::Release(lock) => write!(formatter, "release {lock}"),
            Self::Evict { lock, fences, at_once } => {
                let fences: Vec<_> = fences.iter().map(|fence| short(*fence)).collect();
                write!(
                    formatter,
                    "release --force{} {lock}, for {}",
                    if *at_once { " --now" } else { "" },
                    fences.join(" ")
                )
            }
            Self::Pause { lock, lasts, by } => write!(formatter, "pause {lock} --for {lasts:?}, by {by}"),
            Self::Resume { lock, by, all } => {
                write!(formatter, "resume{} {lock}, by {by}", if *all { " --all" } else { "" })
            }
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} (`{}` at {:.3})", self.process, self.command, self.began.as_secs_f64())
    }
}

/// A fence's last digits.
pub fn short(fence: Fence) -> String {
    format!("#{}", fence.0 % 1_000_000_000)
}
