//! A fleet's cron, firing everywhere at once.

use std::time::Instant;
use std::{fs, io};

use tempfile::NamedTempFile;

use super::Figures;
use crate::process::{self, Process};
use crate::redflock::Binary;
use crate::report::{check, milliseconds};
use crate::support::Redis;

pub fn measure(binary: &Binary, count: usize) -> Figures {
    let (redis, log) = (Redis::start(""), NamedTempFile::new().unwrap());
    // Started one by one, the first would be done before the rest began. So all wait for a pipe to close.
    let (start_line, starter) = io::pipe().unwrap();
    let mut command = process::command(process::standard("sh"));
    command.stdin(start_line).env("REDFLOCK_URL", redis.url()).args(["-c", r#"read -r _; exec "$@""#, "caller"]);
    command.arg(&binary.path).args(["run", "--once-within", "1h", "tick", "--"]);
    command.args(["sh", "-c", r#"echo ran >>"$0""#]).arg(log.path());
    let callers: Vec<_> = (0..count).map(|_| Process::start(&mut command)).collect();

    let started = Instant::now();
    drop(starter);
    let failures = callers.into_iter().map(Process::succeeds).filter(|succeeded| !succeeded).count();
    let elapsed = started.elapsed();
    let runs = fs::read_to_string(&log).unwrap().lines().count();
    check(runs == 1, "a tick has one run");
    vec![
        ("callers on one `--once-within` tick", count.to_string()),
        ("runs (must be 1)", runs.to_string()),
        ("non-zero exits", failures.to_string()),
        ("time until the last has exited", milliseconds(elapsed)),
    ]
}
