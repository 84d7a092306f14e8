//! Fleets on Sentinel, on a Cluster and on a quorum.

use super::{Fleet, Redis, wait_until};

const SLOTS: usize = 16384;

impl Fleet {
    pub fn quorum(size: usize) -> Self {
        let servers: Vec<_> = (0..size).map(|_| Redis::start("")).collect();
        Self::of(servers.iter().map(Redis::url).collect::<Vec<_>>().join(" "), servers)
    }

    /// A primary (the first server) and a replica, watched by three sentinels.
    pub fn sentinel() -> Self {
        let primary = Redis::start("");
        let replica = primary.start_replica();
        let config = format!(
            "sentinel monitor main 127.0.0.1 {} 2\nsentinel down-after-milliseconds main 1500\nsentinel failover-timeout main 3000",
            primary.port.number
        );
        let sentinels: Vec<_> = (0..3).map(|_| Redis::sentinel(&config)).collect();
        let mut fleet = Self::of(format!("redis+sentinel://{}/main", addresses(&sentinels)), vec![primary, replica]);
        fleet.sentinels = sentinels;
        fleet
    }

    /// Until the sentinels know each other and the replica, they cannot fail over.
    pub fn await_sentinels(&self) {
        let is_ready = |sentinel: &Redis| {
            sentinel
                .info("master0")
                .is_some_and(|state| state.contains("status=ok") && state.ends_with("slaves=1,sentinels=3"))
        };
        wait_until("the sentinels to meet", || self.sentinels.iter().all(is_ready));
    }

    /// Three primaries, and then `replicas` more nodes that follow nobody yet.
    pub fn cluster(replicas: usize) -> Self {
        let nodes: Vec<_> =
            (0..3 + replicas).map(|_| Redis::start("cluster-enabled yes\ncluster-node-timeout 2000")).collect();
        for (index, node) in nodes.iter().enumerate() {
            node.run(&format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1));
            let slots: Vec<_> = (index * SLOTS / 3..(index + 1) * SLOTS / 3).map(|slot| slot.to_string()).collect();
            if index < 3 {
                node.run(&format!("CLUSTER ADDSLOTS {}", slots.join(" ")));
            }
            nodes[..index].iter().for_each(|other| node.run(&format!("CLUSTER MEET 127.0.0.1 {}", other.port.number)));
        }
        let is_ready = |node: &Redis| {
            let known = node.query::<String>("CLUSTER NODES").lines().filter(|line| line.contains("master")).count();
            known == nodes.len() && node.query::<String>("CLUSTER INFO").contains("cluster_state:ok")
        };
        wait_until("the Cluster to form", || nodes.iter().all(is_ready));
        Self::of(format!("redis+cluster://{}", addresses(&nodes[..3])), nodes)
    }

    /// The key's slot, and which of a new Cluster's primaries has it.
    pub fn slot_and_owner(&self, key: &str) -> (usize, usize) {
        let slot = self.redis().query(&format!("CLUSTER KEYSLOT {key}"));
        (slot, (0..3).find(|index| slot < (index + 1) * SLOTS / 3).unwrap())
    }

    pub fn follow(&self, replica: usize, primary: usize) {
        let id: String = self.servers[primary].query("CLUSTER MYID");
        self.servers[replica].run(&format!("CLUSTER REPLICATE {id}"));
        await_replication(&self.servers[primary], &self.servers[replica]);
        wait_until("all nodes to know the replica", || {
            self.servers.iter().all(|node| node.query::<String>("CLUSTER NODES").contains(&format!("slave {id}")))
        });
    }
}

impl Redis {
    /// Returns once it follows.
    pub fn start_replica(&self) -> Self {
        let replica = Self::start(&format!("replicaof 127.0.0.1 {}", self.port.number));
        await_replication(self, &replica);
        replica
    }
}

fn await_replication(primary: &Redis, replica: &Redis) {
    wait_until("the replica to sync", || replica.info("master_link_status").as_deref() == Some("up"));
    // Writes reach it only from its next acknowledgement on, which can be a second away.
    let synced = primary.gauge("master_repl_offset");
    // A WAIT that cannot be met sends something down the link, and writes no key.
    primary.run("WAIT 99 1");
    wait_until("the replica to follow", || replica.gauge("slave_repl_offset") > synced);
}

fn addresses(servers: &[Redis]) -> String {
    servers.iter().map(|server| server.port.address()).collect::<Vec<_>>().join(",")
}
