//! stderr. A write to it never fails and, once a job runs, never blocks.

use std::fmt::Arguments;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use super::printable;
use crate::lock::{Moment, locked};

/// Lines beyond these are dropped while stderr is blocked.
const BACKLOG: usize = 1024;
/// At exit, a blocked stderr is given this long. The exit code tells the rest.
const LAST_CHANCE: Duration = Duration::from_secs(2);

static VERBOSE_SINCE: OnceLock<Moment> = OnceLock::new();
static NEVER_BLOCK: AtomicBool = AtomicBool::new(false);
static WRITER: Mutex<Option<Writer>> = Mutex::new(None);

struct Writer {
    lines: mpsc::SyncSender<String>,
    /// Disconnects when all lines are written.
    done: mpsc::Receiver<()>,
}

pub fn be_verbose(since: Moment) {
    VERBOSE_SINCE.get_or_init(|| since);
}

pub fn is_verbose() -> bool {
    VERBOSE_SINCE.get().is_some()
}

pub fn is_terminal() -> bool {
    io::stderr().is_terminal()
}

/// From now on a thread writes the lines. It starts with the first, and most runs have none.
pub fn never_block() {
    NEVER_BLOCK.store(true, Ordering::Relaxed);
}

pub fn say(text: Arguments) {
    let line = format!("redflock: {}\n", printable(&text.to_string()));
    if !NEVER_BLOCK.load(Ordering::Relaxed) {
        return write(&line);
    }
    let mut writer = locked(&WRITER);
    *writer = writer.take().or_else(start_writer);
    if let Some(writer) = &*writer {
        let _ = writer.lines.try_send(line);
    }
}

/// Only with `-v`.
pub fn step(text: Arguments) {
    if let Some(since) = VERBOSE_SINCE.get() {
        say(format_args!("[{:.1} ms] {text}", since.elapsed().as_secs_f64() * 1000.0));
    }
}

/// As it is, in one write.
pub fn write(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn flush() {
    if let Some(Writer { lines, done }) = locked(&WRITER).take() {
        drop(lines);
        let _ = done.recv_timeout(LAST_CHANCE);
    }
}

fn start_writer() -> Option<Writer> {
    let ((lines, queue), (working, done)) = (mpsc::sync_channel::<String>(BACKLOG), mpsc::channel());
    let work = move || {
        queue.iter().for_each(|line| write(&line));
        drop(working);
    };
    thread::Builder::new().spawn(work).ok().map(|_| Writer { lines, done })
}
