//! The shell script that people write around redis-cli.

use std::path::PathBuf;
use std::process::Command;

use super::Tool;
use crate::process;
use crate::support::Redis;

const SCRIPT: &str = r#"
cli() { "$CLI" -h 127.0.0.1 -p "$PORT" "$@"; }
while reply=$(cli SET bench $$ NX PX 30000) || exit; [ "$reply" != OK ]; do sleep 0.01; done
"$@"
code=$?
cli EVAL 'if redis.call("GET", KEYS[1]) == ARGV[1] then return redis.call("DEL", KEYS[1]) end' 1 bench $$
exit $code
"#;

struct Recipe {
    shell: String,
    client: PathBuf,
    redis: Redis,
}

pub fn start() -> Option<Box<dyn Tool>> {
    let client = process::find("redis-cli")?;
    Some(Box::new(Recipe { shell: process::standard("sh"), client, redis: Redis::start("") }))
}

impl Tool for Recipe {
    fn label(&self) -> String {
        "redis-cli recipe".into()
    }

    fn around(&self, job: &[&str]) -> Command {
        let mut command = process::command(&self.shell);
        command.env("CLI", &self.client).env("PORT", self.redis.port.number.to_string());
        command.args(["-c", SCRIPT, "recipe"]).args(job);
        command
    }

    /// The server knows no waiters. A shell that has reaped a child has had its first answer.
    fn waiting(&self, pids: &[u32]) -> usize {
        let childrens_page_faults = |pid: &u32| -> Option<u64> {
            let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
            stat.rsplit_once(") ")?.1.split(' ').nth(8)?.parse().ok()
        };
        pids.iter().filter_map(childrens_page_faults).filter(|&faults| faults > 0).count().saturating_sub(1)
    }
}
