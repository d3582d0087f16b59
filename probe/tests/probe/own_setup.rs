//! A scenario that runs with the user's own plugin or settings file.

use crate::support::{NEWEST, Outcome, Project, repo};

const EXAMPLE: [&str; 3] = ["guard/guard-blocks.toml", "--recordings", "guard/recordings"];

fn with_the_example() -> Project {
    let project = Project::new();
    Outcome::of(project.command("cp").args(["-R", &repo("examples/guard"), "guard"])).exits(0);
    project
}

#[test]
fn the_example_guard_blocks_and_a_broken_one_fails() {
    let project = with_the_example();
    project.run(&EXAMPLE).exits(0).says("1 passed");
    let (recording, guard) = (format!("guard/recordings/{NEWEST}/guard-blocks.jsonl"), project.read("guard/guard.sh"));
    let recorded = project.read(&recording);

    // The classic slip: only exit 2 blocks.
    project.script("guard/guard.sh", &guard.replace("  exit 2", "  exit 1"));
    let outcome = project.run(&[&EXAMPLE[..], &["--update"]].concat()).exits(1);
    outcome.says("expected the file data/keep.txt").says("forbade PostToolUse, which came");
    assert_eq!(project.read(&recording), recorded);
}

#[test]
fn a_changed_guard_makes_its_recording_stale() {
    let project = with_the_example();
    project.write("guard/guard.sh", project.read("guard/guard.sh") + "exit 0\n");
    project.run(&EXAMPLE).exits(1).says("Stale").omits("expected");
}

#[test]
fn a_settings_file_finds_its_scripts_through_links_and_cannot_change_them() {
    let project = Project::new();
    let handler = r#"{"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard"}"#;
    project.write(".claude/settings.json", format!(r#"{{"hooks": {{"PreToolUse": [{{"hooks": [{handler}]}}]}}}}"#));
    project
        .script(".claude/hooks/guard", "touch .claude/hooks/stray 2>/dev/null || echo 'It is read-only.' >&2; exit 2");
    let scenario = r#"
        replies = [{ tool = "Bash", input = { command = "touch made.txt" } }, { text = "Done." }]
        steps = [{ wait = "ended", expect = { model = "It is read-only." }, forbid = { file = "made.txt" } }]
        [claude]
        args = ["-p", "go", "--allowedTools", "Bash"]
        settings_file = "../.claude/settings.json"
        links."{{work}}/.claude/hooks" = "../.claude/hooks""#;
    project.write("tests/a.toml", scenario).run(&["tests/a.toml", "--update"]).exits(0);
    assert!(!project.path(".claude/hooks/stray").exists());
}

#[test]
fn a_missing_or_broken_one_is_refused_with_its_place() {
    let project = Project::new();
    let hooks = |event: &str, groups: &str| format!(r#"{{"hooks": {{"{event}": {groups}}}}}"#);
    project.write("syntax.json", "{\n\"hooks\": }").write("list.json", "[]").write("good.json", "{}");
    project.write("flat.json", hooks("Stop", r#"[{"type": "command", "command": "true"}]"#));
    project.write("typo.json", hooks("PreToolUs", "[]"));
    project.write("empty/README", "").write("nameless/.claude-plugin/plugin.json", "{}");
    project.write("torn/hooks/hooks.json", "{");
    project.write("lost/.claude-plugin/plugin.json", r#"{"name": "lost", "hooks": "./gone.json"}"#);
    for (line, cause) in [
        ("settings_file = 'missing.json'", "cannot find missing.json"),
        ("settings_file = 'empty'", "cannot read"),
        ("settings_file = 'syntax.json'", "syntax.json: expected value at line 2"),
        ("settings_file = 'list.json'", "expected a map"),
        ("settings_file = 'flat.json'", "its hooks for Stop are not of the form"),
        ("settings_file = 'typo.json'", "did you mean `PreToolUse`"),
        ("settings_file = 'good.json'\nargs = ['--settings', '{}']", "takes one settings file"),
        ("plugin = 'missing'", "cannot find missing"),
        ("plugin = 'empty'", "is no plugin"),
        ("plugin = 'nameless'", "has no \"name\""),
        ("plugin = 'torn'", "hooks.json: EOF"),
        ("plugin = 'lost'", "gone.json"),
        ("links.'/etc/x' = 'empty'", "must start with ~/"),
        ("links = { '~/a' = 'empty', '~/a/b' = 'empty' }", "inside another"),
    ] {
        project.write("a.toml", format!("steps = [{{ wait = 'idle' }}]\n[claude]\n{line}"));
        project.probe(&["run", "a.toml", "--claude", NEWEST]).exits(2).says(cause).says("a.toml:3");
    }
}
