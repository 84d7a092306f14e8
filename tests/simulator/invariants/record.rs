//! The history tells what happened.

use redflock::lock::{Event, Outcome};

use super::{Found, pairs};
use crate::history::{Exit, History, Reliance, Report, short};
use crate::scenario::Scenario;

/// One server of a quorum may get a hold anew with each step, and see it end as often. Readers count it once.
pub fn no_run_is_told_twice(scenario: &Scenario, history: &History) -> Found {
    let runs = Vec::from_iter(history.entries.iter().filter(|entry| matches!(entry.event, Event::Run(_))));
    let (_, again) = pairs(&runs).find(|(one, other)| one.identity() == other.identity())?;
    let is_whole = scenario.servers.len() == 1 && !history.had_lost_a_key();
    is_whole.then(|| (history.end, format!("the run with fence {} has two entries", again.id)))
}

/// On one server, a run or a step whose release was heard has an entry with its exit code.
pub fn each_reported_run_is_told(scenario: &Scenario, history: &History) -> Found {
    let is_kept = scenario.servers.len() == 1 && !history.had_lost_a_key() && history.end.as_secs() < 3500;
    history.spells.iter().filter(|spell| is_kept && spell.reliance == Reliance::Job).find_map(|spell| {
        let call = &history.calls[spell.call];
        let job = call.job.as_ref().filter(|job| job.report == Report::Heard && call.exit == Exit::Done)?;
        let is_told = history.entries.iter().filter(|entry| entry.lock.as_str() == spell.lock).any(|entry| {
            let is_step = matches!(entry.event, Event::Step(_));
            entry.event.run().is_some_and(|run| {
                let is_own = run.fence == spell.fence && run.who.user == call.process.to_string();
                let is_true = run.outcome != Outcome::Expired && run.has_failed() != job.succeeded;
                is_own && is_step == (spell.owner != spell.call) && is_true
            })
        });
        let is_excused = spell.lock != call.wish()?.name() || history.evictions(spell).next().is_some();
        let what = || format!("the history does not tell how {call} ended with {}", short(spell.fence));
        (!is_told && !is_excused).then(|| (history.end, what()))
    })
}
