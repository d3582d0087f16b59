//! The way from a tracker's repository to its first verdict.

use crate::support::{NEWEST, Outcome, PROBE, Project};
use crate::tracked::{STATE, check, on, plain_hooks, runs, sets, with_hooks};
use serde_json::json;
use std::{fs::File, os::unix::fs::symlink};

/// Its hooks run `command` with the state. It fails if the sandbox shows the project's other files.
fn running(program: &str, command: &str) -> Project {
    let hooks = |project: &Project| {
        let hidden = shlex::try_quote(project.path("secret").to_str().unwrap()).unwrap().into_owned();
        let sets = |word| runs(&format!("test ! -e {hidden} && {command} {word} > ~/state"));
        json!({"hooks": {"SessionStart": sets("idle"), "UserPromptSubmit": sets("active"), "Stop": sets("idle")}})
    };
    let project = Project::new();
    project.write("secret", "").write("hooks.json", hooks(&project).to_string());
    project.write("tracker.toml", format!("{STATE}programs = ['{program}']"));
    project
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn a_venv_s_python_brings_its_packages_and_its_editable_source() {
    let project = running(".venv/bin/python", "python -m echoes");
    Outcome::of(project.command("python3").args(["-m", "venv", "--without-pip", ".venv"])).exits(0);
    let packages = std::fs::read_dir(project.path(".venv/lib")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(packages.join("site-packages/own.pth"), project.path("src").to_str().unwrap()).unwrap();
    project.write("src/echoes.py", "import sys\nprint(sys.argv[1])");
    check(&project, "plain-turn").exits(0).says("Visible for its programs: ").says("/.venv").says("/src");
}

#[test]
fn a_program_in_node_modules_brings_its_dependencies_and_its_node() {
    let project = running("node_modules/.bin/echoes", "echoes");
    project.write("node_modules/helper/index.js", "module.exports = (word) => console.log(word);");
    project.write("cli.js", "#!/usr/bin/env node\nrequire('helper')(process.argv[2]);");
    Outcome::of(project.command("install").args(["-D", "cli.js", "node_modules/echoes/cli.js"])).exits(0);
    std::fs::create_dir(project.path("node_modules/.bin")).unwrap();
    symlink("../echoes/cli.js", project.path("node_modules/.bin/echoes")).unwrap();
    check(&project, "plain-turn").exits(0).says("/node_modules");
}

#[test]
fn init_finds_the_repository_s_hooks_and_gives_no_verdict_until_the_state_is_named() {
    let block = json!({"hooks": plain_hooks()}).to_string();
    let places = [
        (".claude/settings.json", "\nhooks = \".claude/settings.json\""),
        ("plugins/own/hooks/hooks.json", "\nplugin = \"plugins/own\""),
        ("node_modules/other/settings.json", "\n# hooks = "),
    ];
    for (file, key) in places {
        let project = Project::new();
        project.write(file, &block).probe(&["init"]).exits(0);
        let written = project.read("tracker.toml");
        assert!(written.contains(key), "{written}");
        check(&project, "plain-turn").exits(2).says("the state needs either `file` or `command`");
        project.write("tracker.toml", written.replace("# command = \"my-tracker status\"", "file = '~/state'"));
        check(&project, "plain-turn").exits(if key.contains('#') { 3 } else { 0 });
    }
}

#[test]
fn a_map_takes_patterns_and_every_unknown_word_is_listed() {
    let hooks =
        json!({"SessionStart": on(sets("[x]")), "UserPromptSubmit": on(sets("[x]busy-1")), "Stop": on(sets("done"))});
    check(&with_hooks(STATE, hooks.clone()), "plain-turn").exits(3).says(r#""[x]", "[x]busy-1", "done", which"#);
    let map = "map = { '*' = 'idle', '[x]busy*' = 'active', '[x]*' = 'blocked', '[x]' = 'idle' }";
    check(&with_hooks(&format!("{STATE}{map}"), hooks), "plain-turn").exits(0);
}

#[test]
fn today_s_misses_can_be_accepted_and_so_can_lateness() {
    let mut hooks = plain_hooks();
    (hooks["Notification"], hooks["PostToolUse"]) = (on(sets("blocked")), on(sets("active")));
    let late = with_hooks(&format!("{STATE}accept = [{{ late = true, why = 'soon enough' }}]"), hooks.clone());
    check(&late, "approved-tool-succeeds").exits(0).says("1 miss: soon enough");
    let accept = ["check", "--tracker", "tracker.toml", "--claude", NEWEST, "-j", "2", "--accept", "--scenario"];
    let accept = [&accept[..], &["approved-tool-succeeds,api-error-401"]].concat();
    late.probe(&accept).exits(2).says("add these by hand").says("after = \"StopFailure\"");

    let project = with_hooks(STATE, hooks);
    project.probe(&accept).exits(1).says("Added 2 accepted kinds");
    check(&project, "approved-tool-succeeds,api-error-401").exits(0).says("2 accepted");
    check(&project, "exit").exits(1);
}

#[test]
fn a_shell_opens_at_the_first_miss() {
    let project = with_hooks(STATE, plain_hooks());
    project.write("typed", "echo \"<$(cat ~/state) ${#SESSION}>\"\n");
    let shell = |more: &[&str]| {
        let mut command = project.command(PROBE);
        command.args(["shell", "approved-tool-fails", "--tracker", "tracker.toml"]).args(more);
        Outcome::of(command.stdin(File::open(project.path("typed")).unwrap()))
    };
    shell(&[]).exits(0).says("At step 2").says("Claude is blocked").says("<active 36>");
    shell(&["--step", "6"]).exits(0).says("<idle 36>");
    shell(&["--step", "3"]).exits(2).says("step 3 is no checkpoint");
}

#[test]
fn fixtures_have_every_order_of_a_race_and_screens_that_stay_the_same() {
    let project = Project::new();
    std::sync::LazyLock::force(&crate::support::CLAUDE);
    let file = crate::support::scenario("two-dialogs-reversed");
    project
        .probe(&["export", "out", "--claude", NEWEST, "--sandbox", "strict", "-j", "1", "--screens", &file])
        .exits(0);
    let first = &project.json(&format!("out/{NEWEST}/two-dialogs-reversed.json"))["checkpoints"][0];
    assert_eq!((&first["columns"], &first["rows"]), (&json!(100), &json!(40)));
    assert_eq!(first["orders"], json!([[0, 1, 2, 3, 4], [0, 1, 3, 2, 4], [0, 1, 3, 4, 2]]));
    let folder = first["hooks"][0]["cwd"].as_str().unwrap();
    assert!(folder == "/tmp/probe-000000/work" && first["screen"].as_str().unwrap().contains(folder), "{first}");
}
