//! `consul lock`, on a development agent.

use std::path::PathBuf;
use std::process::Command;

use super::Tool;
use super::server::{Server, version};
use crate::process;
use crate::support::Port;

struct Consul {
    program: PathBuf,
    version: String,
    server: Server,
}

pub fn start() -> Option<Box<dyn Tool>> {
    let program = process::find("consul")?;
    let version = version(&program, "--version");
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    // Older versions refuse the key, and newer ones would open its default port.
    let grpc_tls = if numbers[..] >= [1, 14][..] { "grpc_tls = -1" } else { "" };
    let ports = [Port::reserve(), Port::reserve(), Port::reserve()];
    let [http, rpc, gossip] = ports.each_ref().map(|port| port.number);
    let config = format!(
        "disable_update_check = true
        connect {{ enabled = false }}
        ports {{ http = {http} server = {rpc} serf_lan = {gossip} serf_wan = -1 dns = -1 https = -1 grpc = -1 {grpc_tls} }}"
    );
    let mut command = process::command(&program);
    command.args(["agent", "-dev", "-node=bench", "-bind=127.0.0.1", "-client=127.0.0.1", "-log-level=err"]);
    let consul = Consul { program, version, server: Server::start(command.args(["-hcl", &config]), ports) };
    consul.server.await_service(&consul);
    Some(Box::new(consul))
}

impl Tool for Consul {
    fn label(&self) -> String {
        format!("`consul lock`, Consul {}", self.version)
    }

    fn around(&self, job: &[&str]) -> Command {
        let mut command = process::command(&self.program);
        command.args(["lock", "-http-addr", &self.server.address(), "-shell=false", "-child-exit-code", "bench"]);
        command.args(job);
        command
    }

    /// Every caller opens a session just before it asks for the lock.
    fn waiting(&self, _: &[u32]) -> usize {
        self.server.http_get("/v1/session/list").matches("\"ID\"").count().saturating_sub(1)
    }
}
