//! Numbers random values by kind, in the order of their first use.

use std::collections::HashMap;

/// A shorter value may be a word, and would match inside other text.
pub const MIN_ID: usize = 8;

#[derive(Default)]
pub struct Names<'a> {
    kinds: HashMap<String, &'a str>,
    /// Longest first, since one id may begin with another.
    lengths: Vec<usize>,
    given: HashMap<String, String>,
    counts: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    /// From now on this value is replaced wherever it stands.
    pub fn learn(&mut self, id: &str, kind: &'a str) {
        self.kinds.entry(id.to_owned()).or_insert(kind);
        if let Err(place) = self.lengths.binary_search_by(|length| id.len().cmp(length)) {
            self.lengths.insert(place, id.len());
        }
    }

    pub fn name(&mut self, id: &str, kind: &'a str) -> &str {
        self.given.entry(id.to_owned()).or_insert_with(|| {
            let count = self.counts.entry(kind).or_default();
            *count += 1;
            format!("<{kind}-{count}>")
        })
    }

    /// One pass however many ids there are, since they come in few lengths.
    pub fn replace_known(&mut self, mut text: &str) -> String {
        let mut replaced = String::with_capacity(text.len());
        while let Some(first) = text.chars().next() {
            let known = self.lengths.iter().find_map(|&length| Some((length, *self.kinds.get(text.get(..length)?)?)));
            let length = known.map_or(first.len_utf8(), |(length, _)| length);
            replaced += known.map_or(&text[..length], |(_, kind)| self.name(&text[..length], kind));
            text = &text[length..];
        }
        replaced
    }
}
