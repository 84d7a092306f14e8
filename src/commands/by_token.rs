//! `redflock release` and `redflock renew`.

use anyhow::Result;

use super::Context;
use crate::exit::Exit;
use crate::lock::{ByToken, Fault, Lease, LockName, Loss, Release, Renewal};
use crate::report::lines;

pub fn release(order: &ByToken, context: &Context) -> Result<Exit> {
    let (mut store, ByToken { name, call, .. }) = (context.backend.open(), order);
    let refusal = match store.release_token(order, &context.limit())? {
        Release::Released => return Ok(Exit::Success),
        Release::NotHolder => not_holder(name),
        Release::Running => format!(
            "a running job holds {name}, and releases it when it ends; `redflock release --force {}` stops that job",
            name.as_argument()
        ),
    };
    store.seal(name, call, &context.limit())?;
    Err(Exit::No.because(refusal))
}

pub fn renew(order: &ByToken, lease: Option<Lease>, context: &Context) -> Result<Exit> {
    let mut store = context.backend.open();
    let Renewal::Lost(loss) = store.renew_token(order, lease, &context.limit())? else { return Ok(Exit::Success) };
    store.seal(&order.name, &order.call, &context.limit())?;
    Err(match loss {
        Loss::Doubted => Fault::Unavailable(format!(
            "Redis has just restarted, and until --restart-guard has passed it cannot tell whether that token still holds {}; stop the work, and acquire it again",
            order.name
        ))
        .into(),
        _ => Exit::No.because(not_holder(&order.name)),
    })
}

fn not_holder(name: &LockName) -> String {
    format!(
        "that token does not hold {name}: it was released or evicted, or its lease ended; {}",
        lines::see_status(name)
    )
}
