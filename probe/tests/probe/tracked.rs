//! What the tests of trackers share.

use crate::support::{NEWEST, Outcome, Project};
use serde_json::{Value, json};

pub const STATE: &str = "hooks = 'hooks.json'\ntimeout = '3s'\nstate.file = '~/state'\n";

pub fn sets(word: &str) -> Value {
    json!({"type": "command", "command": format!("echo {word} > ~/state")})
}

pub fn on(handler: Value) -> Value {
    json!([{"hooks": [handler]}])
}

pub fn check(project: &Project, scenarios: &str) -> Outcome {
    project.probe(&[
        "check",
        "--tracker",
        "tracker.toml",
        "--claude",
        NEWEST,
        "--scenario",
        scenarios,
        "--json",
        "replay.json",
    ])
}

pub fn with_hooks(tracker: &str, hooks: Value) -> Project {
    let project = Project::new();
    project.write("tracker.toml", tracker).write("hooks.json", json!({"hooks": hooks}).to_string());
    project
}

pub fn runs(command: &str) -> Value {
    on(json!({"type": "command", "command": command}))
}

/// Right in a plain turn.
pub fn plain_hooks() -> Value {
    json!({"SessionStart": on(sets("idle")), "UserPromptSubmit": on(sets("active")), "Stop": on(sets("idle"))})
}

pub fn confirm(project: &Project, scenarios: &str) -> Outcome {
    std::sync::LazyLock::force(&crate::support::CLAUDE);
    let live = ["--confirm", "--sandbox", "strict", "--traces", "traces", "--json", "live.json"];
    project.probe(
        &[&["check", "--tracker", "tracker.toml", "--claude", NEWEST, "--scenario", scenarios], &live[..]].concat(),
    )
}
