//! What a Redis server did over a stretch of time, by its own counters.

use std::time::{Duration, Instant};

use crate::support::Redis;

#[derive(Default)]
pub struct Usage {
    pub elapsed: Duration,
    pub cpu: Duration,
    pub scripts: f64,
    /// What holders and waiters send: scripts and BLPOP.
    pub sent: f64,
    /// Those, and the commands inside the scripts.
    pub commands: f64,
}

impl Usage {
    pub fn during(redis: &Redis, work: impl FnOnce()) -> Self {
        redis.run("CONFIG RESETSTAT");
        let (started, cpu_before) = (Instant::now(), cpu(redis));
        work();
        let mut usage = Self { cpu: cpu(redis) - cpu_before, elapsed: started.elapsed(), ..Self::default() };
        for (name, calls) in redis.query::<String>("INFO COMMANDSTATS").lines().filter_map(calls) {
            if matches!(name, "evalsha" | "eval") {
                usage.scripts += calls;
            }
            if matches!(name, "evalsha" | "eval" | "blpop") {
                usage.sent += calls;
            }
            // The rest are the harness's own.
            if !["info", "config", "client"].iter().any(|own| name.starts_with(own)) {
                usage.commands += calls;
            }
        }
        usage
    }

    pub fn cpu_share(&self) -> f64 {
        self.cpu.div_duration_f64(self.elapsed)
    }
}

fn cpu(redis: &Redis) -> Duration {
    let info: redis::InfoDict = redis.query("INFO CPU");
    Duration::from_secs_f64(["used_cpu_user", "used_cpu_sys"].map(|field| info.get::<f64>(field).unwrap()).iter().sum())
}

/// From `cmdstat_NAME:calls=N,...`.
fn calls(line: &str) -> Option<(&str, f64)> {
    let (name, rest) = line.strip_prefix("cmdstat_")?.split_once(":calls=")?;
    Some((name, rest.split(',').next()?.parse().ok()?))
}
