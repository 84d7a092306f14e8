//! flock(1), on a local file.

use std::process::Command;

use tempfile::NamedTempFile;

use super::Tool;
use super::server::version;
use crate::process;

struct Flock {
    program: String,
    file: NamedTempFile,
}

pub fn start() -> Box<dyn Tool> {
    Box::new(Flock { program: process::standard("flock"), file: NamedTempFile::new().unwrap() })
}

impl Tool for Flock {
    fn label(&self) -> String {
        format!("flock {}", version(&self.program, "--version"))
    }

    fn around(&self, job: &[&str]) -> Command {
        let mut command = process::command(&self.program);
        command.arg(self.file.path()).args(job);
        command
    }

    fn waiting(&self, pids: &[u32]) -> usize {
        // A blocked request reads `1: -> FLOCK ADVISORY WRITE PID ...`.
        let locks = std::fs::read_to_string("/proc/locks").unwrap();
        let blocked = locks.lines().filter_map(|line| line.split_once("->")?.1.split_whitespace().nth(3)?.parse().ok());
        blocked.filter(|pid| pids.contains(pid)).count()
    }
}
