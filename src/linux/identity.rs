//! The names of this user and of hosts.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Once;
use std::{env, io};

use super::raw;

pub fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Call this before any thread starts.
pub fn user() -> String {
    let uid = rustix::process::geteuid().as_raw();
    raw::use_built_in_name_services(c"passwd", c"files");
    let from_login = || env::var("LOGNAME").ok().filter(|name| !name.is_empty());
    raw::user_name(uid).or_else(from_login).unwrap_or_else(|| uid.to_string())
}

/// Blocks for as long as the resolver likes.
pub fn resolve(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    static CONFIGURED: Once = Once::new();
    CONFIGURED.call_once(|| raw::use_built_in_name_services(c"hosts", c"files dns"));
    Ok((host, port).to_socket_addrs()?.collect())
}
