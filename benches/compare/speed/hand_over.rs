//! From one job's last instruction to the next one's first.

use std::thread::sleep;
use std::time::Duration;

use crate::gate::Gate;
use crate::peers::Tool;
use crate::process::Process;
use crate::report::check;
use crate::support::wait_until;

pub const WAITERS: usize = 8;
const HAND_OVERS: usize = 10;
/// For the newest waiter to fall asleep, and the server after the harness's questions.
const SETTLING: Duration = Duration::from_millis(10);

/// The queue is refilled before every hand-over, and nothing else starts or ends during one.
pub fn measure(tool: &dyn Tool) -> Vec<Duration> {
    let gate = Gate::new();
    let start = || Process::start(&mut tool.around(&gate.job()));
    let mut callers = vec![start()];
    let mut job = gate.next_job();
    let mut gaps = Vec::new();
    for _ in 0..HAND_OVERS {
        callers.resize_with(1 + WAITERS, start);
        let pids: Vec<_> = callers.iter().map(Process::pid).collect();
        wait_until("a full queue", || tool.waiting(&pids) == WAITERS);
        sleep(SETTLING);

        job.let_go();
        let previous = std::mem::replace(&mut job, gate.next_job());
        let gap = job.started.checked_sub(previous.ended());
        if !check(gap.is_some(), "a job starts only after the previous one has ended") {
            return vec![Duration::ZERO];
        }
        gaps.extend(gap);

        wait_until("the previous holder to exit", || {
            callers.retain_mut(|caller| !caller.has_ended());
            callers.len() <= WAITERS
        });
    }
    // Killing them would leave the lock taken.
    drop(job);
    (1..callers.len()).for_each(|_| drop(gate.next_job()));
    assert!(callers.into_iter().all(Process::succeeds), "{} failed", tool.label());
    gaps
}
