//! `pause`, `resume` and `--pause-on-failure`.

use crate::support::*;

pub fn on_one_server_and_a_quorum(test: impl Fn(&Fleet)) {
    [Fleet::single(), Fleet::quorum(3)].iter().for_each(test);
}

fn durable_quorum() -> Fleet {
    let servers: Vec<_> = (0..3).map(|_| Redis::start("appendonly yes\nappendfsync always")).collect();
    Fleet::of(servers.iter().map(Redis::url).collect::<Vec<_>>().join(" "), servers)
}

pub fn a_pause_turns_everyone_away_until_resume(fleet: &Fleet) {
    let holder = fleet.hold("--ttl 3s gate", "holder");
    let waiters = ["run gate touch ran", "run -s gate touch ran", "acquire gate"]
        .map(|words| fleet.enqueue("gate", fleet.call(words)));
    fleet.call("pause -m freeze gate").succeeds().prints("gate is paused by").prints(&format!("(pid {}", holder.pid()));
    for waiter in waiters {
        waiter.exits(80).says_in_one_line("\"freeze\"").says("with no end").hides("resume");
    }
    fleet.open_gate("holder");
    holder.succeeds().silently();
    assert!(!fleet.is_held("gate"));
    for words in ["run gate", "run -n -s gate", "run --slots 2 gate"] {
        fleet.call(&format!("{words} touch ran")).exits(80);
    }
    assert!(!fleet.path("ran").exists());
    fleet.call("resume gate").succeeds().prints("freeze");
    fleet.call("resume gate").exits(1).says_in_one_line("not paused");
    fleet.call("run -n gate true").succeeds().silently();
}

#[test]
fn holders_their_renewals_and_their_joiners_carry_on() {
    on_one_server_and_a_quorum(|fleet| {
        fleet.acquire("--slots 2 --token t a");
        fleet.call("pause a").succeeds();
        for words in ["renew a t", "acquire --slots 2 --token t a", "run --slots 2 --token t a true"] {
            fleet.call(words).succeeds();
        }
        assert_eq!(fleet.status("a")["slots"], 2);
        fleet.call("resume a").succeeds();
        let slot = fleet.call("run -n --slots 2 a printenv REDFLOCK_SLOT").succeeds().line();
        assert_ne!(fleet.column("a", "holders", "slot")[0].to_string(), slot);
        fleet.call("run -n a true").exits(1);
    });
}

#[test]
fn the_conflict_code_replaces_80_and_a_cron_call_skips_without_serving_its_tick() {
    on_one_server_and_a_quorum(|fleet| {
        fleet.call("pause a").succeeds();
        fleet.call("run -E 7 a true").exits(7).says("paused");
        fleet.call("run -E 0 a true").succeeds().says_in_one_line("a is paused by");
        fleet.call("run -q a true").exits(80).silently();
        let cron = |flags: &str| fleet.call(&format!("run --once-within 1h {flags} a")).sh("log ran");
        cron("").succeeds().silently();
        cron("--until-success").succeeds().silently();
        cron("-v").succeeds().says("skipped: a is paused");
        fleet.call("resume a").succeeds();
        cron("").succeeds();
        assert_eq!(fleet.log(), ["ran"]);
    });
}

#[test]
fn a_repeat_replaces_reason_and_end_and_a_pause_ends_by_itself() {
    on_one_server_and_a_quorum(|fleet| {
        fleet.call("pause -m first a").succeeds();
        fleet.call("pause --for 1h -m second a").succeeds();
        fleet.call("run a true").exits(80).says("second").hides("first");
        fleet.call("pause --for 300ms a").succeeds();
        fleet.call("wait a").succeeds();
        fleet.call("run -n a true").succeeds();
    });
}

#[test]
fn pause_warns_of_an_unknown_name_and_of_a_server_that_would_forget() {
    Fleet::single().call("pause tpyo").succeeds().says("nothing is on record about tpyo").says("would forget");
    let fleet = Fleet::single_with("appendonly yes");
    fleet.call("run a true").succeeds();
    assert_eq!(fleet.call("pause a").succeeds().stderr, "");
}

#[test]
fn several_names_are_each_tried_and_bad_input_needs_no_server() {
    let fleet = Fleet::single();
    fleet.call("pause a b").succeeds();
    fleet.call("resume a c b").exits(1).says_in_one_line("c is not paused");
    fleet.call("wait -w 0 a b").succeeds();
    for (words, cause) in
        [("pause", "NAME"), ("pause a a", "twice"), ("pause --for 2y a", "1 year"), ("pause --for 0 a", "--for")]
    {
        fleet.call(words).via("").exits(64).says_in_one_line(cause);
    }
}

#[test]
fn pause_and_eviction_stop_a_job_on_the_whole_fleet() {
    on_one_server_and_a_quorum(|fleet| {
        let options = "--once-within 1h --until-success a";
        let harmful = fleet.hold(options, "harmful");
        let standby = fleet.enqueue("a", fleet.job(options, "standby"));
        fleet.call("pause a").succeeds();
        fleet.call("release --force a").succeeds();
        harmful.exits(75);
        standby.succeeds().silently();
        fleet.call("release --force --now a").exits(1);
        fleet.call("run a true").exits(80);
        assert_eq!(fleet.log(), ["harmful starts"]);
    });
}

#[test]
fn a_pause_outlasts_a_foreign_holder_and_a_deleted_key() {
    let fleet = Fleet::single();
    fleet.redis().run("SET lock:a app");
    fleet.call("pause a").succeeds().prints("a foreign client");
    assert_eq!(fleet.redis().query::<String>("GET lock:a"), "app");
    for _ in 0..2 {
        fleet.redis().run("DEL lock:a");
        fleet.call("run a true").exits(80);
        assert!(fleet.redis().has("lock:a"));
    }
    fleet.call("resume a").succeeds();
    assert!(!fleet.redis().has("lock:a"));
}

#[test]
fn a_server_that_missed_a_pause_or_a_resume_does_not_undo_it() {
    let mut fleet = durable_quorum();
    fleet.servers[2].kill();
    fleet.call("pause a").succeeds();
    fleet.servers[2].revive();
    fleet.servers[0].kill();
    fleet.call("run a true").exits(80);
    fleet.call("resume a").succeeds();
    fleet.servers[0].revive();
    fleet.servers[1].kill();
    fleet.call("wait -w 0 a").succeeds();
    fleet.call("run -n a true").succeeds();
}

#[test]
fn a_server_that_missed_a_release_pauses_nothing() {
    let mut fleet = durable_quorum();
    let job = fleet.hold("--ttl 2s --pause-on-failure a", "job");
    wait_until("all servers to have the lock", || fleet.column("a", "servers", "state") == ["held"; 3]);
    fleet.servers[2].kill();
    fleet.open_gate("job");
    job.succeeds();
    fleet.servers[2].revive();
    wait_until("the lease to lapse there", || !fleet.servers[2].has("lock:a"));
    fleet.call("run -n a true").via(&fleet.servers[2].url()).exits(80);
    fleet.servers[0].kill();
    fleet.call("run -n a true").succeeds();
}

pub fn each_kind_of_failure_pauses_before_a_waiter_gets_in(fleet: &Fleet) {
    type Failure<'a> = &'a dyn Fn(&str, &mut Running);
    let failures: [(&str, Failure, &str); 4] = [
        ("exit", &|name, _| fleet.open_gate(name), "exited 3"),
        ("signal", &|_, job| job.signal(Signal::TERM), "exited 143"),
        ("evict", &|name, _| drop(fleet.call("release --force").arg(name).succeeds()), "was evicted by"),
        ("vanish", &|_, job| job.vanish(), "vanished"),
    ];
    for (name, fail, reason) in failures {
        let call = fleet.call(&format!("run --ttl 3s --pause-on-failure {name}"));
        let mut job = fleet.started(call.sh(&format!("log {name} starts; gate {name}; exit 3")), name);
        let waiter = fleet.enqueue(name, fleet.call(&format!("run {name} touch ran")));
        fail(name, &mut job);
        waiter.exits(80).says_in_one_line(reason).says(&format!("(pid {}", job.pid()));
        job.finish();
        fleet.call("resume").arg(name).succeeds();
        fleet.call(&format!("run --pause-on-failure {name} true")).succeeds();
        fleet.call(&format!("run -n {name} true")).succeeds();
    }
    assert!(!fleet.path("ran").exists());
}

#[test]
fn a_failing_step_a_timeout_and_a_lapsed_plain_hold_pause_too() {
    on_one_server_and_a_quorum(|fleet| {
        fleet.acquire("--pause-on-failure --token t step");
        fleet.call("run --token t step true").succeeds();
        fleet.call("run --token t step").sh("exit 9").exits(9);
        fleet.call("release step t").succeeds();
        fleet.call("run step true").exits(80).says("the step of sh").says("exited 9");

        fleet.call("run --pause-on-failure --max-runtime 50ms slow sleep 60").exits(124);
        fleet.call("run slow true").exits(80).says("--max-runtime");

        fleet.acquire("--pause-on-failure --ttl 1s --history 0 lapse");
        fleet.call("run lapse true").exits(80).says("vanished");

        fleet.acquire("--pause-on-failure --token t clean");
        fleet.call("release clean t").succeeds();
        fleet.call("run -n clean true").succeeds();
    });
}

#[test]
fn a_second_failure_after_a_resume_pauses_again() {
    on_one_server_and_a_quorum(|fleet| {
        let start = |label: &str| {
            let call = fleet.call("run --slots 2 --pause-on-failure a");
            fleet.started(call.sh(&format!("log {label} starts; gate {label}; exit 1")), label)
        };
        let (older, newer) = (start("older"), start("newer"));
        for (label, job) in [("newer", newer), ("older", older)] {
            fleet.open_gate(label);
            job.exits(1);
            fleet.call("run --slots 2 a true").exits(80);
            fleet.call("resume a").succeeds();
        }
    });
}

#[test]
fn a_rolling_restart_stops_at_the_host_that_fails_or_never_comes_back() {
    for (fleet, vanishes) in
        [(Fleet::single(), false), (Fleet::single(), true), (Fleet::quorum(3), false), (Fleet::quorum(3), true)]
    {
        let restart = |host: usize| {
            let call = fleet.call("run --slots 2 --ttl 3s --pause-on-failure roll");
            call.sh(&format!("log host{host} starts; gate host{host}; test {host} != 3 -o -e gate-mended"))
        };
        let start = |host| match host {
            1 | 2 => fleet.started(restart(host), &format!("host{host}")),
            _ => fleet.enqueue("roll", restart(host)),
        };
        let mut hosts: Vec<_> = (1..=10).map(start).collect();
        let later = hosts.split_off(4);
        for (done, next) in [("host1", "host3"), ("host2", "host4")] {
            fleet.open_gate(done);
            fleet.await_log(next);
        }
        if vanishes {
            hosts[2].vanish()
        } else {
            fleet.open_gate("host3")
        }
        later.into_iter().for_each(|host| drop(host.exits(80)));
        fleet.open_gate("host4");
        hosts.remove(3).succeeds();
        assert_eq!(fleet.log().len(), 4);

        fleet.call("resume roll").succeeds();
        fleet.open_gate("mended");
        for host in [3, 5, 6, 7, 8, 9, 10] {
            fleet.open_gate(&format!("host{host}"));
            restart(host).succeeds();
        }
    }
}

#[test]
fn a_second_pause_that_reaches_only_one_server_leaves_the_first() {
    let fleet = Fleet::quorum(3);
    fleet.call("pause -m first a").succeeds();
    // The others can still be read.
    fleet.servers[1..].iter().for_each(|server| server.run("ACL SETUSER default -hset"));
    fleet.call("pause -m second a").exits(77);
    fleet.servers[1..].iter().for_each(|server| server.run("ACL SETUSER default +hset"));
    fleet.call("wait -w 0 a").exits(1);
    fleet.call("run a true").exits(80);
}

#[test]
fn a_failure_that_one_server_has_not_heard_of_can_be_seen_and_resumed() {
    let fleet = Fleet::quorum(3);
    let relay = Relay::to(&fleet.servers[2]);
    let urls = [fleet.servers[0].url(), fleet.servers[1].url(), relay.url()].join(" ");
    let call = fleet.call("run --ttl 1h --pause-on-failure a").sh("log job starts; gate job; exit 3");
    let job = fleet.started(call.via(&urls), "job");
    wait_until("all servers to have the lock", || fleet.column("a", "servers", "state") == ["held"; 3]);
    relay.cut();
    fleet.open_gate("job");
    job.exits(3);
    fleet.call("wait -w 0 a").exits(1).says("exited 3");
    fleet.call("resume a").succeeds();
    fleet.call("run -n a true").succeeds();
}

#[test]
fn a_freeze_that_ends_does_not_end_a_failures_pause() {
    let fleet = Fleet::single();
    fleet.call("run --pause-on-failure a false").exits(1);
    fleet.call("pause --for 1ms a").succeeds();
    fleet.call("wait -w 0.1 a").exits(1).says("after a failure");
}

#[test]
fn a_step_that_vanishes_pauses_the_other_slots_while_its_hold_goes_on() {
    on_one_server_and_a_quorum(|fleet| {
        fleet.acquire("--slots 2 --pause-on-failure --token t a");
        fleet.hold("--slots 2 --ttl 2s --token t a", "step").vanish();
        wait_until("the pause", || fleet.call("run -n --slots 2 a true").finish().code() == 80);
    });
}

#[test]
fn the_first_call_after_a_holder_has_vanished_does_not_get_the_other_slot() {
    on_one_server_and_a_quorum(|fleet| {
        let holder = fleet.job("--slots 2 --ttl 2s --pause-on-failure a", "holder").with_defaults("one");
        fleet.started(holder, "holder").vanish();
        // No script may see the lease run out.
        wait_until("the lease to end", || fleet.servers.iter().all(|redis| !redis.query::<bool>("EXISTS lock:a")));
        fleet.call("run -n --slots 2 a true").with_defaults("two").exits(80).says("vanished");
    });
}

#[test]
fn a_paused_lock_whose_record_is_lost_can_be_cleared() {
    let fleet = Fleet::single();
    fleet.call("pause a").succeeds();
    fleet.redis().run("DEL lock:{lock:a}:state");
    fleet.call("release --force a").succeeds();
    fleet.call("run -n a true").succeeds();
}
