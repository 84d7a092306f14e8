//! Where locks are kept. Every operation is safe to repeat after a lost reply.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    CallId, Claim, Fence, Holder, Kind, Lease, Limit, LockName, LockView, Message, Mode, Moment, ServerTime, Token, Who,
};

pub trait Store: Send {
    /// One try. If the lock is busy, the call keeps a place in the queue only if `turn` says so.
    fn acquire(&mut self, claim: &Claim, turn: &Turn, limit: &Limit) -> Result<Attempt, Fault>;

    /// Returns when a queued call is woken, or after about `time`.
    fn listen(&mut self, claim: &Claim, time: Duration, limit: &Limit) -> Result<(), Fault>;

    /// Takes back whatever a call that ran nothing may have left behind.
    fn withdraw(&mut self, claim: &Claim, limit: &Limit) -> Result<(), Fault>;

    /// Ends a call that leaves no receipt by itself. If one of its requests went unanswered, that
    /// could otherwise arrive late and act on the next hold with the same token.
    fn seal(&mut self, name: &LockName, call: &CallId, limit: &Limit) -> Result<(), Fault>;

    /// `valid` is the grant while its lease still runs: a restarted server may be given it again.
    fn renew(&mut self, claim: &Claim, valid: Option<&Grant>, limit: &Limit) -> Result<Renewal, Fault>;

    fn release(&mut self, claim: &Claim, ending: Ending, limit: &Limit) -> Result<Release, Fault>;

    fn renew_token(&mut self, order: &ByToken, lease: Option<Lease>, limit: &Limit) -> Result<Renewal, Fault>;

    fn release_token(&mut self, order: &ByToken, limit: &Limit) -> Result<Release, Fault>;

    fn evict(&mut self, order: &EvictionOrder, limit: &Limit) -> Result<Evicted, Fault>;

    /// One view for each name, in order. `timeout` bounds each request, not the whole.
    fn inspect(&mut self, names: &[LockName], timeout: Duration) -> Result<Vec<LockView>, Fault>;

    /// The locks that may be in use, by name. `timeout` bounds each request, not the whole.
    fn list(&mut self, filter: &Filter, timeout: Duration) -> Result<Listing, Fault>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Unreachable or unable to serve, perhaps only for now.
    Unavailable(String),
    Denied(String),
    Config(String),
    Interrupted,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unavailable(why) | Self::Denied(why) | Self::Config(why) => formatter.write_str(why),
            Self::Interrupted => formatter.write_str("interrupted"),
        }
    }
}

impl std::error::Error for Fault {}

/// What a waiter remembers, so that it gets its place back after a silence.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    /// Microseconds on the server's clock.
    pub arrival: Option<u64>,
    pub tick: Option<ServerTime>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Turn {
    pub place: Place,
    pub may_queue: bool,
}

#[derive(Clone, Debug)]
pub enum Attempt {
    Granted(Grant),
    Busy(Busy),
    /// The call runs inside a hold that it cannot join.
    Nested(Busy),
    Served {
        by: Who,
        ago: Duration,
    },
    /// The hold to join is not there, or this call's own was evicted before it heard of the grant.
    Gone,
    /// The lock is held in this mode, which the call contradicts.
    Mismatch(Mode),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub token: Token,
    pub fence: Fence,
    pub slot: Option<u16>,
    pub kind: Kind,
    pub expires_at: ServerTime,
    /// When the request was sent. The lease is timed from here.
    pub sent: Moment,
    /// Not yet confirmed by a majority. A quorum never returns such a grant.
    pub provisional: bool,
    pub place: Place,
    /// The store's own description of the hold, from which it can restore it.
    pub record: String,
}

#[derive(Clone, Debug, Default)]
pub struct Busy {
    /// The holder whose lease ends first, and how many there are.
    pub holder: Option<Holder>,
    pub holders: usize,
    pub first_waiter: Option<Who>,
    /// Nobody holds the lock, but the restart guard bars grants for this long.
    pub guarded_for: Option<Duration>,
    pub place: Place,
    /// From 1, if the call is queued.
    pub position: Option<usize>,
    pub retry_in: Duration,
}

#[derive(Clone, Debug)]
pub enum Renewal {
    Renewed(Grant),
    Lost(Loss),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Loss {
    NotYours,
    /// A restarted server has the hold from before, and cannot tell whether it ended since.
    Doubted,
    Evicted(Eviction),
    /// Its owner released it by token.
    Released,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Eviction {
    pub by: String,
    pub reason: Option<Message>,
}

/// How a hold ended, for the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(u8),
    TimedOut,
    Expired,
    Released,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    Released,
    NotHolder,
    /// The token is that of a running `run`.
    Running,
}

#[derive(Clone, Debug)]
pub struct ByToken {
    pub name: LockName,
    pub token: Token,
    pub call: CallId,
}

#[derive(Clone, Debug)]
pub struct EvictionOrder {
    pub name: LockName,
    pub call: CallId,
    pub fences: Vec<Fence>,
    /// The digest of a foreign holder's value.
    pub foreign: Option<String>,
    pub at_once: bool,
    pub eviction: Eviction,
}

#[derive(Clone, Copy, Debug)]
pub struct Evicted {
    /// This order has met one of its holders, now or before.
    pub found: bool,
    /// Evicted holds whose jobs are not gone yet.
    pub remaining: usize,
}

#[derive(Clone, Debug)]
pub struct Filter {
    /// Also locks that have only a history.
    pub idle: bool,
    pub pattern: Option<glob::Pattern>,
}

impl Filter {
    pub fn admits(&self, name: &LockName) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.matches(name.as_str()))
    }
}

pub struct Listing {
    pub views: Vec<LockView>,
    /// The servers of a quorum that did not answer.
    pub silent: Vec<String>,
}
