//! Other people's reducers and trackers.

use crate::support::{NEWEST, Project, repo, scenario};
use crate::tracked::{STATE, check, on, sets, with_hooks};
use serde_json::json;

/// Runs the tracker live and in replay, and returns the words that both saw.
fn live_equals_replay(project: &Project, tracker: &str, names: &[&str]) -> Vec<String> {
    let (files, recordings): (Vec<_>, _) = (names.iter().map(|name| scenario(name)).collect(), repo("recordings"));
    let flags = ["--tracker", tracker, "--recordings", &recordings, "--json", "live.json"];
    let live = project.run(&files.iter().map(String::as_str).chain(flags).collect::<Vec<_>>());
    let replay = project.probe(&[
        "check",
        "--tracker",
        tracker,
        "--claude",
        NEWEST,
        "--scenario",
        &names.join(","),
        "--json",
        "replay.json",
    ]);
    assert_eq!(live.code, replay.code, "{}{}", live.text(), replay.text());
    let judgements = |file| {
        let told = |case: &serde_json::Value| json!({"words": case["judgement"]["words"], "status": case["status"]});
        project.json(file)["cases"].as_array().unwrap().iter().map(told).collect::<Vec<_>>()
    };
    assert_eq!(judgements("live.json"), judgements("replay.json"), "{}", live.text());
    judgements("live.json")
        .iter()
        .flat_map(|judgement| judgement["words"].as_array().unwrap())
        .map(|word| word.as_str().unwrap().to_owned())
        .collect()
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn the_python_example_s_bug_is_found() {
    let reducer = format!("python3 {}", shlex::try_quote(&repo("examples/python-filter/reducer.py")).unwrap());
    let check = |scenarios| Project::new().probe(&["check", "--reducer", &reducer, "--scenario", scenarios]);
    check("plain-turn,approved-tool-fails").exits(0);
    check("api-error-401,api-error-529")
        .exits(1)
        .says("8 misses: shows active while Claude is idle, after StopFailure");
}

#[test]
fn a_broken_filter_gets_an_error_with_what_it_printed() {
    let check = |command| {
        Project::new().probe(&["check", "--reducer", command, "--claude", NEWEST, "--scenario", "plain-turn"]).exits(3)
    };
    check("echo Traceback >&2; exit 1").says("in plain-turn on 2.1.358: it failed").says("stderr │ Traceback");
    check("sed 's/.*/busy/'").says("it answered \"busy\"");
    check("echo idle").says("printed 1 for 3");
    check("yes idle").says("flooded its output");
    check("echo waiting; sleep 100").says("hung").says("stdout │ waiting");
}

#[test]
fn the_shell_example_s_misses_are_told_apart() {
    let scenarios = "approved-tool-fails,elicitation-cancelled,sigkill-while-active";
    let outcome = Project::new().probe(&[
        "check",
        "--tracker",
        &repo("examples/shell-tracker/tracker.toml"),
        "--claude",
        NEWEST,
        "--scenario",
        scenarios,
    ]);
    insta::assert_snapshot!(outcome.exits(1).stdout.replace(&repo(""), ""));
}

#[test]
fn the_shell_example_gets_the_same_verdicts_live() {
    let words = live_equals_replay(
        &Project::new(),
        &repo("examples/shell-tracker/tracker.toml"),
        &["approved-tool-fails", "elicitation-cancelled"],
    );
    assert_eq!(words, ["waiting", "waiting", "ready", "working", "working", "working", "ready"]);
}

#[test]
fn replay_delivers_as_claude_does() {
    let log = |word: &str| json!({"type": "command", "command": format!("printf '{word} ' >> ~/log")});
    let hooks = json!({
        "SessionStart": [{"matcher": "resume", "hooks": [log("wrong-source")]}],
        "UserPromptSubmit": [{"matcher": "ignored", "hooks": [log("once"), log("once"), {"type": "prompt", "prompt": "left out"}]}],
        "PreToolUse": [{"matcher": "Bas", "hooks": [log("not-exact")]}, {"matcher": "^Ba.h$", "hooks": [log("regex")]}],
        "PermissionRequest": on(json!({"type": "command", "if": "Bash(git *)", "command": "printf wrong-if >> ~/log"})),
        "PostToolUseFailure": [{"matcher": "Edit|Bash", "hooks": [{"type": "command", "timeout": 1, "command": "printf 'cut ' >> ~/log; sleep 20; printf late >> ~/log"}]}],
        "PostToolBatch": on(json!({"type": "command", "command": "sh", "args": ["-c", "test -d \"$0\" && printf 'exec ' >> ~/log", "${CLAUDE_PROJECT_DIR}"]})),
        "Stop": on(json!({"type": "command", "async": true, "command": "sleep 1; printf async >> ~/log"})),
    });
    let map =
        "map = { 'once regex' = 'blocked', 'once regex cut exec' = 'active', 'once regex cut exec async' = 'idle' }";
    let project = with_hooks(&format!("hooks = 'hooks.json'\nstate.file = '~/l*g'\n{map}"), hooks);
    assert_eq!(live_equals_replay(&project, "tracker.toml", &["approved-tool-fails"]).len(), 3);
    check(&project, "approved-tool-fails").exits(0);
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn a_plugin_with_an_http_handler_a_seed_and_json_fields_works() {
    let server = r#"
import http.server, json, os, pathlib
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        hook = json.loads(self.rfile.read(int(self.headers["content-length"])))
        assert os.path.isdir(hook["cwd"]) and len(hook["session_id"]) == 36
        pathlib.Path(f"/tmp/{hook['session_id']}").write_text(json.dumps({"state": self.headers["x-word"], "on": {"who": None}}))
        self.send_response(204)
        self.end_headers()
server = http.server.HTTPServer(("127.0.0.1", 4545), Handler)
if os.fork() == 0:
    server.serve_forever()
"#;
    let post = json!({"type": "http", "url": "http://127.0.0.1:4545/", "headers": {"x-word": "$WORD"}, "allowedEnvVars": ["WORD"]});
    let copy = json!({"type": "command", "command": r#"test -f "$CLAUDE_PLUGIN_ROOT/server.py" && cp ~/seed "/tmp/$(grep -o '"session_id":"[^"]*' | cut -c15-)""#});
    let project = Project::new();
    project.write("plugin/server.py", server).write("plugin/.claude-plugin/plugin.json", r#"{"name": "tracker"}"#);
    project.write(
        "plugin/hooks/hooks.json",
        json!({"hooks": {"UserPromptSubmit": on(post), "Stop": on(copy)}}).to_string(),
    );
    let tracker = r#"plugin = "plugin"
        setup = "python3 ~/linked/server.py && echo WORD=busy >> $PROBE_ENV"
        links."~/linked" = "plugin"
        home.seed = '{"state": "resting", "on": {"who": "nobody"}}'
        state = { file = "/tmp/{{session}}", fields = ["state", "on.who"] }
        map = { "" = "idle", busy = ["active", "blocked"], "resting nobody" = "idle" }"#;
    project.write("tracker.toml", format!("\u{feff}{}", tracker.replace('\n', "\r\n")));
    assert_eq!(live_equals_replay(&project, "tracker.toml", &["plain-turn"]), ["", "busy", "resting nobody"]);
}

#[test]
fn a_tracker_that_breaks_in_a_live_run_is_named_too() {
    let live = |command: &str| {
        let project =
            with_hooks(STATE, json!({"UserPromptSubmit": on(json!({"type": "command", "command": command}))}));
        project.write(
            "turn.toml",
            "replies = [{ text = 'a' }]\nsteps = [{ prompt = 'hi' }, { wait = 'idle', timeout = '10s' }]",
        );
        project.run(&["turn.toml", "--tracker", "tracker.toml"]).exits(3)
    };
    live("echo oops >&2; exit 1").says("stderr │ oops");
    live("sleep 123").says("a hook still running").says("sleep 123");
}

#[test]
fn accepted_misses_pass_and_one_that_stops_missing_is_reported() {
    let accept = "accept = [{ after = 'StopFailure', why = 'errors are rare' }, { scenario = 'plain-turn', why = 'an old bug' }, { scenario = 'clear', why = 'not run' }]";
    let project = with_hooks(
        &format!("{STATE}{accept}"),
        json!({"SessionStart": on(sets("idle")), "UserPromptSubmit": on(sets("active")), "Stop": on(sets("idle"))}),
    );
    check(&project, "api-error-401,plain-turn")
        .exits(0)
        .says("1 miss: errors are rare")
        .says("no longer missed")
        .says("an old bug")
        .omits("not run");
    check(&project, "api-error-401,exit").exits(1);
}

#[test]
fn a_broken_tracker_gets_an_error_with_what_it_printed() {
    let cases = [
        ("echo oops >&2; exit 1", "stderr │ oops"),
        ("kill -SEGV $$", "SIGSEGV"),
        ("exit 2", "would block Claude"),
        ("no-such-program", "only has what `programs`, `paths` and `links` name"),
        ("echo stuck; sleep 100", "hung: it had not ended after 3s. It printed:\n  stdout │ stuck"),
        ("yes", "flooded its output"),
        ("echo 'no pane found'", "never wrote a state"),
        ("echo 'no pane found'", "stdout │ no pane found"),
        ("echo idel > ~/state", "its state is \"idel\", which [map] does not list; did you mean `idle`?"),
    ];
    for (command, error) in cases {
        check(&with_hooks(STATE, json!({"Stop": on(json!({"type": "command", "command": command}))})), "plain-turn")
            .exits(3)
            .says(error);
    }
    check(
        &with_hooks(&format!("{STATE}setup = 'echo no server; false'"), json!({"Stop": on(sets("idle"))})),
        "plain-turn",
    )
    .exits(3)
    .says("`setup` failed");
}
