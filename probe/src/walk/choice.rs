//! Which move comes next.

use super::calls::{Call, Tool};
use super::moves::{Answer, Deed, Move};
use super::plan::{Plan, Start};
use super::{dice::Dice, reached::Memory, session::Session, situation::Situation};
use hookstate::State;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const MOVES: Range<usize> = 8..18;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guide {
    pub session: Session,
    pub memory: Memory,
    way: Way,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Way {
    Draw {
        dice: Dice,
        moves: usize,
    },
    /// Last first. One that is not possible when its turn comes is left out.
    Follow(Vec<Move>),
}

impl Guide {
    pub fn drawing(seed: u64, number: usize, memory: Memory) -> Guide {
        let mut dice = Dice::new(seed, number);
        let (start, moves) = (Start::draw(&mut dice), MOVES.start + dice.below(MOVES.len()));
        Guide { session: Session::new(start), memory, way: Way::Draw { dice, moves } }
    }

    pub fn following(plan: &Plan) -> Guide {
        let way = Way::Follow(plan.moves.iter().rev().cloned().collect());
        Guide { session: Session::new(plan.start.clone()), memory: Memory::default(), way }
    }

    /// Takes the situation that the last move led to. Returns the next move as a piece of a scenario.
    pub fn next(&mut self, now: Situation) -> Option<String> {
        self.session.situations.push(now.clone());
        self.memory.learn(&self.session);
        let Plan { start, moves: made } = &self.session.plan;
        let possible = |next: &Move| next.is_possible(&now, start.headless, made);
        let next = match &mut self.way {
            Way::Follow(left) => std::iter::from_fn(|| left.pop()).find(possible)?,
            Way::Draw { moves, .. } if made.len() >= *moves => return None,
            Way::Draw { dice, .. } => {
                let moves = candidates(&now, made, dice).into_iter().filter(|(_, next)| possible(next));
                dice.pick(moves.map(|(weight, next)| (weight * self.memory.favour(&now, &next), next)))?
            }
        };
        self.session.plan.moves.push(next);
        Some(self.session.last_move())
    }
}

/// Each with how often it is drawn where it is possible. Ending a session is rare, since little can follow.
fn candidates(now: &Situation, made: &[Move], dice: &mut Dice) -> Vec<(usize, Move)> {
    let idle = now.state == State::Idle;
    let deeds = [
        (if idle { 200 } else { 26 }, Deed::Prompt),
        (8, Deed::Clear),
        (8, Deed::Compact),
        (8, Deed::Shell),
        (8, Deed::Skill),
        (3, Deed::Exit),
        (28, Deed::Escape),
        (if made.last().is_some_and(Move::is_prompt) { 6 } else { 0 }, Deed::TakeBack),
        (90, Deed::Wipe),
        (14, Deed::Feedback),
        (8, Deed::Linger),
        (8, Deed::SendToBackground),
        (10, Deed::StopAgents),
        (3, Deed::CloseInput),
        (1, Deed::Kill),
        (1, Deed::Terminate),
        (1, Deed::HangUp),
        (1, Deed::Resume),
    ];
    let mut all: Vec<_> = deeds.into_iter().map(|(weight, deed)| (weight, Move::User(deed))).collect();
    let choices = now.dialog.iter().flat_map(|dialog| dialog.choices.iter().enumerate());
    all.extend(choices.map(|(place, choice)| (if place == 0 { 90 } else { 30 }, Move::Choose(choice.clone()))));
    all.extend(now.gates.iter().map(|gate| (80, Move::Finish(gate.clone()))));
    for request in &now.requests {
        let errors = [400, 401, 429, 529].map(|status| (4, Answer::Error(status)));
        let plain = [(80, Answer::Text), (4, Answer::StreamDrops), (4, Answer::StreamFails)];
        let single = Tool::WEIGHTED.map(|(weight, tool)| (weight, numbered(&[tool], made)));
        // A ruling that an earlier call of the batch keeps from being asked for would count as unused.
        let fits = |(_, tool): &(usize, Tool)| request.tools.contains(tool) && tool.mode().is_none();
        let size = 2 + dice.below(2);
        let batch: Option<Vec<_>> = (0..size).map(|_| dice.pick(Tool::WEIGHTED.into_iter().filter(fits))).collect();
        let several = batch.map(|tools| (36, numbered(&tools, made)));
        let answers = plain.into_iter().chain(errors).chain(single).chain(several);
        all.extend(answers.map(|(weight, answer)| (weight, Move::Reply(request.thread.clone(), answer))));
    }
    all
}

/// Agents are counted apart from other calls.
fn numbered(tools: &[Tool], made: &[Move]) -> Answer {
    let mut calls: Vec<Call> = Vec::new();
    for &tool in tools {
        let earlier = made.iter().flat_map(Move::calls).chain(&calls);
        let number = 1 + earlier.filter(|call| call.tool.starts_an_agent() == tool.starts_an_agent()).count();
        calls.push(Call { tool, number });
    }
    Answer::Calls(calls)
}
