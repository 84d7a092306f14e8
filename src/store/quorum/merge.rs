//! One view of each lock, and one history, from those of a quorum's servers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::lock::protocol::Votes;
use crate::lock::*;

/// By name. A server that answered without a lock has nothing on it.
pub fn listing(answers: &Votes<Listing>) -> Listing {
    let servers: Vec<_> = answers.by_server().map(|(name, answer)| (name, answer.is_some())).collect();
    let mut by_name: BTreeMap<&LockName, Vec<Option<&LockView>>> = BTreeMap::new();
    for (index, (_, answer)) in answers.by_server().enumerate() {
        for view in answer.into_iter().flat_map(|listing| &listing.views) {
            by_name.entry(&view.name).or_insert_with(|| vec![None; servers.len()])[index] = Some(view);
        }
    }
    Listing {
        views: by_name.into_iter().map(|(name, views)| merge(name, &views, &servers, answers.majority())).collect(),
        silent: answers.all_but(|_| true),
        is_cut_short: answers.given().any(|listing| listing.is_cut_short),
        loss: answers.given().map(|listing| listing.loss.clone()).fold(None, DataLoss::latest),
    }
}

pub fn found(answers: &Votes<Found>) -> Found {
    let names: BTreeSet<_> = answers.given().flat_map(|found| found.names.iter().cloned()).collect();
    Found {
        names: names.into_iter().collect(),
        is_cut_short: answers.given().any(|found| found.is_cut_short),
        requests: answers.given().map(|found| found.requests).max().unwrap_or(0),
        loss: answers.given().map(|found| found.loss.clone()).fold(None, DataLoss::latest),
    }
}

/// A hold that did lapse was on a majority, so fewer servers than that have only missed something.
pub fn history(answers: &Votes<History>, limit: Option<usize>) -> History {
    // A server that lacks a pipeline's hold gets it anew with each step, and sees it lapse as often.
    let once_per_server = Vec::from_iter(answers.given().flat_map(|history| Entry::distinct(history.entries.clone())));
    let all = || once_per_server.iter();
    let mut witnesses = BTreeMap::new();
    all().for_each(|entry| *witnesses.entry(entry.identity()).or_insert(0) += 1);
    let silent = answers.all_but(|_| true).len();
    let stands = |entry: &&Entry| !entry.is_presumed() || witnesses[&entry.identity()] + silent >= answers.majority();
    let mut agreeing = BTreeMap::new();
    all().for_each(|entry| *agreeing.entry((entry.identity(), entry.event.succeeded())).or_insert(0) += 1);
    let mut entries: Vec<_> = all().filter(stands).collect();
    entries.sort_by_cached_key(|entry| {
        Reverse(entry.event.run().map(|run| trust(run, agreeing[&(entry.identity(), run.succeeded)])))
    });
    let mut entries = Entry::distinct(entries.into_iter().cloned());
    entries.sort_by(|one, other| (other.recency(), &one.lock).cmp(&(one.recency(), &other.lock)));
    entries.truncate(limit.unwrap_or(usize::MAX));
    History { entries, damage: answers.given().flat_map(|history| history.damage.clone()).collect() }
}

/// Ranks what servers say of one run. One that missed a release saw a lapse, and one that missed a step
/// judges a pipeline wrongly. Between as many `agreeing`, a failure must not be hidden.
fn trust(run: &Run, agreeing: usize) -> impl Ord + use<> {
    (run.outcome != Outcome::Expired, run.succeeded.is_some(), agreeing, run.has_failed())
}

fn trust_among(runs: &[&Run], run: &Run) -> impl Ord + use<> {
    trust(run, runs.iter().filter(|other| (other.fence, other.succeeded) == (run.fence, run.succeeded)).count())
}

/// Each server may have missed some runs, and taken the end of others for a failure.
fn totals(views: &[&LockView]) -> Totals {
    let mut failures: Vec<_> = views.iter().map(|view| view.totals.failures).collect();
    failures.sort();
    let most = |count: fn(&LockView) -> u64| views.iter().copied().map(count).max().unwrap_or(0);
    Totals {
        successes: most(|view| view.totals.successes),
        releases: most(|view| view.totals.releases),
        failures: failures.get(failures.len() / 2).copied().unwrap_or(0),
    }
}

fn timetable(views: &[&LockView]) -> Timetable {
    let succeeded = views.iter().max_by_key(|view| view.last_success).and_then(|view| view.timetable.succeeded);
    Timetable { succeeded, ..Timetable::merged(&views.iter().map(|view| &view.timetable).collect::<Vec<_>>()) }
}

/// Where servers answered one call differently, the answer that ends a call was the one that counted.
fn callers(views: &[&LockView]) -> Vec<Caller> {
    let mut by_host: BTreeMap<&str, Caller> = BTreeMap::new();
    let weight = |caller: &Caller| (caller.last_result == CallResult::Ran, caller.last_result != CallResult::Busy);
    for caller in views.iter().flat_map(|view| &view.callers) {
        let known = by_host.entry(&caller.host).or_insert_with(|| caller.clone());
        let calls = known.calls.max(caller.calls);
        let is_better = if known.call == caller.call {
            weight(caller) > weight(known)
        } else {
            caller.last_call_at > known.last_call_at
        };
        if is_better {
            *known = caller.clone();
        }
        known.calls = calls;
    }
    Caller::latest(by_host.into_values().collect())
}

fn merge(name: &LockName, by_server: &[Option<&LockView>], servers: &[(&str, bool)], majority: usize) -> LockView {
    // For this lock, a server on which it is damaged is as good as silent.
    let damage_on = |server: usize| by_server[server].and_then(|view| view.damage.first());
    let damage =
        (0..servers.len()).filter_map(|server| Some(Damage { server, ..damage_on(server)?.clone() })).collect();
    let servers: Vec<_> = servers
        .iter()
        .enumerate()
        .map(|(index, (name, answered))| (*name, *answered && damage_on(index).is_none()))
        .collect();
    let views = || by_server.iter().flatten();
    let silent = servers.iter().filter(|(_, answered)| !answered).count();
    let has = |view: &LockView, holder: &Holder| view.holders.iter().any(|other| other.is_same(holder));

    // A holder stands unless enough servers deny it that it cannot have a majority. Leftovers on
    // different servers can block every grant between them, and then they all stand.
    let could_hold = |holder: &&Holder| views().filter(|view| has(view, holder)).count() + silent >= majority;
    let named = || views().flat_map(|view| &view.holders);
    let only_leftovers = !named().any(|holder| could_hold(&holder));
    let are_blocking = only_leftovers && servers.len() - views().filter(|view| view.is_held()).count() < majority;
    let mut holders: Vec<Holder> = Vec::new();
    for holder in named().filter(|holder| are_blocking || could_hold(holder)) {
        if !holders.iter().any(|known| known.is_same(holder)) {
            holders.push(holder.clone());
        }
    }

    // Likewise a waiter: one that only a minority knows can still be passed.
    let mut waiters: Vec<_> = views().flat_map(|view| &view.waiters).collect();
    let mut places = HashMap::<_, usize>::new();
    waiters.iter().for_each(|waiter| *places.entry(&waiter.call).or_default() += 1);
    waiters.sort_by_key(|waiter| waiter.arrival);
    waiters.retain(|waiter| places.remove(&waiter.call).is_some_and(|count| count + silent >= majority));
    let waiters = waiters.into_iter().cloned().collect();

    // A server that missed a renewal or the release calls that run expired; the others know better.
    let is_over =
        |run: &&Run| run.outcome != Outcome::Expired || holders.iter().all(|holder| holder.fence() != Some(run.fence));
    let told: Vec<_> = views().flat_map(|view| &view.runs).filter(is_over).collect();
    let mut runs: Vec<_> = told.iter().copied().cloned().collect();
    runs.sort_by_cached_key(|run| Reverse((run.fence, trust_among(&told, run))));
    runs.dedup_by_key(|run| run.fence);
    runs.truncate(LockView::RUNS_KEPT);
    let told: Vec<_> = views().filter_map(|view| view.last_run.as_ref()).filter(is_over).collect();
    let last_run = told.iter().copied().max_by_key(|run| (run.fence, trust_among(&told, run))).cloned();
    let is_outvoted = |view: &LockView| {
        let both = view.last_run.as_ref().zip(last_run.as_ref());
        both.is_some_and(|(own, last)| own.fence == last.fence && own.succeeded == Some(true) && last.has_failed())
    };

    // Likewise, a step has ended if the servers that still have it are too few.
    let is_same = |one: &Step, other: &Step| one.fence == other.fence && one.who == other.who;
    let mut steps: Vec<Step> = Vec::new();
    for step in views().flat_map(|view| &view.steps) {
        let witnesses = views().filter(|view| view.steps.iter().any(|other| is_same(step, other))).count();
        if witnesses + silent >= majority && !steps.iter().any(|known| is_same(step, known)) {
            steps.push(step.clone());
        }
    }
    let expectations = || views().filter_map(|view| view.expectation);
    let first_call = expectations().map(|expected| expected.since).min();
    let expectation = expectations().max_by_key(|expected| expected.ends).zip(first_call);
    let all: Vec<_> = views().copied().collect();

    let describe = |(&(server, answered), view): (&(&str, bool), &Option<&LockView>)| {
        let own = view.map_or(&[][..], |view| &view.holders);
        let state = match (answered, own.is_empty()) {
            (false, _) => ServerState::Silent,
            (true, true) => ServerState::Free,
            (true, false) => ServerState::Held,
        };
        let agrees = answered
            && own.len() == holders.len()
            && view.is_none_or(|view| holders.iter().all(|holder| has(view, holder)));
        ServerView { server: server.into(), state, agrees }
    };
    let quiets = || views().filter_map(|view| view.quiet);
    let no_gate = Gate::default();
    let answered = by_server.iter().zip(&servers).filter(|(_, (_, answered))| *answered);
    let gates: Vec<_> = answered.map(|(view, _)| view.map_or(&no_gate, |view| &view.gate)).collect();
    LockView {
        name: name.clone(),
        pause: Gate::standing(&gates, servers.len()).cloned(),
        gate: Gate { pauses: Gate::all_standing(&gates, servers.len()), ..Gate::default() },
        revision: views().filter_map(|view| view.revision).max(),
        // A hold is on a majority, so it shows unless that many have forgotten it.
        quiet: quiets().min().filter(|_| quiets().count() + silent >= majority),
        damage,
        now: views().map(|view| view.now).max().unwrap_or_default(),
        last_success: views().filter(|view| !is_outvoted(view)).filter_map(|view| view.last_success).max(),
        servers: servers.iter().zip(by_server).map(describe).collect(),
        expectation: expectation.map(|(latest, since)| Expectation { since, ..latest }),
        timetable: timetable(&all),
        totals: totals(&all),
        callers: callers(&all),
        last_run,
        steps,
        holders,
        waiters,
        runs,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each server has seen one presumed event so many times.
    fn entries_shown(times: [usize; 3]) -> usize {
        let who = Who { user: "u".into(), sudo_user: None, host: "h".into(), pid: 2, program: None, message: None };
        let event = Event::Missed { due_at: None, caller: who.clone(), holder: who };
        let entry =
            Entry { lock: "a".parse().unwrap(), id: "1".into(), at: ServerTime(1), event, output: Output::None };
        let told = |times| Some(History { entries: vec![entry.clone(); times], damage: Vec::new() });
        history(&Votes::cast(times.map(told)), None).entries.len()
    }

    #[test]
    fn one_server_that_repeats_itself_is_no_majority() {
        assert_eq!([[2, 0, 0], [2, 1, 0]].map(entries_shown), [0, 1]);
    }
}
