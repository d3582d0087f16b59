//! Commands that need no Claude binary.

use crate::support::{NEWEST, Outcome, PROBE, Project};
use std::process::Stdio;

#[test]
fn check_works_in_an_empty_folder_with_no_npm() {
    let outcome = Outcome::of(Project::new().command(PROBE).arg("check").env("PATH", "")).exits(0).says(": 0 wrong, ");
    outcome
        .says("Blind spots on 2.1.159")
        .says("Blind spots on 2.1.358")
        .says("slow-stop-hook:2 on")
        .says("nothing fires when they end");
}

#[test]
fn check_fails_on_a_project_recording_that_the_reducer_gets_wrong() {
    let project = Project::new();
    project.recording(NEWEST, "plain-turn", |text| {
        text.replace("\"hook_event_name\":\"Stop\"", "\"hook_event_name\":\"Renamed\"")
    });
    project
        .probe(&["check"])
        .exits(1)
        .says("shows active while Claude is idle, after Renamed")
        .says("plain-turn step 5 on 2.1.358");
}

#[test]
fn diff_grades_and_groups_a_version_bump() {
    let project = Project::new();
    let outcome = project.probe(&["diff", "2.1.259", NEWEST]).exits(1);
    insta::assert_snapshot!(outcome.stdout);
    project.probe(&["diff", "2.1.259", NEWEST, "--fail-on", "reducer"]).exits(0);
    project.probe(&["diff", NEWEST, NEWEST]).exits(0).omits("changed").omits("added");
}

#[test]
fn each_grade_has_its_own_gate() {
    let grades = ["reducer", "state", "hooks", "field-removed", "field-added", "value"];
    let damages = [
        ("\"hook_event_name\":\"Stop\"", "\"hook_event_name\":\"Halt\"", "shows active while Claude is idle"),
        ("\"dialog\":\"permission\"", "\"dialog\":\"plan\"", "blocked (permission) became blocked (plan)"),
        ("\"hook_event_name\":\"PostToolBatch\"", "\"hook_event_name\":\"Other\"", "PostToolBatch hook removed"),
        (
            "\"is_interrupt\":false",
            "\"is_interrupt\":\"no\"",
            "PostToolUseFailure.is_interrupt retyped from boolean to string",
        ),
        ("\"cwd\":", "\"extra\":1,\"cwd\":", "extra added on 7 events"),
        ("That failed.", "That broke.", "Stop.last_assistant_message changed"),
    ];
    for (severity, (old, new, described)) in damages.into_iter().enumerate() {
        let project = Project::new();
        project.recording(NEWEST, "approved-tool-fails", |text| text);
        let later = project
            .read(&format!("recordings/{NEWEST}/approved-tool-fails.jsonl"))
            .replace(NEWEST, "9.0.0")
            .replace(old, new);
        project.write("recordings/9.0.0/approved-tool-fails.jsonl", later);
        for (gate, grade) in grades.into_iter().enumerate() {
            let outcome = project.probe(&["diff", NEWEST, "9.0.0", "--recordings", "recordings", "--fail-on", grade]);
            outcome.exits(i32::from(severity <= gate)).says(described);
        }
    }
}

#[test]
fn show_prints_a_timeline() {
    let project = Project::new();
    let by_name = project.probe(&["show", "permission-denied", "--claude", "2.1.259"]).exits(0).stdout;
    project.recording("2.1.259", "permission-denied", |text| text);
    assert_eq!(project.probe(&["show", "recordings/2.1.259/permission-denied.jsonl"]).stdout, by_name);
    insta::assert_snapshot!(by_name);
}

#[test]
fn exported_fixtures_hold_a_reducer_to_the_true_states() {
    let project = Project::new();
    project.probe(&["export", "out", "--claude", "2.1.259"]).exits(0);
    assert!(!project.read("out/2.1.259/permission-denied.json").contains("<session-1>"));
    let (fixture, mut reducer) = (project.json("out/2.1.259/permission-denied.json"), hookstate::Reducer::default());
    let verdicts = fixture["checkpoints"].as_array().unwrap().iter().map(|checkpoint| {
        checkpoint["hooks"].as_array().unwrap().iter().for_each(|hook| _ = reducer.apply(hook));
        (checkpoint["state"] == reducer.state().as_str(), checkpoint["blind"] == true)
    });
    assert_eq!(
        verdicts.collect::<Vec<_>>(),
        [(true, false), (false, true), (false, true), (true, false), (true, false)]
    );
}

#[test]
fn help_completions_colour_and_a_closed_pipe_behave() {
    let project = Project::new();
    for command in [
        "run", "check", "diff", "bisect", "show", "export", "merge", "init", "install", "cache", "doctor", "settings",
        "status", "reduce",
    ] {
        project.probe(&[command, "--help"]).exits(0).says("Example");
    }
    ["bash", "zsh", "fish"]
        .into_iter()
        .for_each(|shell| _ = project.probe(&["completions", shell]).exits(0).says("fail-on"));
    Outcome::of(project.command(PROBE).arg("check").env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR")).says("\x1b[1m");
    Outcome::of(project.command(PROBE).arg("check").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).omits("\x1b");
    for (arguments, code) in [(&["check"][..], 0), (&["completions", "bash"], 0), (&["diff", "2.1.259", NEWEST], 1)] {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(
            Outcome::of(project.command(PROBE).args(arguments).stdout(Stdio::from(closed))).exits(code).stderr,
            ""
        );
    }
}
