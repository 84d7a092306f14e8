//! Winning a majority. A round asks every server for a provisional grant. With a majority of them
//! it writes the highest fence back; otherwise it is undone everywhere.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use super::Quorum;
use super::fanout::Answers;
use crate::lock::*;
use crate::store::server::{Owner, Round, Server};

/// A split vote waits for a silent server only briefly, since the grants in hand block everyone
/// else meanwhile. The time doubles while rounds stay open, in case that server is merely slow.
const FIRST_PATIENCE: Duration = Duration::from_millis(20);
const MOST_DOUBLINGS: u32 = 6;

#[derive(Default)]
pub struct Progress {
    round: u32,
    open_rounds: u32,
    /// The server on which to wait for a wake-up.
    pub blocking_server: usize,
}

impl Quorum {
    pub(super) fn contend(&mut self, claim: &Claim, turn: &Turn, limit: &Limit) -> Result<Attempt, Fault> {
        loop {
            self.rounds.round += 1;
            let (round, started) = (Round(self.rounds.round), Moment::now());
            let backoff = 1 << self.rounds.open_rounds.min(MOST_DOUBLINGS);
            let patience = FIRST_PATIENCE * backoff;
            self.rounds.open_rounds += 1;
            let (asked, asked_turn) = (claim.clone(), *turn);
            let request =
                move |_, server: &mut Server, limit: &Limit| server.acquire_in(Some(round), &asked, &asked_turn, limit);
            let answers = self
                .fanout
                .ask(limit, patience, request, is_decisive)
                .inspect_err(|_| self.undo(round, claim, limit))?;

            if let Some(winner) = winner(&answers) {
                match self.confirm(round, claim, winner, limit) {
                    Ok(Renewal::Renewed(grant)) => return Ok(Attempt::Granted(grant)),
                    // If a majority is out of reach, the next round says so.
                    Ok(Renewal::Lost(_)) | Err(Fault::Unavailable(_)) => self.undo(round, claim, limit),
                    Err(fault) => return Err(fault),
                }
            } else {
                self.undo(round, claim, limit);
                let refusal = refusal(&answers);
                if refusal.is_some() {
                    self.rounds.open_rounds = 0;
                }
                match refusal {
                    Some(Attempt::Busy(_)) | None
                        if turn.may_queue && answers.count(|answer| as_busy(answer).is_some()) > 0 =>
                    {
                        return Ok(Attempt::Busy(self.queued(&answers, turn)));
                    }
                    Some(attempt) => return Ok(attempt),
                    None => {}
                }
            }
            // Rivals that split the servers hold nothing, so nobody may call that busy. They try
            // again at different times.
            let spread = (started.elapsed() * 2 * backoff).min(limit.remaining() / 4);
            let pause = spread.mul_f64(RandomState::new().hash_one(()) as f64 / u64::MAX as f64);
            if limit.remaining() < FIRST_PATIENCE {
                return Err(answers.shortfall());
            }
            limit.pause(pause)?;
        }
    }

    /// The highest fence of a majority is not enough: the next majority may share only a server
    /// that gave a lower one. So it counts once a majority that still has the grant has stored it.
    fn confirm(&mut self, round: Round, claim: &Claim, winner: Grant, limit: &Limit) -> Result<Renewal, Fault> {
        let asked = claim.clone();
        let confirm = move |server: &mut Server, limit: &Limit| server.confirm(round, &asked, &winner, limit);
        self.renew_everywhere(limit, super::SOME_TIME, confirm, |_| Some(Owner::Claim(claim.clone())))
    }

    /// Goes to the servers that did not answer, too.
    fn undo(&self, round: Round, claim: &Claim, limit: &Limit) {
        let claim = claim.clone();
        self.fanout.tell(limit.deadline.max(Moment::now() + Duration::from_secs(1)), move |_, server, limit| {
            server.undo(round, &claim, limit)
        });
    }

    fn queued(&mut self, answers: &Answers<Attempt>, turn: &Turn) -> Busy {
        // A server that missed a release has an older holder than the rest, and will wake nobody.
        let blockers =
            answers.by_server().enumerate().filter_map(|(index, (_, answer))| Some((index, as_busy(answer?)?)));
        let newest = |busy: &Busy| {
            (busy.guarded_for.is_none(), busy.holder.as_ref().and_then(Holder::fence).unwrap_or(Fence(u64::MAX)))
        };
        let (index, busy) = blockers
            .max_by_key(|(_, busy)| newest(busy))
            .map(|(index, busy)| (index, busy.clone()))
            .unwrap_or_default();
        self.rounds.blocking_server = index;

        // One arrival time on all servers puts their queues in one order, so the same waiter is
        // first everywhere. A newcomer asks again at once, to tell them the time that it chose.
        let places = answers.given().filter_map(|answer| match answer {
            Attempt::Granted(Grant { place, .. }) | Attempt::Busy(Busy { place, .. }) => place.arrival,
            _ => None,
        });
        let place = Place { arrival: turn.place.arrival.or(places.max()), tick: None };
        Busy { place, retry_in: if turn.place.arrival.is_some() { busy.retry_in } else { Duration::ZERO }, ..busy }
    }
}

fn as_grant(attempt: &Attempt) -> Option<&Grant> {
    if let Attempt::Granted(grant) = attempt { Some(grant) } else { None }
}

fn as_busy(attempt: &Attempt) -> Option<&Busy> {
    if let Attempt::Busy(busy) = attempt { Some(busy) } else { None }
}

fn is_decisive(answers: &Answers<Attempt>) -> bool {
    // A hold that is joined or acquired again keeps its fence only if a majority shows it.
    let all_new = answers.given().filter_map(as_grant).all(|grant| grant.provisional);
    let is_clear = |winner: Grant| {
        all_new || answers.is_majority(|answer| as_grant(answer).is_some_and(|grant| grant.fence == winner.fence))
    };
    winner(answers).map_or_else(|| answers.is_veto(|answer| as_grant(answer).is_none()), is_clear)
}

/// The grant that a majority gave, with the fence to write back.
fn winner(answers: &Answers<Attempt>) -> Option<Grant> {
    let grants = || answers.given().filter_map(as_grant);
    let shared_by_majority = |same: fn(&Grant, &Grant) -> bool| {
        grants().filter(move |one| grants().filter(|other| same(one, other)).count() >= answers.majority())
    };
    let standing =
        shared_by_majority(|one, other| one.token == other.token && one.fence == other.fence && !other.provisional)
            .next();
    standing
        .or_else(|| shared_by_majority(|one, other| one.token == other.token).max_by_key(|grant| grant.fence))
        .cloned()
}

/// The answer to a round that did not win, or `None` if the servers leave it open.
fn refusal(answers: &Answers<Attempt>) -> Option<Attempt> {
    // Only a majority's grant marks a tick, so one server's word is enough.
    if let Some(served) = answers.given().find(|answer| matches!(answer, Attempt::Served { .. })) {
        return Some(served.clone());
    }
    let is_rival = |busy: &Busy| busy.holder.as_ref().and_then(Holder::hold).is_some_and(|hold| hold.provisional);
    let is_firm = |answer: &Attempt| as_grant(answer).is_none() && !as_busy(answer).is_some_and(is_rival);
    let weight = |answer: &&Attempt| match answer {
        Attempt::Busy(busy) if busy.guarded_for.is_some() => 0,
        Attempt::Busy(busy) => 1 + u8::from(busy.holder.is_some()),
        _ => 3,
    };
    answers.given().filter(|answer| is_firm(answer)).max_by_key(weight).filter(|_| answers.is_veto(is_firm)).cloned()
}
