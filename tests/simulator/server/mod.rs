//! A Redis that runs the product's scripts on a virtual clock. `tests/conformance.rs` checks it
//! against a real one.

mod cjson;
mod commands;
mod keyspace;
mod lua;
mod stack;

pub use keyspace::{Keyspace, Reply, Value};
pub use lua::{Compiled, compile, take_probed};

#[derive(Clone, Default)]
pub struct Server {
    pub keys: Keyspace,
    /// Microseconds since the epoch, on this server's clock.
    started: u64,
    pub run_id: String,
    pub replication_id: String,
    /// Its user may run only the commands of the released ACL line.
    pub released_acl: bool,
    pub refuses_info: bool,
    /// What INFO shows of this process's past.
    pub was_promoted: bool,
    pub was_flushed: bool,
    pub evicted_keys: u32,
    /// It takes writes all the same.
    pub is_replica: bool,
    /// It refuses a script whose first write needs memory.
    pub is_full: bool,
    /// A text, and the error for each command that has it.
    pub refusals: Vec<(String, String)>,
    /// Of the last script: a line with the first words of each command, and whether it went on past `usual/`.
    log: Vec<u8>,
    pub took_general_path: bool,
    has_written: bool,
}

impl Server {
    /// Starts it, or starts it again with whatever `keys` holds.
    pub fn start(&mut self, now: u64, run_id: u64) {
        (self.started, self.run_id) = (now, format!("{run_id:040x}"));
        self.replication_id = self.run_id.clone();
        (self.was_promoted, self.was_flushed, self.evicted_keys) = (false, false, 0);
    }

    pub fn eval(
        &mut self,
        now: u64,
        script: &Compiled,
        keys: &[impl AsRef<[u8]>],
        arguments: &[impl AsRef<[u8]>],
    ) -> Reply {
        (self.keys.now, self.took_general_path, self.has_written) = (now, false, false);
        self.log.clear();
        lua::eval(self, script, keys, arguments)
    }

    /// The first words of the last script's commands, from where it left `usual/`.
    pub fn sent(&self) -> impl Iterator<Item = &str> {
        str::from_utf8(&self.log).unwrap_or_default().lines()
    }

    /// A command from outside a script.
    pub fn run(&mut self, now: u64, words: &[Vec<u8>]) -> Reply {
        self.keys.now = now;
        commands::run(self, &Vec::from_iter(words.iter().map(Vec::as_slice)))
    }

    /// A BLPOP that does not wait: whether there was something to pop.
    pub fn pop(&mut self, now: u64, key: &[u8]) -> bool {
        self.keys.now = now;
        self.keys.pop(key)
    }

    /// All sections in one.
    pub fn info(&self) -> String {
        let uptime = (self.keys.now / 1_000_000) as i64 - (self.started / 1_000_000) as i64;
        let Self { run_id, replication_id, evicted_keys, .. } = self;
        let role = if self.is_replica { "slave" } else { "master" };
        let (former, flushes) = (u8::from(self.was_promoted), if self.was_flushed { "flushall" } else { "get" });
        format!(
            "# All\r\nrole:{role}\r\nmaster_replid:{replication_id}\r\nmaster_replid2:{former}\r\n\
             run_id:{run_id}\r\nuptime_in_seconds:{uptime}\r\naof_enabled:1\r\nevicted_keys:{evicted_keys}\r\n\
             cmdstat_{flushes}:calls=1\r\n"
        )
    }
}
