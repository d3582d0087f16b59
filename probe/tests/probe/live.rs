//! The real Claude Code, end to end.

use crate::support::{NEWEST, Project, names_in, repo, scenario};
use std::fs;

fn without(event: &'static str) -> impl Fn(String) -> String {
    move |text| {
        text.split_inclusive('\n').filter(|line| !line.contains(&format!("\"hook_event_name\":\"{event}\""))).collect()
    }
}

#[test]
fn the_headline_scenarios_match_their_recordings() {
    let files = ["approved-tool-fails", "permission-denied", "auto-denied"].map(scenario);
    let arguments =
        [&files[0], &files[1], &files[2], "--recordings", &repo("recordings"), "--claude", "2.1.159,2.1.259"];
    Project::new().run(&arguments).exits(0).says("9 passed, 0 failed").omits("changed");
}

#[test]
fn update_writes_the_committed_bytes_and_then_nothing() {
    let (project, path) = (Project::new(), format!("recordings/{NEWEST}/plain-turn.jsonl"));
    project.run(&[&scenario("plain-turn")]).exits(1).says("No recording yet");
    project.run(&[&scenario("plain-turn"), "--update"]).exits(0).says("1 written");
    assert_eq!(project.read(&path), fs::read_to_string(repo(&path)).unwrap());
    project.run(&[&scenario("plain-turn"), "--update"]).exits(0).omits("written");
}

#[test]
fn a_removed_hook_is_named_and_the_run_is_kept() {
    let project = Project::new();
    project.recording(NEWEST, "approved-tool-fails", without("PostToolUseFailure"));
    let outcome = project.run(&[&scenario("approved-tool-fails"), "--json", "report.json"]).exits(1);
    outcome.says("PostToolUseFailure hook added").says("+    PostToolUseFailure(Bash)").says("are in traces");
    assert_eq!(
        project.json("report.json")["cases"][0]["runs"].as_array().unwrap().len(),
        2,
        "drift is confirmed by a second run"
    );
    assert_eq!(
        names_in(&project.path(&format!("traces/{NEWEST}"))),
        ["approved-tool-fails.cast", "approved-tool-fails.trace.jsonl"]
    );
    assert!(
        project
            .read(&format!("traces/{NEWEST}/approved-tool-fails.cast"))
            .starts_with(r#"{"height":40,"version":2,"width":100}"#)
    );
}

#[test]
fn a_new_version_is_compared_with_the_nearest_older_one() {
    let project = Project::new();
    project
        .recording("2.1.159", "permission-denied", |text| text)
        .recording("2.1.259", "permission-denied", |text| text);
    let outcome = project.run(&[&scenario("permission-denied")]).exits(1);
    outcome
        .says("against the recordings of 2.1.259")
        .says("Interrupt hook added")
        .says("Interrupt is new to the binary");
    project.run(&[&scenario("permission-denied"), "--fail-on", "state"]).exits(0).says("Interrupt hook added");
}

#[test]
fn a_changed_script_is_stale_and_a_changed_comment_is_not() {
    let (project, text) = (Project::new(), fs::read_to_string(scenario("plain-turn")).unwrap());
    project.recording(NEWEST, "plain-turn", |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    project.write(
        "plain-turn.toml",
        format!("\u{feff}# Пример\n{}", text.replace("A prompt", "一个提示")).replace('\n', "\r\n"),
    );
    project.run(&["plain-turn.toml"]).exits(0);
    project.write("plain-turn.toml", text.replace("Hello.", "Hi."));
    project.run(&["plain-turn.toml"]).exits(1).says("Stale").omits("changed:");
}

#[test]
fn a_garbled_verdict_fails_the_denial_scenario_in_every_dialect() {
    let project = Project::new();
    let text = fs::read_to_string(scenario("auto-denied")).unwrap();
    project.write("garbled.toml", text.replace("deny = \"Scripted refusal\"", "classifier = \"garbled\""));
    let outcome =
        project.run(&["garbled.toml", "--update", "--claude", "2.1.159,2.1.259"]).exits(1).says("0 passed, 3 failed");
    outcome.says("on 2.1.159: Claude could not parse").says("on 2.1.259: Claude could not parse");
    assert!(!project.path("recordings").exists());
}

#[test]
fn claude_leaving_the_script_is_a_finding_with_its_context() {
    let project = Project::new();
    let steps = "steps = [\n{ prompt = 'hi' },\n{ wait = 'idle' },\n]";
    project.write(
        "elsewhere.toml",
        format!("replies = [{{ tool = 'Bash', input = {{ command = 'touch a' }} }}]\n{steps}"),
    );
    project.write("too-many.toml", steps);
    project.write("too-few.toml", format!("replies = [{{ text = 'a' }}, {{ text = 'b' }}]\n{steps}"));
    project.write(
        "malformed.toml",
        format!("replies = [{{ tool = 'Bash', input = {{ comand = 'ls' }} }}, {{ text = 'a' }}]\n{steps}"),
    );
    project.write(
        "unused-deny.toml",
        format!(
            "replies = [{{ tool = 'Bash', input = {{ command = 'ls' }}, deny = 'no' }}, {{ text = 'a' }}]\n{steps}"
        ),
    );
    project.write("missed-point.toml", "steps = [{ wait = 'idle', expect = ['Stop'], forbid = ['SessionStart'] }]");
    project
        .run(&["*.toml"])
        .exits(1)
        .says("awaited idle, but Claude settled blocked")
        .says("elsewhere.toml:4: { wait = 'idle' },")
        .says("hooks so far: SessionStart(startup), UserPromptSubmit, PreToolUse(Bash), PermissionRequest(Bash)")
        .says("Do you want to proceed?")
        .says("no reply is left")
        .says("this reply was never used")
        .says("rejected this call as malformed")
        .says("its verdict is unused")
        .says("expected Stop, which did not come; forbade SessionStart, which came");
}

#[test]
fn update_writes_nothing_that_missed_its_point_or_does_not_repeat() {
    let project = Project::new();
    project.write("missed-point.toml", "steps = [{ wait = 'idle', expect = ['Stop'] }]");
    project.run(&["missed-point.toml", "--update"]).exits(1);
    let random = "replies = [{ tool = 'Bash', input = { command = 'echo $RANDOM$RANDOM' } }, { text = 'a' }]
        steps = [{ prompt = 'hi' }, { wait = 'idle' }]
        claude = { mode = 'bypassPermissions', settings.skipDangerousModePermissionPrompt = true }";
    project
        .write("random.toml", random)
        .run(&["random.toml", "--update"])
        .exits(3)
        .says("unstable")
        .says("tool_response.stdout changed");
    assert!(!project.path("recordings").exists());
}

#[test]
fn any_script_s_text_reaches_claude_as_it_is() {
    let (project, words) = (Project::new(), "مرحبا 你好 'a' \"b\" $HOME `c` {{d}} 🙂");
    let text = format!(
        "replies = [{{ text = '''{words}''' }}]\nsteps = [{{ prompt = '''{words}''' }}, {{ wait = 'idle', expect = [{{ model = '''{words}''' }}, {{ hook = 'Stop', fields.last_assistant_message = '''{words}''' }}] }}]"
    );
    project.write("ü $x 'y'.toml", text).run(&["ü $x 'y'.toml", "--update"]).exits(0).says("1 written");
}

#[test]
fn a_tool_that_computes_can_be_awaited_by_its_file() {
    let project = Project::new();
    let text = "replies = [{ tool = 'Bash', input = { command = 'touch started; while :; do :; done' } }]
        steps = [{ prompt = 'hi' }, { wait = 'active', until = { file = 'started' }, expect = 'PreToolUse', forbid = 'PostToolUse' }]
        claude = { mode = 'bypassPermissions', settings.skipDangerousModePermissionPrompt = true }";
    project.write("busy.toml", text).run(&["busy.toml", "--update"]).exits(0);
}

#[test]
fn init_gives_a_project_that_passes() {
    let project = Project::new();
    project.write("tracker.toml", "mine").probe(&["init"]).exits(0).says("kept  tracker.toml");
    assert_eq!(project.read("tracker.toml"), "mine");
    fs::remove_file(project.path("tracker.toml")).unwrap();
    project.probe(&["init"]).exits(0);
    project
        .probe(&["run", "scenarios/*.toml", "--sandbox", "strict", "--watch"])
        .exits(0)
        .says("pinned in probe.toml")
        .says("\x1b[")
        .says("proceed?");
    assert!(project.json("schema/scenario.json")["definitions"]["Step"]["properties"]["prompt"].is_object());
}

#[test]
fn export_adds_screens_from_a_live_run() {
    let project = Project::new();
    project.probe(&["export", "out", "--sandbox", "strict", "--screens", &scenario("permission-escaped")]).exits(0);
    let checkpoint = &project.json(&format!("out/{NEWEST}/permission-escaped.json"))["checkpoints"][0];
    assert_eq!(checkpoint["state"], "blocked");
    assert!(checkpoint["screen"].as_str().unwrap().contains("Do you want to proceed?"));
    assert!(checkpoint["title"].as_str().unwrap().starts_with('✳'));
}

#[test]
fn bisect_names_the_release_that_added_a_field() {
    let arguments = [
        "bisect",
        &scenario("plain-turn"),
        "--sandbox",
        "strict",
        "--from",
        "2.1.144",
        "--to",
        "2.1.146",
        "--only",
        "Stop.background_tasks",
    ];
    let outcome = Project::new().probe(&arguments).exits(0).says("In 2.1.145 (last unchanged: 2.1.144)");
    outcome.says("Stop.background_tasks added").says("--from 2.1.144 --to 2.1.145").omits("session_crons");
}
