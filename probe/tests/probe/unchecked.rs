//! What checked nothing never passes.

use crate::support::{NEWEST, Outcome, PROBE, Project, scenario};
use std::fs;

#[test]
fn a_run_that_skipped_everything_could_not_tell_and_closes_no_issue() {
    let project = Project::new();
    project.write("later.toml", "versions = '>=9.0.0'\nsteps = [{ wait = 'idle' }]");
    project.run(&["later.toml", "--json", "whole.json"]).exits(3).says("Nothing was checked");
    project.run(&["later.toml", "--shard", "1/2", "--json", "1.json"]).exits(0);
    project.run(&["later.toml", "--shard", "2/2", "--json", "2.json"]).exits(0);
    project.probe(&["merge", "1.json", "2.json"]).exits(3).says("Nothing was checked");

    project.script("bin/gh", r#"if [ "$2" = list ]; then echo '[{"number": 7}]'; else touch called; fi"#);
    let issue = |report| Outcome::of(project.with_bin(PROBE).args(["issue", report]));
    issue("whole.json").exits(0).says("stays as it is");
    issue("2.json").exits(2).says("only shard 2/2");
    assert!(!project.path("called").exists());
}

#[test]
fn a_scenario_or_a_recording_with_no_checkpoint_does_not_pass() {
    let project = Project::new();
    project
        .write("none.toml", "steps = [{ write = { a = 'b' } }]")
        .run(&["none.toml", "--update"])
        .exits(2)
        .says("no checkpoint");
    project.write("none.toml", "steps = [{ write = { a = 'b' } }, { wait = 'idle', versions = '<2.1.200' }]");
    project.run(&["none.toml", "--update"]).exits(2).says("no checkpoint").says(NEWEST);
    project.recording(NEWEST, "plain-turn", |text| {
        text.lines().next().unwrap().replace("\"checkpoints\":3", "\"checkpoints\":0")
    });
    project.probe(&["check", "--recordings", "recordings"]).exits(3).says("no checkpoint");
}

#[test]
fn diff_fails_on_a_recording_that_the_newer_side_lacks_unless_its_scenario_skips_that_version() {
    let project = Project::new();
    project.recording("2.1.159", "plain-turn", |text| text).recording(NEWEST, "plain-turn", |text| text);
    project.recording("2.1.159", "background-subagent-cannot-ask", |text| text);
    let diff = || project.probe(&["diff", "2.1.159", NEWEST, "--recordings", "recordings", "--fail-on", "reducer"]);
    diff().exits(0).says("1 skipped");
    project.recording("2.1.159", "exit", |text| text);
    diff().exits(1).says("No recording yet").says("exit on 2.1.358");
}

#[test]
fn a_version_folder_that_is_misnamed_or_unreadable_is_refused() {
    let project = Project::new();
    project
        .recording(NEWEST, "plain-turn", |text| text)
        .write("recordings/notes/a.md", "")
        .write("recordings/README", "");
    project.probe(&["check"]).exits(0);
    fs::rename(project.path("recordings/2.1.358"), project.path("recordings/v2.1.358")).unwrap();
    project.probe(&["check"]).exits(2).says("v2.1.358 holds recordings, and its name is not a version");
    project.run(&[&scenario("plain-turn")]).exits(2).says("v2.1.358");
    fs::remove_dir_all(project.path("recordings/v2.1.358")).unwrap();
    std::os::unix::fs::symlink("gone", project.path("recordings/2.1.358")).unwrap();
    project.probe(&["check"]).exits(2).says("cannot read the recordings in recordings/2.1.358");
}

#[test]
fn stale_recordings_and_those_with_no_scenario_are_named() {
    let (project, text) = (Project::new(), fs::read_to_string(scenario("plain-turn")).unwrap());
    project.recording(NEWEST, "plain-turn", |text| text).recording(NEWEST, "exit", |text| text);
    project
        .recording(NEWEST, "sigterm", |text| text)
        .write("scenarios/slow/sigterm.toml", fs::read(scenario("sigterm")).unwrap());
    let orphan = "Recordings that have no scenario here\n  exit\n";
    project.write("scenarios/plain-turn.toml", &text).probe(&["check"]).exits(0).says(orphan);
    project.run(&["scenarios/*.toml"]).exits(0).says(orphan);
    project.probe(&["show", "plain-turn"]).exits(0).omits("stale");

    project.write("scenarios/plain-turn.toml", text.replace("Hello.", "Hi."));
    project.probe(&["check"]).exits(1).says("run with --update\n  plain-turn on 2.1.358\n");
    for what in ["plain-turn", "scenarios/plain-turn.toml", "recordings/2.1.358/plain-turn.jsonl"] {
        project.probe(&["show", what]).exits(0).says("this recording is stale");
    }
}

#[test]
fn a_mistyped_name_gets_a_suggestion() {
    let project = Project::new();
    project.write("hooks.json", r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#);
    project.write(
        "tracker.toml",
        "hooks = 'hooks.json'\nstate.file = 'a'\naccept = [{ after = 'StopFailur', why = 'later' }]",
    );
    project
        .probe(&["check", "--tracker", "tracker.toml"])
        .exits(2)
        .says("did you mean `StopFailure`")
        .says("tracker.toml:3");
    let bisect = ["bisect", &scenario("plain-turn"), "--sandbox", "strict", "--from", "2.1.259", "--to", NEWEST];
    project
        .probe(&[&bisect[..], &["--only", "Stop.backgroud_tasks"]].concat())
        .exits(2)
        .says("did you mean `Stop.background_tasks`");
    project.run(&["plain-tune"]).exits(2).says("did you mean `plain-turn`");
    project.run(&["--scenario", "plain-tune"]).exits(2).says("did you mean `plain-turn`");
}

#[test]
fn a_built_in_scenario_runs_by_name_against_its_built_in_recording() {
    let project = Project::new();
    project.run(&["plain-turn"]).exits(0).says("1 passed, 0 failed");
    project.run(&["--corpus", "--scenario", "exit"]).exits(0).says("exit on 2.1.358").says("1 passed, 0 failed");
}
