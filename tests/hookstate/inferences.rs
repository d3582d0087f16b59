//! The reducer's rules for what no hook says outright, each alone.

use crate::hooks::*;
use hookstate::State::{Active, Blocked, Idle};
use hookstate::{Reducer, State};
use serde_json::{Value, json};

fn state(start: Reducer, hooks: impl IntoIterator<Item = Value>) -> State {
    after(start, hooks).state()
}

/// With the `prompt_id` that the releases with background dialogs send.
fn in_turn(start: Reducer, hooks: impl IntoIterator<Item = Value>) -> State {
    state(start, hooks.into_iter().map(|hook| with(hook, "prompt_id", "1")))
}

fn of(tool: &str, event: &str) -> Value {
    with(call(event, tool), "tool_name", tool)
}

fn notification() -> Value {
    hook("Notification", json!({"notification_type": "permission_prompt"}))
}

fn compacts(story: &str) -> bool {
    let manual = |event| hook(event, json!({"trigger": "manual"}));
    let start = |source| hook("SessionStart", json!({"source": source}));
    let hooks = story.split(' ').chain(["PreCompact"]).map(|word| match word {
        "startup" | "clear" | "resume" => start(word),
        "switch" => hook("SessionEnd", json!({"reason": "resume"})),
        "exit" => hook("SessionEnd", json!({"reason": "prompt_input_exit"})),
        "signal" => hook("SessionEnd", json!({"reason": "other", "prompt_id": "1"})),
        "terminal" => with(start("startup"), "model", "any"),
        "prompt" => with(plain("UserPromptSubmit"), "prompt_id", "1"),
        "queued" => with(plain("PreToolUse"), "prompt_id", "2"),
        "PreCompact" | "PostCompact" => manual(word),
        _ if word.starts_with("sub:") => sub(plain(&word["sub:".len()..])),
        _ => word.strip_prefix("newer:").map_or(plain(word), |event| newer(plain(event))),
    });
    state(Reducer::default(), hooks) == Active
}

#[test]
fn older_releases_resume_from_the_command_at_which_a_session_last_ended_in_order() {
    for lost in ["startup PreCompact signal resume Stop resume", "clear signal resume Stop resume Stop resume"] {
        assert!(!compacts(lost), "{lost}");
    }
    for kept in [
        "startup PreCompact signal resume newer:Stop resume",
        "startup PreCompact resume Stop resume",
        "startup PreCompact prompt signal resume Stop resume",
        "terminal PreCompact exit resume Stop resume",
        "clear signal resume Stop signal resume Stop resume",
        "clear signal resume Stop resume Stop",
    ] {
        assert!(compacts(kept), "{kept}");
    }
}

#[test]
fn compact_needs_two_replies_or_on_newer_releases_one_of_the_model_s() {
    for enough in [
        "resume",
        "startup Stop Stop",
        "startup StopFailure StopFailure",
        "startup newer:Stop",
        "startup newer:PreToolUse",
        "startup PreToolUse PostToolBatch PreToolUse",
        "startup PreToolUse Interrupt PreToolUse",
        "startup PreToolUse prompt PreToolUse",
        "startup prompt PreToolUse prompt queued",
        "startup resume Stop",
        "startup newer:PreToolUse resume",
        "startup PreToolUse PostToolUse resume",
        "startup PreToolUse PreToolUse resume",
        "startup PreToolUse resume Stop",
        "startup PreToolUse signal resume",
        "terminal PreToolUse PermissionRequest exit resume",
        "terminal PreToolUse sub:PreToolUse exit resume",
        "terminal PreToolUse sub:PostToolUseFailure sub:PostToolBatch exit resume",
        "terminal PreToolUse PostToolUse PreToolUse exit sub:PostToolUseFailure resume",
        "startup Stop prompt resume",
        "startup Stop PreCompact resume",
        "startup StopFailure resume",
        "startup StopFailure PreCompact resume",
        "startup Stop Stop PostCompact Stop",
        "startup newer:Stop newer:Stop PostCompact",
        "startup switch resume",
    ] {
        assert!(compacts(enough), "{enough}");
    }
    for too_few in [
        "startup",
        "Stop Stop clear Stop",
        "startup newer:StopFailure",
        "startup PreToolUse PreToolUse",
        "startup prompt queued queued",
        "startup prompt PreToolUse prompt PreToolUse",
        "startup Stop resume",
        "startup resume",
        "startup PreToolUse resume",
        "startup PreToolUse PermissionRequest signal resume",
        "terminal PreToolUse signal resume",
        "terminal PreToolUse sub:PreToolUse exit sub:PostToolUseFailure resume",
        "terminal PreToolUse sub:PreToolUse sub:PostToolUseFailure exit resume",
        "startup newer:StopFailure resume",
        "startup newer:StopFailure PreCompact resume",
        "startup prompt resume",
        "startup Stop Stop PostCompact",
        "startup newer:Stop PostCompact",
        "startup PostCompact Stop Stop PostCompact",
    ] {
        assert!(!compacts(too_few), "{too_few}");
    }
}

#[test]
fn a_dialog_does_not_count_while_a_later_command_runs() {
    let overtaken = || after(asking(), [of("Bash", "PreToolUse")]);
    assert_eq!([overtaken().state(), state(asking(), [of("mcp__one__ask", "PreToolUse")])], [Active; 2]);
    assert_eq!(state(asking(), [call("PreToolUse", "b")]), Blocked);
    assert_eq!(state(overtaken(), [of("Bash", "PostToolUse")]), Blocked);
    assert_eq!(state(overtaken(), [call("PreToolUse", "b"), call("PostToolUse", "b")]), Active);
    assert_eq!(state(overtaken(), [notification(), of("Bash", "PreToolUse"), of("Bash", "PostToolUse")]), Blocked);
    assert_eq!(state(overtaken(), [call("PermissionRequest", "b"), call("PostToolUse", "b")]), Blocked);
    let free = [call("PreToolUse", "a"), of("Bash", "PreToolUse"), of("Bash", "PostToolUse")];
    assert_eq!(state(working(), free), Active);
}

#[test]
fn an_mcp_call_s_own_request_does_not_bring_that_dialog_back() {
    let asks = [of("mcp__one__ask", "PreToolUse"), of("mcp__one__ask", "PermissionRequest")];
    let question = ["Elicitation", "ElicitationResult"].map(|event| hook(event, json!({"mcp_server_name": "one"})));
    let runs = after(after(asking(), asks), question);
    assert_eq!([runs.state(), state(runs, [of("mcp__one__ask", "PostToolUse")])], [Active, Blocked]);
}

#[test]
fn a_server_s_question_is_not_from_a_call_that_has_been_overtaken() {
    let asks =
        |id| ["PreToolUse", "PermissionRequest"].map(|event| with(call(event, id), "tool_name", "mcp__one__ask"));
    let question = ["Elicitation", "ElicitationResult"].map(|event| hook(event, json!({"mcp_server_name": "one"})));
    assert_eq!(state(after(working(), [asks("a"), asks("b")].concat()), question), Active);
}

#[test]
fn a_server_s_calls_were_all_allowed_once_each_has_had_a_question_or_been_refused() {
    let mcp = |event| of("mcp__one__ask", event);
    let told = |story: &str| {
        let hooks = story.split(' ').flat_map(|word| match word {
            "main" => vec![mcp("PreToolUse"), mcp("PermissionRequest")],
            "agent" => vec![sub(mcp("PreToolUse")), sub(mcp("PermissionRequest"))],
            "question" => vec![hook("Elicitation", json!({"mcp_server_name": "one"}))],
            "answer" => vec![hook("ElicitationResult", json!({"mcp_server_name": "one"}))],
            "refused" => vec![sub(plain("PostToolBatch"))],
            "done" => vec![sub(mcp("PostToolUse")), sub(plain("PostToolBatch"))],
            event => vec![sub(plain(event))],
        });
        state(with_agent(), hooks)
    };
    for allowed in [
        "agent main question refused answer",
        "agent main question answer refused",
        "agent main question question answer answer",
        "agent question answer main question answer",
    ] {
        assert_eq!(told(allowed), Active, "{allowed}");
    }
    for open in [
        "agent main question answer",
        "main agent question answer SubagentStop",
        "agent question answer question answer main",
        "agent question answer done main agent refused",
    ] {
        assert_eq!(told(open), Blocked, "{open}");
    }
}

#[test]
fn an_agent_that_starts_shows_an_earlier_mcp_call_to_be_over() {
    let [start, request] = ["PreToolUse", "PermissionRequest"].map(|event| of("mcp__one__ask", event));
    let agent = of("Agent", "PreToolUse");
    for order in [[start.clone(), request.clone(), agent.clone()], [start.clone(), agent.clone(), request.clone()]] {
        let delegating = after(working(), order);
        let other = ["PreToolUse", "PermissionRequest", "PostToolUse"].map(|event| call(event, "b"));
        assert_eq!(state(delegating.clone(), other), Active);
        assert_eq!([delegating.state(), state(delegating, [notification()])], [Active, Blocked]);
    }
    assert_eq!(state(working(), [agent, start, request]), Blocked);
}

#[test]
fn a_dialog_does_not_count_once_an_agent_follows_that_command_unless_its_notification_has_come() {
    let agent = || of("Agent", "PreToolUse");
    let both = || [of("Bash", "PreToolUse"), of("Bash", "PostToolUse"), agent()];
    assert_eq!([state(asking(), both()), state(asking(), [agent()])], [Active, Blocked]);
    assert_eq!(state(after(asking(), both()), [notification()]), Blocked);
    assert_eq!(state(after(asking(), [notification()]), both()), Blocked);
}

#[test]
fn a_call_that_runs_alone_ends_those_before_it() {
    for tool in ["Write", "Skill"] {
        assert_eq!(state(asking(), [of(tool, "PreToolUse"), of(tool, "PostToolUse")]), Active, "{tool}");
    }
    let asks =
        with(of("Bash", "PermissionRequest"), "permission_suggestions", json!([{"rules": [{"toolName": "Bash"}]}]));
    assert_eq!(state(asking(), [of("Bash", "PreToolUse"), asks, of("Bash", "PostToolUse")]), Active);
}

#[test]
fn an_agent_that_is_stopped_takes_its_foreground_agents_with_it() {
    let by = |agent: &str, hook| with(hook, "agent_id", agent);
    let stopped = |launch: Vec<Value>| {
        let asks = [call("PreToolUse", "c"), call("PermissionRequest", "c")].map(|hook| by("child", hook));
        let stop = with(of("TaskStop", "PostToolUse"), "tool_input", json!({"task_id": "helper"}));
        let stop = with(stop, "tool_response", json!({"task_id": "helper"}));
        state(after(after(with_agent(), launch), asks), [stop])
    };
    let (delegates, starts) = (of("Agent", "PreToolUse"), by("child", plain("SubagentStart")));
    let launched = json!({"status": "async_launched", "agentId": "child"});
    let in_background = sub(with(of("Agent", "PostToolUse"), "tool_response", launched));
    let between = [by("middle", plain("SubagentStart")), by("middle", delegates.clone())];
    assert_eq!(stopped(vec![sub(delegates.clone()), starts.clone()]), Active);
    assert_eq!(stopped([&[sub(delegates.clone())], &between[..], std::slice::from_ref(&starts)].concat()), Active);
    assert_eq!(stopped(vec![sub(delegates.clone()), starts.clone(), in_background]), Blocked);
    assert_eq!(stopped(vec![sub(delegates.clone()), delegates, starts]), Blocked);
}

fn asking_beside_agent() -> Reducer {
    after(with_agent(), [call("PreToolUse", "a"), call("PermissionRequest", "a")])
}

#[test]
fn an_answer_shows_that_another_agent_s_earlier_dialog_was_answered() {
    let its = |event| with(sub(call(event, "s")), "prompt_id", "1");
    let asking = asking_beside_agent;
    assert_eq!(state(asking(), [its("PreToolUse"), its("PermissionRequest"), its("PostToolUse")]), Active);
    assert_eq!(state(asking(), [its("PreToolUse"), its("PostToolUse")]), Blocked);
    // It started first, and asked last.
    let both = [its("PreToolUse"), call("PermissionRequest", "a"), its("PermissionRequest")];
    assert_eq!(state(after(with_agent(), both.clone()), [its("PostToolUse")]), Active);
    assert_eq!(in_turn(after(with_agent(), both), [call("PostToolUse", "a")]), Blocked);
    let own = [call("PermissionRequest", "b"), call("PostToolUse", "b")];
    assert_eq!([in_turn(asking(), own.clone()), in_turn(asking(), own.map(newer))], [Blocked; 2]);
    assert_eq!(state(asking(), [sub(call("PermissionRequest", "s")), sub(plain("PostToolBatch"))]), Blocked);
}

#[test]
fn on_older_releases_only_a_background_agent_s_dialog_waits_its_turn() {
    let answered = |id| [call("PermissionRequest", id), call("PostToolUse", id)];
    let behind = || after(with_agent(), [sub(of("Bash", "PreToolUse")), sub(of("Bash", "PermissionRequest"))]);
    assert_eq!([in_turn(behind(), answered("a")), in_turn(behind(), answered("a").map(newer))], [Blocked, Active]);
    let in_the_foreground = answered("s").map(sub);
    assert_eq!(in_turn(asking(), in_the_foreground.clone()), Blocked);
    assert_eq!(in_turn(asking(), in_the_foreground.map(newer)), Active);
    let quick = after(with_agent(), [sub(call("PreToolUse", "s")), sub(call("PermissionRequest", "s"))]);
    assert_eq!(in_turn(quick, answered("a").map(newer)), Blocked);
}

#[test]
fn the_order_of_answers_counts_only_while_a_notification_can_put_it_right() {
    let its = |event, id| with(sub(call(event, id)), "prompt_id", "1");
    let answered = || [its("PermissionRequest", "s"), its("PostToolUse", "s")];
    assert_eq!(state(after(asking_beside_agent(), [notification()]), answered()), Blocked);
    let later = [its("PreToolUse", "t"), notification(), its("PostToolUse", "t")];
    assert_eq!(state(after(asking_beside_agent(), answered()), later), Blocked);
}

#[test]
fn what_is_typed_shows_that_a_background_agent_s_dialog_was_answered() {
    let then = |stop: &Value, hooks: &[Value]| {
        in_turn(with_agent(), [&[stop.clone(), sub(call("PermissionRequest", "s"))], hooks].concat())
    };
    let (stop, timer) = (plain("Stop"), hook("Stop", json!({"session_crons": [{}]})));
    let clear = [hook("SessionEnd", json!({"reason": "clear"})), plain("SessionStart")];
    let compact = |trigger| [hook("PreCompact", json!({"trigger": trigger}))];
    for typed in [&[plain("UserPromptSubmit")][..], &[plain("UserPromptExpansion")], &compact("manual"), &clear] {
        assert_eq!([then(&stop, typed), then(&timer, typed)], [Active, Blocked], "{typed:?}");
        for turn in ["Stop", "StopFailure", "Interrupt", "PostToolBatch", "PostCompact"] {
            assert_eq!(then(&stop, &[&[plain(turn)], typed].concat()), Blocked, "{turn} {typed:?}");
        }
    }
    assert_eq!(then(&stop, &[notification(), plain("UserPromptSubmit")]), Active);
    let behind_main = [call("PermissionRequest", "a"), sub(call("PermissionRequest", "s"))];
    let queued = [plain("UserPromptSubmit"), plain("UserPromptExpansion")];
    assert_eq!(in_turn(with_agent(), [behind_main, queued].concat()), Blocked);
    let result = hook("UserPromptSubmit", json!({"prompt": "<task-notification>"}));
    let not_typed = [[result], compact("auto"), [sub(plain("UserPromptSubmit"))]];
    assert_eq!(not_typed.map(|hooks| then(&stop, &hooks)), [Blocked; 3]);
    let interrupted = |reason| then(&stop, &[hook("Interrupt", json!({"reason": reason}))]);
    assert_eq!(["stop", "permission_denied"].map(interrupted), [Active, Blocked]);
}

#[test]
fn a_server_s_question_that_is_answered_had_to_wait_for_the_dialogs_before_its_call() {
    let (asks, calls) = (call("PermissionRequest", "a"), sub(of("mcp__one__ask", "PreToolUse")));
    let question = ["Elicitation", "ElicitationResult"].map(|event| hook(event, json!({"mcp_server_name": "one"})));
    let answered = |hooks: [Value; 2]| state(after(with_agent(), hooks), question.clone());
    assert_eq!(answered([newer(asks.clone()), calls.clone()]), Active);
    assert_eq!(answered([calls.clone(), newer(asks.clone())]), Blocked);
    let announced = |start| {
        let hooks = [newer(asks.clone()), notification(), calls.clone()];
        state(after(after(after(Reducer::default(), [start]), [plain("UserPromptSubmit")]), hooks), question.clone())
    };
    let hosted = hook("SessionStart", json!({"source": "startup"}));
    assert_eq!(announced(with(hosted.clone(), "model", "any")), Active);
    assert_eq!(announced(hosted), Blocked, "a host can answer out of turn");
    assert_eq!(answered([asks, calls]), Blocked, "on older releases it comes in front");
}

#[test]
fn a_new_permission_mode_shows_that_the_user_was_at_the_keyboard() {
    let mode = |mode| hook("PostToolBatch", json!({"permission_mode": mode}));
    let after = |next| in_turn(with_agent(), [mode("default"), sub(call("PermissionRequest", "s")), next]);
    assert_eq!(after(mode("auto")), Active);
    let own = [mode("default"), call("PermissionRequest", "a"), sub(call("PermissionRequest", "s")), mode("auto")];
    assert_eq!([in_turn(with_agent(), own.clone().map(newer)), in_turn(with_agent(), own)], [Blocked, Active]);
    assert_eq!([mode("default"), mode("plan"), with(mode("auto"), "agent_id", "other")].map(after), [Blocked; 3]);
}

#[test]
fn an_agent_with_no_mode_of_its_own_shows_a_switch_too_which_answers_one_dialog() {
    let mode = |hook, mode| with(hook, "permission_mode", mode);
    let asked = || after(with_agent(), [mode(call("PermissionRequest", "a"), "default")]);
    let of_type = |kind| with(mode(sub(call("PreToolUse", "s")), "auto"), "agent_type", kind);
    assert_eq!(["general-purpose", "reviewer"].map(|kind| state(asked(), [of_type(kind)])), [Active, Blocked]);
    let another = with(call("PermissionRequest", "o"), "agent_id", "other");
    assert_eq!(state(asked(), [another, newer(of_type("general-purpose"))]), Blocked);
}

#[test]
fn a_turn_s_end_that_comes_late_shows_that_the_prompt_was_queued() {
    let of = |hook, id| with(hook, "prompt_id", id);
    let typed =
        [of(plain("UserPromptSubmit"), "1"), sub(call("PermissionRequest", "s")), of(plain("UserPromptSubmit"), "2")];
    let then = |late| state(after(with_agent(), typed.clone()), [of(late, "1")]);
    assert_eq!([plain("Interrupt"), plain("Notification")].map(then), [Blocked, Active]);
}

#[test]
fn a_result_that_the_turn_has_not_taken_up_starts_another() {
    let stopped = || after(with_agent(), [sub(plain("StopFailure"))]);
    let stop = || hook("Stop", json!({"background_tasks": []}));
    let result = |prompt| hook("UserPromptSubmit", json!({"prompt": prompt}));
    assert_eq!([stop(), plain("Interrupt"), plain("StopFailure")].map(|end| state(stopped(), [end])), [Active; 3]);
    assert_eq!(state(stopped(), [stop(), stop()]), Idle);
    assert_eq!(state(stopped(), [newer(plain("PostToolBatch")), stop()]), Active);
    assert_eq!(state(stopped(), [with(plain("PostToolBatch"), "agent_id", "other"), stop()]), Active);
    assert_eq!(state(stopped(), [result("go on"), stop()]), Active);
    assert_eq!(state(stopped(), [result("<task-notification><task-id>shell</task-id>"), stop()]), Active);
    for taken in [plain("PostToolBatch"), result("<task-notification><task-id>helper</task-id>"), result("<message>")] {
        assert_eq!(state(stopped(), [taken, stop()]), Idle);
    }
    assert_eq!(state(with_agent(), [plain("Stop"), sub(plain("StopFailure")), stop()]), Idle);
}

#[test]
fn a_result_waits_behind_the_user_s_commands_and_one_of_their_turns() {
    let stop = || hook("Stop", json!({"background_tasks": []}));
    let waiting = |hooks: &[Value]| {
        in_turn(with_agent(), [sub(plain("StopFailure")), stop()].into_iter().chain(hooks.iter().cloned()))
    };
    let clear = [hook("SessionEnd", json!({"reason": "clear"})), hook("SessionStart", json!({"source": "clear"}))];
    let compact = ["PreCompact", "PostCompact"].map(|event| hook(event, json!({"trigger": "manual"})));
    let prompt = |prompt| hook("UserPromptSubmit", json!({"prompt": prompt}));
    assert_eq!([&clear[..], &compact, &[prompt("go on"), stop()], &[stop()]].map(waiting), [Active; 4]);
    let rests = hook("Notification", json!({"notification_type": "idle_prompt"}));
    let over = [&[stop(), stop()][..], &[prompt("<task-notification>"), stop()], &[rests], &[plain("SessionStart")]];
    assert_eq!(over.map(waiting), [Idle; 4]);
}

#[test]
fn queued_clears_come_to_the_same_however_late_their_starts_are() {
    let tell = |start, story: &str| {
        let hooks = story.split(' ').map(|word| match word {
            "end" => hook("SessionEnd", json!({"reason": "clear"})),
            "start" => hook("SessionStart", json!({"source": "clear"})),
            _ => plain("UserPromptSubmit"),
        });
        state(start, hooks)
    };
    for clears in ["end start end start", "end end start start", "end end start end start start", "end end start"] {
        assert_eq!([tell(Reducer::default(), clears), tell(with_agent(), clears)], [Idle, Active], "{clears}");
    }
    for turn in ["end end start prompt start", "end end prompt start start", "end end end start prompt start start"] {
        assert_eq!(tell(Reducer::default(), turn), Active, "{turn}");
        assert_eq!(tell(Reducer::default(), &format!("{turn} start")), Idle, "{turn}, and a start that was not due");
    }
}

#[test]
fn the_word_that_an_agent_was_stopped_waits_behind_a_compaction() {
    let listing = |event| hook(event, json!({"background_tasks": []}));
    let [begins, ends] = ["PreCompact", "PostCompact"].map(|event| hook(event, json!({"trigger": "manual"})));
    let told = hook("UserPromptSubmit", json!({"prompt": "Background agent \"Helper\" was stopped by the user."}));
    let (stop, summary) = (listing("Stop"), with(listing("SubagentStop"), "agent_id", "summariser"));
    let at_end = |hooks: &[&Value]| in_turn(with_agent(), hooks.iter().copied().cloned());
    assert_eq!([&[&stop, &begins, &ends][..], &[&begins, &summary, &ends]].map(at_end), [Active; 2]);
    let over = [&[&stop][..], &[&stop, &told, &stop, &begins, &ends], &[&stop, &begins, &ends, &told, &stop]];
    assert_eq!(over.map(at_end), [Idle; 3]);
}

#[test]
fn one_agent_s_result_is_not_another_s_unless_that_one_is_its_own() {
    let launches = hook("PostToolUse", json!({"tool_response": {"status": "async_launched", "agentId": "other"}}));
    let stops = |agent| with(plain("SubagentStop"), "agent_id", agent);
    let result = hook("UserPromptSubmit", json!({"prompt": "<task-notification>\n<task-id>helper</task-id>"}));
    let at_end = |launch: Value| {
        let hooks = [launch, stops("helper"), stops("other"), result.clone(), plain("StopFailure")];
        state(with_agent(), hooks.map(newer))
    };
    assert_eq!([launches.clone(), sub(launches)].map(at_end), [Active, Idle]);
}

#[test]
fn a_background_agent_that_starts_again_is_still_one() {
    let again = [sub(plain("StopFailure")), plain("PostToolBatch"), sub(plain("SubagentStart")), plain("Interrupt")];
    assert_eq!(state(with_agent(), again.clone()), Active);
    assert_eq!(state(after(working(), [sub(plain("SubagentStart"))]), again), Idle);
}

#[test]
fn nothing_is_presumed_of_a_subagent_s_one_quick_call_since_any_answer_fires_a_hook() {
    let asks = |tool| [sub(of(tool, "PreToolUse")), sub(of(tool, "PermissionRequest")), plain("UserPromptSubmit")];
    assert_eq!(["Read", "Bash"].map(|tool| in_turn(with_agent(), asks(tool))), [Blocked, Active]);
    assert_eq!(in_turn(after(with_agent(), [sub(call("PreToolUse", "other"))]), asks("Read")), Active);
}

#[test]
fn a_late_end_of_a_turn_takes_back_only_what_its_prompt_implied() {
    let of = |hook, id| with(hook, "prompt_id", id);
    let main = [call("PreToolUse", "a"), call("PermissionRequest", "a"), newer(call("PostToolUse", "a"))];
    let first = [plain("UserPromptSubmit"), sub(call("PermissionRequest", "s"))].into_iter().chain(main);
    let hooks =
        first.map(|hook| of(hook, "1")).chain([of(plain("UserPromptSubmit"), "2"), of(plain("StopFailure"), "1")]);
    assert_eq!(state(with_agent(), hooks), Active);
}

#[test]
fn a_request_that_comes_after_the_end_of_its_batch_opens_no_dialog() {
    let refused = || after(working(), [call("PreToolUse", "a"), plain("PostToolBatch")]);
    assert_eq!(state(refused(), [call("PermissionRequest", "a")]), Active);
    assert_eq!(state(refused(), [call("PermissionRequest", "b")]), Blocked);
    assert_eq!(state(refused(), [call("PreToolUse", "a"), call("PermissionRequest", "a")]), Blocked);
}

#[test]
fn a_subagent_s_request_can_come_late_too_whatever_other_agents_do_meanwhile() {
    let refused = || after(with_agent(), [call("PreToolUse", "s"), plain("PostToolBatch")].map(sub));
    let meanwhile = [call("PreToolUse", "s"), call("PostToolUse", "s"), plain("PostToolBatch")];
    assert_eq!(state(after(refused(), meanwhile), [sub(call("PermissionRequest", "s"))]), Active);
    assert_eq!(state(refused(), [call("PermissionRequest", "s")]), Blocked);
    assert_eq!(state(refused(), [call("PreToolUse", "s"), call("PermissionRequest", "s")].map(sub)), Blocked);
}

#[test]
fn a_request_can_also_come_after_the_start_of_the_next_call() {
    let late = |first: &str, next: &str, request: Value| {
        state(working(), [of(first, "PreToolUse"), with(call("PreToolUse", "next"), "tool_name", next), request])
    };
    let firsts = [("Write", "Read"), ("Read", "Write"), ("Read", "Bash"), ("Read", "Agent")];
    let states = firsts.map(|(first, next)| late(first, next, of(first, "PermissionRequest")));
    assert_eq!(states, [Active, Active, Active, Blocked]);
    let changes =
        with(of("Bash", "PermissionRequest"), "permission_suggestions", json!([{"rules": [{"toolName": "Bash"}]}]));
    assert_eq!(late("Bash", "Agent", changes), Active);
    let both = [call("PreToolUse", "a"), of("Bash", "PreToolUse"), of("Bash", "PermissionRequest")];
    assert_eq!(after(after(working(), both), [call("PermissionRequest", "a")]).dialogs().len(), 2);
}

#[test]
fn a_shell_that_has_left_the_list_has_a_result_waiting() {
    let launch = || hook("PostToolUse", json!({"tool_response": {"backgroundTaskId": "helper"}}));
    let stop = || hook("Stop", json!({"background_tasks": []}));
    let running = || after(working(), [newer(launch())]);
    assert_eq!(state(running(), [stop()]), Active);
    assert_eq!(state(running(), [stop(), stop()]), Idle);
    let summary = |fields| state(running(), [plain("Interrupt"), with(hook("SubagentStop", fields), "agent_id", "a")]);
    assert_eq!([json!({"background_tasks": []}), json!({})].map(summary), [Active, Idle]);
    assert_eq!(state(running(), [stop_with_background("shell")]), Idle);
    let result = hook("UserPromptSubmit", json!({"prompt": "<task-notification><task-id>helper</task-id>"}));
    let read = hook("PostToolUse", json!({"tool_input": {"task_id": "helper"}}));
    assert_eq!([result, read].map(|heard| state(running(), [heard, stop()])), [Idle; 2]);
    assert_eq!([launch(), sub(newer(launch()))].map(|launch| state(working(), [launch, stop()])), [Idle; 2]);
}

#[test]
fn a_new_prompt_id_shows_that_the_last_turn_is_over_with_its_agents_and_dialogs() {
    let turn = |hook, id| with(hook, "prompt_id", id);
    let first = [plain("UserPromptSubmit"), of("Agent", "PreToolUse"), sub(plain("SubagentStart"))];
    let delegating = || after(working(), first.clone().map(|hook| turn(hook, "1")));
    assert_eq!(["1", "2"].map(|id| state(delegating(), [turn(plain("StopFailure"), id)])), [Active, Idle]);
    let asks = |id| state(delegating(), [turn(call("PermissionRequest", "a"), "1"), turn(call("PreToolUse", "b"), id)]);
    assert_eq!(["1", "2"].map(asks), [Blocked, Active]);
}

#[test]
fn a_compaction_that_ends_during_a_later_turn_does_not_end_that() {
    let manual = |event| hook(event, json!({"trigger": "manual"}));
    let hooks = [manual("PreCompact"), plain("UserPromptSubmit"), manual("PostCompact")];
    assert_eq!(state(Reducer::default(), hooks), Active);
}

#[test]
fn an_interrupted_agent_call_ends_the_foreground_agent_whose_dialog_was_in_front() {
    let asks = |agent: &str, tool| with(of(tool, "PermissionRequest"), "agent_id", agent);
    let failed = of("Agent", "PostToolUseFailure");
    let cut = with(failed.clone(), "is_interrupt", true);
    let left = |start: Reducer, hooks: &[Value]| {
        let reducer = after(start, hooks.iter().map(|hook| with(hook.clone(), "prompt_id", "1")));
        Vec::from_iter(reducer.dialogs().into_iter().filter_map(|dialog| dialog.agent)).join(" ")
    };
    let [first, second] = ["first", "second"].map(|agent| asks(agent, "mcp__a__b"));
    assert_eq!(left(working(), &[first.clone(), cut.clone()]), "");
    assert_eq!(left(working(), &[first.clone(), failed]), "first");
    assert_eq!(left(working(), &[first.clone(), with(cut.clone(), "agent_id", "another")]), "first");
    assert_eq!(left(working(), &[first.clone(), second.clone(), cut.clone()]), "first");
    assert_eq!(left(working(), &[first, second.clone(), newer(cut.clone())]), "second");
    assert_eq!(left(working(), &[asks("first", "Bash"), second, newer(cut.clone())]), "");
    assert_eq!(left(with_agent(), &[asks("helper", "mcp__a__b"), cut]), "helper");
}

#[test]
fn a_compaction_whose_start_was_not_noted_still_ends() {
    let saved: Reducer = serde_json::from_value(json!({"activity": "active"})).unwrap();
    assert_eq!(state(saved, [hook("PostCompact", json!({"trigger": "manual"}))]), Idle);
}

#[test]
fn where_a_queued_prompt_fires_its_hook_at_once_plain_words_are_always_freshly_typed() {
    let prompt = |id, words| hook("UserPromptSubmit", json!({"prompt_id": id, "prompt": words}));
    let asked_then_stopped = [sub(call("PermissionRequest", "s")), plain("Stop")];
    let then = |first: &[Value], last: &[Value]| state(with_agent(), [first, &asked_then_stopped, last].concat());
    let (queued, next) = ([prompt("1", "one"), prompt("1", "two")], [prompt("2", "three")]);
    assert_eq!(
        [then(&queued, &next), then(&[newer(plain("Stop"))], &next), then(&queued[..1], &next)],
        [Active, Active, Blocked]
    );
    assert_eq!(then(&queued, &[prompt("2", "/tidy")]), Blocked);
    let compact = ["PreCompact", "PostCompact"].map(|event| hook(event, json!({"trigger": "manual"})));
    assert_eq!(then(&queued, &[&compact[..], &next].concat()), Blocked);
    let asks_then = |first: &[Value]| {
        let asked = [sub(call("PermissionRequest", "s")), plain("PostToolBatch")];
        state(with_agent(), [&queued, first, &asked, &next].concat())
    };
    let empty = [hook("SessionStart", json!({"source": "clear"})), compact[0].clone()];
    assert_eq!(asks_then(&[&compact[..], &[call("PreToolUse", "a")]].concat()), Active);
    assert_eq!(asks_then(&[&[hook("SessionEnd", json!({"reason": "clear"}))], &empty[..]].concat()), Active);
    let overtaken = [prompt("2", "three"), prompt("3", "/tidy"), with(plain("StopFailure"), "prompt_id", "2")];
    assert_eq!(then(&queued, &overtaken), Active);
}
