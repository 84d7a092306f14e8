//! When to renew, and the threads that do it. No request ever runs where deadlines are kept.

use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, mpsc};
use std::{io, thread};

use crate::linux::descriptors::Bell;
use crate::lock::{Fault, Held, Lease, Moment, Renewal};

#[derive(Debug)]
pub struct Schedule {
    lease: Lease,
    /// When the last confirmed request was sent.
    pub confirmed: Moment,
    pub next: Moment,
}

impl Schedule {
    pub fn new(lease: Lease, confirmed: Moment) -> Self {
        Self { lease, confirmed, next: confirmed + lease.renewal_interval() }
    }

    /// Whether to start a renewal now. One that stays silent is left running, and soon gets company.
    pub fn take_due(&mut self, now: Moment) -> bool {
        let due = now >= self.next;
        if due {
            self.next = now + self.lease.hedge_interval();
        }
        due
    }

    pub fn renewed(&mut self, sent: Moment) {
        *self = Self::new(self.lease, self.confirmed.max(sent));
    }

    pub fn failed(&mut self, now: Moment) {
        self.next =
            self.next.min(now + self.lease.retry_interval()).max(self.confirmed + self.lease.renewal_interval());
    }
}

type Outcome = Result<Renewal, Fault>;

/// Readable when a renewal has finished.
pub struct Renewer {
    bell: Arc<Bell>,
    sender: mpsc::Sender<Outcome>,
    finished: mpsc::Receiver<Outcome>,
}

impl Renewer {
    pub fn new() -> io::Result<Self> {
        let (sender, finished) = mpsc::channel();
        Ok(Self { bell: Arc::new(Bell::new()?), sender, finished })
    }

    pub fn start(&self, held: &Arc<Held>) {
        let (held, sender, bell) = (held.clone(), self.sender.clone(), self.bell.clone());
        let started = thread::Builder::new().spawn(move || {
            let _ = sender.send(held.renew());
            bell.ring();
        });
        if let Err(error) = started {
            let _ = self.sender.send(Err(Fault::Unavailable(format!("cannot start a thread: {error}"))));
            self.bell.ring();
        }
    }

    pub fn finished(&self) -> impl Iterator<Item = Outcome> {
        self.bell.clear();
        self.finished.try_iter()
    }
}

impl AsFd for Renewer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.bell.as_fd()
    }
}
