//! Claude's everyday screens, on the real binaries.

use crate::support::{NEWEST, Project};
use serde_json::Value;

const OLDER: [&str; 3] = ["2.1.159", "2.1.237", "2.1.259"];

/// Each built-in command that opens a panel offline, the panel's name, and the versions on which it does.
const PANELS: &[(&str, &str, &str)] = &[
    ("add-dir", "add-dir", "*"),
    ("agents", "agents", "<2.1.237"),
    ("auto-mode-setup", "auto-mode-setup", ">=2.1.358"),
    ("autocompact", "autocompact", ">=2.1.237"),
    ("diff", "diff", "<2.1.358"),
    ("doctor", "doctor", "<2.1.237"),
    ("effort", "effort", "*"),
    ("export", "export", "*"),
    ("fast", "fast", "*"),
    ("goal", "goal", "*"),
    ("help", "help", "*"),
    ("hooks", "hooks", "*"),
    ("ide", "ide", "*"),
    ("login", "login", "*"),
    ("mcp", "mcp", "*"),
    ("memory", "memory", "*"),
    ("mobile", "mobile", "*"),
    ("model", "model", "*"),
    ("permissions", "permissions", "*"),
    ("plugin", "plugin", "*"),
    ("powerup", "powerup", "*"),
    ("release-notes", "release-notes", ">=2.1.358"),
    ("resume", "resume", "*"),
    ("rewind", "rewind", "*"),
    ("sandbox", "sandbox", "*"),
    ("scroll-speed", "scroll-speed", ">=2.1.259"),
    ("skills", "skills", "*"),
    ("status", "settings", "*"),
    ("tasks", "tasks", "*"),
    ("theme", "theme", "*"),
    ("usage", "settings", "*"),
    ("workflows", "workflows", "*"),
];

/// Runs it once, and gives each checkpoint's state, or its dialog where it has one.
fn seen(scenario: &str, version: &str) -> Vec<String> {
    let project = Project::new();
    project.write("it.toml", scenario);
    let arguments = ["run", "it.toml", "--sandbox", "strict", "--claude", version, "--traces", "traces"];
    let outcome = project.probe(&arguments).says("No recording yet").exits(1);
    let trace = project.read(&format!("traces/{version}/it.trace.jsonl"));
    let events = trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["event"].take());
    let events: Vec<_> = events.collect();
    assert!(events.iter().all(|event| event["failure"].is_null()), "{}", outcome.text());
    let checkpoints = events.iter().map(|event| &event["checkpoint"]["checkpoint"]).filter(|point| !point.is_null());
    let words =
        |point: &Value| ["state", "dialog"].iter().filter_map(|key| point[key].as_str()).collect::<Vec<_>>().join(" ");
    checkpoints.map(words).collect()
}

fn every_version() -> impl Iterator<Item = &'static str> {
    OLDER.into_iter().chain([NEWEST])
}

#[test]
fn each_built_in_command_s_panel_is_known_and_blocked() {
    for version in every_version() {
        let has = |range: &str| semver::VersionReq::parse(range).unwrap().matches(&version.parse().unwrap());
        let panels: Vec<_> = PANELS.iter().filter(|(.., range)| has(range)).collect();
        let visit = |command| format!("{{ prompt = '/{command}' }}, {{ wait = 'blocked' }}, {{ keys = ['esc'] }},");
        let steps: String = panels.iter().map(|(command, ..)| visit(command)).collect();
        let scenario = format!(
            "replies = [{{ text = 'Hi.' }}]\nclaude.mcp = true\nsteps = [{{ prompt = 'hi' }}, {steps} {{ wait = 'idle' }}]"
        );
        let wanted = panels.iter().map(|(_, name, _)| format!("blocked {name}")).chain(["idle".to_owned()]);
        assert_eq!(seen(&scenario, version), wanted.collect::<Vec<_>>(), "on {version}");
    }
}

#[test]
fn a_panel_s_options_are_chosen_by_label() {
    let scenario = "steps = [
        { prompt = '/theme' }, { wait = 'blocked' }, { choose = 'Light mode' },
        { wait = 'idle', expect = { screen = 'Theme set to light' } },
        { prompt = '/model' }, { wait = 'blocked' }, { choose = 'Sonnet' },
        { wait = 'idle', expect = { screen = 'Set model to Sonnet' } },
        { prompt = '/config' }, { wait = 'blocked' }, { select = 'Show tips' },
        { wait = 'blocked', expect = { screen = '❯ Show tips' } },
    ]";
    for version in every_version() {
        let wanted = ["blocked theme", "idle", "blocked model", "idle", "blocked settings", "blocked settings"];
        assert_eq!(seen(scenario, version), wanted, "on {version}");
    }
}

#[test]
fn the_state_behind_the_transcript_and_a_panel_is_told() {
    let scenario = "replies = [{ text = 'Done.', hold = true }]
    steps = [
        { prompt = 'hi' }, { wait = 'active' },
        { prompt = '/status' }, { quiet = '500ms' }, { keys = ['esc', 'ctrl-o'] },
        { wait = 'active', expect = { screen = 'detailed transcript' } },
        { release = true }, { wait = 'idle', expect = { screen = 'detailed transcript' } },
    ]";
    for version in every_version() {
        assert_eq!(seen(scenario, version), ["active", "active settings", "active", "idle"], "on {version}");
    }
}

/// The second page of /permissions, which has a title of its own.
const UNKNOWN: &str = "steps = [
    { prompt = '/permissions' }, { wait = 'blocked' }, { choose = 'Add a new rule' }, { wait = 'blocked' },
    { type = 'WebFetch' }, { keys = ['enter'] }, { wait = 'blocked' },";

#[test]
fn a_screen_that_claude_has_lost_track_of_is_drawn_again() {
    let wipes = r#"replies = [{ tool = 'Bash', input = { command = 'sh wipe.sh $PPID' } }, { text = 'Done.' }]
        files.'wipe.sh' = "printf '\\033[2J' > /proc/$1/fd/1"
        steps = [{ prompt = 'go' }, { wait = 'idle' }]
        claude.settings.permissions.allow = ['Bash']"#;
    assert_eq!(seen(wipes, "2.1.237"), ["idle"]);
}

#[test]
fn a_plan_that_is_only_announced_while_the_user_types_is_blocked() {
    let typing = "replies = [{ tool = 'ExitPlanMode', hold = true }]
        steps = [
          { prompt = 'go' }, { wait = 'active' }, { type = 'and then' }, { release = true }, { wait = 'blocked' },
          { keys = ['ctrl-u'] }, { wait = 'blocked', until = { screen = 'Exit plan mode?' } },
        ]
        claude.mode = 'plan'";
    assert_eq!(seen(typing, NEWEST), ["active", "blocked unshown", "blocked plan"]);
}

#[test]
fn a_prompt_that_claude_draws_below_its_old_input_box_is_entered() {
    let slips = r#"replies = [{ tool = 'Bash', input = { command = 'sh slip.sh $PPID' } }, { text = 'Done.', hold = 'reply' }]
        files.'slip.sh' = "printf '\\033[8B' > /proc/$1/fd/1"
        steps = [{ prompt = 'go' }, { wait = 'active', until = { held = 'reply' } }, { prompt = 'more' }, { wait = 'active' }]
        claude.settings.permissions.allow = ['Bash']"#;
    assert_eq!(seen(slips, "2.1.237"), ["active", "active"]);
}

#[test]
fn an_unknown_dialog_is_blocked_and_never_answered() {
    assert_eq!(seen(&format!("{UNKNOWN}]"), NEWEST), ["blocked permissions", "blocked unknown", "blocked unknown"]);
    let project = Project::new();
    project.write("menu.toml", format!("{UNKNOWN} {{ choose = 'User settings' }}, {{ wait = 'blocked' }}]"));
    project.run(&["menu.toml"]).exits(3).says("does not know this dialog").says("dialogs.NAME").says("User settings");
    assert!(!project.read(&format!("traces/{NEWEST}/menu.trace.jsonl")).contains(r#""detail":"User settings""#));
}

#[test]
fn a_declared_dialog_has_its_name_and_is_answered() {
    let scenario = format!(
        "{UNKNOWN} {{ choose = 'User settings' }}, {{ wait = 'blocked', expect = {{ screen = 'WebFetch' }} }}]
        claude.dialogs.destination = 'WHERE should this   rule be saved'"
    );
    assert_eq!(seen(&scenario, NEWEST)[2..], ["blocked destination", "blocked permissions"]);
}

#[test]
fn empty_wording_is_refused_with_its_place() {
    let project = Project::new();
    project.write("any.toml", "steps = [{ wait = 'idle' }]\n[claude]\ndialogs.any = ' '");
    project.run(&["any.toml"]).exits(2).says("empty wording would match every dialog").says("any.toml:3");
}
