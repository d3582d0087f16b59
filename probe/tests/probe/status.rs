//! `probe status`, `wait` and `prune`. This test's process stands where Claude's would.

use crate::supervisor::{observe, status};
use crate::support::{Outcome, PROBE, Project, eventually, names_in, repo};
use serde_json::{Value, json};
use std::fs::File;
use std::time::{Duration, SystemTime};

fn send(project: &Project, session: &str, event: &str, mut hook: Value) {
    (hook["session_id"], hook["hook_event_name"]) = (session.into(), event.into());
    observe(project, "hook.json", hook);
}

fn probe(project: &Project, arguments: &str) -> Outcome {
    project.probe(&arguments.split(' ').chain(["--dir", "states"]).collect::<Vec<_>>())
}

#[test]
fn it_says_why_a_session_is_blocked_for_how_long_and_where() {
    for (event, mut hook, why) in [
        ("PermissionRequest", json!({"tool_name": "Bash"}), "permission for Bash"),
        ("PermissionRequest", json!({"tool_name": "AskUserQuestion"}), "a question"),
        ("PermissionRequest", json!({"tool_name": "Edit", "agent_id": "a"}), "permission for Edit in a subagent"),
        ("Elicitation", json!({"mcp_server_name": "tickets"}), "a question from tickets"),
    ] {
        let project = Project::new();
        hook["cwd"] = "/src/app".into();
        send(&project, "s", event, hook);
        let mut saved = project.json("states/s.json");
        saved["since"] = (saved["since"].as_u64().unwrap() - 7200).into();
        project.write("states/s.json", saved.to_string());
        send(&project, "s", "Notification", json!({"notification_type": "permission_prompt"}));
        probe(&project, "status").exits(0).says(&format!("blocked  2h   {why}  ")).says("/src/app");
        send(&project, "s", "SessionEnd", json!({}));
        let row = &status(&project)[0];
        assert!(row["why"].is_null() && row["seconds_in_state"].as_u64().unwrap() < 7200, "{row}");
    }
}

#[test]
fn the_start_of_an_id_will_do_and_an_unknown_one_is_an_error() {
    let project = Project::new();
    ["ab", "abc", "xyz"].iter().for_each(|id| send(&project, id, "Stop", json!({})));
    probe(&project, "status --session x").exits(0).says("xyz").omits("abc");
    probe(&project, "status --session ab").exits(0).says("\nab ").omits("abc");
    probe(&project, "status --session a").exits(2).says("several sessions");
    probe(&project, "status --session q").exits(2).says("no session `q`");
    probe(&project, "wait idle --session q").exits(2).says("no session `q`");
    assert_eq!(probe(&project, "status --session q --json").exits(0).stdout, "[]\n");
}

#[test]
fn claude_s_own_file_corrects_a_live_session_once_it_has_caught_up() {
    let project = Project::new();
    send(&project, "s", "PermissionRequest", json!({"tool_name": "Bash"}));
    let own = format!("claude-config/sessions/{}.json", std::process::id());
    let (now, hour) = (SystemTime::now(), Duration::from_secs(3600));
    let with = |text: &str, hook_time: SystemTime| {
        project.write(&own, text);
        File::open(project.path("states/s.json")).unwrap().set_modified(hook_time).unwrap();
        let row = &status(&project)[0];
        ["state", "hooks_say", "claude_says", "decided_by"].map(|key| row[key].to_string().replace('"', "")).join(" ")
    };
    let busy = r#"{"sessionId": "s", "status": "busy"}"#;
    assert_eq!(with(busy, now - hour), "active blocked active claude");
    assert_eq!(with(busy, now + hour), "blocked blocked active hooks");
    assert_eq!(with(r#"{"status": "waiting"}"#, now - hour), "blocked blocked blocked hooks");
    for no_use in [r#"{"sessionId": "the next", "status": "busy"}"#, r#"{"status": "new"}"#, r#"{"stat"#] {
        assert_eq!(with(no_use, now - hour), "blocked blocked null hooks");
    }
    let mut saved = project.json("states/s.json");
    saved["process"]["started"] = "a process that was killed".into();
    project.write("states/s.json", saved.to_string());
    assert_eq!(with(busy, now - hour), "ended blocked null process");
}

#[test]
fn live_it_sees_an_approved_tool_at_work_which_no_hook_announces() {
    let project = Project::new();
    let script = r#"replies = [{ tool = "Bash", input = { command = "probe gate tool" } }]
        steps = [{ prompt = "go" }, { wait = "blocked" }, { choose = "Yes" }, { wait = "active", until = { held = "tool" } }]"#;
    let tracker = r#"hooks = "hooks.json"
        state = { command = "probe status --json", fields = ["0.state", "0.hooks_say", "0.decided_by"] }
        map = { "blocked blocked hooks" = "blocked", "active blocked claude" = "active" }"#;
    project.write("long.toml", script).write("tracker.toml", tracker);
    project.write("hooks.json", std::fs::read(repo("examples/observe/hooks.json")).unwrap());
    project.run(&["long.toml", "--update"]).exits(0);
    project.run(&["long.toml", "--tracker", "tracker.toml"]).exits(0).says("right at 2 of 2");
}

#[test]
fn wait_returns_at_the_state_and_fails_at_the_end_or_its_time() {
    let project = Project::new();
    send(&project, "old", "SessionEnd", json!({}));
    send(&project, "session", "UserPromptSubmit", json!({}));
    probe(&project, "wait idle,ended --timeout 300ms").exits(1).says("the time ran out");
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| probe(&project, "wait idle,blocked --session s"));
        send(&project, "session", "PermissionRequest", json!({}));
        assert_eq!(waiting.join().unwrap().exits(0).stdout, "session blocked\n");
    });
    probe(&project, "wait idle --session old").exits(1).says("the session has ended");
    probe(&project, "wait ended --session old").exits(0);
    probe(&project, "wait busy").exits(2).says("expected idle, active");
}

#[test]
fn watch_prints_each_change_once() {
    let project = Project::new();
    send(&project, "s", "UserPromptSubmit", json!({}));
    let mut watch = project.command(PROBE);
    watch.args(["status", "--watch", "--json", "--dir", "states"]).stdout(File::create(project.path("seen")).unwrap());
    let mut watch = watch.spawn().unwrap();
    let seen =
        |lines| eventually("a line", || Some(project.read("seen")).filter(|it| it.matches('\n').count() == lines));
    seen(1);
    send(&project, "s", "Stop", json!({}));
    let state = |line| serde_json::from_str::<Value>(line).unwrap()[0]["state"].clone();
    let lines = seen(2);
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert_eq!(lines.lines().map(state).collect::<Vec<_>>(), ["active", "idle"]);
}

#[test]
fn prune_removes_only_what_has_certainly_ended() {
    let project = Project::new();
    ["alive", "dead", "elsewhere"].iter().for_each(|id| send(&project, id, "Stop", json!({})));
    send(&project, "ended", "SessionEnd", json!({}));
    send(&project, "clearing", "SessionEnd", json!({"reason": "clear"}));
    for (id, field) in [("dead", "started"), ("elsewhere", "place")] {
        let mut saved = project.json(&format!("states/{id}.json"));
        saved["process"][field] = "another".into();
        project.write(&format!("states/{id}.json"), saved.to_string());
    }
    probe(project.write("states/damaged.json", "{"), "prune").exits(0).says("Removed 2 ended sessions");
    let left = "alive.json alive.lock clearing.json clearing.lock damaged.json elsewhere.json elsewhere.lock";
    assert_eq!(names_in(&project.path("states")).join(" "), left);
}
