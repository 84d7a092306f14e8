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
    report: Report,
    finished: mpsc::Receiver<Outcome>,
    /// Takes an order only while its thread is idle.
    kept: Option<mpsc::SyncSender<()>>,
}

#[derive(Clone)]
struct Report(mpsc::Sender<Outcome>, Arc<Bell>);

impl Report {
    fn send(&self, outcome: Outcome) {
        let _ = self.0.send(outcome);
        self.1.ring();
    }
}

impl Renewer {
    pub fn new() -> io::Result<Self> {
        let (sender, finished) = mpsc::channel();
        Ok(Self { report: Report(sender, Arc::new(Bell::new()?)), finished, kept: None })
    }

    /// Starts the thread for ordinary renewals, unless it runs already.
    pub fn keep_thread(&mut self, held: &Arc<Held>) {
        if self.kept.is_none() {
            let ((orders, queue), held, report) = (mpsc::sync_channel(0), held.clone(), self.report.clone());
            let renew_on_order = move || queue.iter().for_each(|()| report.send(held.renew()));
            self.kept = thread::Builder::new().spawn(renew_on_order).ok().map(|_| orders);
        }
    }

    /// While the kept thread is busy, a renewal gets a thread of its own.
    pub fn start(&self, held: &Arc<Held>) {
        if self.kept.as_ref().is_some_and(|orders| orders.try_send(()).is_ok()) {
            return;
        }
        let (held, report) = (held.clone(), self.report.clone());
        if let Err(error) = thread::Builder::new().spawn(move || report.send(held.renew())) {
            self.report.send(Err(Fault::Unavailable(format!("cannot start a thread: {error}"))));
        }
    }

    pub fn finished(&self) -> impl Iterator<Item = Outcome> {
        self.report.1.clear();
        self.finished.try_iter()
    }
}

impl AsFd for Renewer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.report.1.as_fd()
    }
}
