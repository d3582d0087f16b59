use crate::hooks::plain;
use hookstate::State;
use hookstate::recording::{Checkpoint, Error, Header, Line, Recording};
use serde_json::{Value, json};

fn call(event: &str, id: &str) -> Value {
    json!({"hook_event_name": event, "tool_name": "Read", "tool_input": id, "tool_use_id": (event != "PermissionRequest").then_some(id)})
}

fn stretch(hooks: impl IntoIterator<Item = Value>, concurrent: bool) -> Result<Recording, Error> {
    let mut checkpoint = Checkpoint::new(State::Blocked, 1);
    checkpoint.concurrent = concurrent;
    Recording::new(Header::default(), hooks.into_iter().map(Line::Hook).chain([Line::Checkpoint(checkpoint)]).collect())
}

fn two_reads() -> [Value; 5] {
    let submit = json!({"hook_event_name": "UserPromptSubmit"});
    [submit, call("PreToolUse", "b"), call("PostToolUse", "b"), call("PreToolUse", "a"), call("PermissionRequest", "a")]
}

fn hooks_of(order: Vec<&Line>) -> Vec<Value> {
    order.into_iter().filter_map(Line::hook).cloned().collect()
}

#[test]
fn order_is_strict_by_default() {
    let recording = stretch(two_reads(), false).unwrap();
    assert_eq!(recording.orders().map(hooks_of).collect::<Vec<_>>(), [two_reads()]);
}

#[test]
fn two_calls_interleave_and_every_order_records_the_same() {
    let recording = stretch(two_reads(), true).unwrap();
    assert_eq!(recording.orders().count(), 6);
    for order in recording.orders() {
        assert_eq!(stretch(hooks_of(order), true).unwrap(), recording);
    }
}

#[test]
fn a_call_that_runs_alone_never_asks_before_an_earlier_call_is_over() {
    let write = |event| {
        let mut hook = call(event, "b");
        hook["tool_name"] = "Write".into();
        hook
    };
    let real = [call("PreToolUse", "a"), call("PostToolUse", "a"), write("PreToolUse"), write("PermissionRequest")];
    let orders: Vec<_> = stretch(real.clone(), true).unwrap().orders().map(hooks_of).collect();
    assert_eq!(orders, [[0, 2, 1, 3].map(|place| real[place].clone()), real]);
}

#[test]
fn a_subagent_races_its_parent_between_its_start_and_its_result() {
    let hooks = [
        json!({"hook_event_name": "PreToolUse", "tool_name": "Agent", "tool_use_id": "a"}),
        json!({"hook_event_name": "SubagentStart", "agent_id": "helper"}),
        json!({"hook_event_name": "SubagentStop", "agent_id": "helper"}),
        json!({"hook_event_name": "Stop"}),
        json!({"hook_event_name": "UserPromptSubmit", "prompt": "helper is done"}),
    ];
    let recording = stretch(hooks.clone(), true).unwrap();
    assert_eq!(recording.orders().count(), 3);
    for order in recording.orders().map(hooks_of) {
        assert_eq!((&order[0], &order[4]), (&hooks[0], &hooks[4]));
        assert_eq!(stretch(order, true).unwrap(), recording);
    }
}

#[test]
fn a_hook_that_claude_goes_on_from_races_the_next_and_is_recorded_in_its_usual_place() {
    for usual in [
        [call("PreToolUse", "a"), call("PostToolUse", "a"), plain("CwdChanged")],
        [call("PreToolUse", "a"), call("PostToolUseFailure", "a"), plain("CwdChanged")],
        ["UserPromptSubmit", "MessageDisplay", "Stop"].map(plain),
    ] {
        let overtaken = [0, 2, 1].map(|place| usual[place].clone());
        let recording = stretch(overtaken.clone(), true).unwrap();
        assert_eq!(recording, stretch(usual.clone(), true).unwrap());
        assert_eq!(recording.orders().map(hooks_of).collect::<Vec<_>>(), [usual, overtaken]);
    }
}

#[test]
fn a_reducer_must_be_right_in_every_order() {
    let last_event_wins = |(): &mut (), hook: &Value| {
        if hook["hook_event_name"] == "PermissionRequest" { State::Blocked } else { State::Active }
    };
    assert_eq!(stretch(two_reads(), false).unwrap().check(last_event_wins).len(), 0);
    assert_eq!(stretch(two_reads(), true).unwrap().check(last_event_wins).len(), 1);
}

#[test]
fn a_race_too_large_to_check_is_refused() {
    for calls in [8, 100] {
        let refusal = stretch((0..calls).map(|id| call("PreToolUse", &id.to_string())), true).unwrap_err();
        assert!(refusal.cause.contains("past the limit"), "{refusal}");
    }
}

/// Words in lower case are checkpoints, and the others are hooks with their prompt's id.
fn story(words: &str) -> Recording {
    let line = |(step, word): (usize, &str)| match serde_json::from_value(json!(word)) {
        Ok(state) => Line::Checkpoint(Checkpoint::new(state, step)),
        Err(_) => {
            let mut parts = word.split(':');
            Line::Hook(json!({"hook_event_name": parts.next(), "prompt_id": parts.next(), "agent_id": parts.next()}))
        }
    };
    Recording::new(Header::default(), words.split(' ').enumerate().map(line).collect()).unwrap()
}

fn other_orders(words: &str) -> Vec<String> {
    let word = |line: &Line| match line {
        Line::Checkpoint(checkpoint) => checkpoint.state.to_string(),
        _ => line.hook().unwrap()["hook_event_name"].as_str().unwrap().to_owned(),
    };
    story(words).orders().skip(1).map(|order| order.into_iter().map(word).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_next_prompt_can_overtake_a_hook_that_claude_does_not_wait_for() {
    for late in ["Interrupt", "StopFailure"] {
        let words = format!(
            "UserPromptSubmit:1 active {late}:1 idle SubagentStop:1:a UserPromptExpansion:2 UserPromptSubmit:2 active Stop:2 idle"
        );
        assert_eq!(
            other_orders(&words),
            [format!("UserPromptSubmit active SubagentStop UserPromptExpansion UserPromptSubmit {late} active")]
        );
    }
}

#[test]
fn no_hook_is_made_late_where_a_subject_could_not_tell() {
    for words in [
        "UserPromptSubmit:1 Stop:1 idle UserPromptSubmit:2 active",
        "UserPromptSubmit StopFailure idle UserPromptSubmit active",
        "UserPromptSubmit:1 Interrupt:1 idle UserPromptSubmit:1 active",
        "UserPromptSubmit:1 Interrupt:2 idle UserPromptSubmit:3 active",
        "UserPromptSubmit:1 StopFailure:1:agent active UserPromptSubmit:2 active",
        "UserPromptSubmit:1 Interrupt:1 idle SessionEnd SessionStart UserPromptSubmit:2 active",
    ] {
        assert_eq!(other_orders(words), [""; 0], "{words}");
    }
}

#[test]
fn a_late_hook_is_held_only_against_a_reducer_that_lets_it_end_the_new_turn() {
    let recording = story("UserPromptSubmit:1 Interrupt:1 idle UserPromptSubmit:2 active");
    let last_event_wins =
        |(): &mut (), hook: &Value| if hook["hook_event_name"] == "Interrupt" { State::Idle } else { State::Active };
    let misses: Vec<_> = recording.check(last_event_wins).iter().map(|miss| (miss.truth, miss.shown)).collect();
    assert_eq!(misses, [(State::Active, State::Idle)]);
    assert_eq!(recording.check(hookstate::Reducer::apply), []);
}
