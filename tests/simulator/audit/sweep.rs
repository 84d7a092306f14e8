//! Idle locks go away, and only they.

use std::time::Duration;

use redflock::lock::{Detail, ServerTime};
use redflock::store::scripts::requests::Options;
use redflock::store::scripts::{readings, snapshot};

use super::Bench;
use crate::scenario::{Lock, seconds};
use crate::server::Reply;

pub const NEVER: ServerTime = ServerTime::NEVER;
const TWO_YEARS: Duration = seconds(2 * 366 * 24 * 3600);

/// After years and two listings, only the locks that are paused for ever are left, and the registry.
pub fn check(mut bench: Bench, locks: &[Lock], options: &Options) -> Option<String> {
    bench.now += TWO_YEARS.as_micros() as u64;
    let paused = |bench: &mut Bench| Vec::from_iter(locks.iter().filter(|lock| is_paused(bench, lock, options)));
    let before = paused(&mut bench);
    for _ in 0..2 {
        bench.invoke(&readings::tidy(&[], None, options));
        bench.now += seconds(180).as_micros() as u64;
    }
    if paused(&mut bench) != before {
        return Some(format!("the sweep has ended a pause of one of {before:?}"));
    }
    let may_stay =
        |key: &str| key.contains("{locks:") || before.iter().any(|lock| key.contains(&format!("lock:{lock}")));
    let mut left = bench.server.keys.iter().map(|(key, _)| String::from_utf8_lossy(key));
    left.find(|key| !may_stay(key)).map(|key| format!("the sweep leaves {key} for ever"))
}

fn is_paused(bench: &mut Bench, lock: Lock, options: &Options) -> bool {
    let name = lock.parse().unwrap();
    let Reply::Bulk(text) = bench.invoke(&readings::inspect(&name, Detail::Summary, true, options)) else {
        return false;
    };
    snapshot::decode(&text, &name, "").is_ok_and(|read| read.view.pause.is_some())
}
