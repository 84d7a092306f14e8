//! The product's step machines and Lua scripts, in virtual time and under faults. A `Scenario` goes
//! in, `world::play` makes a `History` of it, and `invariants` judges that. See `docs/internals/simulator.md`.

mod audit;
mod drills;
mod failure;
mod generate;
mod history;
mod invariants;
mod mishaps;
mod mutants;
mod scenario;
mod server;
#[allow(dead_code, unused_imports)]
#[path = "../suite/support/mod.rs"]
mod support;
mod world;

mod tests {
    pub mod calendars;
    mod conformance;
    mod crowds;
    pub mod forgetting;
    pub mod freezes;
    mod minorities;
    mod mutation;
    mod predicaments;
    mod safeguards;
    mod search;
    mod seeds;
    mod transcripts;
}

/// `scripts/simulate` builds optimised, and asks for more than an unoptimised build has time for.
fn is_thorough() -> bool {
    std::env::var_os("REDFLOCK_THOROUGH").is_some()
}
