//! The graded differences between two recordings of one scenario.

use super::change::{At, Change, Kind};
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

/// Rests decide which points are blind, and a busy machine draws them out. So a run that matches its release's
/// recording is judged by the rests of that, if it has any.
pub fn with_rests_of(recorded: &Recording, live: &Recording) -> Option<Recording> {
    let has_rests = recorded.lines.iter().any(|line| matches!(line, Line::Action(action) if !action.rested.is_empty()));
    (has_rests && recorded.header.claude == live.header.claude && same_lines(recorded, live)).then(|| {
        let mut rested = live.clone();
        let pairs = rested.lines.iter_mut().zip(&recorded.lines);
        pairs.filter(|(line, _)| line.any_hook().is_none()).for_each(|(line, old)| line.clone_from(old));
        rested
    })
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
    changes.extend(of_events(&old.header.events, &new.header.events));
    let cause = |change: &Change| (change.grade(), change.event.clone(), change.field.clone(), change.kind.clone());
    changes.sort_by_cached_key(|change| (change.grade(), change.kind.in_binary(), cause(change)));
    changes.dedup_by_key(|change| cause(change));
    changes
}

pub fn of_events<'a>(old: &'a [String], new: &'a [String]) -> impl Iterator<Item = Change> {
    [(old, new, Kind::EventGone), (new, old, Kind::EventNew)].into_iter().flat_map(|(from, to, kind)| {
        from.iter().filter(|event| !to.contains(event)).map(move |event| Change::new(kind.clone(), Some(event)))
    })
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
        let there = new.checkpoints().take(operation.new_range().start + 1).last();
        changes.push(Change::new(kind, None).at_step(there.map_or(0, |checkpoint| checkpoint.step)));
    }
    let measured: BTreeMap<_, _> =
        old.checkpoints().map(|checkpoint| (checkpoint.step, &checkpoint.measured)).collect();
    for checkpoint in new.checkpoints() {
        let flipped = checkpoint
            .measured
            .iter()
            .filter(|(name, now)| measured.get(&checkpoint.step).and_then(|old| old.get(*name)) == Some(&!**now));
        let kinds = flipped.map(|(name, now)| Kind::Measured { condition: name.clone(), holds: *now });
        changes.extend(kinds.map(|kind| Change::new(kind, None).at_step(checkpoint.step)));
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
    // How often each was removed or added, and where in `new` that first happened.
    let (mut removed, mut added) = (BTreeMap::<_, (usize, At)>::new(), BTreeMap::<_, (usize, At)>::new());
    let places = places(new);
    for operation in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        let (was, is) = (operation.old_range(), operation.new_range());
        if operation.tag() != DiffTag::Equal {
            let gap = At { hook: None, ..places[is.start] };
            before[was].iter().for_each(|key| removed.entry(key).or_insert((0, gap)).0 += 1);
            is.for_each(|index| added.entry(&after[index]).or_insert((0, places[index])).0 += 1);
            continue;
        }
        for (was, is) in was.zip(is) {
            let changed = old[was].any_hook().zip(new[is].any_hook()).map(|(old, new)| fields::compare(old, new));
            changes.extend(changed.into_iter().flatten().map(|change| Change { at: Some(places[is]), ..change }));
        }
    }
    for key in removed.keys().chain(added.keys()).collect::<BTreeSet<_>>() {
        let ((is_hook, event, _), gone, come) = (key, removed.get(key), added.get(key));
        let change = match (is_hook, gone.map(|it| it.0).cmp(&come.map(|it| it.0))) {
            (true, Ordering::Greater) => Change::new(Kind::HookRemoved, Some(event)),
            (true, Ordering::Less) => Change::new(Kind::HookAdded, Some(event)),
            (true, Ordering::Equal) => Change::new(Kind::HookReordered, Some(event)),
            (false, Ordering::Equal) => Change::new(Kind::HooksMoved, None),
            (false, _) => continue,
        };
        changes.push(Change { at: come.or(gone).map(|it| it.1), ..change });
    }
}

/// One for each line, and one for the end.
fn places(lines: &[Line]) -> Vec<At> {
    let (mut places, mut step) = (Vec::new(), 0);
    for stretch in lines.split_inclusive(|line| matches!(line, Line::Checkpoint(_))) {
        if let Some(Line::Checkpoint(checkpoint)) = stretch.last() {
            step = checkpoint.step;
        }
        let mut seen = BTreeMap::new();
        let mut count = |hook| *seen.entry(Envelope::new(hook).event()).and_modify(|times| *times += 1).or_default();
        places.extend(stretch.iter().map(|line| At { step, hook: line.any_hook().map(&mut count) }));
    }
    places.push(At { step, hook: None });
    places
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
