//! The job that holds a lock until the harness lets it go, and says when it started and ended.
//! `scripts/bench` compiles it alone, because its start-up is part of every hand-over.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::UNIX_EPOCH;

fn main() -> io::Result<()> {
    let started = now();
    let mut gate = UnixStream::connect(std::env::args_os().nth(1).expect("the path of the gate"))?;
    gate.write_all(&started)?;
    // The end of input also comes if the harness dies.
    gate.read_to_end(&mut Vec::new())?;
    // Nobody may be left to read it.
    let _ = gate.write_all(&now());
    Ok(())
}

/// Real time, since the standard library's monotonic clock cannot be passed between processes.
fn now() -> [u8; 8] {
    (UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64).to_le_bytes()
}
