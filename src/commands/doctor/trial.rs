//! Tries all that redflock does on a scratch lock, whose keys expire within minutes.

use std::time::Duration;

use crate::lock::*;
use crate::store::Backend;

pub fn attempt(backend: &Backend, who: &Who, timeout: Duration) -> Result<(), Fault> {
    let name: LockName = format!("redflock-doctor-{}", CallId::random().as_str()).parse().map_err(Fault::Config)?;
    let claim = || Claim::new(name.clone(), Kind::Run, Lease::RENEWED_DEFAULT, who.clone());
    let (holder, waiter) = (claim(), claim());
    let (mut holding, mut waiting) = (backend.open_for_trial(), backend.open_for_trial());
    let result = exercise((holding.as_mut(), &holder), (waiting.as_mut(), &waiter), timeout);
    let _ = holding.withdraw(&holder, &Limit::within(timeout));
    let _ = waiting.withdraw(&waiter, &Limit::within(timeout));
    result
}

fn exercise(
    (store, holder): (&mut dyn Store, &Claim),
    (other, waiter): (&mut dyn Store, &Claim),
    timeout: Duration,
) -> Result<(), Fault> {
    let limit = || Limit::within(timeout);
    let expect = |holds: bool, what: &str| {
        if holds { Ok(()) } else { Err(Fault::Unavailable(format!("{what}; this server does not behave like Redis"))) }
    };
    let turn = Turn { may_queue: true, ..Turn::default() };

    expect(matches!(store.acquire(holder, &turn, &limit())?, Attempt::Granted(_)), "a free lock was not granted")?;
    expect(matches!(other.acquire(waiter, &turn, &limit())?, Attempt::Busy(_)), "a held lock was granted again")?;
    expect(matches!(store.renew(holder, None, &limit())?, Renewal::Renewed(_)), "a held lock was not renewed")?;
    expect(store.release(holder, Ending::Released, &limit())? == Release::Released, "a held lock was not released")?;
    other.listen(waiter, timeout / 2, &limit())?;
    expect(
        matches!(other.acquire(waiter, &turn, &limit())?, Attempt::Granted(_)),
        "a released lock was not passed on",
    )?;

    let views = store.inspect(std::slice::from_ref(&holder.name), timeout)?;
    let order = EvictionOrder {
        name: holder.name.clone(),
        call: CallId::random(),
        fences: views.iter().flat_map(|view| &view.holders).filter_map(Holder::fence).collect(),
        foreign: None,
        at_once: true,
        eviction: Eviction { by: holder.who.to_string(), reason: None },
    };
    expect(store.evict(&order, &limit())?.found, "a holder was not evicted")
}
