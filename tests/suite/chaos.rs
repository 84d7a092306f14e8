//! Workers contend for one lock while servers, links and clients fail at random. The jobs' own log
//! shows whether two overlapped. `REDFLOCK_CHAOS="SEED GRANTS FAULTS"` sets a longer run.

use fastrand::Rng;

use crate::support::*;

const WORKERS: usize = 4;
/// The guard puts restarts within the promises.
const RUN: &str = "redflock run --ttl 2s --restart-guard 2s --grace 0.2 --connect-timeout 1 a";

/// Logs its fence and token for as long as it runs. The one that claims the file `victim` runs,
/// deaf to TERM, until it is killed. Lines are 64 bytes, since KILL can cut a write between two pages.
const JOB: &str = r#"
work() { printf '%-63s\n' "$REDFLOCK_FENCE $REDFLOCK_TOKEN" >>log; }
work
if [ -e victim ] && rm victim 2>/dev/null; then
    (trap '' TERM; while [ -d "$DIR" ]; do work; sleep 0.005; done) &
    echo "$WORKER $PPID" >claimed.new && mv claimed.new claimed
    wait
fi
sleep 0.002
work"#;

#[derive(Clone, Copy, Debug)]
enum ServerFault {
    Dead,
    Frozen,
    Cut,
}

#[derive(Clone, Copy, Debug)]
enum HolderFault {
    OuterKilled,
    InnerKilled,
    Cut,
    CutAndFrozen,
}

struct Chaos {
    fleet: Fleet,
    /// By worker, then by server.
    links: Vec<Vec<Relay>>,
    random: Rng,
    impaired: Vec<(usize, ServerFault)>,
}

impl Chaos {
    fn impair_server(&mut self) {
        let healthy: Vec<_> = (0..self.fleet.servers.len())
            .filter(|index| self.impaired.iter().all(|(other, _)| other != index))
            .collect();
        let (index, fault) = (
            self.random.choice(healthy).unwrap(),
            self.random.choice([ServerFault::Dead, ServerFault::Frozen, ServerFault::Cut]).unwrap(),
        );
        println!("server {index}: {fault:?}");
        match fault {
            ServerFault::Dead => self.fleet.servers[index].kill(),
            ServerFault::Frozen => self.fleet.servers[index].freeze(),
            ServerFault::Cut => self.links.iter().for_each(|links| links[index].cut()),
        }
        self.impaired.push((index, fault));
        pass_seconds(self.random.f64() * 0.3);
        while self.impaired.len() > self.random.usize(..=self.fleet.servers.len() / 2) {
            match self.impaired.remove(0) {
                (index, ServerFault::Dead) => self.fleet.servers[index].revive(),
                (index, ServerFault::Frozen) => self.fleet.servers[index].thaw(),
                (index, ServerFault::Cut) => self.links.iter().for_each(|links| links[index].heal()),
            }
        }
    }

    /// Has the next job stay, so that the fault is sure to hit a holder.
    fn strike_holder(&mut self, fault: HolderFault) {
        self.fleet.write("victim", "");
        let claim = eventually("a victim", || std::fs::read_to_string(self.fleet.path("claimed")).ok());
        std::fs::remove_file(self.fleet.path("claimed")).unwrap();
        let (worker, inner) = claim
            .trim()
            .split_once(' ')
            .map(|(worker, inner)| (worker.parse::<usize>().unwrap(), inner.parse().unwrap()))
            .unwrap();
        // It may have to live through a server's failure first.
        if self.random.bool() {
            self.impair_server();
        }
        println!("worker {worker}: {fault:?}");
        let Some(outer) = parent_of(inner) else { return };
        match fault {
            HolderFault::OuterKilled => signal(outer, Signal::KILL),
            HolderFault::InnerKilled => signal(inner, Signal::KILL),
            HolderFault::Cut => self.links[worker].iter().for_each(Relay::cut),
            HolderFault::CutAndFrozen => {
                self.links[worker].iter().for_each(Relay::cut);
                signal(inner, Signal::STOP);
            }
        }
        self.await_grants(self.grants() + 1);
        let is_cut =
            |index| self.impaired.iter().any(|(other, fault)| *other == index && matches!(fault, ServerFault::Cut));
        self.links[worker].iter().enumerate().filter(|(index, _)| !is_cut(*index)).for_each(|(_, link)| link.heal());
    }

    /// Counts the jobs so far. A job's lines stand together, and each job has a higher fence.
    fn grants(&self) -> usize {
        let mut log = self.fleet.log();
        log.dedup();
        let fence = |line: &str| line.split(' ').next().unwrap().parse::<u64>().unwrap();
        for pair in log.windows(2) {
            assert!(fence(&pair[0]) < fence(&pair[1]), "two jobs overlapped, or a fence did not grow: {pair:?}");
        }
        log.len()
    }

    fn await_grants(&self, count: usize) {
        wait_until("work to go on", || self.grants() >= count);
    }
}

fn endure(fleet: Fleet) {
    let size = std::env::var("REDFLOCK_CHAOS").unwrap_or("1 150 10".into());
    let [seed, grants, faults] = size.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<usize>>()[..]
    else {
        panic!("{size}")
    };
    fleet.write("job", JOB);
    let links: Vec<Vec<_>> = (0..WORKERS).map(|_| fleet.servers.iter().map(Relay::to).collect()).collect();
    let start = |(worker, links): (usize, &Vec<Relay>)| {
        let script = format!("until [ -e gate-end ]; do WORKER={worker} {RUN} sh job || sleep 0.05; done");
        fleet.bash(&script).via(&links.iter().map(Relay::url).collect::<Vec<_>>().join(" ")).start()
    };
    let workers: Vec<_> = links.iter().enumerate().map(start).collect();

    let mut chaos = Chaos { fleet, links, random: Rng::with_seed(seed as u64), impaired: Vec::new() };
    // In turn, so that even a short run has each of them.
    let strikes = [HolderFault::OuterKilled, HolderFault::InnerKilled, HolderFault::Cut, HolderFault::CutAndFrozen];
    for number in 0..faults {
        chaos.await_grants(chaos.grants() + grants.div_ceil(faults));
        if number % 3 == 0 {
            chaos.strike_holder(strikes[number / 3 % 4])
        } else {
            chaos.impair_server()
        }
        chaos.links.iter().flatten().for_each(|link| drop(link.take_requests()));
    }
    chaos.await_grants(chaos.grants() + 1);
    println!("{} grants through at least {faults} faults, with no overlap", chaos.grants());
    drop(workers);
}

#[test]
fn on_a_quorum_of_five() {
    endure(Fleet::quorum(5));
}

#[test]
fn on_a_single_server() {
    endure(Fleet::single());
}
