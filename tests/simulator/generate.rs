//! A scenario from a seed. Each seed also picks which features and which faults take part at all,
//! since a fault that needs two of them hides when all are mixed.

use std::time::Duration;

use fastrand::Rng;
use redflock::lock::{Kind, Mode, Patience};

use crate::mishaps::{AIMS, Mishap, Mishaps};
use crate::scenario::*;

pub const LOCKS: [Lock; 3] = ["a", "b", "c"];
/// Longer than any way in which one tick's calls can seem to lie apart.
const WINDOW: Duration = seconds(10);

pub fn scenario(seed: u64) -> Scenario {
    let mut dice = Rng::with_seed(seed);
    let servers = dice.choice([1, 1, 1, 3, 3, 3, 5]).unwrap();
    let longest_lease = seconds(dice.choice([2, 4, 4, 10, 30]).unwrap());
    let quiet = dice.choice([Quiet::Default, Quiet::Default, Quiet::Default, Quiet::Guarded, Quiet::Off]).unwrap();
    let skew = dice.choice([millis(1), millis(1), millis(50), seconds(2), seconds(90)]).unwrap();
    let keep_notes = dice.choice([0, 2, 4, 4]).unwrap();
    let farthest = dice.choice([300, 300, 3000, 80_000]).unwrap();
    let host = |dice: &mut Rng| Host {
        clock: clock(dice, seconds(1000)),
        distances: (0..servers).map(|_| Duration::from_micros(dice.u64(50..farthest))).collect(),
        keeps_notes: dice.u32(..4) < keep_notes,
    };
    let hosts: Vec<_> = (0..dice.usize(3..=7)).map(|_| host(&mut dice)).collect();

    if seed % 16 == 6 {
        return crate::tests::calendars::scenario(seed);
    }
    if seed % 16 == 15 {
        return Scenario { quiet, ..crate::tests::freezes::scenario(seed) };
    }
    if seed % 16 == 7 {
        return crate::tests::forgetting::scenario(seed);
    }
    let mut author = Author::new(dice.fork(), longest_lease);
    let plots = match dice.u32(..8) {
        0..4 => author.crowd(Author::user),
        4..6 => author.crontab(),
        _ => author.crowd(Author::deployer),
    };
    let storm = plots.iter().map(|(at, _)| *at).max().unwrap() + seconds(1);
    // Host 0 is kept for afterwards, so that one host is sure to be healthy.
    let mut stories: Vec<_> =
        plots.into_iter().map(|(at, plot)| (dice.usize(1..hosts.len()), Some(at), plot)).collect();
    stories.push((0, None, Plot::Run(Wish::of(LOCKS[0], longest_lease), Job::lasting(millis(1)))));

    let share = dice.choice([2, 4, 8]).unwrap();
    let mut kinds: Vec<_> = (0..Mishap::KINDS).filter(|_| dice.u32(..share) == 0).collect();
    kinds.push(dice.u32(..Mishap::KINDS));
    // A loss excuses much, so most seeds have none.
    match dice.u32(..6) {
        0 => kinds = vec![dice.u32(Mishap::LOSSES)],
        1 => kinds.extend([dice.u32(Mishap::LOSSES), dice.u32(Mishap::LOSSES)]),
        _ => {}
    }
    Scenario {
        seed,
        servers: (0..servers).map(|_| clock(&mut dice, skew)).collect(),
        hosts,
        released_acl: dice.u32(..4) == 0,
        lacks_scripts: dice.u32(..4) == 0,
        refuses_info: dice.u32(..12) == 0,
        quiet,
        replicated: servers == 1 && dice.u32(..5) == 0,
        longest_lease,
        stories: stories.into_iter().enumerate().map(|(id, (host, at, plot))| Story { id, host, at, plot }).collect(),
        storm,
        most_scripts: MOST_SCRIPTS,
        mishaps: Mishaps::Random {
            rarity: dice.choice([8, 20, 20, 60, 60, 200, 200, u32::MAX]).unwrap(),
            kinds,
            aim: dice.choice(AIMS).filter(|_| dice.bool()),
        },
    }
}

/// Any two stay within the 1% that a lease allows for.
fn clock(dice: &mut Rng, most_ahead: Duration) -> Clock {
    let drift = dice.choice([-4900, -50, 0, 50, 4900]).unwrap();
    Clock { ahead: Duration::from_micros(dice.u64(..most_ahead.as_micros() as u64)), drift }
}

#[derive(Clone, Copy)]
enum Feature {
    Readers,
    Slots,
    Impatience,
    LongJobs,
    Failures,
    Nesting,
    Floors,
    Pids,
    Pipelines,
    Evictions,
    Pauses,
    PausesOnFailure,
    Revisions,
    SeveralLocks,
}

struct Author {
    dice: Rng,
    longest_lease: Duration,
    /// For each feature, in how many of eight chances it is used.
    eighths: [u32; Feature::SeveralLocks as usize + 1],
    slots: u16,
    builds: u64,
}

impl Author {
    fn new(mut dice: Rng, longest_lease: Duration) -> Self {
        let eighths = std::array::from_fn(|_| dice.choice([0, 0, 0, 1, 1, 2, 4, 7]).unwrap());
        Self { eighths, slots: dice.u16(2..=3), dice, longest_lease, builds: 0 }
    }

    fn uses(&mut self, feature: Feature) -> bool {
        self.dice.u32(..8) < self.eighths[feature as usize]
    }

    fn seldom_uses(&mut self, feature: Feature) -> bool {
        self.uses(feature) && self.dice.u32(..4) == 0
    }

    fn up_to(&mut self, longest: Duration) -> Duration {
        millis(self.dice.u64(1..=longest.as_millis() as u64))
    }

    fn lease(&mut self) -> Duration {
        self.longest_lease / self.dice.u32(1..=2)
    }

    /// Calls that come alone or in bursts.
    fn crowd(&mut self, plot: fn(&mut Self) -> Plot) -> Vec<(Duration, Plot)> {
        let calls = self.dice.choice([3, 5, 8, 8, 15, 30]).unwrap();
        let (gap, mut at) = (millis(self.dice.choice([20, 100, 1000, 1000, 4000]).unwrap()), Duration::ZERO);
        let call = |_| {
            at += if self.dice.u32(..4) == 0 { Duration::from_micros(self.dice.u64(..500)) } else { self.up_to(gap) };
            (at, plot(self))
        };
        (0..calls).map(call).collect()
    }

    fn crontab(&mut self) -> Vec<(Duration, Plot)> {
        let (until_success, spread) = (self.dice.bool(), millis(self.dice.choice([2, 200, 3000]).unwrap()));
        let patience = match self.dice.u32(..3) {
            0 if !until_success => Patience::For(Duration::ZERO),
            0 | 1 => Patience::Forever,
            _ => Patience::For(self.up_to(WINDOW)),
        };
        let (mut line, mut plots) = (Wish { patience, ..Wish::of(LOCKS[0], self.lease()) }, Vec::new());
        if self.seldom_uses(Feature::SeveralLocks) {
            line.locks.push((LOCKS[1], Mode::Exclusive));
        }
        for number in 0..self.dice.choice([1, 2, 3, 8]).unwrap() {
            let fires = 2 * WINDOW * number as u32;
            for _ in 0..self.dice.u32(1..=4) {
                let wish = Wish { tick: Some(Tick { number, window: WINDOW, until_success }), ..line.clone() };
                plots.push((fires + self.up_to(spread), Plot::Run(wish, self.job())));
            }
            if self.dice.u32(..3) == 0 {
                plots.push((fires.saturating_sub(seconds(1)) + self.up_to(seconds(2)), self.user()));
            }
        }
        plots
    }

    fn user(&mut self) -> Plot {
        let lock = LOCKS[0];
        if self.seldom_uses(Feature::Evictions) {
            return Plot::Evict { lock, at_once: self.dice.u32(..3) == 0 };
        }
        let mut wish = self.wish(lock);
        if self.uses(Feature::Pipelines) && self.dice.bool() {
            return self.pipeline(wish);
        }
        if self.seldom_uses(Feature::Pids) {
            wish.kind = Kind::Pid;
        } else if self.seldom_uses(Feature::Floors) {
            wish.hold_at_least = Some(self.up_to(self.longest_lease.min(seconds(3))));
        }
        Plot::Run(wish, self.job())
    }

    fn deployer(&mut self) -> Plot {
        let lock = if self.uses(Feature::SeveralLocks) { self.dice.choice(LOCKS).unwrap() } else { LOCKS[0] };
        if self.seldom_uses(Feature::Pauses) {
            return Plot::Pause { lock, lasts: self.up_to(seconds(10)), by: "ops" };
        } else if self.seldom_uses(Feature::Pauses) || self.seldom_uses(Feature::PausesOnFailure) {
            return Plot::Resume { lock, by: "ops", all: true };
        } else if self.seldom_uses(Feature::Evictions) {
            return Plot::Evict { lock, at_once: self.dice.u32(..3) == 0 };
        }
        let mut wish = Wish { pause_on_failure: self.uses(Feature::PausesOnFailure), ..self.wish(lock) };
        if self.uses(Feature::Revisions) {
            self.builds += 1;
            (wish.locks[0].1, wish.revision) = (Mode::Exclusive, Some(self.builds + self.dice.u64(..4)));
        }
        if self.seldom_uses(Feature::Pipelines) {
            return self.pipeline(wish);
        }
        for other in LOCKS.into_iter().filter(|other| *other != lock) {
            if self.uses(Feature::SeveralLocks) {
                wish.locks.push((other, if self.dice.bool() { Mode::Shared } else { Mode::Exclusive }));
            }
        }
        Plot::Run(wish, self.job())
    }

    fn wish(&mut self, lock: Lock) -> Wish {
        let mut wish = Wish::of(lock, self.lease());
        if self.uses(Feature::Readers) {
            wish.locks[0].1 = Mode::Shared;
        } else if self.uses(Feature::Slots) {
            wish.locks[0].1 = Mode::Slots(self.slots);
        }
        if self.uses(Feature::Impatience) {
            wish.patience = Patience::For(if self.dice.bool() { Duration::ZERO } else { self.up_to(seconds(6)) });
        }
        wish
    }

    fn job(&mut self) -> Job {
        let longest =
            if self.seldom_uses(Feature::LongJobs) { 2 * self.longest_lease.min(seconds(8)) } else { millis(150) };
        Job {
            lasts: self.up_to(longest),
            fails: self.uses(Feature::Failures) && self.dice.bool(),
            ignores_term: self.dice.bool(),
            nests: self.seldom_uses(Feature::Nesting).then(|| self.up_to(2 * longest)),
        }
    }

    /// A cleanup step may repeat the release, and a retry of the pipeline has the same token.
    fn pipeline(&mut self, wish: Wish) -> Plot {
        let mut stages = Vec::new();
        for _ in 0..self.dice.u32(1..=2) {
            stages.push(Stage::Acquire);
            for _ in 0..self.dice.u32(..4) {
                let job = Job { nests: None, ..self.job() };
                stages.push(match self.dice.u32(..7) {
                    0 => Stage::Acquire,
                    1 => Stage::Sleep(job.lasts),
                    2 => Stage::Sleep(self.up_to(wish.lease.min(seconds(4)))),
                    3 => Stage::Renew(self.lease()),
                    4 => Stage::StepInBackground(job),
                    _ => Stage::Step(job),
                });
            }
            stages.extend(vec![Stage::Release; self.dice.choice([0, 1, 1, 1, 1, 1, 1, 2, 2]).unwrap()]);
        }
        Plot::Pipeline(Wish { kind: Kind::Plain, ..wish }, stages)
    }
}
