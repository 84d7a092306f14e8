//! `doctor`.

use crate::support::*;
use crate::topologies::documented_acl;

#[track_caller]
fn has_row(report: &Finished, cells: &[&str]) {
    assert!(
        report.stdout.lines().any(|line| cells.iter().all(|cell| line.contains(cell))),
        "no row with {cells:?}: {report:?}"
    );
}

#[test]
fn each_setting_is_shown_with_its_source() {
    let fleet = Fleet::single_with("requirepass s3cret");
    fleet.write("my.toml", "history = '1d'");
    let report = fleet
        .call("doctor --config my.toml --prefix app:")
        .env("REDFLOCK_PASSWORD", "s3cret")
        .succeeds()
        .hides("s3cret");
    for row in [
        ["url", &fleet.url, "REDFLOCK_URL"],
        ["prefix", "app:", "--prefix"],
        ["password", "set", "REDFLOCK_PASSWORD"],
        ["history", "1day", "my.toml"],
        ["connect_timeout", "3s", "default"],
    ] {
        has_row(&report, &row);
    }
}

#[test]
fn risks_come_with_their_fix_and_a_fit_server_has_none() {
    let risky = Fleet::single_with("maxmemory 100mb\nmaxmemory-policy volatile-lru");
    let report = risky
        .call("doctor")
        .succeeds()
        .prints("fix: set maxmemory-policy noeviction")
        .prints("fix: set --restart-guard");
    has_row(&report, &["warning", "eviction", "volatile-lru"]);
    has_row(&report, &["ok", "latency", "ms"]);
    risky.call("status --all").succeeds().hides("doctor");
    Fleet::single_with("appendonly yes\nappendfsync always").call("doctor").succeeds().hides("fix:");
}

#[test]
fn what_the_acl_hides_is_unknown_and_what_it_breaks_is_77_with_the_line_to_use() {
    let fleet = Fleet::single_with("user me on >pw ~lock:* +@all -@dangerous");
    let doctor = || fleet.call("doctor").via(&fleet.url.replace("://", "://me:pw@"));
    has_row(&doctor().succeeds(), &["unknown", "eviction"]);
    doctor().args(["--restart-guard", "30s"]).exits(77);
    for command in ["blpop", "eval", "scan", "hvals", "pttl", "rpush"] {
        fleet.redis().run(&format!("ACL SETUSER me +@all -{command}"));
        doctor().exits(77).prints("Locks cannot work").prints(documented_acl().split_once("PASSWORD ").unwrap().1);
    }
}

#[test]
fn a_quorum_is_fit_with_a_minority_down_and_a_twin_is_named() {
    let mut fleet = Fleet::quorum(3);
    fleet.servers[2].kill();
    fleet.call("doctor").succeeds().prints("2 of 3 servers are fit").prints("Connection refused");
    let twins =
        format!("{} redis://localhost:{}/1 {}", fleet.redis().url(), fleet.redis().port.number, fleet.servers[2].url());
    fleet.call("doctor").via(&twins).exits(78).prints("the same server as");
}

#[test]
fn only_a_url_with_a_password_is_said_to_have_one() {
    let fleet = Fleet::quorum(3);
    let report = fleet.call("doctor").via(&fleet.url.replacen("://", "://:s3cret@", 1)).finish().hides("s3cret");
    assert_eq!(report.stdout.matches("with a password").count(), 1, "{report:?}");
    has_row(&report, &["password", "none", "default"]);
}

#[test]
fn the_suggested_acl_line_works_for_a_prefix_with_a_space() {
    let fleet = Fleet::single_with("user me on >pw +hello");
    let doctor = || fleet.call("doctor --prefix").arg("my locks:").via(&fleet.url.replace("://", "://me:pw@"));
    let report = doctor().exits(77).stdout;
    let fix = report.lines().find_map(|line| line.split_once("fix: ACL SETUSER NAME ")).unwrap().1;
    fleet.redis().run(&format!("ACL SETUSER me {fix}"));
    doctor().succeeds();
}
