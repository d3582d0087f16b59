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
    /// By kind of state and of move: whether it reached something new when it was last made.
    fruitful: BTreeMap<String, bool>,
}

fn key(now: &Situation, next: &Move) -> String {
    format!("{}: {}", now.kind(), next.kind())
}

impl Memory {
    /// Takes in the session's last situation.
    pub(super) fn learn(&mut self, session: &Session) {
        let Some((now, before)) = session.situations.split_last() else { return };
        let previous = before.iter().rev().find_map(|situation| situation.hooks.last());
        let hooks: Vec<_> = previous.into_iter().chain(&now.hooks).collect();
        let mut new = self.reached.states.insert(now.kind());
        hooks.windows(2).for_each(|pair| new |= self.reached.pairs.insert((pair[0].clone(), pair[1].clone())));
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
