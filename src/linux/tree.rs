//! This process's descendants, as /proc lists them.

use std::collections::VecDeque;
use std::{fs, io};

use super::process::{self, Pid};
use super::signals::Signal;

const OWN_CHILDREN: &str = "/proc/thread-self/children";

/// A process as /proc numbers it. That is not its pid if /proc belongs to an outer PID namespace.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry(i32);

#[derive(Clone)]
pub struct Tree {
    /// Children from before redflock started, as after `helper & exec redflock ...`.
    spared: Vec<Entry>,
}

impl Tree {
    /// All descendants but those of the present children.
    pub fn from_now_on() -> io::Result<Self> {
        rustix::fs::access(OWN_CHILDREN, rustix::fs::Access::READ_OK)?;
        Ok(Self { spared: if process::has_children() { children_of("self") } else { Vec::new() } })
    }

    pub fn whole() -> Self {
        Self { spared: Vec::new() }
    }

    /// Call after reaping: the number of a spared child may be given to a process of the job.
    pub fn forget_reaped(&mut self) {
        if !self.spared.is_empty() {
            let children = children_of("self");
            self.spared.retain(|entry| children.contains(entry));
        }
    }

    pub fn is_empty(&self) -> bool {
        !process::has_children() || !self.spared.is_empty() && self.roots().is_empty()
    }

    /// TERM, and CONT so that a stopped process can act on it.
    pub fn terminate(&self) {
        self.signal_all(&[Signal::TERM, Signal::CONT], namespace_depth());
    }

    /// One pass; repeat it until the tree is empty.
    pub fn kill(&self) {
        let depth = namespace_depth();
        // Children first and newest first, before the slower walk: one that keeps forking and
        // exiting is only there for an instant.
        let children = self.roots().into_iter().rev().filter_map(|entry| entry.pid(depth));
        children.for_each(|pid| pid.signal(Signal::KILL));
        self.signal_all(&[Signal::KILL], depth);
    }

    /// Signals each process as the walk reaches it, just after listing its children, which move
    /// when their parent dies.
    fn signal_all(&self, signals: &[Signal], depth: usize) {
        let mut entries = VecDeque::from(self.roots());
        while let Some(entry) = entries.pop_front() {
            entries.extend(children_of(&entry.0.to_string()));
            entry.pid(depth).inspect(|pid| signals.iter().for_each(|signal| pid.signal(*signal)));
        }
    }

    fn roots(&self) -> Vec<Entry> {
        let mut children = children_of("self");
        children.retain(|entry| !self.spared.contains(entry));
        children
    }
}

impl Entry {
    fn pid(self, depth: usize) -> Option<Pid> {
        Pid::new(if depth == 0 { self.0 } else { *numbers_of(&self.0.to_string()).get(depth)? })
    }
}

fn children_of(process: &str) -> Vec<Entry> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    lists.flat_map(|list| numbers(&list)).map(Entry).collect()
}

/// How many PID namespaces this process is below the one of /proc.
fn namespace_depth() -> usize {
    numbers_of("self").len().saturating_sub(1)
}

/// A process's number in each PID namespace, from that of /proc inwards.
fn numbers_of(process: &str) -> Vec<i32> {
    // Lossy, since the file also has the program's name, which can be any bytes.
    let status = fs::read(format!("/proc/{process}/status")).unwrap_or_default();
    String::from_utf8_lossy(&status)
        .lines()
        .find_map(|line| line.strip_prefix("NSpid:"))
        .map(numbers)
        .unwrap_or_default()
}

fn numbers(text: &str) -> Vec<i32> {
    text.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}
