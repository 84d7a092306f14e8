//! What the docs promise, as questions to a history.

mod answers;
mod calendar;
mod deploys;
mod evictions;
mod exclusion;
mod losses;
mod order;
mod progress;
mod record;
mod ticks;

use std::time::Duration;

use crate::history::{History, Invariant, Violation};
use crate::scenario::Scenario;

/// The earliest violation of each invariant, earliest first.
pub fn judge(scenario: &Scenario, history: &History) -> Vec<Violation> {
    type Check = fn(&Scenario, &History) -> Found;
    let checks: &[(Invariant, Check)] = &[
        (Invariant::Exclusion, exclusion::no_two_conflict),
        (Invariant::Fences, exclusion::fences_grow),
        (Invariant::Ticks, ticks::none_runs_twice),
        (Invariant::Ticks, ticks::none_is_skipped_in_silence),
        (Invariant::Ticks, calendar::each_due_time_runs_or_is_reported),
        (Invariant::Ticks, calendar::no_run_is_called_missed),
        (Invariant::TrueAnswers, answers::a_majority_was_heard),
        (Invariant::TrueAnswers, answers::busy_has_a_cause),
        (Invariant::TrueAnswers, answers::served_and_superseded_have_a_cause),
        (Invariant::Progress, progress::healthy_calls_get_on),
        (Invariant::Progress, progress::no_call_fails_in_fair_weather),
        (Invariant::Pauses, deploys::nothing_is_granted_through_a_pause),
        (Invariant::Pauses, deploys::nothing_is_granted_after_a_failure),
        (Invariant::Pauses, deploys::paused_has_a_cause),
        (Invariant::Pauses, deploys::an_override_passes_every_pause),
        (Invariant::Order, order::no_call_jumps_the_queue),
        (Invariant::Handover, order::a_free_lock_is_handed_over_at_once),
        (Invariant::Evictions, evictions::an_evicted_hold_is_not_renewed),
        (Invariant::Evictions, evictions::an_eviction_waits_for_the_job),
        (Invariant::Order, order::a_step_joins_its_hold),
        (Invariant::Order, order::the_newest_build_wins),
        (Invariant::Order, order::a_repeat_gets_its_hold),
        (Invariant::Evictions, evictions::an_eviction_at_once_does_not_wait),
        (Invariant::TrueAnswers, answers::gone_and_evicted_have_a_cause),
        (Invariant::TrueAnswers, answers::a_step_gets_no_hold_of_its_own),
        (Invariant::Survival, losses::a_reachable_holder_survives),
        (Invariant::Quiet, losses::the_quiet_is_no_refusal),
        (Invariant::Fences, losses::fences_stay_above_the_notes),
        (Invariant::Revisions, deploys::revisions_never_fall),
        (Invariant::Record, record::no_run_is_told_twice),
        (Invariant::Record, record::each_reported_run_is_told),
    ];
    let found = checks
        .iter()
        .filter_map(|&(invariant, check)| check(scenario, history).map(|(at, what)| Violation { invariant, at, what }));
    let mut violations: Vec<_> = found.chain(history.violations.iter().cloned()).collect();
    violations.sort_by_key(|violation| (violation.invariant, violation.at));
    violations.dedup_by_key(|violation| violation.invariant);
    violations.sort_by_key(|violation| violation.at);
    violations
}

/// When a promise was broken, and how.
type Found = Option<(Duration, String)>;

/// Each item with each earlier one, as (earlier, later).
fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(index, later)| items[..index].iter().map(move |earlier| (earlier, later)))
}
