//! What a server's facts mean for locks, and what to do about them.

use std::time::Duration;

use crate::duration::rough;
use crate::lock::Fault;
use crate::settings::Settings;
use crate::store::{Facts, acl_rules};

const OLDEST_VERSION: [u32; 2] = [6, 0];
/// Above this, leases of a few seconds are hard to renew.
const SLOW: Duration = Duration::from_millis(100);

pub enum Level {
    Fine,
    Unknown,
    Risk,
    Failure,
}

pub struct Finding {
    pub level: Level,
    pub topic: &'static str,
    pub text: String,
    pub fix: Option<String>,
}

impl Finding {
    fn new(level: Level, topic: &'static str, text: impl Into<String>) -> Self {
        Self { level, topic, text: text.into(), fix: None }
    }

    fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    fn withheld(topic: &'static str) -> Self {
        Self::new(Level::Unknown, topic, "this user may not run INFO")
    }
}

pub fn of_server(facts: &Facts, settings: &Settings) -> Vec<Finding> {
    let mut findings =
        vec![version(facts), role(facts, settings), latency(facts), eviction(facts), persistence(facts, settings)];
    findings.extend(restart_guard(facts, settings));
    findings
}

pub fn of_trial(trial: &Result<(), Fault>, settings: &Settings) -> [Finding; 1] {
    [match trial {
        Ok(()) => Finding::new(Level::Fine, "locks", "took, awaited, renewed, released and evicted a scratch lock"),
        Err(fault) => {
            // Every fault's message has its advice after the first semicolon.
            let message = fault.to_string();
            let (cause, advice) = message.split_once("; ").unwrap_or((&message, "see the server's log"));
            let advice = if advice.contains("ACL") {
                format!("ACL SETUSER NAME {}", acl_rules(&settings.prefix.value))
            } else {
                advice.into()
            };
            Finding::new(Level::Failure, "locks", cause).fix(advice)
        }
    }]
}

fn version(facts: &Facts) -> Finding {
    let Some(version) = &facts.version else {
        return Finding::new(Level::Unknown, "version", "the server does not say");
    };
    let text = format!("{} {version} at {}", facts.product.as_deref().unwrap_or("redis"), facts.address);
    if version.split('.').map(|part| part.parse().unwrap_or(0)).lt(OLDEST_VERSION) {
        Finding::new(Level::Failure, "version", text).fix("upgrade to Redis 6.0 or later")
    } else {
        Finding::new(Level::Fine, "version", text)
    }
}

fn role(facts: &Facts, settings: &Settings) -> Finding {
    let primary = if facts.mode.as_deref() == Some("cluster") { "a Cluster primary" } else { "primary" };
    match facts.replicas {
        Some(count @ 1..) if settings.replicas.value == 0 => {
            Finding::new(Level::Risk, "role", format!("{primary} with {count} replica(s); a failover can lose a lock"))
                .fix("--replicas 1 makes that less likely; a quorum of independent servers needs no failover")
        }
        Some(count) => Finding::new(Level::Fine, "role", format!("{primary} with {count} replica(s)")),
        None => Finding::new(Level::Fine, "role", primary),
    }
}

fn latency(facts: &Facts) -> Finding {
    let text = format!("{:.2} ms a round trip", facts.latency.as_secs_f64() * 1000.0);
    if facts.latency > SLOW {
        Finding::new(Level::Risk, "latency", text).fix("keep --ttl at 30s or more, or use a nearer server")
    } else {
        Finding::new(Level::Fine, "latency", text)
    }
}

fn eviction(facts: &Facts) -> Finding {
    match facts.eviction_policy.as_deref() {
        None => Finding::withheld("eviction"),
        Some("noeviction") => Finding::new(Level::Fine, "eviction", "noeviction"),
        Some(policy) => {
            let when = if facts.memory_limit == Some(0) { "once maxmemory is set" } else { "when memory is full" };
            Finding::new(Level::Risk, "eviction", format!("{policy} can drop a held lock {when}"))
                .fix("set maxmemory-policy noeviction")
        }
    }
}

fn persistence(facts: &Facts, settings: &Settings) -> Finding {
    let state = match (facts.append_only, facts.append_sync.as_deref()) {
        (None, _) => return Finding::withheld("persistence"),
        (Some(true), Some("always")) => {
            return Finding::new(Level::Fine, "persistence", "appendonly with appendfsync always");
        }
        (Some(true), Some(sync)) => format!("appendonly with appendfsync {sync}"),
        (Some(true), None) => "appendonly, appendfsync unknown".into(),
        (Some(false), _) => "no appendonly file".into(),
    };
    if settings.restart_guard.value.is_zero() {
        Finding::new(Level::Risk, "persistence", format!("{state}; after a crash, a held lock can be granted again"))
            .fix("set --restart-guard to the longest lease on every host, or appendonly yes with appendfsync always")
    } else {
        Finding::new(Level::Fine, "persistence", format!("{state}; --restart-guard covers restarts"))
    }
}

fn restart_guard(facts: &Facts, settings: &Settings) -> Option<Finding> {
    let guard = settings.restart_guard.value;
    let uptime = facts.uptime.filter(|uptime| *uptime <= guard && !guard.is_zero())?;
    Some(
        Finding::new(
            Level::Risk,
            "restart guard",
            format!("up for only {}, so it grants nothing new yet", rough(uptime)),
        )
        .fix(format!("wait {}", rough(guard - uptime + Duration::from_secs(1)))),
    )
}
