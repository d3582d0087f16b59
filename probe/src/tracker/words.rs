//! A tracker's words, and the states that each may mean.

use crate::base::text;
use crate::input::{self, At, Source};
use crate::scenario::{OneOrMany, StateWord};
use anyhow::{Result, anyhow};
use hookstate::State;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Map(pub BTreeMap<String, Vec<State>>);

impl Map {
    pub(super) fn read(source: &Source, written: BTreeMap<String, At<OneOrMany<StateWord>>>) -> Result<Map> {
        let place = written.values().next_back().map(At::span);
        let states = |words: Vec<StateWord>| {
            State::ALL.into_iter().filter(|state| words.iter().any(|word| word.0 == *state)).collect()
        };
        let mut map: BTreeMap<_, Vec<_>> =
            written.into_iter().map(|(word, words)| (word, states(words.into_inner().into_vec()))).collect();
        if let Some(span) = place.filter(|_| map.keys().any(|word| !word.is_empty()))
            && map.values().all(|states| states.len() == State::ALL.len())
        {
            return Err(
                source.error(span, "this tracker cannot be wrong: [map] lets each of its words mean all four states")
            );
        }
        State::ALL.into_iter().for_each(|state| _ = map.entry(state.to_string()).or_insert(vec![state]));
        Ok(Map(map))
    }

    /// The word itself, or else the longest pattern that it fits.
    pub fn key(&self, word: &str) -> Option<&String> {
        let patterns = self.0.keys().filter(|key| key.contains('*') && text::fits(key, word));
        self.0.get_key_value(word).map(|(key, _)| key).or_else(|| patterns.max_by_key(|key| key.len()))
    }

    /// None for a word that is not listed.
    pub fn meaning(&self, word: &str) -> &[State] {
        self.key(word).map_or(&[], |key| &self.0[key])
    }

    /// No state at all needs no entry.
    pub fn lists<'a>(&self, words: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let unknown: BTreeSet<_> =
            words.into_iter().filter(|word| !word.is_empty() && self.key(word).is_none()).collect();
        let Some(first) = unknown.first() else { return Ok(()) };
        let hint = input::suggestion(first, self.0.keys().map(String::as_str));
        let quoted = unknown.iter().map(|word| format!("\"{}\"", text::brief(word, 200)));
        Err(anyhow!("its state is {}, which [map] does not list{hint}", text::some_of(quoted, 40)))
    }
}
