//! How many mutants of the Lua the invariants kill. `scripts/mutate` tries all; by default this tries a sample.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::predicaments::{everyday_scenes, loss_scenes};
use super::safeguards::telling_scenarios;
use crate::drills::{self, Drill};
use crate::history::History;
use crate::invariants::judge;
use crate::mishaps::Mishaps;
use crate::mutants::Mutants;
use crate::scenario::Scenario;
use crate::world::{self, Scripts};
use crate::{generate, server};

/// A longer scenario costs more than it finds.
const MOST_SCRIPTS: u64 = 700;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// By the invariant of this name.
    Killed(String),
    /// Calls end differently or at other times, but within what is promised.
    Differs,
    NoEffect,
    /// No scenario gave the condition the other value.
    NotReached,
}

/// A scenario that breaks no invariant with the real scripts.
struct Trial {
    scenario: Scenario,
    cost: u64,
    outcome: u64,
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} is a number")))
}

fn outcome(history: &History) -> u64 {
    let mut hasher = DefaultHasher::new();
    history.calls.iter().for_each(|call| (call.ended, call.exit as u8).hash(&mut hasher));
    history.spells.iter().for_each(|spell| (spell.fence.0, spell.slot, &spell.time).hash(&mut hasher));
    hasher.finish()
}

/// The trials, and for each mutant those in which it would differ from the real scripts.
fn find_trials(mutants: &Mutants, seeds: u64) -> (Vec<Trial>, Vec<Vec<usize>>) {
    let (probing, mut trials, mut reaching) =
        (mutants.probing_scripts(), Vec::new(), vec![Vec::new(); mutants.iter().len()]);
    // Few of the general seeds lose data under a running job, or are calm enough to show the order of waiters.
    let mixed = (0..seeds).map(|seed| match seed % 4 {
        1 => Scenario { mishaps: Mishaps::Listed(Vec::new()), ..generate::scenario(seed) },
        3 => generate::scenario(4 * seed - 5),
        _ => generate::scenario(seed),
    });
    let telling = telling_scenarios().chain(everyday_scenes()).chain(loss_scenes());
    for scenario in telling.take(seeds as usize).chain(mixed) {
        let scenario = Scenario { most_scripts: MOST_SCRIPTS, ..scenario };
        let (history, probed) = (world::play(&scenario, &probing), server::take_probed());
        if history.scripts_run <= MOST_SCRIPTS && judge(&scenario, &history).is_empty() {
            probed.into_iter().for_each(|mutant| reaching[mutant].push(trials.len()));
            let scenario = Scenario { most_scripts: 5 * history.scripts_run + 2000, ..scenario };
            trials.push(Trial { scenario, cost: history.scripts_run, outcome: outcome(&history) });
        }
    }
    (trials, reaching)
}

/// Also returns the seed that killed it. A mutant that shows some effect gets four times the effort.
fn try_mutant<'a>(
    scripts: &std::rc::Rc<Scripts>,
    trials: impl Iterator<Item = &'a Trial>,
    effort: u64,
) -> (Fate, Option<u64>) {
    let (mut fate, mut spent) = (Fate::NotReached, 0);
    for Trial { scenario, cost, outcome: usual } in trials {
        let Ok(history) = catch_unwind(AssertUnwindSafe(|| world::play(scenario, scripts))) else {
            return (Fate::Killed("a panic".into()), Some(scenario.seed));
        };
        if let Some(violation) = judge(scenario, &history).first() {
            return (Fate::Killed(format!("{:?}", violation.invariant)), Some(scenario.seed));
        }
        fate = fate.min(if outcome(&history) == *usual { Fate::NoEffect } else { Fate::Differs });
        spent += cost;
        if spent > if fate == Fate::Differs { 4 * effort } else { effort } {
            break;
        }
    }
    (fate, None)
}

/// Also returns where the drill is, if it kills the mutant.
fn try_drill(scripts: &Scripts, drill: &Drill) -> Option<(Fate, String)> {
    let by = format!("{:?}", drill.play(scripts).err()?.0);
    Some((Fate::Killed(by), format!(", {}", drill.title.split_once(": ")?.0)))
}

#[test]
fn mutants_are_killed() {
    let (mut mutants, wanted) = (Mutants::find(), std::env::var("REDFLOCK_MUTATE").ok());
    let parts = wanted.as_deref().unwrap_or("holders > 0 and not same_mode(state.lock, wish)").split('\n');
    mutants.keep(|mutant| parts.clone().any(|part| mutant.to_string().contains(part)));
    let (trials, reaching) =
        find_trials(&mutants, number("REDFLOCK_MUTATION_SEEDS", if wanted.is_some() { 1000 } else { 12 }));
    let effort = number("REDFLOCK_MUTATION_EFFORT", if wanted.is_some() { 1500 } else { 300 });

    let (drills, mut drilled) = (drills::all(), vec![Vec::new(); mutants.iter().len()]);
    let probing = mutants.probing_scripts();
    for drill in &drills {
        let (played, probed) = (drill.play(&probing), server::take_probed());
        assert!(played.is_ok(), "{}: {played:?}", drill.title);
        probed.into_iter().for_each(|mutant| drilled[mutant].push(drill));
    }

    let mut fates = BTreeMap::<Fate, usize>::new();
    for (index, mutant) in mutants.iter().enumerate() {
        let scripts = mutants.scripts_of(index);
        let (fate, place) = drilled[index].iter().find_map(|drill| try_drill(&scripts, drill)).unwrap_or_else(|| {
            let (fate, seed) = try_mutant(&scripts, reaching[index].iter().map(|trial| &trials[*trial]), effort);
            let fate = if drilled[index].is_empty() { fate } else { fate.min(Fate::NoEffect) };
            (fate, seed.map(|seed| format!(", seed {seed}")).unwrap_or_default())
        });
        println!("{:44} {mutant}", format!("{}{place}", fate.words()));
        *fates.entry(fate).or_default() += 1;
    }
    fates.iter().for_each(|(fate, count)| println!("{count:6} {}", fate.words()));
    let killed: usize = fates.iter().filter(|(fate, _)| matches!(fate, Fate::Killed(_))).map(|(_, count)| count).sum();
    println!("{killed} killed of {}", mutants.iter().len());
    assert!(killed > 0, "no mutant was killed");
}

impl Fate {
    fn words(&self) -> String {
        match self {
            Self::Killed(invariant) => format!("killed by {invariant}"),
            Self::Differs => "SURVIVES, differs".into(),
            Self::NoEffect => "SURVIVES, no effect".into(),
            Self::NotReached => "SURVIVES, not reached".into(),
        }
    }
}
