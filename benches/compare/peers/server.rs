//! What starting and watching the peers takes.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir};

use super::Tool;
use crate::process::{self, Process};
use crate::support::{Port, is_alive, wait_until};

pub struct Server {
    // First, so that it has ended before its folder goes and its ports are given up.
    process: Process,
    log: NamedTempFile,
    _folder: TempDir,
    /// The first is for clients.
    ports: Vec<Port>,
}

impl Server {
    pub fn start(command: &mut Command, ports: impl Into<Vec<Port>>) -> Self {
        let (folder, log) = (TempDir::new().unwrap(), NamedTempFile::new().unwrap());
        let output = || log.as_file().try_clone().unwrap();
        let process = Process::start(command.current_dir(&folder).stdout(output()).stderr(output()));
        Self { process, log, _folder: folder, ports: ports.into() }
    }

    pub fn address(&self) -> String {
        self.ports[0].address()
    }

    /// Only a lock that works shows that the server has elected itself and is ready.
    pub fn await_service(&self, tool: &dyn Tool) {
        wait_until("a peer's server to start", || {
            assert!(is_alive(self.process.pid()), "a server ended: {}", std::fs::read_to_string(&self.log).unwrap());
            tool.around(&["true"]).stderr(Stdio::null()).status().unwrap().success()
        });
    }

    pub fn http_get(&self, path: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(self.address()).unwrap(), String::new());
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.0\r\nHost: {}\r\n\r\n", self.address()).as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

/// The last word of the first line that a program prints for `argument`.
pub fn version(program: impl AsRef<Path>, argument: &str) -> String {
    let text = process::output(process::command(program).arg(argument));
    let word = text.lines().next().and_then(|line| line.split_whitespace().last());
    word.unwrap_or_default().trim_start_matches('v').into()
}
