//! The fewest moves that still show a miss.

use super::moves::{Answer, Move};
use super::plan::{Plan, Start};
use super::session::Session;
use std::collections::BTreeSet;

/// `attempt` follows a plan, and gives the session up to the miss if that shows again. In the end no one move, no
/// two neighbours, no call of several and no part of the set-up can go. `best` stays good when an error stops it.
pub fn shrink<E>(best: &mut Session, mut attempt: impl FnMut(&Plan) -> Result<Option<Session>, E>) -> Result<(), E> {
    let mut tried = BTreeSet::new();
    // After a success the search goes on from the same place, since what failed before it will mostly fail again.
    let mut place = 0;
    loop {
        let plans = smaller(best);
        let mut round = (0..plans.len()).map(|ahead| (place + ahead) % plans.len());
        let Some(next) = round.find(|index| tried.insert(plans[*index].clone())) else { return Ok(()) };
        place = next;
        if let Some(session) = attempt(&plans[next])? {
            *best = session;
        }
    }
}

/// The likeliest to save much come first. The last move stays: the miss is the session's first, so needs it.
fn smaller(session: &Session) -> Vec<Plan> {
    let Plan { start, moves } = &session.plan;
    let (last, fresh) = (moves.len().saturating_sub(1), session.last_fresh_start());
    let windows = |size: usize| (size..=last).rev().map(move |end| end - size..end);
    let halves = (last >= 6).then_some(1..last.div_ceil(2));
    let cuts = (fresh > 0).then_some(0..fresh).into_iter().chain(halves).chain(windows(1)).chain(windows(2));
    let with = |moves: Vec<Move>| Plan { start: start.clone(), moves };
    let mut plans: Vec<_> = cuts.map(|cut| with([&moves[..cut.start], &moves[cut.end..]].concat())).collect();
    for (index, made) in moves.iter().enumerate() {
        if let (Move::Reply(thread, _), calls @ [_, _, ..]) = (made, made.calls()) {
            plans.extend((0..calls.len()).map(|call| {
                let fewer = Move::Reply(thread.clone(), Answer::Calls([&calls[..call], &calls[call + 1..]].concat()));
                with([&moves[..index], &[fewer], &moves[index + 1..]].concat())
            }));
        }
    }
    let starts = [
        Start { mode: None, ..start.clone() },
        Start { headless: false, ..start.clone() },
        Start { foreground: false, ..start.clone() },
    ];
    plans.extend(
        starts.into_iter().filter(|plainer| plainer != start).map(|start| Plan { start, moves: moves.clone() }),
    );
    plans
}
