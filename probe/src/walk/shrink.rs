//! The fewest moves that still show a miss.

use super::moves::{Answer, Deed, Move};
use super::plan::Plan;
use super::session::Session;
use std::{collections::BTreeSet, ops::Range};

/// Up to this many last moves are tried with nothing but a prompt before them.
const TAILS: usize = 4;

/// If a plan seems to show the miss: the number of moves that it took to, and its run.
type Shown<Run> = Option<(usize, Run)>;

/// Where plans are tried.
pub trait Laboratory {
    /// A run that seems to show the miss.
    type Run;
    type Error;

    /// Follows the plans side by side.
    fn follow(&mut self, plans: &[Plan]) -> Result<Vec<Shown<Self::Run>>, Self::Error>;

    /// The session up to the miss, unless a twin excuses that. It costs further runs, so few are asked for.
    fn confirm(&mut self, run: Self::Run) -> Result<Option<Session>, Self::Error>;
}

/// Something that a plan may do without.
#[derive(Clone, PartialEq)]
enum Cut {
    Moves(Range<usize>),
    Call { of_move: usize, place: usize },
    Mode,
    Headless,
    Foreground,
}

/// In the end no one move, no two neighbours, no call of several and no part of the set-up can go. `best` stays
/// good when an error stops it.
pub fn shrink<L: Laboratory>(best: &mut Session, laboratory: &mut L) -> Result<(), L::Error> {
    let mut tried = BTreeSet::new();
    'smaller: loop {
        // It holds the moves that were made up to the miss, which may be fewer than were tried.
        tried.insert(best.plan.clone());
        for cuts in rounds(best) {
            let mut follow = |sets: Vec<&[Cut]>| {
                let plans = sets.into_iter().map(|cuts| (cuts.to_vec(), best.plan.without(cuts)));
                let (sets, plans): (Vec<_>, Vec<_>) = plans.filter(|(_, plan)| tried.insert(plan.clone())).unzip();
                let runs = laboratory.follow(&plans)?.into_iter().zip(sets);
                Ok(runs.filter_map(|(run, cuts)| Some((run?, cuts))).collect::<Vec<_>>())
            };
            let mut shown = follow(cuts.chunks(1).collect())?;
            shown.sort_by_key(|((moves, _), _)| *moves);
            // What can go alone can mostly go together, which saves a round for each.
            let spare: Vec<_> = shown.iter().flat_map(|(_, cuts)| cuts.clone()).collect();
            shown.extend(follow((2..=spare.len()).map(|count| &spare[..count]).collect())?);
            shown.sort_by_key(|((moves, _), cuts)| (*moves, std::cmp::Reverse(cuts.len())));
            for ((_, run), _) in shown {
                if let Some(session) = laboratory.confirm(run)? {
                    *best = session;
                    continue 'smaller;
                }
            }
        }
        return Ok(());
    }
}

/// The likeliest to save much come first. The last move stays: the miss is the session's first, so needs it.
fn rounds(session: &Session) -> [Vec<Cut>; 4] {
    let moves = &session.plan.moves;
    let windows = |size: usize| (size..moves.len()).rev().map(move |end| Cut::Moves(end - size..end));
    let batches = moves.iter().enumerate().filter(|(_, made)| made.calls().len() > 1);
    let calls =
        batches.flat_map(|(of_move, made)| (0..made.calls().len()).map(move |place| Cut::Call { of_move, place }));
    let single = windows(1).chain(calls).chain([Cut::Mode, Cut::Headless, Cut::Foreground]);
    // Most misses need only a prompt and the last few moves, and such plans are the quickest to try.
    let prompted = moves.iter().position(|made| *made == Move::User(Deed::Prompt)).map_or(moves.len(), |at| at + 1);
    let middles = (prompted + 1..moves.len()).rev().take(TAILS).map(|end| Cut::Moves(prompted..end));
    [middles.collect(), vec![Cut::Moves(0..session.last_fresh_start())], single.collect(), windows(2).collect()]
}

impl Plan {
    fn without(&self, cuts: &[Cut]) -> Plan {
        let mut start = self.start.clone();
        start.mode.take_if(|_| cuts.contains(&Cut::Mode));
        start.headless &= !cuts.contains(&Cut::Headless);
        start.foreground &= !cuts.contains(&Cut::Foreground);
        let left = |(of_move, made): (usize, &Move)| match made {
            _ if cuts.iter().any(|cut| matches!(cut, Cut::Moves(gone) if gone.contains(&of_move))) => None,
            Move::Reply(thread, Answer::Calls(calls)) => {
                let stays = |place: &usize| !cuts.contains(&Cut::Call { of_move, place: *place });
                let calls: Vec<_> = (0..calls.len()).filter(stays).map(|place| calls[place]).collect();
                (!calls.is_empty()).then(|| Move::Reply(thread.clone(), Answer::Calls(calls)))
            }
            _ => Some(made.clone()),
        };
        Plan { start, moves: self.moves.iter().enumerate().filter_map(left).collect() }
    }
}
