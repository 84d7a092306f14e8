//! `release --force`.

use crate::support::*;

const STUBBORN: &str = "trap '' TERM; log job starts; while [ -d $DIR ]; do log old; sleep 0.01; done";

#[test]
fn a_job_that_ignores_term_is_gone_before_the_next_holder_starts() {
    let fleet = Fleet::single();
    let job = fleet.started(fleet.call("run --ttl 1h --grace 1 -m nightly a").sh(STUBBORN), "job");
    let next = fleet.enqueue("a", fleet.call("run a").sh("log new; sleep 0.2"));
    fleet.call("release --force a -m").arg("stuck again").succeeds().prints("nightly");
    let lines_when_release_returned = fleet.log().iter().filter(|line| *line == "old").count();
    next.succeeds();
    assert_eq!(fleet.log()[lines_when_release_returned + 1..], ["new"]);

    let run = &fleet.status("a")["runs"][1];
    assert_eq!((&run["outcome"], &run["reason"]), (&"evicted".into(), &"stuck again".into()));
    job.exits(75).says_in_one_line(&format!("evicted by {}: \"stuck again\"", run["evicted_by"].as_str().unwrap()));
}

#[test]
fn only_the_holders_first_seen_are_evicted() {
    let fleet = Fleet::single();
    let _first = fleet.hold("a", "first");
    let second = fleet.enqueue("a", fleet.job("a", "second"));
    fleet.call("release --force a").succeeds();
    fleet.await_log("second starts");
    fleet.open_gate("second");
    second.succeeds().silently();
    assert_eq!(fleet.column("a", "runs", "outcome"), ["exited", "evicted"]);
}

#[test]
fn a_vanished_runs_lock_passes_on_only_when_its_lease_ends() {
    let fleet = Fleet::single();
    fleet.hold("--ttl 4s a", "job").vanish();
    let eviction = fleet.call("release --force a").start();
    wait_until("the eviction to show", || fleet.call("status a").succeeds().stdout.contains("stopping; evicted by"));
    fleet.call("run -n a true").exits(1).says("being evicted");
    eviction.succeeds();
    assert!(!fleet.is_held("a"));
    assert_eq!(fleet.column("a", "runs", "outcome"), ["evicted"]);
}

#[test]
fn now_frees_the_lock_at_once_and_the_job_still_hears_why() {
    let fleet = Fleet::single();
    let job = fleet.started(
        fleet
            .call("run --ttl 1h --grace 10m --on-lost warn a")
            .sh("trap 'gate job; exit' TERM; log job starts; gate job"),
        "job",
    );
    fleet.call("release --force --now -m hurry a").succeeds();
    let token = fleet.acquire("a");
    job.await_stderr("hurry");
    fleet.open_gate("job");
    job.exits(75);
    assert_eq!(fleet.redis().query::<String>("GET lock:a"), token);
}

#[test]
fn a_fence_picks_one_holder_and_nobody_to_evict_is_1() {
    let fleet = Fleet::single();
    fleet.call("release --force a").exits(1).says("nobody to evict");
    let [first, second] = [(); 2].map(|()| fleet.call("acquire -s --json a").succeeds().json()["fence"].take());
    fleet.call("release --force --fence 7 a").exits(1).says("fence 7");
    fleet.call(&format!("release --force --fence {first} a")).succeeds().prints(&first.to_string());
    assert_eq!(fleet.column("a", "holders", "fence"), [second]);
}

#[test]
fn joiners_are_stopped_too_and_a_minimum_hold_ends() {
    let fleet = Fleet::single();
    fleet.acquire("--token t a");
    let joiner = fleet.hold("--token t --hold-at-least 1h a", "joiner");
    fleet.call("release --force a").succeeds();
    assert!(!fleet.is_held("a"));
    joiner.exits(75).says("evicted");
}
