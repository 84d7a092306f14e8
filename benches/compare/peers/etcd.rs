//! `etcdctl lock`, on a cluster of one.

use std::path::PathBuf;
use std::process::Command;

use super::Tool;
use super::server::{Server, version};
use crate::process;
use crate::support::Port;

struct Etcd {
    client: PathBuf,
    version: String,
    server: Server,
}

pub fn start() -> Option<Box<dyn Tool>> {
    let (program, client) = (process::find("etcd")?, process::find("etcdctl")?);
    let ports = [Port::reserve(), Port::reserve()];
    let [clients, members] = ports.each_ref().map(|port| format!("http://{}", port.address()));
    let mut command = process::command(&program);
    command.args(["--name", "bench", "--data-dir", "data", "--initial-cluster", &format!("bench={members}")]);
    command.args(["--listen-client-urls", &clients, "--advertise-client-urls", &clients]);
    command.args(["--listen-peer-urls", &members, "--initial-advertise-peer-urls", &members]);
    // The other servers do not wait for a disk either.
    command.arg("--unsafe-no-fsync");
    let etcd = Etcd { client, version: version(program, "--version"), server: Server::start(&mut command, ports) };
    etcd.server.await_service(&etcd);
    Some(Box::new(etcd))
}

impl Tool for Etcd {
    fn label(&self) -> String {
        format!("`etcdctl lock`, etcd {}", self.version)
    }

    fn around(&self, job: &[&str]) -> Command {
        let mut command = process::command(&self.client);
        command.env("ETCDCTL_API", "3").args(["--endpoints", &self.server.address(), "lock", "bench", "--"]).args(job);
        command
    }

    /// Each waiter watches the key of the one ahead.
    fn waiting(&self, _: &[u32]) -> usize {
        let metrics = self.server.http_get("/metrics");
        let watchers = metrics.lines().find_map(|line| line.strip_prefix("etcd_debugging_mvcc_watcher_total "));
        watchers.and_then(|count| count.parse().ok()).expect("a count of watchers among etcd's metrics")
    }
}
