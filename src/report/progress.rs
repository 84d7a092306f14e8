//! What a waiter shows: one live line on a terminal, steps with `-v`, and otherwise nothing.

use std::time::Duration;

use super::{console, lines, printable};
use crate::duration::rough;
use crate::linux::process::in_background;
use crate::lock::{Busy, Claim, Fault, Watcher};

const ERASE_LINE: &str = "\r\x1b[K";
/// Without wrapping, the terminal cuts a long line, whatever the width of its characters.
const NO_WRAP: &str = "\x1b[?7l";
const WRAP: &str = "\x1b[?7h";

pub struct Progress<'a> {
    claim: &'a Claim,
    quiet: bool,
    drawn: bool,
}

impl<'a> Progress<'a> {
    pub fn new(claim: &'a Claim, quiet: bool) -> Self {
        Self { claim, quiet, drawn: false }
    }

    fn show(&mut self, state: impl FnOnce() -> String) {
        let line = || format!("waiting for {} ({}), {}", self.claim.name, rough(self.claim.began.elapsed()), state());
        if console::is_verbose() {
            console::step(format_args!("{}", line()));
        } else if !self.quiet && console::is_terminal() && !in_background() {
            console::write(format!("{ERASE_LINE}{NO_WRAP}{}{WRAP}", printable(&line())));
            self.drawn = true;
        }
    }
}

impl Watcher for Progress<'_> {
    fn waiting(&mut self, busy: &Busy) {
        self.show(|| format!("#{} in the queue; {}", busy.position.unwrap_or(1), lines::obstacle(busy)));
    }

    fn reconnecting(&mut self, fault: &Fault) {
        self.show(|| format!("reconnecting; {fault}"));
    }

    fn left_in_doubt(&mut self) {
        let Claim { name, lease, tick, hold_at_least, .. } = self.claim;
        let time = rough(lease.length().max(hold_at_least.unwrap_or_default()));
        let tick =
            if tick.is_some_and(|rule| !rule.until_success) { ", and this tick may count as served" } else { "" };
        console::say(format_args!(
            "warning: a request went unanswered, so {name} may stay locked for up to {time}{tick}; {}",
            lines::see_status(name)
        ));
    }

    fn done(&mut self) {
        if std::mem::take(&mut self.drawn) {
            console::write(ERASE_LINE.into());
        }
        // The line should be gone before the command writes anything.
        console::flush(Duration::from_millis(100));
    }
}
