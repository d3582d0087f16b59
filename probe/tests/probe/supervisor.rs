use crate::support::{NEWEST, Outcome, PROBE, Project, repo, scenario};
use hookstate::recording::{Line, Recording};
use serde_json::{Value, json};
use std::fs::{self, File};

/// As a hook of this test's process.
pub fn observe(project: &Project, name: &str, hook: impl ToString) {
    project.write(name, hook.to_string());
    let outcome = Outcome::of(
        project.command(PROBE).args(["observe", "--dir", "states"]).stdin(File::open(project.path(name)).unwrap()),
    );
    assert_eq!(outcome.exits(0).text(), "");
}

pub fn status(project: &Project) -> Value {
    serde_json::from_str(&project.probe(&["status", "--json", "--dir", "states"]).exits(0).stdout).unwrap()
}

#[test]
fn settings_has_exactly_the_needed_events_that_the_version_has() {
    let events = |version| {
        let block: Value =
            serde_json::from_str(&Project::new().probe(&["settings", "--claude", version]).exits(0).stdout).unwrap();
        block["hooks"].as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    let mut needed = hookstate::Reducer::EVENTS.to_vec();
    needed.sort_unstable();
    assert_eq!(events(NEWEST), needed);
    needed.retain(|event| *event != "Interrupt");
    assert_eq!(events("2.1.259"), needed);
}

#[test]
fn hooks_that_run_at_once_lose_nothing() {
    let project = Project::new();
    let each = |event: &str, calls: std::ops::Range<usize>| {
        let hook =
            |call: usize| json!({"session_id": "s", "hook_event_name": event, "tool_name": "Read", "tool_input": call});
        std::thread::scope(|scope| {
            calls.for_each(|call| {
                drop(scope.spawn({
                    let project = &project;
                    move || observe(project, &format!("{call}.json"), hook(call))
                }))
            })
        });
    };
    each("PermissionRequest", 0..40);
    assert_eq!(project.json("states/s.json")["reducer"]["calls"].as_array().unwrap().len(), 40);
    each("PostToolUse", 1..40);
    assert_eq!(status(&project)[0]["state"], "blocked");
    each("PostToolUse", 0..1);
    assert_eq!(status(&project)[0]["state"], "active");
}

#[test]
fn only_proof_counts_as_death_and_status_changes_nothing() {
    let project = Project::new();
    assert_eq!(status(&project), json!([]));
    assert!(!project.path("states").exists());
    observe(&project, "hook.json", json!({"session_id": "s", "hook_event_name": "UserPromptSubmit"}));
    let saved = project.json("states/s.json");
    assert_eq!(saved["process"]["pid"], std::process::id());
    let with = |pointer: &str, value: Value| {
        let mut changed = saved.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        let row = &status(project.write("states/s.json", changed.to_string()))[0];
        assert_eq!(project.json("states/s.json"), changed);
        format!("{} {}", row["process"], row["state"]).replace('"', "")
    };
    assert_eq!(with("/updated", json!(0)), "alive active");
    assert_eq!(with("/process/started", json!("another process with this pid")), "dead ended");
    assert_eq!(with("/process/pid", json!(i32::MAX)), "dead ended");
    assert_eq!(with("/process/place", json!("another machine")), "unreadable active");
    assert_eq!(with("/process", Value::Null), "unreadable active");
    assert_eq!(with("/format", json!(2)), "unreadable null");
    observe(&project, "hook.json", json!({"session_id": "s", "hook_event_name": "Stop"}));
    assert_eq!(project.json("states/s.json")["format"], 2, "a newer probe's file is left alone");
    project
        .write("states/s.json", "{")
        .probe(&["status", "--dir", "states"])
        .exits(0)
        .says("unreadable")
        .says("not JSON");
}

/// Where the released state files, whose session is a placeholder, belong.
const RELEASED_SESSION: &str = "states/%3csession-1%3e.json";

fn released(name: &str) -> String {
    fs::read_to_string(repo(&format!("probe/tests/released/states/{name}"))).unwrap()
}

/// The first release wrote `SCENARIO.STEP.json` from that recording's hooks up to that step.
#[test]
fn a_released_state_file_loads_whole_and_goes_on_rightly() {
    let names = crate::support::names_in(repo("probe/tests/released/states").as_ref());
    assert!(names.len() >= 8);
    for name in names {
        let (scenario, step) = name.trim_end_matches(".json").split_once('.').unwrap();
        let recording: Recording =
            fs::read_to_string(repo(&format!("recordings/{NEWEST}/{scenario}.jsonl"))).unwrap().parse().unwrap();
        let saved: Value = serde_json::from_str(&released(&name)).unwrap();
        let loaded: hookstate::Reducer = serde_json::from_value(saved["reducer"].clone()).unwrap();
        assert_eq!(json!(loaded), saved["reducer"], "{name}");

        let project = Project::new();
        project.write(RELEASED_SESSION, released(&name));
        let saved_at = |line: &Line| matches!(line, Line::Checkpoint(at) if at.step.to_string() == step);
        for line in &recording.lines[recording.lines.iter().position(saved_at).unwrap()..] {
            match line {
                Line::Hook(hook) => observe(&project, "hook.json", hook.clone()),
                Line::Checkpoint(at) => {
                    assert_eq!(status(&project)[0]["state"], json!(at.state), "{name}, step {}", at.step)
                }
                Line::Action(_) => {}
            }
        }
    }
}

#[test]
fn a_state_file_keeps_what_it_has_with_a_field_missing_or_unknown() {
    let fields = [
        ("", &["format", "session", "cwd", "updated", "process"][..]),
        ("/process", &["pid", "started", "place"]),
        ("/reducer", &["activity", "failure", "elicitations", "subagents", "background"]),
        ("/reducer/calls/0", &["id", "tool", "input"]),
    ];
    for (parent, field) in fields.into_iter().flat_map(|(parent, all)| all.iter().map(move |field| (parent, field))) {
        let project = Project::new();
        observe(&project, "hook.json", json!({"session_id": "s", "hook_event_name": "PermissionRequest"}));
        let mut saved = project.json("states/s.json");
        let object = saved.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        let value = object.remove(*field).unwrap();
        object.insert("from_the_future".to_owned(), value);
        let row = &status(project.write("states/s.json", saved.to_string()))[0];
        assert_eq!((&row["session"], &row["state"]), (&json!("s"), &json!("blocked")), "{field}");
        observe(&project, "hook.json", json!({"session_id": "s", "hook_event_name": "Notification"}));
        assert_eq!(status(&project)[0]["state"], "blocked", "{field}");
    }
}

#[test]
fn a_damaged_state_file_stays_in_doubt_until_a_hook_settles_it() {
    let whole = released("permission-left-alone.2.json");
    let damages =
        [&whole[..whole.len() / 2], "", "{}", &whole.replace("true", "\"yes\""), &whole.replace("reducer", "r")];
    for (damaged, (settling, settled)) in damages
        .into_iter()
        .zip([("Stop", "idle"), ("UserPromptSubmit", "active"), ("PermissionRequest", "blocked")].iter().cycle())
    {
        let project = Project::new();
        let shown = || {
            let row = &status(&project)[0];
            (row["state"].clone(), row["problem"].as_str().is_some_and(|problem| problem.contains("state file")))
        };
        let after = |event: &str, mut hook: Value| {
            (hook["session_id"], hook["hook_event_name"]) = ("s".into(), event.into());
            observe(&project, "hook.json", hook);
            shown()
        };
        project.write("states/s.json", damaged);
        assert_eq!(shown(), (Value::Null, true), "{damaged}");
        assert_eq!(after("Notification", json!({})), (Value::Null, true), "{damaged}");
        assert_eq!(after("SessionStart", json!({"source": "compact"})), (Value::Null, true));
        assert_eq!(after("PermissionRequest", json!({"agent_id": "a"})), (json!("blocked"), true));
        assert_eq!(after("SubagentStop", json!({"agent_id": "a"})), (Value::Null, true));
        project.probe(&["status", "--dir", "states"]).exits(0).says("was damaged").omits("idle");
        assert_eq!(after(settling, json!({})), (json!(settled), false));
    }
}

#[test]
fn background_work_moves_to_the_next_session_of_its_own_process_only() {
    let project = Project::new();
    let send = |session: &str, event: &str, mut hook: Value| {
        (hook["session_id"], hook["hook_event_name"]) = (session.into(), event.into());
        observe(&project, "hook.json", hook);
    };
    let state = |session: &str| {
        status(&project).as_array().unwrap().iter().find(|row| row["session"] == session).unwrap()["hooks_say"].clone()
    };
    let clear = |from: &str, to: &str| {
        send(from, "SessionEnd", json!({"reason": "clear"}));
        send(to, "SessionStart", json!({"source": "clear"}));
        [state(from), state(to)]
    };
    let waits = || json!({"background_tasks": [{"id": "a", "type": "subagent"}]});
    send("elsewhere", "Stop", waits());
    send("elsewhere", "SessionEnd", json!({"reason": "clear"}));
    let mut elsewhere = project.json("states/elsewhere.json");
    elsewhere["process"]["started"] = "another process with this pid".into();
    project.write("states/elsewhere.json", elsewhere.to_string());

    send("first", "Stop", waits());
    assert_eq!(clear("first", "second"), ["ended", "active"]);
    assert_eq!(clear("second", "third"), ["ended", "active"]);
    send("third", "SubagentStop", json!({"agent_id": "a", "background_tasks": []}));
    assert_eq!(clear("third", "fourth"), ["ended", "idle"]);
    send("elsewhere", "SessionStart", json!({"source": "resume"}));
    assert_eq!(state("elsewhere"), "idle");
}

#[test]
fn a_prompt_that_overtakes_the_start_after_clear_still_counts() {
    let project = Project::new();
    for hook in [
        json!({"session_id": "a", "hook_event_name": "SessionEnd", "reason": "clear"}),
        json!({"session_id": "b", "hook_event_name": "UserPromptSubmit"}),
        json!({"session_id": "b", "hook_event_name": "SessionStart", "source": "clear"}),
    ] {
        observe(&project, "hook.json", hook);
    }
    assert_eq!(
        ["a", "b"].map(|id| project.json(&format!("states/{id}.json"))["reducer"]["activity"].clone()),
        ["ended", "active"]
    );
}

#[test]
fn no_payload_is_lost_in_silence() {
    let project = Project::new();
    let after = |event: &str, input: &str, rest: &str| {
        let head = format!(r#""session_id":"s","hook_event_name":"{event}","tool_name":"Edit""#);
        observe(&project, "hook.json", format!(r#"{{{head},"tool_input":{{"text":{input}}}{rest}"#));
        status(&project)[0].clone()
    };
    let deep = "[".repeat(5000) + &"]".repeat(5000);
    for odd in [&format!("\"{}\"", "x".repeat(9 << 20)), r#""half \ud83d a pair""#, &deep] {
        assert_eq!(after("PermissionRequest", odd, "}")["state"], "blocked");
        assert_eq!(after("PostToolUse", odd, &format!(r#","tool_response":{odd}}}"#))["state"], "active");
    }
    assert_eq!(after("PermissionRequest", "1", "}")["state"], "blocked");
    let cut_off = after("PostToolUse", "1", ",\"tool_resp");
    assert!(cut_off["state"].is_null() && cut_off["problem"].as_str().unwrap().contains("a hook"), "{cut_off}");
    assert_eq!(after("Stop", "1", "}")["state"], "idle");
}

#[test]
fn one_session_s_lock_holds_up_no_other() {
    let project = Project::new();
    observe(&project, "hook.json", json!({"session_id": "held", "hook_event_name": "Stop"}));
    let locks = ["states", "states/held.lock"].map(|path| File::open(project.path(path)).unwrap());
    locks.iter().for_each(|lock| lock.lock().unwrap());
    observe(&project, "hook.json", json!({"session_id": "free", "hook_event_name": "UserPromptSubmit"}));
    assert_eq!(project.json("states/free.json")["reducer"]["activity"], "active");
}

#[test]
fn hook_commands_exit_0_in_silence_whatever_they_get() {
    let project = Project::new();
    for arguments in [
        &["observe", "--no-such-flag"][..],
        &["observe", "--dir", "states"],
        &["record"],
        &["record", "nowhere"],
        &["gate", "a"],
    ] {
        assert_eq!(project.probe(arguments).exits(0).text(), "");
    }
    observe(&project, "hook.json", json!({"session_id": "../escape", "hook_event_name": "Stop"}));
    assert_eq!(crate::support::names_in(&project.path("states")), ["%2e%2e%2fescape.json", "%2e%2e%2fescape.lock"]);
}

#[test]
fn observe_has_no_miss_in_replay() {
    let project = Project::new();
    let printed =
        project.probe(&["settings", "--claude", NEWEST]).stdout.replace(&*shlex::try_quote(PROBE).unwrap(), "probe");
    assert_eq!(printed, fs::read_to_string(repo("examples/observe/hooks.json")).unwrap());
    project.probe(&["check", "--tracker", &repo("examples/observe/tracker.toml")]).exits(0).says(": 0 wrong, ");
}

#[test]
fn observe_and_status_get_blocked_idle_and_killed_right_live() {
    let project = Project::new();
    let (tracker, recordings) = (repo("examples/observe/tracker.toml"), repo("recordings"));
    let (blocked, active) = (scenario("sigkill-while-blocked"), scenario("sigkill-while-active"));
    project
        .run(&[&active, &blocked, "--tracker", &tracker, "--recordings", &recordings, "--json", "live.json"])
        .exits(0);
    let cases = &project.json("live.json")["cases"];
    assert_eq!(cases[0]["judgement"]["words"], json!(["active", "ended"]));
    assert_eq!(cases[1]["judgement"]["words"], json!(["blocked", "ended", "idle"]));
}
