//! A walk is judged in the order that its hooks came in. A twin that lost a race would differ by that alone.

use hookstate::Envelope;
use hookstate::recording::{Line, Recording};
use serde_json::Value;
use std::collections::BTreeSet;

/// What a hook has in common with its fellow in another run of the same calls.
fn identity(payload: &Value) -> (&str, bool, Option<&str>, &Value) {
    let hook = Envelope::new(payload);
    (hook.event(), hook.agent().is_some(), hook.text("tool_use_id").or(turn_it_ends(hook)), &payload["tool_input"])
}

/// Claude does not wait for these, so the next turn's hooks can overtake them. Only the prompt's id shows that.
fn turn_it_ends(hook: Envelope<'_>) -> Option<&str> {
    hook.text("prompt_id").filter(|_| matches!(hook.event(), "Interrupt" | "StopFailure"))
}

/// One form for all the orders that a scenario's `concurrent` would allow, wherever a turn's end comes in them, or an
/// agent's first start. With the starts, a batch of three agents has more orders than a recording may.
fn raced(recording: &Recording) -> Option<Recording> {
    let (mut lines, mut started) = (recording.lines.clone(), BTreeSet::new());
    lines.retain(|line| {
        let Some(hook) = line.hook().map(Envelope::new) else { return true };
        let starts = hook.event() == "SubagentStart" && started.insert(hook.agent().map(str::to_owned));
        !starts && turn_it_ends(hook).is_none()
    });
    for line in &mut lines {
        if let Line::Checkpoint(checkpoint) = line {
            checkpoint.concurrent = true;
        }
    }
    Recording::new(recording.header.clone(), lines).ok()
}

/// `twin` as it would be, had its races gone as those of `original` did. `None` if they differ by more than races.
pub fn in_the_order_of(original: &Recording, twin: &Recording) -> Option<Recording> {
    let mut unmatched: Vec<_> = original.hooks().map(identity).enumerate().collect();
    let mut place = |line: &Line| {
        let wanted = identity(line.hook()?);
        Some(unmatched.remove(unmatched.iter().position(|(_, it)| *it == wanted)?).0)
    };
    let mut placed: Vec<_> = twin.lines.iter().map(|line| (place(line), line.clone())).collect();
    placed.split_mut(|(place, _)| place.is_none()).for_each(|stretch| stretch.sort_by_key(|(place, _)| *place));
    let moved = Recording::new(twin.header.clone(), placed.into_iter().map(|(_, line)| line).collect()).ok()?;
    (raced(&moved)? == raced(twin)?).then_some(moved)
}

#[cfg(test)]
mod tests {
    use super::*;
    use hookstate::State;
    use hookstate::recording::{Checkpoint, Header};
    use serde_json::json;

    /// Each word is an event and its call, its prompt or its agent, or a checkpoint.
    fn recording(words: &str) -> Recording {
        let line = |word: &str| match word.split_once(':') {
            Some((event, turn @ ("1" | "2"))) => Line::Hook(json!({"hook_event_name": event, "prompt_id": turn})),
            Some((event @ "SubagentStart", agent)) => Line::Hook(json!({"hook_event_name": event, "agent_id": agent})),
            Some((event, call)) => Line::Hook(json!({"hook_event_name": event, "tool_use_id": call})),
            None if word == "=" => Line::Checkpoint(Checkpoint::new(State::Active, 1)),
            None => Line::Hook(json!({"hook_event_name": word})),
        };
        Recording::new(Header::default(), words.split(' ').map(line).collect()).unwrap()
    }

    #[test]
    fn a_twin_takes_the_original_s_order_only_where_hooks_race() {
        let moved = |original, twin| in_the_order_of(&recording(original), &recording(twin));
        let original = "PreToolUse:a PreToolUse:b PostToolUse:b PostToolUse:a =";
        assert_eq!(
            moved(original, "PreToolUse:a PostToolUse:a PreToolUse:b PostToolUse:b ="),
            Some(recording(original))
        );
        let apart = "PreToolUse:a PreToolUse:b PostToolUse:a = PostToolUse:b =";
        assert_eq!(moved(original, apart), Some(recording(apart)));
        assert_eq!(moved("UserPromptSubmit Interrupt =", "Interrupt UserPromptSubmit ="), None);
        let (late, on_time) = ("UserPromptSubmit:2 Interrupt:1 =", "Interrupt:1 UserPromptSubmit:2 =");
        assert_eq!(moved(late, on_time), Some(recording(late)));
        assert_eq!(moved("UserPromptSubmit:2 Interrupt:2 =", on_time), Some(recording(on_time)));
    }

    #[test]
    fn the_starts_of_many_agents_are_not_too_large_a_race() {
        let calls = "PreToolUse:a PreToolUse:b PreToolUse:c PreToolUse:d";
        let starts = "SubagentStart:a SubagentStart:b SubagentStart:c SubagentStart:d";
        let ends = "PostToolUse:a PostToolUse:b PostToolUse:c PostToolUse:d";
        let [original, twin] =
            [[calls, starts, ends, "="], [calls, ends, starts, "="]].map(|it| recording(&it.join(" ")));
        assert_eq!(in_the_order_of(&original, &twin), Some(original));
    }
}
