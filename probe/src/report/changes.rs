//! Drift grouped by cause: one new field in 50 scenarios is one line.

use super::section::{Item, Section, Tone};
use crate::base::{text, text::count};
use crate::verdict::{Change, Grade, Kind};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    /// The commonest causes of each grade.
    Short,
    /// Every cause.
    Whole,
    /// Every cause, and every scenario that it touches.
    Verbose,
}

#[derive(Default)]
struct Group<'a> {
    events: BTreeSet<&'a str>,
    scenarios: BTreeSet<&'a str>,
    /// Each with the first scenario that has it.
    examples: BTreeMap<&'a str, &'a str>,
}

/// The title, and how many lines are shown unless all are asked for.
fn heading(grade: Grade) -> (&'static str, usize) {
    match grade {
        Grade::Reducer => ("Checkpoints that hooks no longer decide", 8),
        Grade::State => ("The true state changed", 8),
        Grade::Hooks => ("Hooks added, removed, reordered or renamed", 12),
        Grade::FieldRemoved => ("Fields removed or retyped", 8),
        Grade::FieldAdded => ("Fields added", 8),
        Grade::Value => ("Only a value or wording changed", 4),
    }
}

fn phrase(events: &BTreeSet<&str>, field: Option<&str>, what: &Kind, example: Option<&str>) -> String {
    let names = text::some_of(events, 3);
    let phrase = match field {
        Some(field) if events.len() == 1 => format!("{names}.{field} {what}"),
        Some(field) => {
            format!("{field} {what} on {}", if events.len() > 3 { count(events.len(), "event") } else { names })
        }
        None => format!("{names} {what}").trim().to_owned(),
    };
    example.map_or_else(|| phrase.clone(), |example| format!("{phrase}: {example}"))
}

pub fn line(change: &Change) -> String {
    phrase(
        &change.event.as_deref().into_iter().collect(),
        change.field.as_deref(),
        &change.kind,
        change.example.as_deref(),
    )
}

pub fn sections<'a>(drifted: impl Iterator<Item = (&'a str, &'a [Change])>, length: Length) -> Vec<Section> {
    let mut in_binary = BTreeSet::new();
    let mut grades: BTreeMap<Grade, BTreeMap<_, Group>> = BTreeMap::new();
    for (scenario, change) in
        drifted.flat_map(|(scenario, changes)| changes.iter().map(move |change| (scenario, change)))
    {
        if change.kind.in_binary() {
            in_binary.insert(line(change));
            continue;
        }
        // A field is one cause whichever events carry it.
        let cause = (change.field.as_deref(), change.event.as_deref().filter(|_| change.field.is_none()), &change.kind);
        let group = grades.entry(change.grade()).or_default().entry(cause).or_default();
        group.events.extend(change.event.as_deref());
        group.scenarios.insert(scenario);
        change.example.iter().for_each(|example| _ = group.examples.entry(example).or_insert(scenario));
    }
    let serious = grades.range(..=Grade::Hooks).count();
    let section = |(grade, groups): (Grade, BTreeMap<(Option<&str>, _, &Kind), Group>)| {
        let (title, shown) = heading(grade);
        let shown = if length == Length::Short { shown } else { usize::MAX };
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.scenarios.len()));
        let more = (groups.len() > shown).then(|| format!("and {} more; --verbose lists them", groups.len() - shown));
        let lines = groups.into_iter().take(shown).map(|((field, _, what), group)| {
            let scenarios = match group.scenarios.len() {
                many if many > 2 && length != Length::Verbose => count(many, "scenario"),
                _ => text::some_of(&group.scenarios, usize::MAX),
            };
            let example = group.examples.first_key_value().map(|(example, scenario)| match group.examples.len() {
                1 => (*example).to_owned(),
                ways => format!("in {ways} ways, such as {example} in {scenario}"),
            });
            format!("{} ({scenarios})", phrase(&group.events, field, what, example.as_deref()))
        });
        Section::new(
            title,
            if grade <= Grade::FieldRemoved { Tone::Bad } else { Tone::Note },
            lines.chain(more).map(Item::line),
        )
    };
    let mut sections: Vec<_> = grades.into_iter().map(section).collect();
    sections.insert(serious, Section::new("Events in the binary", Tone::Note, in_binary.into_iter().map(Item::line)));
    sections
}
