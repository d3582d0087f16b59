//! The graded differences between two recordings of one scenario.

use super::change::{Change, Kind};
use super::fields;
use crate::{base::text, claude::events};
use hookstate::Envelope;
use hookstate::recording::{Checkpoint, Line, Recording};
use similar::{Algorithm, DiffTag};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

/// Rests play no part: older recordings have none, and a short one is seen in one run and not in the next.
pub fn same_lines(old: &Recording, new: &Recording) -> bool {
    let unrested = |line: &Line| {
        let mut line = line.clone();
        match &mut line {
            Line::Action(action) => action.rested.clear(),
            Line::Checkpoint(checkpoint) => checkpoint.rested.clear(),
            Line::Hook(hook) => *hook = crate::placeholders::unmarked(hook),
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
            changes.push(Change::new(Kind::Details, None));
        }
    }
    for (from, to, kind) in [(old, new, Kind::EventGone), (new, old, Kind::EventNew)] {
        let only = from.header.events.iter().filter(|event| !to.header.events.contains(event));
        changes.extend(only.map(|event| Change::new(kind.clone(), Some(event))));
    }
    let cause = |change: &Change| (change.grade(), change.event.clone(), change.field.clone(), change.kind.clone());
    changes.sort_by_cached_key(|change| (change.grade(), change.kind.in_binary(), cause(change)));
    changes.dedup_by_key(|change| cause(change));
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
        let kind = match operation.tag() {
            DiffTag::Insert => Kind::StatesAdded(is),
            DiffTag::Delete => Kind::StatesRemoved(was),
            _ => Kind::StatesReplaced { was, is },
        };
        changes.push(Change::new(kind, None));
    }
    let measured: BTreeMap<_, _> =
        old.checkpoints().map(|checkpoint| (checkpoint.step, &checkpoint.measured)).collect();
    for checkpoint in new.checkpoints() {
        let flipped = checkpoint
            .measured
            .iter()
            .filter(|(name, now)| measured.get(&checkpoint.step).and_then(|old| old.get(*name)) == Some(&!**now));
        changes.extend(
            flipped.map(|(name, now)| Change::new(Kind::Measured { condition: name.clone(), holds: *now }, None)),
        );
    }
}

fn compare_hooks(old: &[Line], new: &[Line], changes: &mut Vec<Change>) {
    let key = |line: &Line| match (line, line.any_hook().map(Envelope::new)) {
        (_, Some(hook)) => {
            let whose = (line.hook().is_some(), hook.agent().is_some());
            (true, hook.event().to_owned(), format!("{whose:?} {}", hook.tool()))
        }
        (Line::Action(action), _) => (false, action.action.clone(), action.detail.clone()),
        (Line::Checkpoint(checkpoint), _) => (false, checkpoint.step.to_string(), String::new()),
        (Line::Hook(_), None) => unreachable!("a hook has an envelope"),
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
            if let Some((old, new)) = pair.0.any_hook().zip(pair.1.any_hook()) {
                changes.extend(fields::compare(old, new));
            }
        }
    }
    for key in removed.keys().chain(added.keys()).collect::<BTreeSet<_>>() {
        let (is_hook, event, _) = key;
        changes.extend(match (is_hook, removed.get(key).cmp(&added.get(key))) {
            (true, Ordering::Greater) => Some(Change::new(Kind::HookRemoved, Some(event))),
            (true, Ordering::Less) => Some(Change::new(Kind::HookAdded, Some(event))),
            (true, Ordering::Equal) => Some(Change::new(Kind::HookReordered, Some(event))),
            (false, Ordering::Equal) => Some(Change::new(Kind::HooksMoved, None)),
            (false, _) => None,
        });
    }
}

/// A line as a person reads it.
pub fn outline(line: &Line) -> String {
    match line {
        Line::Action(action) if action.envelope.is_none() => {
            format!("▸ {} {}", action.action, text::brief(&action.detail, 60)).trim_end().to_owned()
        }
        Line::Action(_) | Line::Hook(_) => format!("    {}", events::label_of(line).unwrap_or_default()),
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
