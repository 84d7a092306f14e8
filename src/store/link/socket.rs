//! A socket on which every wait, the name lookup included, ends with its `Limit`.

use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr};
use std::os::fd::{AsFd, OwnedFd};
use std::thread;

use rustix::event::PollFlags;
use rustix::io::Errno;
use rustix::net::addr::SocketAddrArg;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType, sockopt};

use crate::linux::identity;
use crate::linux::limit::Limit;
use crate::settings::Address;

pub struct Socket {
    descriptor: OwnedFd,
    pub limit: Limit,
}

impl Socket {
    pub fn connect(address: &Address, limit: &Limit) -> io::Result<Self> {
        let (host, port) = match address {
            Address::Unix(path) => return Self::open(AddressFamily::UNIX, &SocketAddrUnix::new(path)?, limit),
            Address::Tcp { host, port } => (host, *port),
        };
        let candidates = resolve(host, port, limit)?;
        let mut failure = io::Error::other("the name has no address");
        for (tried, candidate) in candidates.iter().enumerate() {
            let family = if candidate.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
            let share = limit.at_most(limit.remaining() / (candidates.len() - tried) as u32);
            match Self::open(family, candidate, &share) {
                Ok(socket) => {
                    sockopt::set_tcp_nodelay(&socket.descriptor, true)?;
                    return Ok(Self { limit: limit.clone(), ..socket });
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn open(family: AddressFamily, address: &impl SocketAddrArg, limit: &Limit) -> io::Result<Self> {
        let descriptor =
            net::socket_with(family, SocketType::STREAM, SocketFlags::CLOEXEC | SocketFlags::NONBLOCK, None)?;
        if family != AddressFamily::UNIX {
            // The handshake's last packet then goes with the first request, which wakes the server once less.
            let _ = sockopt::set_tcp_quickack(&descriptor, false);
        }
        loop {
            match net::connect(&descriptor, address) {
                Err(Errno::INPROGRESS) => {
                    await_ready(&descriptor, PollFlags::OUT, limit)?;
                    break sockopt::socket_error(&descriptor)??;
                }
                // A Unix socket's backlog is full, as when many callers start at once.
                Err(Errno::AGAIN) if !limit.has_passed() => {
                    limit.pause(std::time::Duration::from_millis(2)).map_err(io::Error::other)?
                }
                result => break result?,
            }
        }
        Ok(Self { descriptor, limit: limit.clone() })
    }
}

/// An interruption travels as an `io::Error` around `Fault::Interrupted`, since readers retry the
/// usual kind.
fn await_ready(descriptor: &impl AsFd, ready: PollFlags, limit: &Limit) -> io::Result<()> {
    if limit.wait_for(descriptor.as_fd(), ready).map_err(io::Error::other)? {
        Ok(())
    } else {
        Err(io::ErrorKind::TimedOut.into())
    }
}

fn resolve(host: &str, port: u16, limit: &Limit) -> io::Result<Vec<SocketAddr>> {
    if let Ok(address) = host.parse::<IpAddr>() {
        return Ok(vec![SocketAddr::new(address, port)]);
    }
    // The resolver has no timeout, so it gets a thread that can be left behind.
    let (finished, running) = io::pipe()?;
    let host = host.to_owned();
    let lookup = thread::Builder::new().spawn(move || {
        let _running = running;
        identity::resolve(&host, port)
    })?;
    await_ready(&finished, PollFlags::IN, limit).map_err(|error| match error.kind() {
        io::ErrorKind::TimedOut => io::Error::other("the name lookup timed out"),
        _ => error,
    })?;
    lookup.join().unwrap_or_else(|_| Err(io::Error::other("the name lookup failed")))
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // Checked even with data waiting, or a peer that never stops talking would outlast it.
            let overdue = self.limit.has_passed();
            await_ready(&self.descriptor, PollFlags::IN, &self.limit)?;
            match rustix::io::read(&self.descriptor, &mut *buffer) {
                Err(Errno::AGAIN) => {}
                Ok(count) if overdue && count == buffer.len() => return Err(io::ErrorKind::TimedOut.into()),
                result => return Ok(result?),
            }
        }
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match rustix::io::write(&self.descriptor, bytes) {
                Err(Errno::AGAIN) => await_ready(&self.descriptor, PollFlags::OUT, &self.limit)?,
                result => return Ok(result?),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
