//! The reducer's rules for a session with no terminal, each alone.

use crate::hooks::*;
use hookstate::State::{Active, Blocked, Idle};
use hookstate::{Reducer, State};
use serde_json::{Value, json};

fn start(source: &str) -> Value {
    hook("SessionStart", json!({"source": source}))
}

fn in_a_terminal(source: &str) -> Value {
    with(start(source), "model", "any")
}

fn of_turn(event: &str, id: &str) -> Value {
    with(plain(event), "prompt_id", id)
}

/// After these starts, in turn 1, which has launched `helper` in the background.
fn state(starts: &[Value], hooks: &[Value]) -> State {
    let launched = hook("PostToolUse", json!({"tool_response": {"status": "async_launched", "agentId": "helper"}}));
    after(Reducer::default(), [starts, &[of_turn("UserPromptSubmit", "1"), launched], hooks].concat()).state()
}

fn hosted(hooks: &[Value]) -> State {
    state(&[start("startup")], hooks)
}

#[test]
fn a_start_that_names_no_model_is_a_host_s_and_a_resume_may_change_that() {
    let interrupted =
        |starts: &[Value]| state(starts, &[of_turn("UserPromptSubmit", "2"), of_turn("StopFailure", "2")]);
    assert_eq!(interrupted(&[start("startup"), start("clear"), start("resume")]), Idle);
    assert_eq!(interrupted(&[in_a_terminal("startup"), start("clear"), start("resume")]), Active);
    assert_eq!(interrupted(&[start("startup"), in_a_terminal("resume")]), Active);
}

#[test]
fn a_turn_that_a_host_cuts_short_takes_the_background_agents_with_it() {
    let compact = hook("PreCompact", json!({"trigger": "manual"}));
    let clear = hook("SessionEnd", json!({"reason": "clear"}));
    let (prompt, failure) = (of_turn("UserPromptSubmit", "2"), of_turn("StopFailure", "2"));
    assert_eq!(hosted(&[compact.clone(), failure.clone()]), Idle);
    assert_eq!(hosted(&[clear, start("clear")]), Idle);
    assert_eq!(hosted(&[of_turn("UserPromptSubmit", "1"), failure.clone()]), Active, "it joined the turn");
    assert_eq!(hosted(&[plain("Stop"), prompt.clone(), failure.clone()]), Active);
    let newer = newer(plain("PostToolUse"));
    assert_eq!(hosted(&[newer.clone(), prompt.clone(), failure.clone()]), Active, "several results start one turn");
    let compacting = [newer, plain("Stop"), plain("Stop"), with(compact, "prompt_id", "3"), prompt];
    let late = with(of_turn("StopFailure", "3"), "agent_id", "summary");
    assert_eq!(hosted(&[&compacting[..], &[late, failure.clone()]].concat()), Active);
    assert_eq!(hosted(&[&compacting[..], &[failure]].concat()), Idle);
}

#[test]
fn a_failure_that_comes_late_shows_that_the_turn_was_not_cut_short() {
    let late = [of_turn("UserPromptSubmit", "2"), of_turn("StopFailure", "1"), of_turn("StopFailure", "2")];
    assert_eq!(hosted(&late), Active);
    assert_eq!(hosted(&[&[call("PreToolUse", "a")], &late[..]].concat()), Idle);
    assert_eq!(hosted(&[&late[..1], &[call("PreToolUse", "a")], &late[1..]].concat()), Idle);
}

#[test]
fn a_failure_with_no_id_is_the_new_turn_s() {
    let launched = hook("PostToolUse", json!({"tool_response": {"status": "async_launched", "agentId": "helper"}}));
    let prompt = plain("UserPromptSubmit");
    let hooks = [start("startup"), prompt.clone(), launched, prompt, plain("StopFailure")];
    assert_eq!(after(Reducer::default(), hooks).state(), Idle);
}

#[test]
fn no_dialog_is_in_the_way_of_a_host_s_prompt() {
    let hooks = [plain("Stop"), sub(call("PermissionRequest", "s")), of_turn("UserPromptSubmit", "2")];
    assert_eq!([hosted(&hooks), state(&[in_a_terminal("startup")], &hooks)], [Blocked, Active]);
}

#[test]
fn once_the_input_seems_closed_no_request_blocks_until_a_notification_says_so() {
    let answer = |action| hook("ElicitationResult", json!({"action": action}));
    let late = [call("PreToolUse", "a"), plain("PostToolBatch"), call("PermissionRequest", "a")];
    assert_eq!(hosted(&[&late[..], &[call("PermissionRequest", "b")]].concat()), Blocked, "no Notification would come");
    let late = late.map(|hook| with(hook, "prompt_id", "1"));
    let asks = [call("PermissionRequest", "b")];
    for sign in [&late[..], &[answer("cancel")]] {
        let hooks = [sign, &asks].concat();
        assert_eq!([hosted(&hooks), state(&[in_a_terminal("startup")], &hooks)], [Active, Blocked]);
        let notification = hook("Notification", json!({"notification_type": "permission_prompt"}));
        assert_eq!(hosted(&[sign, &[notification], &asks].concat()), Blocked);
    }
    assert_eq!(hosted(&[&[answer("accept")], &asks[..]].concat()), Blocked);
    assert_eq!(hosted(&[&[plain("Elicitation"), answer("cancel")], &asks[..]].concat()), Blocked);
}

#[test]
fn a_result_that_passes_its_working_parent_by_shows_an_interrupt_between_turns() {
    let nests = sub(hook("PostToolUse", json!({"tool_response": {"status": "async_launched", "agentId": "nested"}})));
    let result = with(of_turn("UserPromptSubmit", "2"), "prompt", "<task-notification><task-id>nested</task-id>");
    let asks = [nests, sub(plain("SubagentStart")), sub(call("PermissionRequest", "s")), plain("Stop")];
    assert_eq!(hosted(&[&asks[..], std::slice::from_ref(&result)].concat()), Active);
    assert_eq!(hosted(&[&asks[1..], std::slice::from_ref(&result)].concat()), Blocked);
    assert_eq!(state(&[in_a_terminal("startup")], &[&asks[..], &[result]].concat()), Blocked);
}

#[test]
fn another_agent_s_list_shows_that_an_interrupt_ended_one_at_its_dialog() {
    let then = |list: Value| {
        let other = hook("SubagentStop", json!({"agent_id": "other", "background_tasks": list}));
        hosted(&[sub(call("PreToolUse", "s")), sub(call("PermissionRequest", "s")), other])
    };
    let lists = [json!([]), json!([{"id": "helper", "type": "subagent"}]), Value::Null];
    assert_eq!(lists.map(then), [Active, Blocked, Blocked]);
}

#[test]
fn an_agent_that_a_call_finds_killed_is_over() {
    let finds = |status: &str| {
        let response = format!("Task helper is not running (status: {status})");
        let call = json!({"tool_name": "TaskStop", "tool_input": {"task_id": "helper"}, "tool_response": response});
        [hook("PostToolBatch", json!({"tool_calls": [call]})), plain("StopFailure")]
    };
    assert_eq!([hosted(&finds("killed")), hosted(&finds("completed"))], [Idle, Active]);
    assert_eq!(state(&[in_a_terminal("startup")], &finds("killed")), Active, "a prompt will say that it was stopped");
}
