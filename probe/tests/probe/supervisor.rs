use crate::support::{NEWEST, Outcome, PROBE, Project, repo, scenario};
use serde_json::{Value, json};
use std::fs::{self, File};

/// As a hook of this test's process.
fn observe(project: &Project, name: &str, hook: Value) {
    project.write(name, hook.to_string());
    let outcome = Outcome::of(
        project.command(PROBE).args(["observe", "--dir", "states"]).stdin(File::open(project.path(name)).unwrap()),
    );
    assert_eq!(outcome.exits(0).text(), "");
}

fn status(project: &Project) -> Value {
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
    assert_eq!(crate::support::names_in(&project.path("states")), ["%2e%2e%2fescape.json"]);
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
