//! The graded differences between two recordings of one scenario.

use super::fields;
use crate::{base::text, claude::events};
use hookstate::Envelope;
use hookstate::recording::{Checkpoint, Line, Recording};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};
use std::collections::{BTreeMap, BTreeSet};

/// Most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// The reducer or tracker gets a state wrong
    Reducer,
    /// The true state changed
    State,
    /// Hooks were added, removed or reordered, or an event is gone from the binary
    Hooks,
    /// A field was removed or retyped
    FieldRemoved,
    /// A field was added, or an event is new to the binary
    FieldAdded,
    /// Only a value or wording changed
    Value,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Change {
    pub grade: Grade,
    /// About the binary's list of events, and not about what fired.
    pub in_binary: bool,
    pub event: Option<String>,
    pub field: Option<String>,
    pub what: String,
    pub example: Option<String>,
}

impl Change {
    pub fn new(grade: Grade, event: Option<&str>, what: impl Into<String>) -> Self {
        Change {
            grade,
            in_binary: false,
            event: event.map(str::to_owned),
            field: None,
            what: what.into(),
            example: None,
        }
    }

    /// Whether it concerns `Event`, `field` or `Event.field`, or anything inside that field.
    pub fn concerns(&self, filter: &str) -> bool {
        let within =
            |path: &str| path.strip_prefix(filter).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        let (event, field) = (self.event.as_deref().unwrap_or_default(), self.field.as_deref().unwrap_or_default());
        within(&format!("{event}.{field}")) || within(field)
    }
}

/// Rests play no part: older recordings have none, and a short one is seen in one run and not in the next.
pub fn same_lines(old: &Recording, new: &Recording) -> bool {
    let unrested = |line: &Line| {
        let mut line = line.clone();
        match &mut line {
            Line::Action(action) => action.rested.clear(),
            Line::Checkpoint(checkpoint) => checkpoint.rested.clear(),
            Line::Hook(_) => {}
        }
        line
    };
    old.lines.iter().map(unrested).eq(new.lines.iter().map(unrested))
}

/// Empty exactly when the two have the same events and lines.
pub fn changes(old: &Recording, new: &Recording) -> Vec<Change> {
    let mut changes = Vec::new();
    if !same_lines(old, new) {
        compare_checkpoints(old, new, &mut changes);
        compare_hooks(&old.lines, &new.lines, &mut changes);
        if changes.is_empty() {
            changes.push(Change::new(Grade::Value, None, "the actions or a checkpoint's details changed"));
        }
    }
    for (from, to, grade, what) in
        [(old, new, Grade::Hooks, "is gone from the binary"), (new, old, Grade::FieldAdded, "is new to the binary")]
    {
        let only = from.header.events.iter().filter(|event| !to.header.events.contains(event));
        changes.extend(only.map(|event| Change { in_binary: true, ..Change::new(grade, Some(event), what) }));
    }
    changes.sort();
    changes.dedup_by(|a, b| (&a.event, &a.field, &a.what) == (&b.event, &b.field, &b.what));
    changes
}

/// The state, with the dialog or the way that the process ended.
pub fn describe(checkpoint: &Checkpoint) -> String {
    let detail =
        checkpoint.dialog.clone().or(checkpoint.signal.clone()).or(checkpoint.exit.map(|code| format!("exit {code}")));
    detail.map_or_else(|| checkpoint.state.to_string(), |detail| format!("{} ({detail})", checkpoint.state))
}

fn compare_checkpoints(old: &Recording, new: &Recording, changes: &mut Vec<Change>) {
    let states = |recording: &Recording| recording.checkpoints().map(describe).collect::<Vec<_>>();
    let (before, after) = (states(old), states(new));

    for operation in similar::capture_diff_slices(Algorithm::Myers, &before, &after)
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal)
    {
        let (was, is) =
            (text::some_of(&before[operation.old_range()], 4), text::some_of(&after[operation.new_range()], 4));
        let what = match operation.tag() {
            DiffTag::Insert => format!("now passes through {is}"),
            DiffTag::Delete => format!("no longer passes through {was}"),
            _ => format!("{was} became {is}"),
        };
        changes.push(Change::new(Grade::State, None, what));
    }
    let measured: BTreeMap<_, _> =
        old.checkpoints().map(|checkpoint| (checkpoint.step, &checkpoint.measured)).collect();
    for checkpoint in new.checkpoints() {
        let flipped = checkpoint
            .measured
            .iter()
            .filter(|(name, now)| measured.get(&checkpoint.step).and_then(|old| old.get(*name)) == Some(&!**now));
        changes.extend(flipped.map(|(name, now)| {
            Change::new(Grade::State, None, format!("{name}: {}", if *now { "now so" } else { "no longer so" }))
        }));
    }
}

fn compare_hooks(old: &[Line], new: &[Line], changes: &mut Vec<Change>) {
    let key = |line: &Line| match line {
        Line::Hook(hook) => (
            true,
            Envelope::new(hook).event().to_owned(),
            format!("{} {}", Envelope::new(hook).agent().is_some(), Envelope::new(hook).tool()),
        ),
        Line::Action(action) => (false, action.action.clone(), action.detail.clone()),
        Line::Checkpoint(checkpoint) => (false, checkpoint.step.to_string(), String::new()),
    };
    let (before, after): (Vec<_>, Vec<_>) = (old.iter().map(key).collect(), new.iter().map(key).collect());
    let (mut removed, mut added) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
    for operation in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        if operation.tag() != DiffTag::Equal {
            before[operation.old_range()].iter().for_each(|key| *removed.entry(key).or_default() += 1);
            after[operation.new_range()].iter().for_each(|key| *added.entry(key).or_default() += 1);
            continue;
        }
        for pair in old[operation.old_range()].iter().zip(&new[operation.new_range()]) {
            if let (Line::Hook(old), Line::Hook(new)) = pair {
                let mut found = Vec::new();
                fields::compare(old, new, "", &mut found);
                changes.extend(found.into_iter().map(|difference| Change {
                    field: Some(difference.field),
                    example: difference.example,
                    ..Change::new(difference.grade, Some(Envelope::new(new).event()), difference.what)
                }));
            }
        }
    }
    for key in removed.keys().chain(added.keys()).collect::<BTreeSet<_>>() {
        let (is_hook, event, _) = key;
        changes.extend(match (is_hook, removed.get(key).cmp(&added.get(key))) {
            (true, std::cmp::Ordering::Greater) => Some(Change::new(Grade::Hooks, Some(event), "hook removed")),
            (true, std::cmp::Ordering::Less) => Some(Change::new(Grade::Hooks, Some(event), "hook added")),
            (true, std::cmp::Ordering::Equal) => Some(Change::new(Grade::Hooks, Some(event), "hook reordered")),
            (false, std::cmp::Ordering::Equal) => {
                Some(Change::new(Grade::Hooks, None, "hooks moved across an action or a checkpoint"))
            }
            (false, _) => None,
        });
    }
}

/// A line as a person reads it.
pub fn outline(line: &Line) -> String {
    match line {
        Line::Action(action) => {
            format!("▸ {} {}", action.action, text::brief(&action.detail, 60)).trim_end().to_owned()
        }
        Line::Hook(hook) => format!("    {}", events::label(hook)),
        Line::Checkpoint(checkpoint) => format!("= {}", describe(checkpoint)),
    }
}

/// A unified diff of the two outlines. It is empty when only fields differ.
pub fn diff(old: &Recording, new: &Recording) -> String {
    let text = |recording: &Recording| recording.lines.iter().map(|line| outline(line) + "\n").collect::<String>();
    let unified = similar::TextDiff::from_lines(text(old), text(new)).unified_diff().context_radius(3).to_string();
    unified
        .lines()
        .skip(1)
        .map(|line| if line.starts_with("@@") { " …\n".to_owned() } else { format!("{line}\n") })
        .collect()
}
