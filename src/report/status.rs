//! `status` for people.

use super::lines;
use super::table::{BAD, Cell, FAINT, GOOD, NOTABLE, PLAIN, Page, STRONG, headings};
use crate::duration::rough;
use crate::lock::{Holder, LockView, Mode, Outcome, Prefix, Run, ServerState, ServerTime, ServerView, Who};

const NONE: &str = "-";

pub fn overview(views: &[LockView], silent: &[String]) -> String {
    let mut page = Page::new();
    page.row(headings(["LOCK", "STATE", "HOLDER", "SINCE", "EXPIRES", "WAITERS", "LAST RUN", "MESSAGE"]));
    for view in views {
        let first = view.holders.first();
        let hold = first.and_then(Holder::hold);
        let others = if view.holders.len() > 1 { format!(" +{}", view.holders.len() - 1) } else { String::new() };
        page.row([
            Cell(STRONG, view.name.to_string()),
            state(view),
            or_none(first.map(|holder| holder_name(holder) + &others)),
            or_none(hold.map(|hold| rough(hold.age) + " ago")),
            first.map_or(NONE.into(), expiry),
            view.waiters.len().into(),
            view.runs.first().map_or(NONE.into(), outcome),
            hold.map_or("".into(), |hold| message(&hold.who)),
        ]);
    }
    let mut notes: Vec<_> = silent.iter().map(|server| format!("{server} is silent")).collect();
    for view in views {
        let dissenters = view.servers.iter().filter(|server| !server.agrees && server.state != ServerState::Silent);
        notes.extend(dissenters.map(|server| format!("{} disagrees on {}", server.server, view.name)));
    }
    notes.sort();
    if !notes.is_empty() {
        page.gap();
        notes.into_iter().for_each(|note| page.row([Cell(BAD, note)]));
    }
    page.render()
}

pub fn details(views: &[LockView], prefix: &Prefix) -> String {
    let mut page = Page::new();
    for view in views {
        page.gap();
        page.row([Cell(STRONG, view.name.to_string())]);
        page.indented([Cell(FAINT, "state".into()), state(view)]);
        page.indented([Cell(FAINT, "key".into()), prefix.key(&view.name).into()]);
        if view.is_in_use() || view.has_history() {
            let success = view.last_success.map(|time| {
                format!("{} ({})", ago(view, time), humantime::format_rfc3339_seconds(time.as_system_time()))
            });
            page.indented([Cell(FAINT, "last success".into()), success.unwrap_or("none on record".into()).into()]);
        } else {
            page.indented([
                Cell(FAINT, "history".into()),
                "nothing is on record; check the name, --prefix and the server".into(),
            ]);
        }
        section(
            &mut page,
            ["HOLDER", "PID", "PROGRAM", "SINCE", "EXPIRES", "FENCE", "MESSAGE"],
            view.holders.iter().map(holder_row),
        );
        let waiters = view.waiters.iter().zip(1..).map(|(waiter, place): (_, usize)| {
            [
                format!("{place}. {}", waiter.who).into(),
                waiter.who.pid.into(),
                or_none(waiter.who.program.clone()),
                rough(waiter.waiting).into(),
                message(&waiter.who),
            ]
        });
        section(&mut page, ["WAITER", "PID", "PROGRAM", "WAITING", "MESSAGE"], waiters);
        section(
            &mut page,
            ["RUN", "STARTED", "TOOK", "OUTCOME", "FENCE", "MESSAGE"],
            view.runs.iter().map(|run| run_row(view, run)),
        );
        section(&mut page, ["SERVER", "SAYS"], view.servers.iter().map(server_row));
    }
    page.render()
}

fn section<const COLUMNS: usize>(
    page: &mut Page,
    titles: [&str; COLUMNS],
    rows: impl Iterator<Item = [Cell; COLUMNS]>,
) {
    for (index, row) in rows.enumerate() {
        if index == 0 {
            page.gap();
            page.indented(headings(titles));
        }
        page.indented(row);
    }
}

fn holder_row(holder: &Holder) -> [Cell; 7] {
    let hold = holder.hold();
    let note = match hold {
        None => "not taken through redflock".into(),
        Some(hold) if hold.lingering => "finished; kept by --hold-at-least".into(),
        Some(hold) => hold
            .evicted
            .as_ref()
            .map_or_else(|| message(&hold.who), |by| Cell(BAD, format!("stopping; {}", lines::eviction(by)))),
    };
    let slot = hold.and_then(|hold| hold.slot).map(|slot| format!(" (slot {slot})"));
    [
        (holder_name(holder) + &slot.unwrap_or_default()).into(),
        or_none(hold.map(|hold| hold.who.pid)),
        or_none(hold.and_then(|hold| hold.who.program.clone())),
        or_none(hold.map(|hold| rough(hold.age) + " ago")),
        expiry(holder),
        or_none(holder.fence()),
        note,
    ]
}

fn run_row(view: &LockView, run: &Run) -> [Cell; 6] {
    let note = run.evicted.as_ref().map_or_else(|| message(&run.who), |by| lines::eviction(by).into());
    [
        (&run.who).into(),
        ago(view, run.started_at).into(),
        rough(run.duration).into(),
        outcome(run),
        run.fence.into(),
        note,
    ]
}

fn server_row(server: &ServerView) -> [Cell; 2] {
    let says = match (server.state, server.agrees) {
        (ServerState::Silent, _) | (_, true) => server.state.word().into(),
        (state, false) => format!("{}, which disagrees", state.word()),
    };
    [(&server.server).into(), Cell(if server.agrees { PLAIN } else { BAD }, says)]
}

fn state(view: &LockView) -> Cell {
    match view.mode() {
        None => Cell(GOOD, "free".into()),
        Some(Mode::Exclusive) => Cell(NOTABLE, "held".into()),
        Some(Mode::Shared) => Cell(NOTABLE, "held, shared".into()),
        Some(Mode::Slots(count)) => Cell(NOTABLE, format!("held, {} of {count} slots", view.holders.len())),
    }
}

fn outcome(run: &Run) -> Cell {
    match (run.outcome, run.exit_code) {
        (Outcome::Exited, code) => {
            Cell(if code == Some(0) { GOOD } else { BAD }, format!("exited {}", or_none(code).1))
        }
        (Outcome::Released, _) => "released".into(),
        (Outcome::TimedOut, _) => Cell(BAD, "timed out".into()),
        (Outcome::Evicted, _) => Cell(BAD, "evicted".into()),
        (Outcome::Expired, _) => Cell(BAD, "expired".into()),
    }
}

fn holder_name(holder: &Holder) -> String {
    holder.hold().map_or("(foreign)".into(), |hold| hold.who.to_string())
}

fn expiry(holder: &Holder) -> Cell {
    holder.expires_in().map_or(Cell(BAD, "no expiry".into()), |time| format!("in {}", rough(time)).into())
}

fn message(who: &Who) -> Cell {
    who.message.as_ref().map_or("", |message| message.as_str()).into()
}

fn ago(view: &LockView, time: ServerTime) -> String {
    rough(view.now.since(time)) + " ago"
}

fn or_none(value: Option<impl ToString>) -> Cell {
    value.map_or(NONE.into(), Cell::from)
}
