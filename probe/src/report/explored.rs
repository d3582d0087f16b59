//! What a search found and reached.

use super::section::{Item, Section, Tone};
use crate::base::text::count;
use crate::verdict::{Explored, Found};

pub fn found(explored: &Explored) -> Section {
    let item = |found: &Found| Item {
        line: format!("{}: {}", found.file.display(), found.cause),
        detail: format!(
            "{}, {}; the first miss of {}\n",
            count(found.actions, "action"),
            if found.confirmed { "confirmed by a second run" } else { "interrupted before a second run" },
            count(found.sessions.len(), "session"),
        ),
    };
    Section::new("Scenarios that show these misses", Tone::Bad, explored.found.iter().map(item))
}

pub fn reached(explored: &Explored) -> [Section; 2] {
    let states = explored.reached.states.iter().cloned();
    let pairs = explored.reached.pairs.iter().map(|(first, second)| format!("{first}, {second}"));
    [
        Section::new("Kinds of state reached", Tone::Note, states.map(Item::line)),
        Section::new("Pairs of hooks reached", Tone::Note, pairs.map(Item::line)),
    ]
}

pub fn tally(explored: &Explored, sessions: usize) -> String {
    let Explored { seeds, moves, reached, .. } = explored;
    format!(
        "Seed {}: {} of {:.1} moves on average reached {} of hooks and {} of state",
        seeds.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        count(sessions, "session"),
        *moves as f64 / sessions.max(1) as f64,
        count(reached.pairs.len(), "pair"),
        count(reached.states.len(), "kind"),
    )
}
