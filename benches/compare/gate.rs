//! The harness's side of `job.rs`.

use std::io::Read;
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempDir;

use crate::settings;

const PATIENCE: Timespec = Timespec { tv_sec: 60, tv_nsec: 0 };

pub struct Gate {
    listener: UnixListener,
    words: [String; 2],
    _folder: TempDir,
}

impl Gate {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let socket = folder.path().join("gate");
        let words = [&settings::job(), &socket].map(|path| path.display().to_string());
        Self { listener: UnixListener::bind(socket).unwrap(), words, _folder: folder }
    }

    /// The command line of a job that waits here.
    pub fn job(&self) -> [&str; 2] {
        self.words.each_ref().map(String::as_str)
    }

    /// Sleeps until a job has started, and so takes no processor from the hand-over.
    pub fn next_job(&self) -> Job {
        let ready = poll(&mut [PollFd::new(&self.listener, PollFlags::IN)], Some(&PATIENCE)).unwrap();
        assert!(ready > 0, "gave up waiting for a job to start");
        let mut stream = self.listener.accept().unwrap().0;
        Job { started: read_time(&mut stream), stream }
    }
}

/// Also ends when it is dropped.
pub struct Job {
    pub started: Duration,
    stream: UnixStream,
}

impl Job {
    pub fn let_go(&self) {
        self.stream.shutdown(Shutdown::Write).unwrap();
    }

    pub fn ended(mut self) -> Duration {
        read_time(&mut self.stream)
    }
}

fn read_time(stream: &mut UnixStream) -> Duration {
    let mut bytes = [0; 8];
    stream.read_exact(&mut bytes).expect("a time from the job");
    Duration::from_nanos(u64::from_le_bytes(bytes))
}
