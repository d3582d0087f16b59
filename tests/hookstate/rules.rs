//! Each rule of the reducer alone. In a recording, a later hook often covers for a missing rule.

use crate::hooks::*;
use hookstate::State::{Active, Blocked, Ended, Idle};
use hookstate::{Activity, ApiFailure, BlockedOn, Reducer};
use serde_json::{Value, json};

#[test]
fn a_request_blocks_until_its_call_ends() {
    assert_eq!(
        (asking().state(), asking().activity(), asking().blocked_on()),
        (Blocked, Activity::Active, BlockedOn::Human)
    );
    for end in [
        call("PostToolUse", "a"),
        call("PostToolUseFailure", "a"),
        call("PermissionDenied", "a"),
        plain("PostToolBatch"),
    ] {
        let reducer = after(asking(), [end]);
        assert_eq!((reducer.state(), reducer.blocked_on(), reducer.failure()), (Active, BlockedOn::None, None));
    }
}

#[test]
fn any_tool_event_means_a_turn_is_running() {
    for event in ["PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionDenied", "PostToolBatch"] {
        assert_eq!(Reducer::default().apply(&call(event, "a")), Active);
    }
}

#[test]
fn the_end_of_another_call_leaves_the_dialog_open() {
    for (first, second) in [("a", "b"), ("b", "a")] {
        let mut reducer =
            after(working(), [call("PreToolUse", first), call("PreToolUse", second), call("PermissionRequest", "a")]);
        assert_eq!(reducer.apply(&call("PostToolUse", "b")), Blocked);
        assert_eq!(reducer.apply(&call("PostToolUse", "a")), Active);
    }
}

#[test]
fn two_identical_calls_are_two_requests() {
    let twin = |event| with(call(event, "a"), "tool_use_id", "twin");
    let mut reducer = after(asking(), [twin("PreToolUse"), call("PermissionRequest", "a")]);
    assert_eq!(reducer.apply(&call("PostToolUse", "a")), Blocked);
    assert_eq!(reducer.apply(&twin("PostToolUse")), Active);
}

#[test]
fn a_rewritten_input_still_finds_its_call() {
    let other_tool = with(call("PreToolUse", "b"), "tool_name", "Bash");
    let mut reducer = after(working(), [other_tool, call("PreToolUse", "a"), call("PermissionRequest", "rewritten")]);
    assert_eq!(reducer.apply(&with(call("PostToolUse", "a"), "tool_input", "answered")), Active);
}

#[test]
fn without_pre_tool_use_a_request_is_matched_by_tool_and_input() {
    let mut reducer = after(working(), [call("PermissionRequest", "a")]);
    assert_eq!(reducer.apply(&call("PostToolUse", "b")), Blocked);
    assert_eq!(reducer.apply(&with(call("PostToolUse", "b"), "tool_use_id", Value::Null)), Blocked);
    assert_eq!(reducer.apply(&with(call("PostToolUse", "a"), "tool_name", "Bash")), Blocked);
    assert_eq!(reducer.apply(&call("PostToolUse", "a")), Active);
    assert_eq!(asking().apply(&with(call("PostToolUse", "a"), "tool_use_id", "same input, other id")), Blocked);
}

#[test]
fn each_reset_has_its_own_meaning() {
    let resets = [
        ("UserPromptSubmit", Active),
        ("SessionStart", Idle),
        ("Stop", Idle),
        ("StopFailure", Idle),
        ("Interrupt", Idle),
        ("SessionEnd", Ended),
    ];
    for (event, state) in resets {
        assert_eq!(after(asking(), [plain("Elicitation")]).apply(&plain(event)), state, "{event}");
    }
}

#[test]
fn only_a_session_start_revives_an_ended_session() {
    let mut reducer = after(asking(), [plain("SessionEnd")]);
    assert_eq!(reducer.blocked_on(), BlockedOn::None);
    assert_eq!(reducer.apply(&plain("StopFailure")), Ended);
    assert_eq!(reducer.apply(&sub(call("PermissionRequest", "s"))), Ended);
    assert_eq!(reducer.apply(&plain("SessionStart")), Idle);
}

#[test]
fn an_auth_failure_is_told_from_the_rest_until_the_next_turn() {
    for (error, failure) in [
        ("authentication_failed", ApiFailure::ProviderAuth),
        ("oauth_org_not_allowed", ApiFailure::ProviderAuth),
        ("server_error", ApiFailure::Other),
    ] {
        let failed = after(asking(), [hook("StopFailure", json!({"error": error}))]);
        assert_eq!(failed.failure(), Some(failure));
        assert_eq!(after(failed, [plain("UserPromptSubmit")]).failure(), None);
    }
}

#[test]
fn compaction_ends_no_turn_unless_it_is_one() {
    let compact = |event, trigger| hook(event, json!({"trigger": trigger}));
    let mut reducer =
        after(working(), [compact("PreCompact", "auto"), hook("SessionStart", json!({"source": "compact"}))]);
    assert_eq!(reducer.apply(&compact("PostCompact", "auto")), Active);
    assert_eq!(reducer.apply(&plain("Stop")), Idle);
    assert_eq!(reducer.apply(&compact("PreCompact", "auto")), Idle);
    assert_eq!(reducer.apply(&compact("PreCompact", "manual")), Active);
    assert_eq!(reducer.apply(&compact("PostCompact", "manual")), Idle);
}

#[test]
fn the_failure_of_the_agent_that_writes_the_summary_ends_compact() {
    let (compact, failed) = (|trigger| hook("PreCompact", json!({"trigger": trigger})), || sub(plain("StopFailure")));
    assert_eq!(after(Reducer::default(), [compact("manual"), failed()]).state(), Idle);
    assert_eq!(after(working(), [compact("auto"), failed()]).state(), Active);
    assert_eq!(after(Reducer::default(), [compact("manual"), plain("UserPromptSubmit"), failed()]).state(), Active);
    let of_a_subagent = sub(hook("StopFailure", json!({"agent_type": "Explore"})));
    assert_eq!(after(Reducer::default(), [compact("manual"), of_a_subagent]).activity(), Activity::Active);
}

#[test]
fn a_command_that_expands_is_at_work_and_one_that_forks_before_any_prompt_ends_with_its_agent() {
    let ends_in = |start: &[&str]| {
        let started = after(Reducer::default(), start.iter().map(|event| plain(event)));
        assert_eq!(started.state(), Active);
        after(started, [sub(plain("SubagentStart")), sub(plain("SubagentStop"))]).state()
    };
    assert_eq!(ends_in(&["UserPromptExpansion"]), Idle);
    assert_eq!(ends_in(&["UserPromptExpansion", "UserPromptSubmit"]), Active);
    assert_eq!(ends_in(&["UserPromptSubmit", "UserPromptExpansion"]), Active);
}

#[test]
fn a_hook_that_only_a_running_call_fires_ends_that_call_s_dialog_and_no_other() {
    let signs = [
        ("Agent", sub(plain("SubagentStart"))),
        ("EnterWorktree", plain("WorktreeCreate")),
        ("ExitWorktree", plain("WorktreeRemove")),
    ];
    for (asking, _) in &signs {
        for (tool, sign) in &signs {
            let asked = hook("PermissionRequest", json!({"tool_name": asking}));
            assert_eq!(after(working(), [asked, sign.clone()]).state(), if tool == asking { Active } else { Blocked });
        }
    }
}

#[test]
fn the_no_of_a_stop_hook_s_agent_is_work_until_the_next_stop() {
    let verdict = |ok| sub(hook("PostToolUse", json!({"tool_name": "StructuredOutput", "tool_input": {"ok": ok}})));
    assert_eq!(after(working(), [plain("Stop"), verdict(true)]).state(), Idle);
    assert_eq!(after(working(), [plain("Stop"), verdict(false)]).state(), Active);
    assert_eq!(after(working(), [plain("Stop"), verdict(false), plain("Stop")]).state(), Idle);
    assert_eq!(after(working(), [verdict(false), notification("idle_prompt")]).state(), Idle);
    let mut of_a_subagent = verdict(false);
    of_a_subagent["agent_type"] = "Explore".into();
    assert_eq!(after(Reducer::default(), [of_a_subagent]).state(), Idle);
}

#[test]
fn a_result_that_waited_does_not_end_its_agent_s_next_run() {
    let after_result = |status: &str| {
        let start = sub(plain("SubagentStart"));
        let id = start["agent_id"].as_str().unwrap().to_owned();
        let launched = hook("PostToolUse", json!({"tool_response": {"status": "async_launched", "agentId": id}}));
        let prompt = format!("<task-notification><task-id>{id}</task-id><status>{status}</status>");
        let result = hook("UserPromptSubmit", json!({"prompt": prompt}));
        after(working(), [launched, start, sub(call("PermissionRequest", "a")), result]).state()
    };
    assert_eq!((after_result("completed"), after_result("killed")), (Blocked, Active));
}

#[test]
fn the_next_call_ends_the_dialog_of_one_that_runs_alone() {
    let after_next = |tool, rule: Option<&str>| {
        let offers: Vec<_> = rule.iter().map(|rule| json!({"rules": [{"toolName": rule}]})).collect();
        let asked = hook("PermissionRequest", json!({"tool_name": tool, "permission_suggestions": offers}));
        after(working(), [asked, call("PreToolUse", "next")]).state()
    };
    assert_eq!([after_next("Write", None), after_next("Bash", Some("Bash"))], [Active; 2]);
    assert_eq!([after_next("Read", None), after_next("Bash", Some("Read")), after_next("Bash", None)], [Blocked; 3]);
}

#[test]
fn a_subagent_s_call_shows_it_at_work_again() {
    let typed = |kind: &str| sub(hook("PreToolUse", json!({"agent_type": kind})));
    assert_eq!(["Explore", ""].map(|kind| after(Reducer::default(), [typed(kind)]).state()), [Active, Idle]);
}

#[test]
fn only_a_host_s_interrupt_ends_background_agents() {
    let interrupted =
        |via| after(working(), [stop_with_background("subagent"), hook("Interrupt", json!({"via": via}))]);
    assert_eq!(["client", "terminal"].map(|via| interrupted(via).state()), [Idle, Active]);
    let prompts = ["1", "2"].map(|id| with(plain("UserPromptSubmit"), "prompt_id", id));
    let asking = after(after(with_agent(), prompts), [sub(call("PermissionRequest", "s"))]);
    assert_eq!(after(asking, [hook("Interrupt", json!({"via": "client", "prompt_id": "1"}))]).state(), Active);
}

#[test]
fn compact_ends_what_a_turn_that_was_cut_short_left_open() {
    let left = [call("PermissionRequest", "a"), sub(plain("SubagentStart"))];
    let mut reducer = after(after(Reducer::default(), left), [hook("PreCompact", json!({"trigger": "manual"}))]);
    assert_eq!(reducer.state(), Active);
    assert_eq!(reducer.apply(&hook("PostCompact", json!({"trigger": "manual"}))), Idle);
}

#[test]
fn a_server_s_question_shows_that_its_only_call_was_allowed() {
    let answered = |calls| {
        let asked = vec![hook("PermissionRequest", json!({"tool_name": "mcp__one__ask"})); calls];
        let question = ["Elicitation", "ElicitationResult"].map(|event| hook(event, json!({"mcp_server_name": "one"})));
        after(after(working(), asked), question).state()
    };
    assert_eq!([1, 2].map(answered), [Active, Blocked]);
}

#[test]
fn a_prompt_may_overtake_the_start_of_a_cleared_session() {
    let overtaken = |source: &str| {
        let ended = after(working(), [hook("SessionEnd", json!({"reason": "clear"})), plain("UserPromptSubmit")]);
        after(ended, [hook("SessionStart", json!({"source": source}))]).state()
    };
    assert_eq!(["clear", "startup"].map(overtaken), [Active, Idle]);
}

#[test]
fn compact_may_overtake_it_too_and_then_has_the_old_conversation() {
    let manual = |event| hook(event, json!({"trigger": "manual"}));
    let overtaken = |replies: usize| {
        let start = |source| hook("SessionStart", json!({"source": source}));
        let talked = after(after(Reducer::default(), [start("startup")]), vec![plain("Stop"); replies]);
        after(talked, [hook("SessionEnd", json!({"reason": "clear"})), manual("PreCompact"), start("clear")])
    };
    assert_eq!([1, 2].map(|replies| overtaken(replies).state()), [Idle, Active]);
    for end in [manual("PostCompact"), sub(plain("StopFailure"))] {
        assert_eq!(overtaken(2).apply(&end), Idle, "{end}");
    }
}

#[test]
fn a_result_that_overtakes_the_start_of_a_cleared_session_is_still_taken() {
    let stopped = sub(hook("SubagentStop", json!({"background_tasks": [{"type": "subagent", "id": "helper"}]})));
    let result = hook("UserPromptSubmit", json!({"prompt": "<task-notification>"}));
    let (end, start) =
        (hook("SessionEnd", json!({"reason": "clear"})), hook("SessionStart", json!({"source": "clear"})));
    for order in [[result.clone(), start.clone()], [start, result]] {
        let mut reducer = after(after(delegating(), [stopped.clone(), end.clone()]), order);
        assert_eq!([reducer.state(), reducer.apply(&plain("Stop"))], [Active, Idle]);
    }
}

#[test]
fn an_elicitation_blocks_until_its_server_has_an_answer() {
    let from = |event, server| hook(event, json!({"mcp_server_name": server}));
    let mut reducer = after(working(), [from("Elicitation", "one")]);
    assert_eq!(reducer.apply(&from("ElicitationResult", "another")), Blocked);
    assert_eq!(reducer.apply(&from("ElicitationResult", "one")), Active);
}

#[test]
fn the_permission_notification_reveals_an_unannounced_dialog_and_no_more() {
    for of_agent in [std::convert::identity, sub] {
        let mut reducer = after(working(), [of_agent(call("PreToolUse", "a"))]);
        assert_eq!(reducer.apply(&notification("idle_prompt")), Active);
        assert_eq!(reducer.apply(&notification("permission_prompt")), Blocked);
        assert_eq!(reducer.apply(&of_agent(call("PostToolUse", "a"))), Active);
    }
    let mut announced = after(asking(), [call("PreToolUse", "b"), notification("permission_prompt")]);
    assert_eq!(announced.apply(&call("PostToolUse", "a")), Active);
    let mut finished =
        after(working(), [sub(call("PreToolUse", "s")), sub(call("PostToolUse", "s")), call("PreToolUse", "a")]);
    assert_eq!(finished.apply(&notification("permission_prompt")), Blocked);
}

#[test]
fn a_subagent_blocks_overall_and_leaves_the_top_level_alone() {
    let reducer = after(subagent_asking(), [plain("Stop"), sub(plain("UserPromptSubmit"))]);
    assert_eq!((reducer.state(), reducer.activity(), reducer.blocked_on()), (Blocked, Activity::Idle, BlockedOn::None));
    for event in ["PostToolBatch", "SubagentStop", "StopFailure"] {
        assert_eq!(subagent_asking().apply(&sub(plain(event))), Active, "{event}");
        assert_eq!(asking().apply(&sub(plain(event))), Blocked, "{event}");
    }
}

#[test]
fn a_subagent_that_ends_in_silence_is_forgotten() {
    let stopped = |tool| hook("PostToolUse", json!({"tool_name": tool, "tool_response": {"task_id": "helper"}}));
    assert_eq!(subagent_asking().apply(&stopped("TaskStop")), Active);
    assert_eq!(subagent_asking().apply(&stopped("TaskOutput")), Blocked);
    assert_eq!(subagent_asking().apply(&plain("Interrupt")), Idle);
    assert_eq!(subagent_asking().apply(&hook("UserPromptSubmit", json!({"prompt": "typed"}))), Active);
}

#[test]
fn a_background_subagent_outlasts_the_turn() {
    let waiting = || after(working(), [stop_with_background("subagent")]);
    assert_eq!((waiting().state(), waiting().activity()), (Active, Activity::Idle));
    assert_eq!(waiting().apply(&unlisted_stop()), Idle);
    assert_eq!(working().apply(&stop_with_background("shell")), Idle);
    for event in [plain("Interrupt"), hook("UserPromptSubmit", json!({"prompt": "<task-notification>"}))] {
        assert_eq!(after(waiting(), [sub(call("PermissionRequest", "s"))]).apply(&event), Blocked);
    }
}

fn answered(tool: &str, response: Value) -> Value {
    hook("PostToolUse", json!({"tool_name": tool, "tool_response": response}))
}

fn unlisted_stop() -> Value {
    sub(hook("SubagentStop", json!({"background_tasks": []})))
}

fn launch(agent: &str) -> Value {
    answered("Agent", json!({"agentId": agent, "status": "async_launched"}))
}

fn delegating() -> Reducer {
    after(working(), [launch("helper")])
}

fn background_asking() -> Reducer {
    after(delegating(), [sub(call("PreToolUse", "s")), sub(call("PermissionRequest", "s"))])
}

fn notification(kind: &str) -> Value {
    hook("Notification", json!({"notification_type": kind}))
}

fn of_prompt(event: &str, id: &str) -> Value {
    hook(event, json!({"prompt_id": id}))
}

#[test]
fn a_launched_subagent_works_on_whatever_ends_the_turn() {
    for end in ["Stop", "Interrupt", "StopFailure"] {
        let mut reducer = after(delegating(), [plain(end)]);
        assert_eq!((reducer.state(), reducer.activity()), (Active, Activity::Idle), "{end}");
        assert_eq!(reducer.apply(&unlisted_stop()), Idle, "{end}");
        assert_eq!(background_asking().apply(&plain(end)), Blocked, "{end}");
    }
    let returned = answered("Agent", json!({"agentId": "helper", "status": "completed"}));
    assert_eq!(after(working(), [returned, plain("Interrupt")]).state(), Idle);
}

#[test]
fn with_no_list_a_background_subagent_s_stop_still_means_more_work() {
    let stopped = after(delegating(), [plain("Stop"), sub(plain("SubagentStop"))]);
    assert_eq!(stopped.state(), Active);
    let result = hook("UserPromptSubmit", json!({"prompt": "<task-notification><task-id>helper</task-id>"}));
    assert_eq!(after(stopped, [result, plain("Stop")]).state(), Idle);
    let mid_turn = |result| after(delegating(), [sub(plain("SubagentStop")), result, plain("Stop")]).state();
    assert_eq!(mid_turn(call("PostToolUse", "a")), Idle, "it joined the turn, and no batch is told of");
    assert_eq!(mid_turn(with(call("PostToolUse", "a"), "prompt_id", "1")), Active);
}

#[test]
fn a_prompt_tells_that_the_user_stopped_every_agent() {
    let told = |prompt: &str| hook("UserPromptSubmit", json!({"prompt": prompt}));
    let then = |prompt| after(with_agent(), [plain("Stop"), prompt, plain("Stop")]).state();
    let one = r#"Background agent "Helper" was stopped by the user."#;
    assert_eq!(then(told(one)), Idle);
    assert_eq!(then(told(r#"2 background agents were stopped by the user: "Helper", "Other"."#)), Idle);
    assert_eq!(then(told("Is the background agent stopped?")), Active);
    let response = |words| json!({"status": "async_launched", "agentId": words, "description": words});
    let launched = |words| hook("PostToolUse", json!({"tool_response": response(words)}));
    let both = |prompt| after(working(), [launched("Helper"), launched("Later"), told(prompt), plain("Stop")]).state();
    assert_eq!(both(one), Active, "one was launched while the prompt waited");
    assert_eq!(both(r#"2 background agents were stopped by the user: "Helper", "Later"."#), Idle);
}

#[test]
fn a_subagent_can_launch_one_too() {
    let mut reducer = after(delegating(), [sub(launch("inner")), sub(plain("SubagentStop"))]);
    assert_eq!(reducer.apply(&plain("Interrupt")), Active);
}

#[test]
fn the_list_at_stop_ends_a_subagent_that_is_not_on_it() {
    let stop = || hook("Stop", json!({"background_tasks": []}));
    assert_eq!(background_asking().apply(&stop()), Idle);
    assert_eq!(background_asking().apply(&stop_with_team()), Idle);
    assert_eq!(subagent_asking().apply(&stop_with_team()), Blocked, "it may be the teammate");
    assert_eq!(background_asking().apply(&stop_with_background("subagent")), Blocked);
}

#[test]
fn a_background_result_ends_its_own_subagent() {
    for (agent, state) in [("helper", Idle), ("helper2", Active)] {
        let result = format!("<task-notification>\n<task-id>{agent}</task-id>");
        let woken = hook("UserPromptSubmit", json!({"prompt": result}));
        assert_eq!(after(delegating(), [woken, plain("Interrupt")]).state(), state);
    }
}

#[test]
fn a_background_subagent_s_stop_means_more_work_until_a_turn_has_taken_it() {
    let stop = |listed| sub(hook("SubagentStop", json!({"background_tasks": [{"id": listed, "type": "subagent"}]})));
    let mut waiting =
        after(delegating(), [plain("Stop"), stop("helper"), with(plain("SubagentStop"), "agent_id", "side")]);
    assert_eq!(waiting.state(), Active);
    assert_eq!(after(delegating(), [stop("helper"), plain("PostToolBatch"), plain("StopFailure")]).state(), Idle);
    assert_eq!(waiting.apply(&plain("Stop")), Idle);
    assert_eq!(waiting.apply(&stop("another")), Idle);
}

#[test]
fn a_prompt_closes_no_background_dialog() {
    for prompt in ["/queued", "a timer's words"] {
        assert_eq!(background_asking().apply(&hook("UserPromptSubmit", json!({"prompt": prompt}))), Blocked);
    }
}

#[test]
fn background_work_goes_on_for_as_long_as_the_process() {
    for (reason, state) in [("clear", Active), ("resume", Active), ("prompt_input_exit", Idle), ("other", Idle)] {
        let mut reducer = delegating();
        assert_eq!(reducer.apply(&hook("SessionEnd", json!({"reason": reason}))), Ended);
        assert_eq!(reducer.apply(&plain("SessionStart")), state, "{reason}");
    }
    assert_eq!(delegating().apply(&hook("SessionStart", json!({"source": "resume"}))), Idle, "after a kill");
    let cleared = [hook("SessionEnd", json!({"reason": "clear"})), plain("SessionStart")];
    assert_eq!(after(subagent_asking(), cleared).state(), Idle);
}

#[test]
fn workflows_and_resumed_subagents_are_background_work() {
    let workflow = answered("Workflow", json!({"taskId": "helper", "status": "async_launched"}));
    for start in [workflow, answered("SendMessage", json!({"resumedAgentId": "helper"}))] {
        assert_eq!(after(working(), [start, plain("Interrupt")]).state(), Active);
    }
    assert_eq!(working().apply(&stop_with_background("workflow")), Active);
}

fn stop_with_team() -> Value {
    hook("Stop", json!({"background_tasks": [{"id": "not the agent's id", "type": "teammate"}]}))
}

#[test]
fn a_teammate_works_from_its_start_until_its_lead_has_heard_of_its_stop() {
    let mut reducer = after(working(), [stop_with_team(), sub(plain("SubagentStop"))]);
    assert_eq!(reducer.state(), Idle, "an idle teammate is listed too, and side calls stop with no start");
    assert_eq!(reducer.apply(&sub(plain("SubagentStart"))), Active);
    assert_eq!(reducer.apply(&stop_with_team()), Active);
    assert_eq!(reducer.clone().apply(&hook("Stop", json!({"background_tasks": []}))), Idle);
    assert_eq!(reducer.apply(&sub(plain("SubagentStop"))), Active);
    assert_eq!(reducer.apply(&stop_with_team()), Idle);
}

#[test]
fn an_agent_on_no_list_outlasts_the_turn_only_if_other_work_can_own_it() {
    let asks = || [plain("SubagentStart"), call("PreToolUse", "s"), call("PermissionRequest", "s")].map(sub);
    let spawn = answered("Agent", json!({"status": "teammate_spawned"}));
    let delegate = || with(call("PreToolUse", "d"), "tool_name", "Agent");
    for (before, state) in [
        (vec![], Idle),
        (vec![spawn.clone(), call("PreToolUse", "a")], Blocked),
        (vec![launch("its parent")], Blocked),
        (vec![spawn, delegate()], Idle),
    ] {
        assert_eq!(after(after(working(), before), asks()).apply(&plain("Interrupt")), state);
    }
}

#[test]
fn a_subagent_s_returned_result_is_its_end() {
    let returned = answered("Agent", json!({"agentId": "helper", "status": "completed"}));
    assert_eq!(after(working(), [sub(plain("SubagentStart")), returned, stop_with_team()]).state(), Idle);
}

fn mcp(event: &str, id: &str) -> Value {
    with(call(event, id), "tool_name", "mcp__plugin_my-own_server__ask")
}

fn elicitation(event: &str) -> Value {
    hook(event, json!({"mcp_server_name": "plugin:my-own:server"}))
}

#[test]
fn elicitations_are_counted_one_by_one() {
    for before in [working(), after(working(), [mcp("PreToolUse", "a")])] {
        let mut reducer =
            after(before, [elicitation("Elicitation"), elicitation("Elicitation"), call("PreToolUse", "b")]);
        assert_eq!(reducer.apply(&plain("Notification")), Blocked);
        assert_eq!(
            (reducer.apply(&elicitation("ElicitationResult")), reducer.blocked_on()),
            (Blocked, BlockedOn::Human)
        );
        assert_eq!(reducer.apply(&elicitation("ElicitationResult")), Active);
    }
}

#[test]
fn an_elicitation_with_no_result_ends_with_its_call() {
    let asked = |id| [mcp("PreToolUse", id), elicitation("Elicitation")];
    let mut reducer = after(after(after(working(), asked("a")), asked("b")), [call("PreToolUse", "read")]);
    assert_eq!(reducer.apply(&mcp("PostToolUse", "a")), Blocked);
    assert_eq!(reducer.clone().apply(&elicitation("ElicitationResult")), Active);
    assert_eq!(reducer.apply(&mcp("PostToolUse", "b")), Active);
    let outside_a_call = after(working(), [call("PreToolUse", "read"), elicitation("Elicitation")]);
    assert_eq!(after(outside_a_call, [call("PostToolUse", "read")]).state(), Blocked);
}

#[test]
fn a_subagent_s_elicitation_outlasts_the_turn() {
    let mut reducer = after(delegating(), [sub(mcp("PreToolUse", "s")), elicitation("Elicitation")]);
    assert_eq!((reducer.state(), reducer.blocked_on()), (Blocked, BlockedOn::None));
    for event in ["Stop", "UserPromptSubmit"] {
        assert_eq!(reducer.apply(&plain(event)), Blocked, "{event}");
    }
    assert_eq!(reducer.apply(&sub(mcp("PostToolUse", "s"))), Active);
}

#[test]
fn a_stopped_agent_s_elicitation_stays_until_it_is_answered_or_withdrawn_or_the_user_types() {
    let asking = after(delegating(), [sub(mcp("PreToolUse", "s")), elicitation("Elicitation")]);
    let stopped = answered("TaskStop", json!({"task_id": "helper"}));
    let stopping = with(stopped.clone(), "hook_event_name", "PreToolUse");
    let withdrawn = hook("Notification", json!({"notification_type": "elicitation_response"}));
    let left = after(asking.clone(), [stopping.clone(), stopped, plain("PostToolBatch")]);
    assert_eq!((left.state(), left.blocked_on()), (Blocked, BlockedOn::None));
    assert_eq!(left.clone().apply(&plain("Stop")), Blocked);
    let typed = hook("UserPromptSubmit", json!({"prompt": "go on"}));
    for end in [elicitation("ElicitationResult"), withdrawn.clone(), typed] {
        assert_eq!(left.clone().apply(&end), Active, "{end}");
    }
    assert_eq!(after(asking, [stopping]).apply(&withdrawn), Active, "it is no host's interrupt");
}

#[test]
fn the_permission_notification_goes_to_the_call_that_started_last() {
    let of = |agent, event| with(call(event, "same"), "agent_id", agent);
    for agents in
        [[json!("a"), json!("b")], [json!("b"), json!("a")], [json!("a"), json!(null)], [json!(null), json!("a")]]
    {
        let started = agents.clone().map(|agent| of(agent, "PreToolUse"));
        let asked = after(after(working(), started), [notification("permission_prompt")]);
        assert_eq!(agents.map(|agent| asked.clone().apply(&of(agent, "PostToolUse"))), [Blocked, Active]);
    }
}

#[test]
fn the_idle_notification_ends_a_turn_that_had_no_stop() {
    let mut halted = after(working(), [call("PreToolUse", "a"), call("PostToolUse", "a")]);
    assert_eq!(halted.apply(&notification("auth_success")), Active);
    assert_eq!(halted.apply(&notification("idle_prompt")), Idle);
}

#[test]
fn a_late_hook_of_an_earlier_prompt_leaves_the_new_turn_alone() {
    for late in [plain("Interrupt"), plain("StopFailure"), notification("idle_prompt")] {
        // A queued prompt's turn can start with no UserPromptSubmit.
        for start in ["UserPromptSubmit", "PostToolBatch"] {
            let turns = [of_prompt("UserPromptSubmit", "old"), of_prompt(start, "new"), of_prompt(start, "new")];
            let running = after(working(), turns);
            let then = |id| after(running.clone(), [with(late.clone(), "prompt_id", id)]);
            assert_eq!(then("old"), running);
            assert_eq!((then("new").state(), then("never seen").state()), (Idle, Idle));
        }
    }
}

#[test]
fn a_long_session_saves_no_more_than_a_short_one() {
    let size = |turns| {
        let prompts = (0..turns).map(|turn| of_prompt("UserPromptSubmit", &format!("{turn:04}")));
        json!(after(working(), prompts)).to_string().len()
    };
    assert_eq!(size(1000), size(10));
}

#[test]
fn a_saved_reducer_keeps_what_it_has_with_a_field_missing_or_unknown() {
    let fields = ["activity", "failure", "elicitations", "subagents", "background"].map(|field| ("", field));
    for (parent, field) in fields.into_iter().chain(["id", "tool", "input"].map(|field| ("/calls/0", field))) {
        let mut saved = json!(asking());
        let object = saved.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        let value = object.remove(field).unwrap();
        object.insert("from_the_future".to_owned(), value);
        assert_eq!(serde_json::from_value::<Reducer>(saved).unwrap().state(), Blocked, "{field}");
    }
    let newer: Reducer = serde_json::from_value(json!({"failure": "from_the_future"})).unwrap();
    assert_eq!(newer.failure(), Some(ApiFailure::Other));
}

/// State files hold this form, so every later release must read it.
#[test]
fn the_saved_form_is_stable() {
    let saved = r#"{"activity":"active","failure":null,"calls":[{"id":"a","tool":"Read","input":"6968a759ac596960","asking":true}],"elicitations":[],"subagents":{},"background":[]}"#;
    let mut reducer: Reducer = serde_json::from_str(saved).unwrap();
    let (again, saved) = (serde_json::to_value(&reducer).unwrap(), serde_json::from_str::<Value>(saved).unwrap());
    assert!(saved.as_object().unwrap().iter().all(|(field, value)| again[field] == *value), "{again}");
    assert_eq!(serde_json::to_value(asking()).unwrap()["calls"][0]["input"], saved["calls"][0]["input"]);
    assert_eq!((reducer.state(), reducer.apply(&call("PostToolUse", "a"))), (Blocked, Active));
}
