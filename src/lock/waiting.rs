//! Taking a lock: ask, queue, sleep until woken, ask again, and leave nothing behind on giving up.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::Duration;

use super::{Attempt, Busy, Claim, Fault, Grant, Kind, Limit, Mode, Moment, Store, Turn, Who};

/// For a server that has not been answering: the cleanup is sent, but hardly waited for.
const PARTING: Duration = Duration::from_millis(200);
/// How far past the end of `-w` a request may run.
const OVERRUN: Duration = Duration::from_secs(1);
const FIRST_RECONNECT: Duration = Duration::from_millis(50);
const LAST_RECONNECT: Duration = Duration::from_secs(1);
const STALE_GRANTS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    Forever,
    For(Duration),
}

pub enum Taken {
    Granted(Grant),
    Busy(Busy),
    Nested(Busy),
    Served { by: Who, ago: Duration },
    Gone,
    Mismatch(Mode),
}

/// Is told how the wait goes.
pub trait Watcher {
    fn waiting(&mut self, busy: &Busy);
    fn reconnecting(&mut self, fault: &Fault);
    /// May take a moment, so the age of a grant is checked afterwards.
    fn done(&mut self);
    /// A request may have been granted unheard, and could not be withdrawn.
    fn left_in_doubt(&mut self);
}

/// Ends with `Fault::Interrupted` as soon as `interrupt` is readable.
pub fn take(
    store: &mut dyn Store,
    claim: &Claim,
    patience: Patience,
    timeout: Duration,
    interrupt: &Arc<OwnedFd>,
    watcher: &mut dyn Watcher,
) -> Result<Taken, Fault> {
    let gives_up_at = match patience {
        Patience::Forever => None,
        Patience::For(time) => Some(claim.began + time),
    };
    let taken = Wait { store, claim, gives_up_at, timeout, interrupt, watcher }.run();
    if !matches!(taken, Ok(Taken::Granted(_))) {
        let time = match taken {
            Ok(_) | Err(Fault::Interrupted) => OVERRUN,
            Err(_) => PARTING,
        };
        let withdrawn = store.withdraw(claim, &Limit::within(time.min(timeout)));
        watcher.done();
        if let Err(Fault::Unavailable(_)) = withdrawn {
            watcher.left_in_doubt();
        }
    } else if claim.kind == Kind::Plain {
        // The lease is running, and the caller must get some of it.
        let limit = Limit::within(timeout.min(claim.lease.length() / 3));
        if store.seal(&claim.name, &claim.call, &limit).is_err() {
            watcher.left_in_doubt();
        }
    }
    taken
}

struct Wait<'a> {
    store: &'a mut dyn Store,
    claim: &'a Claim,
    gives_up_at: Option<Moment>,
    timeout: Duration,
    interrupt: &'a Arc<OwnedFd>,
    watcher: &'a mut dyn Watcher,
}

impl Wait<'_> {
    fn run(&mut self) -> Result<Taken, Fault> {
        let mut turn = Turn::default();
        let (mut stale_grants, mut reconnect_in) = (0, FIRST_RECONNECT);
        loop {
            turn.may_queue = self.gives_up_at.is_none_or(|moment| Moment::now() < moment);
            let queued = turn.place.arrival.is_some();
            let limit = if queued {
                self.limit(self.timeout, OVERRUN)
            } else {
                Limit::within(self.timeout).or_on(self.interrupt)
            };
            let busy = match self.store.acquire(self.claim, &turn, &limit) {
                Ok(Attempt::Busy(busy)) => busy,
                Ok(Attempt::Granted(grant)) => {
                    self.watcher.done();
                    if self.claim.lease.is_fresh(grant.sent, Moment::now()) {
                        return Ok(Taken::Granted(grant));
                    }
                    stale_grants += 1;
                    if stale_grants == STALE_GRANTS {
                        return Err(Fault::Unavailable(
                            "Redis takes over a third of the lease to answer; use a longer --ttl".into(),
                        ));
                    }
                    continue;
                }
                Ok(Attempt::Nested(busy)) => return Ok(Taken::Nested(busy)),
                Ok(Attempt::Served { by, ago }) => return Ok(Taken::Served { by, ago }),
                Ok(Attempt::Gone) => return Ok(Taken::Gone),
                Ok(Attempt::Mismatch(mode)) => return Ok(Taken::Mismatch(mode)),
                Err(fault @ Fault::Unavailable(_)) if queued && turn.may_queue => {
                    self.watcher.reconnecting(&fault);
                    self.limit(reconnect_in, Duration::ZERO).pause(reconnect_in)?;
                    reconnect_in = (reconnect_in * 2).min(LAST_RECONNECT);
                    continue;
                }
                Err(fault) => return Err(fault),
            };
            if !turn.may_queue {
                return give_up(busy);
            }
            (turn.place, reconnect_in) = (busy.place, FIRST_RECONNECT);
            self.watcher.waiting(&busy);
            self.sleep(busy.retry_in)?;
        }
    }

    fn sleep(&mut self, time: Duration) -> Result<(), Fault> {
        if time.is_zero() {
            return Ok(());
        }
        let limit = self.limit(time + OVERRUN, Duration::ZERO);
        match self.store.listen(self.claim, time, &limit) {
            // The next request finds out what is wrong; the pause only keeps this from spinning.
            Err(Fault::Unavailable(_)) => limit.pause(FIRST_RECONNECT),
            result => result,
        }
    }

    /// `time` from now, but at most `overrun` past the end of the call's patience.
    fn limit(&self, time: Duration, overrun: Duration) -> Limit {
        let now = Moment::now();
        let deadline = self.gives_up_at.map_or(now + time, |moment| (moment.max(now) + overrun).min(now + time));
        Limit::until(deadline).or_on(self.interrupt)
    }
}

fn give_up(busy: Busy) -> Result<Taken, Fault> {
    match busy.guarded_for {
        None => Ok(Taken::Busy(busy)),
        Some(time) => Err(Fault::Unavailable(format!(
            "Redis has just restarted, and --restart-guard bars new grants for up to {}s more; try again then, or set -w to wait that long",
            time.as_millis().div_ceil(1000)
        ))),
    }
}
