//! `redflock release` and `redflock renew`.

use anyhow::Result;

use super::Context;
use crate::exit::Exit;
use crate::lock::{ByToken, Lease, Release, Renewal};

pub fn release(order: &ByToken, context: &Context) -> Result<Exit> {
    match context.backend.open().release_token(order, &context.limit())? {
        Release::Released => Ok(Exit::Success),
        Release::NotHolder => Err(not_holder(order)),
        Release::Running => Err(Exit::No.because(format_args!(
            "a running job holds {0}, and releases it when it ends; `redflock release --force {0}` stops that job",
            order.name
        ))),
    }
}

pub fn renew(order: &ByToken, lease: Option<Lease>, context: &Context) -> Result<Exit> {
    match context.backend.open().renew_token(order, lease, &context.limit())? {
        Renewal::Renewed(_) => Ok(Exit::Success),
        Renewal::Lost(_) => Err(not_holder(order)),
    }
}

fn not_holder(order: &ByToken) -> anyhow::Error {
    Exit::No.because(format_args!(
        "that token does not hold {0}: it was released or evicted, or its lease ended; see `redflock status {0}`",
        order.name
    ))
}
