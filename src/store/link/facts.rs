//! What a server says of itself, for `doctor`. A fact that it does not give is `None`.

use std::collections::HashMap;
use std::time::Duration;

use redis::{Cmd, InfoDict, cmd};

use super::node::Node;
use super::trouble::Trouble;
use crate::linux::limit::Limit;
use crate::lock::{CallId, Fault, Moment, Prefix};
use crate::store::scripts::keys;
use crate::store::{Backend, Options};

const COMMANDS: &str = "+eval +evalsha +time +get +set +del +pttl +pexpireat +hget +hmget +hset +hdel +hvals +zadd +zrem +zcard \
    +zrange +zrangebyscore +zrank +zscore +rpush +blpop +scan +hello +select +info +wait +asking +cluster|slots";

/// All that an ACL user needs. A rule cannot have a space in it.
pub fn acl_rules(prefix: &Prefix) -> String {
    format!("~{}* {COMMANDS}", keys::escaped(prefix.as_str()).replace(' ', "?"))
}

/// Those that also call themselves Redis, with the version that they imitate.
const PRODUCTS: [&str; 3] = ["valkey", "kvrocks", "dragonfly"];

pub struct Facts {
    pub address: String,
    pub product: Option<String>,
    pub version: Option<String>,
    pub mode: Option<String>,
    pub latency: Duration,
    /// The ACL forbids INFO, which most facts come from.
    pub is_withheld: bool,
    /// INFO works only inside a script, so the facts are those of one server behind a proxy.
    pub is_proxied: bool,
    pub offers_scan: bool,
    pub offers_blpop: bool,
    pub run_id: Option<String>,
    pub replicas: Option<u32>,
    pub eviction_policy: Option<String>,
    pub memory_limit: Option<u64>,
    pub append_only: Option<bool>,
    pub append_sync: Option<String>,
    /// `no-appendfsync-on-rewrite`: nothing is synced while a snapshot or a rewrite runs.
    pub suspends_sync: bool,
}

impl Facts {
    /// Fails where the user may not do what a scratch lock does not show: list locks, send a
    /// script that the server has forgotten, or read a foreign key's expiry.
    pub(in crate::store) fn gather(node: &mut Node, options: &Options, timeout: Duration) -> Result<Self, Fault> {
        let limit = || Limit::within(timeout);
        let hello = node.hello(&limit())?;
        let echo = if hello.is_empty() { cmd("PING") } else { cmd("HELLO").arg(2).clone() };
        if hello.is_empty() {
            // The time to connect again is no part of a round trip.
            node.query(&echo, &limit())?;
        }
        let started = Moment::now();
        node.query(&echo, &limit())?;
        let (latency, address) = (started.elapsed(), node.describe());
        let offers_scan = node.query_if_offered(cmd("SCAN").arg(0).arg("COUNT").arg(1), &limit())?.is_some();
        let config = node.query(cmd("CONFIG").arg("GET").arg("*appendfsync*"), &limit()).ok();
        let config: Option<HashMap<String, String>> = config.and_then(|reply| redis::from_redis_value(reply).ok());
        let (mut info, is_withheld) = match node.query_if_offered(&cmd("INFO"), &limit()) {
            Err(Fault::Denied(_)) => (None, true),
            result => (result?, false),
        };

        // Requests with a key come last, since in a Cluster they may lead to another node.
        let key = format!("{}redflock-doctor-{}", options.prefix.as_str(), CallId::random().as_str());
        let script = |source: &str| -> Cmd { cmd("EVAL").arg(source).arg(1).arg(&key).clone() };
        node.query(&script("return redis.call('PTTL', KEYS[1])"), &limit())?;
        let lacks_info = info.is_none() && !is_withheld;
        if lacks_info {
            info = node.query(&script("return redis.call('INFO')"), &limit()).ok();
        }
        let offers_blpop = node.query_if_offered(cmd("BLPOP").arg(&key).arg("0.01"), &limit())?.is_some();

        let info: Option<InfoDict> = info.and_then(|reply| redis::from_redis_value(reply).ok());
        let info = info.as_ref();
        let version_of = |product: &str| info?.get::<String>(&format!("{product}_version"));
        let product = PRODUCTS.into_iter().chain(["redis"]).find(|product| version_of(product).is_some());
        Ok(Self {
            address,
            product: product.map(String::from).or(hello.get("server")),
            version: product.and_then(version_of).or(hello.get("version")),
            mode: hello.get("mode"),
            latency,
            is_withheld,
            is_proxied: lacks_info && info.is_some(),
            offers_scan,
            offers_blpop,
            run_id: info.and_then(|info| info.get("run_id")),
            replicas: info.and_then(|info| info.get("connected_slaves")),
            eviction_policy: info.and_then(|info| info.get("maxmemory_policy")),
            memory_limit: info.and_then(|info| info.get("maxmemory")),
            append_only: info.and_then(|info| info.get("aof_enabled")),
            suspends_sync: config
                .as_ref()
                .and_then(|all| all.get("no-appendfsync-on-rewrite"))
                .is_some_and(|is| is == "yes"),
            append_sync: config.and_then(|mut config| config.remove("appendfsync")),
        })
    }
}

impl Backend {
    /// The cause and the advice of a fault that has just come from one of these servers.
    pub fn trouble_behind(&self, fault: &Fault) -> Option<Trouble> {
        self.sites.iter().find_map(|site| site.trouble_behind(fault))
    }
}
