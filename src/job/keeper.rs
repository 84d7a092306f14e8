//! `acquire --pid`: the background process that renews for as long as another process lives.

use std::io;
use std::os::fd::AsFd;
use std::sync::Arc;

use super::policy::Reason;
use super::renewals::{Renewer, Schedule};
use crate::linux::Timer;
use crate::linux::descriptors::wait_readable;
use crate::linux::process::Watched;
use crate::linux::signals::Alarms;
use crate::lock::{Held, Loss, Moment, Renewal};

pub struct Keeper {
    renewer: Renewer,
    alarms: Alarms,
    timer: Timer,
}

impl Keeper {
    pub fn new() -> io::Result<Self> {
        let alarms = Alarms::open()?;
        Ok(Self { renewer: Renewer::new()?, timer: alarms.thawing_timer()?, alarms })
    }

    /// Returns true if the process ended with the lock still to be released. On a loss the process
    /// gets TERM, when `run` would send it; `tell` is called after that.
    pub fn keep(mut self, held: &Arc<Held>, granted: Moment, process: &Watched, tell: impl FnOnce(Reason)) -> bool {
        self.renewer.keep_thread(held);
        let lease = held.claim.lease;
        let mut schedule = Schedule::new(lease, granted);
        let (mut tell, mut last_fault) = (Some(tell), None);
        let mut stop = |reason| {
            if let Some(tell) = tell.take() {
                process.terminate();
                tell(reason);
            }
        };
        loop {
            for outcome in self.renewer.finished() {
                match outcome {
                    Ok(Renewal::Renewed(grant)) => schedule.renewed(grant.sent),
                    Ok(Renewal::Lost(loss)) => {
                        match loss {
                            Loss::Released => {}
                            Loss::NotYours | Loss::Doubted => stop(Reason::Lost),
                            Loss::Evicted(eviction) => stop(Reason::Evicted(eviction)),
                        }
                        return false;
                    }
                    Err(fault) => {
                        schedule.failed(Moment::now());
                        last_fault = Some(fault);
                    }
                }
            }
            let (now, term_at) = (Moment::now(), lease.term_at(schedule.confirmed, lease.default_grace()));
            if now >= term_at {
                stop(Reason::Unrenewed(last_fault.take()));
            }
            if now >= lease.valid_until(schedule.confirmed) {
                return false;
            }
            if schedule.take_due(now) {
                self.renewer.start(held);
            }
            self.timer.set(
                Some(if now < term_at { schedule.next.min(term_at) } else { schedule.next }),
                lease.retry_interval(),
            );
            if wait_readable(&[process.as_fd(), self.renewer.as_fd(), self.alarms.as_fd()], None) == Some(0) {
                return true;
            }
            self.alarms.clear();
        }
    }
}
