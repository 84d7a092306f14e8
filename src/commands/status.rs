//! `redflock status`.

use anyhow::Result;

use super::Context;
use crate::cli::StatusPlan;
use crate::exit::Exit;
use crate::lock::{Listing, LockView};
use crate::report::{self, json, status};

pub fn status(plan: StatusPlan, context: &Context) -> Result<Exit> {
    let (mut store, prefix) = (context.backend.open(), context.prefix());
    let text = match plan {
        StatusPlan::IsHeld(name) => {
            let held = store.inspect(&[name], context.timeout())?.iter().any(LockView::is_held);
            return Ok(if held { Exit::Success } else { Exit::No });
        }
        StatusPlan::Details { names, json } => {
            let views = store.inspect(&names, context.timeout())?;
            if json { json::status(&views, prefix) } else { status::details(&views, prefix) }
        }
        StatusPlan::List { filter, json } => {
            let Listing { mut views, silent } = store.list(&filter, context.timeout())?;
            views.retain(|view| view.is_in_use() || filter.idle && view.has_history());
            if json { json::status(&views, prefix) } else { status::overview(&views, &silent) }
        }
    };
    report::print(&text).map(|()| Exit::Success)
}
