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
