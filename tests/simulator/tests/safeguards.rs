//! The simulator can fail: with a safeguard taken out, some seed breaks the invariant that it protects.

use super::predicaments::*;
use crate::history::Invariant::{self, *};
use crate::scenario::Scenario;
use crate::world::{Patch, Scripts};
use crate::{failure, generate, is_thorough};

const MOST_SEEDS: u64 = 1500;
/// A larger scenario costs more than it finds.
const MOST_STORIES: usize = 10;

struct Safeguard {
    name: &'static str,
    protects: Invariant,
    /// A seed that showed it last. It is only tried first, since a change to the protocol changes what a seed does.
    hint: u64,
    patches: &'static [Patch],
    scenario: fn(u64) -> Scenario,
}

const fn safeguard(name: &'static str, protects: Invariant, hint: u64, patches: &'static [Patch]) -> Safeguard {
    Safeguard { name, protects, hint, patches, scenario: generate::scenario }
}

impl Safeguard {
    const fn met_in(self, scenario: fn(u64) -> Scenario) -> Self {
        Self { scenario, ..self }
    }
}

#[rustfmt::skip]
const IN_THE_SCRIPTS: &[Safeguard] = &[
    safeguard("a slot has one holder", Exclusion, 19,
        &[("slot = request.slots and free_slot(state)", "slot = request.slots and 0")]),
    safeguard("the quiet grants nothing", Exclusion, 3,
        &[("if is_free and not ahead and not quiet_for then", "if is_free and not ahead then")]).met_in(a_job_and_a_loss),
    safeguard("the quiet outlasts a holder that is cut off", Exclusion, 6,
        &[("epoch.past and math.max(reclaimed, stopped) or", "")]).met_in(a_loss_scene),
    safeguard("the usual acquire notices a restart", Exclusion, 6,
        &[("if not string.find(info, 'master_replid:' .. server, 1, true) then break end", "")]).met_in(a_loss_scene),
    safeguard("a holder takes its hold back", Survival, 3,
        &[("request.guard ~= 0 and 'doubted' or 'gone'", "'gone'")]).met_in(a_job_and_a_loss),
    safeguard("a flush is no restart", Exclusion, 0,
        &[("or epoch.run and run ~= epoch.run and", "or run ~= epoch.run and")]).met_in(a_flush_under_the_guard),
    safeguard("a new server has no past", Quiet, 0,
        &[("epoch.past or state.now >= epoch.seen + RECLAIM", "true")]).met_in(newcomers_without_info),
    safeguard("a step spares a lease that was just renewed", Exclusion, 0,
        &[("if left == 0 or member.touched", "if true or member.touched")]).met_in(a_step_after_a_renewal),
    safeguard("a step keeps no offer of its own", Handover, 2,
        &[("if hold and hold.phase == 'offered' then end_hold(state, hold) end", "")]).met_in(a_step_before_its_hold),
    safeguard("a call waits its turn", Order, 138,
        &[("if is_free and not ahead and not quiet_for then", "if is_free and not quiet_for then")]),
    safeguard("readers do not pass a waiting writer", Order, 0,
        &[("if ahead == own then return nil end", "if ahead == own or own.mode == 'shared' then return nil end")]).met_in(a_writer_among_readers),
    safeguard("no offer is confirmed through a pause", Pauses, 0,
        &[("and not is_barred_by_pause(state) and not doubted_for", "and not doubted_for")]).met_in(a_pause_after_an_offer),
    safeguard("a release wakes a waiter", Handover, 5,
        &[("if state.queue_key then wake_waiters(state) end", "")]),
    safeguard("a waiter that moves back wakes the first", Handover, 8768,
        &[("then leave_lines(state, known) end", "then leave_lines(state, known) state.dequeued = state.dequeued - 1 end")]),
    safeguard("an evicted hold is not renewed", Evictions, 201,
        &[("if member and hold.phase == 'evicted' then return not_yours(evicted_by(hold.eviction)) end", "")]),
    safeguard("an evicted job keeps its share until it is gone", Exclusion, 25,
        &[("if request.at_once or not HAS_PROCESS[member.kind] then", "if true then")]),
    safeguard("an undo spares later rounds", TrueAnswers, 561,
        &[("(not round or (member.round or math.huge) <= round)", "true")]),
    safeguard("a majority stores the agreed fence", Fences, 10,
        &[("raise_fence(state, request.fence)", ""), ("raise_fence(state, hold.fence)", "")]),
    safeguard("only a timely request acts by token", LateRequests, 155,
        &[("function is_timely(state, changed_us)", "function is_timely(state, changed_us) do return true end")]),
    safeguard("a receipt turns a late copy away", LateRequests, 15,
        &[("if receipt then return not_yours(receipt) end", ""), ("redis.pcall('PTTL', receipt_key) ~= -2", "false")]),
    safeguard("a late success serves its own tick", TrueAnswers, 278,
        &[("hold and hold.tick or request.began and tick_of_call(state)", "hold and hold.tick or tick_of_call(state)")]).met_in(late_cron_calls),
    safeguard("a first request opens no tick", Ticks, 2,
        &[("tick_is_open = tick and request.began and true", "tick_is_open = tick and true")]).met_in(a_request_between_ticks),
    safeguard("a grant that does not count yet serves no tick", TrueAnswers, 39,
        &[("serve_tick(state, hold.tick, request.unsure)", "serve_tick(state, hold.tick)")]).met_in(late_cron_calls),
    safeguard("a success serves its tick", Ticks, 9,
        &[("if succeeded and request.until_success then", "if false then")]),
    safeguard("a silent waiter is passed", Progress, 171,
        &[("if left < 0 then dequeue", "if false then dequeue")]),
    safeguard("a pause turns callers away", Pauses, 5,
        &[("return state.lock.pauses and not state.request.despite_pause", "return false")]),
    safeguard("a lapse pauses", Pauses, 836,
        &[("state.now)\nif pauses_on_failure(hold, member) then", "state.now)\nif false then")]),
    safeguard("a clean release rules out the pause of a lapse", Pauses, 496,
        &[("lift_pause(state, pause_id(hold, id))", "")]).met_in(deploys_that_succeed),
    safeguard("a pause stands beside the others", Pauses, 5,
        &[("pauses[#pauses + 1] = pause", "pauses = { pause }")]).met_in(super::freezes::scenario),
    safeguard("an override passes a pause", Pauses, 0,
        &[(" and not state.request.despite_pause", "")]).met_in(super::freezes::scenario),
    safeguard("an override lifts no lapse's pause", Pauses, 24,
        &[(" and not hold.despite_pause", "")]).met_in(super::freezes::rollback_after_a_lapse),
    safeguard("a grant leaves its revision", Revisions, 129,
        &[("if request.revision then raise_revision(state, request.unsure) end", "")]),
];

/// `scripts/simulate-unguarded` builds the product so that `REDFLOCK_WITHOUT` can name one of these.
const IN_THE_MACHINES: &[Safeguard] = &[
    safeguard("probe", Progress, 0, &[]).met_in(a_deaf_waiter),
    safeguard("step-aside", Progress, 0, &[]).met_in(a_slow_waiter),
    safeguard("persistent-release", Ticks, 0, &[]).met_in(an_outage_at_the_release),
    safeguard("wait-for-far-servers", TrueAnswers, 0, &[]).met_in(a_plain_hold_and_a_far_server),
    safeguard("one-slot", Exclusion, 3, &[]).met_in(a_rush_for_slots),
    safeguard("order-of-names", Progress, 0, &[]).met_in(two_locks_in_either_order),
    safeguard("fresh-grant", Exclusion, 0, &[]).met_in(a_freeze_at_the_grant),
];

/// Whether a seed shows it.
fn is_missed(Safeguard { name, protects, hint, patches, scenario }: &Safeguard) -> bool {
    let (patched, unchanged) = (Scripts::patched(patches), Scripts::unchanged());
    let found = [*hint].into_iter().chain(0..MOST_SEEDS).find_map(|seed| {
        let scenario = Some(scenario(seed)).filter(|it| seed == *hint || it.stories.len() <= MOST_STORIES)?;
        let violation =
            failure::violations(&scenario, &patched).into_iter().find(|found| found.invariant == *protects)?;
        let is_due_to_the_patch = patches.is_empty() || failure::violations(&scenario, &unchanged).is_empty();
        is_due_to_the_patch.then_some((seed, violation))
    });
    match &found {
        Some((seed, violation)) => println!("without \"{name}\", seed {seed} breaks {protects:?}: {}", violation.what),
        None => println!("without \"{name}\", NO SEED breaks {protects:?}"),
    }
    found.is_some()
}

#[test]
fn each_safeguard_is_missed_when_it_is_taken_out() {
    let safeguards = match std::env::var("REDFLOCK_WITHOUT") {
        Ok(name) => {
            let named = IN_THE_SCRIPTS.iter().chain(IN_THE_MACHINES).find(|safeguard| safeguard.name == name);
            std::slice::from_ref(named.expect("REDFLOCK_WITHOUT names a safeguard"))
        }
        Err(_) if is_thorough() => IN_THE_SCRIPTS,
        Err(_) => &IN_THE_SCRIPTS[..1],
    };
    let unmissed: Vec<_> =
        safeguards.iter().filter(|safeguard| !is_missed(safeguard)).map(|safeguard| safeguard.name).collect();
    assert!(unmissed.is_empty(), "the simulator does not miss: {unmissed:?}");
}

/// The scenario in which each safeguard was last missed.
pub fn telling_scenarios() -> impl Iterator<Item = Scenario> {
    IN_THE_SCRIPTS.iter().chain(IN_THE_MACHINES).map(|safeguard| (safeguard.scenario)(safeguard.hint))
}

/// For the step machines, nothing else shows that it is the switch which breaks them.
#[test]
fn with_their_safeguards_the_machines_pass() {
    for Safeguard { name, hint, scenario, .. } in IN_THE_MACHINES {
        let violations = failure::violations(&scenario(*hint), &Scripts::unchanged());
        assert!(violations.is_empty(), "{name}: {violations:?}");
    }
}

#[test]
fn each_patch_still_matches_a_script() {
    use redflock::store::scripts::requests::*;
    let scripts = [&ACQUIRE, &CONFIRM, &EVICT, &RELEASE, &RELEASE_TOKEN, &RENEW, &RESTORE, &WITHDRAW];
    let texts = IN_THE_SCRIPTS.iter().flat_map(|safeguard| safeguard.patches).map(|(old, _)| *old);
    let stale = Vec::from_iter(texts.filter(|old| !scripts.iter().any(|script| script.source.contains(old))));
    assert!(stale.is_empty(), "no script has these any more: {stale:#?}");
}
