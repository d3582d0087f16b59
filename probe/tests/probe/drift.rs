//! Drift is graded by what it does to a tracker.

use crate::support::{NEWEST, Outcome, Project, scenario};
use std::fs;

/// With a damaged copy of a real recording as the version 9.0.0.
fn with_later(name: &str, damage: impl Fn(String) -> String) -> Project {
    let project = Project::new();
    let text = project.recording(NEWEST, name, |text| text).read(&format!("recordings/{NEWEST}/{name}.jsonl"));
    project.write(&format!("recordings/9.0.0/{name}.jsonl"), damage(text.replace(NEWEST, "9.0.0")));
    project
}

fn diff(project: &Project, flags: &[&str]) -> Outcome {
    project.probe(&[&["diff", NEWEST, "9.0.0", "--recordings", "recordings"], flags].concat())
}

#[test]
fn a_checkpoint_that_was_right_and_is_now_blind_is_the_most_serious_grade() {
    let project = with_later("plain-turn", |text| {
        text.split_inclusive('\n').filter(|line| !line.starts_with("{\"hook")).collect()
    });
    diff(&project, &["--fail-on", "reducer"]).exits(1).says("where Claude is active was right, and is now blind");

    // Live, with 2.1.358's recording standing for an earlier release that had Interrupt.
    let project = Project::new();
    let text = project
        .recording(NEWEST, "permission-escaped", |text| text)
        .read("recordings/2.1.358/permission-escaped.jsonl");
    project.write("old/2.1.200/permission-escaped.jsonl", text.replace(NEWEST, "2.1.200"));
    let run =
        ["run", &scenario("permission-escaped"), "--claude", "2.1.259", "--recordings", "old", "--fail-on", "reducer"];
    project.probe(&[&run[..], &["--sandbox", "strict", "--traces", "traces"]].concat()).exits(1).says("is now blind");
}

#[test]
fn a_run_that_matches_its_recording_has_that_one_s_blind_spots() {
    let project = Project::new();
    project.recording(NEWEST, "plain-turn", |text| text.replace(r#""step":3}"#, r#""step":3,"rested":["idle"]}"#));
    project.run(&[&scenario("plain-turn"), "--recordings", "recordings", "--json", "run.json"]).exits(0);
    assert_eq!(project.json("run.json")["cases"][0]["judgement"]["blind_spots"][0]["step"], 3);
}

#[test]
fn a_renamed_keyword_is_a_change_of_hooks_and_free_text_is_not() {
    let renamed = [
        (
            "idle-notification",
            "\"idle_prompt\"",
            "Notification.notification_type changed from \"idle_prompt\" to \"new\"",
        ),
        ("api-error-429", "\"rate_limit\"", "StopFailure.error changed from"),
        ("plain-turn", "\"startup\"", "SessionStart.source changed from"),
        ("exit", "\"prompt_input_exit\"", "SessionEnd.reason changed from"),
    ];
    for (name, word, described) in renamed {
        diff(&with_later(name, |text| text.replace(word, "\"new\"")), &["--fail-on", "hooks"]).exits(1).says(described);
    }
    let project = with_later("approved-tool-fails", |text| text.replace("\"error\":\"Exit", "\"error\":\"Quit"));
    diff(&project, &["--fail-on", "field-added"]).exits(0).says("PostToolUseFailure.error changed");
}

#[test]
fn a_field_removed_inside_an_array_of_another_length_is_found() {
    let longer = |lost: &'static str| {
        let change = move |line: &str| {
            let mut value: serde_json::Value = serde_json::from_str(line).unwrap();
            if let Some(calls) = value.pointer_mut("/hook/tool_calls").and_then(|calls| calls.as_array_mut()) {
                calls[0].as_object_mut().unwrap().remove(lost);
                calls.push(calls[0].clone());
            }
            format!("{value}\n")
        };
        diff(
            &with_later("approved-tool-fails", |text| text.lines().map(change).collect()),
            &["--fail-on", "field-added"],
        )
    };
    longer("tool_use_id").exits(1).says("PostToolBatch.tool_calls[].tool_use_id removed");
    longer("nothing").exits(0).says("PostToolBatch.tool_calls changed");
}

#[test]
fn probe_toml_sets_the_gate_and_the_fields_to_ignore() {
    let project = with_later("plain-turn", |text| text.replace("\"model\":\"claude-", "\"model\":\"newer-"));
    diff(&project, &[]).exits(1);
    diff(project.write("probe.toml", "ignore = ['Stop.model']"), &[]).exits(1).says("model changed");
    diff(project.write("probe.toml", "ignore = ['model']"), &[]).exits(0).omits("changed");
    diff(project.write("probe.toml", "fail_on = 'hook'"), &[]).exits(2).says("did you mean `hooks`");

    fs::remove_file(project.path("probe.toml")).unwrap();
    project.probe(&["init"]).exits(0);
    let only_plain = |flags| {
        let _ = fs::remove_file(project.path("recordings/2.1.358/approved-tool-fails.jsonl"));
        diff(&project, flags)
    };
    only_plain(&[]).exits(0).says("model changed");
    only_plain(&["--fail-on", "value"]).exits(1);
}

#[test]
fn bisect_finds_the_release_at_which_claude_left_the_script() {
    let project = Project::new();
    let awaited = "{ wait = 'idle', until = { hook = 'Stop', fields.background_tasks = [] }, timeout = '15s' }";
    project.write("tasks.toml", format!("replies = [{{ text = 'a' }}]\nsteps = [{{ prompt = 'hi' }}, {awaited}]"));
    let outcome =
        project.probe(&["bisect", "tasks.toml", "--sandbox", "strict", "--from", "2.1.144", "--to", "2.1.145"]);
    outcome
        .exits(0)
        .says("In 2.1.145 (last unchanged: 2.1.144)")
        .says("Claude now follows the script")
        .omits("Skipped");
}

#[test]
fn cases_are_counted_by_their_worst_grade_and_a_group_shows_no_one_value_as_all() {
    let project = Project::new();
    let damages = [
        ("plain-turn", "\"model\":\"claude-", "\"model\":\"one-"),
        ("approved-tool-fails", "\"model\":\"claude-", "\"model\":\"two-"),
        ("exit", "\"prompt_input_exit\"", "\"left\""),
    ];
    for (name, old, new) in damages {
        let text = project.recording(NEWEST, name, |text| text).read(&format!("recordings/{NEWEST}/{name}.jsonl"));
        project.write(&format!("recordings/9.0.0/{name}.jsonl"), text.replace(NEWEST, "9.0.0").replace(old, new));
    }
    let outcome = diff(&project, &["--json", "r.json", "--junit", "r.xml", "--markdown", "r.md"]).exits(1);
    assert!(outcome.stdout.ends_with("0 passed, 1 failed (hooks), 2 failed (value)\n"), "{}", outcome.stdout);
    outcome.says("in 2 ways, such as");
    assert_eq!(project.json("r.json")["grades"], serde_json::json!({"hooks": 1, "value": 2}));
    assert!(project.read("r.md").starts_with("## Drift or a finding (worst grade: hooks)"));
    let junit = project.read("r.xml");
    assert!(junit.find("type=\"hooks\"").unwrap() < junit.find("type=\"value\"").unwrap(), "{junit}");
    diff(&project, &["--fail-on", "hooks"]).exits(1).says("2 passed (with drift: 2 value), 1 failed (hooks)");
}
