//! Claude with no terminal: `-p`, and the JSON stream.

use crate::support::{NEWEST, Project, repo, scenario};

const STREAM: &str = "[claude]\nheadless = true";
const ONE_SHOT: &str = "[claude]\nargs = ['-p', 'go']";

#[test]
fn the_headline_scenarios_match_their_recordings() {
    let names = ["one-shot-needs-permission", "permission-denied", "interrupt-at-question", "background-subagent"];
    let files = names.map(|name| scenario(&format!("headless-{name}")));
    let recordings = repo("recordings");
    let arguments: Vec<_> =
        files.iter().map(String::as_str).chain(["--recordings", &recordings, "--claude", "2.1.259"]).collect();
    Project::new().run(&arguments).exits(0).says("8 passed, 0 failed").omits("changed");
}

#[test]
fn a_step_with_no_meaning_there_is_refused_with_its_line() {
    let project = Project::new();
    for (setup, before, step, cause) in [
        (STREAM, "", "{ type = 'a' }", "no input box"),
        (STREAM, "", "{ paste = 'a' }", "no input box"),
        (STREAM, "", "{ select = 'Yes' }", "no cursor"),
        (STREAM, "", "{ keys = ['esc', 'ctrl-c'] }", "its only keys are"),
        (STREAM, "{ keys = ['ctrl-d'] },", "{ prompt = 'a' }", "has closed Claude's input"),
        ("[claude]\nargs = ['-p', '--input-format=stream-json']", "", "{ keys = ['up'] }", "its only keys are"),
        (ONE_SHOT, "", "{ prompt = 'a' }", "takes no input"),
        (ONE_SHOT, "", "{ keys = ['esc'] }", "takes no input"),
        (ONE_SHOT, "", "{ wait = 'blocked' }", "never blocked"),
        (ONE_SHOT, "", "{ wait = 'idle' }", "does not rest idle"),
        ("", "{ wait = 'ended' }, { restart = ['--print', 'go'] },", "{ choose = 'Yes' }", "takes no input"),
    ] {
        project.write("a.toml", format!("steps = [{before}\n{step},\n{{ wait = 'ended' }}]\n{setup}"));
        project.probe(&["run", "a.toml", "--claude", NEWEST]).exits(2).says(cause).says("a.toml:2");
    }
}

#[test]
fn a_failure_shows_the_stream_and_so_do_watch_and_the_viewer() {
    let project = Project::new();
    let script = "replies = [{ tool = 'Bash', input = { command = 'touch made.txt' } }]
        steps = [{ prompt = 'run it' }, { wait = 'blocked' }, { choose = 'Maybe' }, { wait = 'idle' }]";
    project.write("a.toml", format!("{script}\n{STREAM}"));
    let outcome = project.run(&["a.toml", "--watch", "--html", "a.html"]).exits(1);
    let outcome =
        outcome.says("no option \"Maybe\"").says("│ → user: run it").says("│ ← control_request: can_use_tool");
    assert_eq!(
        outcome.text().matches("requires_action").count(),
        3,
        "as it runs, as that is confirmed, and in the report"
    );
    assert!(project.read("a.html").contains("← state: running   "));
}

#[test]
fn what_claude_says_of_a_bad_argument_is_in_the_report() {
    let project = Project::new();
    project.write("a.toml", format!("steps = [{{ wait = 'idle' }}]\n{STREAM}\nargs = ['--no-such-option']"));
    project.run(&["a.toml"]).exits(1).says("ended with exit code 1").says("! error: unknown option '--no-such-option'");
}

#[test]
fn a_terminal_s_session_goes_on_without_one_whatever_format_is_asked_for() {
    let scenario = "replies = [{ text = 'Remember me.' }, { text = 'I do.', hold = true }]
        steps = [
          { prompt = 'hello' }, { wait = 'idle' }, { prompt = '/exit' }, { wait = 'ended' },
          { restart = ['-p', '--continue', '--output-format', 'json', '--', 'again'] },
          { wait = 'active', expect = { model = 'Remember me.' } },
          { release = true }, { wait = 'ended', expect = ['Stop', { screen = 'I do.' }] },
        ]";
    Project::new().write("a.toml", scenario).run(&["a.toml", "--update"]).exits(0);
}

#[test]
fn claude_takes_each_kind_of_answer() {
    let scenario = r#"
        replies = [
          { tool = "AskUserQuestion", input = { questions = [
            { question = "One?", header = "One", multiSelect = false, options = [{ label = "A", description = "a" }, { label = "B", description = "b" }] },
            { question = "Many?", header = "Many", multiSelect = true, options = [{ label = "C", description = "c" }, { label = "D", description = "d" }] },
          ] } },
          { tool = "mcp__probe__ask", input = { text = "Go ahead?", gate = "server" } },
          # Not a shell command: its rule goes to a settings file, whose watcher can take the write for a stranger's.
          { tool = "Write", input = { file_path = "{{work}}/a.txt", content = "a" } },
          { tool = "Write", input = { file_path = "{{work}}/b.txt", content = "b" } },
          { text = "Done." },
        ]
        steps = [
          { prompt = "go" }, { wait = "blocked" },
          { choose = "B" }, { choose = "C" }, { choose = "D" }, { choose = "Submit" }, { choose = "Submit answers" },
          { wait = "blocked", expect = ["Elicitation", { model = '"One?"="B", "Many?"="C, D"' }] },
          { choose = "Decline" },
          { wait = "active", until = { held = "server" }, expect = { hook = "ElicitationResult", fields = { action = "decline" } } },
          { release = "server" }, { wait = "blocked" },
          { choose = "Yes, and don't ask again" }, { wait = "idle", expect = { file = "b.txt" }, forbid = "PermissionRequest" },
        ]
        [claude]
        headless = true
        mcp = true
        settings.permissions.allow = ["mcp__probe__ask"]"#;
    Project::new().write("a.toml", scenario).run(&["a.toml", "--update"]).exits(0);
}

#[test]
fn a_state_that_no_step_waits_for_is_recorded_as_a_rest() {
    let project = Project::new();
    let script = "replies = [{ tool = 'Bash', input = { command = 'touch made.txt' } }, { text = 'Done.' }]
        steps = [{ prompt = 'go' }, { wait = 'blocked' }, { keys = ['esc'] }, { prompt = 'on' }, { wait = 'idle' }]";
    project.write("a.toml", format!("{script}\n{STREAM}")).run(&["a.toml", "--update"]).exits(0);
    let recording = project.read(&format!("recordings/{NEWEST}/a.jsonl"));
    assert!(recording.contains(r#"{"action":"prompt","detail":"on","rested":["idle"]}"#), "{recording}");
}

#[test]
fn a_kill_that_no_step_sent_says_nothing_of_claude() {
    let project = Project::new();
    // From a tool: a hook would race with Claude's writing to the recorder of the same event.
    let kills = "replies = [{ tool = 'Bash', input = { command = 'sh kill.sh $PPID' } }]
        files.'kill.sh' = 'kill -KILL $1'
        steps = [{ wait = 'ended' }]";
    project.write("a.toml", format!("{kills}\n{ONE_SHOT}\nmode = 'bypassPermissions'"));
    project.run(&["a.toml"]).exits(3).says("a SIGKILL that no step sent");
}

#[test]
fn a_host_can_answer_out_of_turn() {
    let scenario = r#"
        replies = [{ tools = [
          { tool = "Read", input = { file_path = "{{home}}/outside.txt" } },
          { tool = "Agent", input = { description = "asker", prompt = "Ask." }, replies = [
            { tool = "mcp__probe__ask", input = { text = "Go ahead?", gate = "server" }, hold = "agent" },
          ] },
        ] }]
        steps = [
          { prompt = "go" }, { wait = "blocked", until = { held = "agent" }, concurrent = true },
          { release = "agent" }, { wait = "blocked", until = "Elicitation" },
          { keys = ["tab"] }, { choose = "Cancel" },
          { wait = "blocked", until = { held = "server" }, expect = "ElicitationResult" },
          { choose = "Yes" }, { wait = "active", until = "PostToolUse" },
        ]
        home."outside.txt" = "Words."
        [claude]
        headless = true
        mcp = true
        env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS = "1"
        settings.permissions.allow = ["mcp__probe__ask"]"#;
    Project::new().write("a.toml", scenario).run(&["a.toml", "--update"]).exits(0);
}

#[test]
fn a_background_shell_leaves_it_idle_on_a_release_that_says_running() {
    let scenario = r#"
        replies = [
          { tool = "Bash", input = { command = "probe gate shell", run_in_background = true } },
          { text = "Started.", hold = "first" },
          { text = "Queued.", hold = "second" },
          { text = "Over.", hold = "third" },
        ]
        steps = [
          { prompt = "go" }, { wait = "active", until = [{ held = "shell" }, { held = "first" }] },
          { prompt = "and then" }, { release = "first" }, { wait = "active", until = { held = "second" } },
          { release = "second" }, { wait = "idle", expect = "Stop" },
          { release = "shell" }, { wait = "active", until = { held = "third" } },
          { release = "third" }, { wait = "idle", expect = "Stop" },
        ]
        [claude]
        headless = true
        settings.permissions.allow = ["Bash(probe gate:*)"]"#;
    let project = Project::new();
    project.write("a.toml", scenario).run(&["a.toml", "--update", "--claude", "2.1.159"]).exits(0).says(": 0 wrong, ");
}
