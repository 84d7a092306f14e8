//! A tool's memory while it holds the lock.

use std::fs;

use crate::gate::Gate;
use crate::peers::Tool;
use crate::process::{self, Process};
use crate::settings;
use crate::support::pass_seconds;

/// By then redflock has renewed once, and so has touched all that holding takes.
const SECONDS_HELD: f64 = 2.2;

/// RSS and PSS, in MiB.
pub fn measure(tool: &dyn Tool) -> [f64; 2] {
    let gate = Gate::new();
    let holder = Process::start(&mut tool.around(&gate.job()));
    let job = gate.next_job();
    pass_seconds(SECONDS_HELD);
    let mut pids = holder.tree();
    pids.retain(|pid| fs::read_link(format!("/proc/{pid}/exe")).unwrap() != settings::job());
    let sum = |field| pids.iter().map(|&pid| process::mebibytes(pid, "smaps_rollup", field).unwrap()).sum();
    let sums = ["Rss:", "Pss:"].map(sum);
    drop(job);
    assert!(holder.succeeds(), "{} failed", tool.label());
    sums
}
