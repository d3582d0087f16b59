//! What sessions have reached, and which moves brought them there.

use super::{moves::Move, session::Session, situation::Situation};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reached {
    /// Hooks that came one straight after the other.
    pub pairs: BTreeSet<(String, String)>,
    /// Kinds of state.
    pub states: BTreeSet<String>,
}

impl Reached {
    pub fn extend(&mut self, other: Reached) {
        self.pairs.extend(other.pairs);
        self.states.extend(other.states);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    pub reached: Reached,
    /// Pairs of hooks with each move's in the order of their names. They steer the walk in place of those reached, or
    /// a race that went the other way would change every later session of the lane.
    sorted_pairs: BTreeSet<(String, String)>,
    /// By kind of state and of move: whether it reached something new when it was last made.
    fruitful: BTreeMap<String, bool>,
}

fn key(now: &Situation, next: &Move) -> String {
    format!("{}: {}", now.kind(), next.kind())
}

/// Each hook of the later move, with the one before it.
fn pairs([earlier, later]: &[Vec<String>; 2]) -> impl Iterator<Item = (String, String)> {
    let hooks = earlier.last().into_iter().chain(later).cloned();
    hooks.clone().zip(hooks.skip(1))
}

impl Memory {
    /// Takes in the session's last situation.
    pub(super) fn learn(&mut self, session: &Session) {
        let Some((now, before)) = session.situations.split_last() else { return };
        let previous = before.iter().map(|situation| &situation.hooks).rfind(|hooks| !hooks.is_empty());
        let mut moves = [previous.cloned().unwrap_or_default(), now.hooks.clone()];
        self.reached.pairs.extend(pairs(&moves));
        moves.iter_mut().for_each(|hooks| hooks.sort());
        let mut new = self.reached.states.insert(now.kind());
        pairs(&moves).for_each(|pair| new |= self.sorted_pairs.insert(pair));
        self.fruitful.extend(before.last().zip(session.plan.moves.last()).map(|(then, made)| (key(then, made), new)));
    }

    /// How much likelier than usual a move is.
    pub(super) fn favour(&self, now: &Situation, next: &Move) -> usize {
        match self.fruitful.get(&key(now, next)) {
            None => 4,
            Some(true) => 3,
            Some(false) => 1,
        }
    }
}
