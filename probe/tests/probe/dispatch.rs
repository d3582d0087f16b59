//! Holds replay to live runs over a table of handler forms, so that a release that dispatches in another way is caught.

use crate::support::Project;
use crate::tracked::{STATE, check, on, plain_hooks, with_hooks};
use serde_json::{Value, json};

const SCENARIO: &str = r#"
replies = [
  { tool = "Bash", input = { command = "git status" } },
  { tool = "Bash", input = { command = "ls" } },
  { tool = "Bash", input = { command = "lsblk -V" } },
  { tool = "Write", input = { file_path = "{{work}}/src/a.ts", content = "hello" } },
  { tool = "mcp__probe__echo", input = { text = "hi" } },
  { tool = "Bash", input = { command = "cd src" }, hold = true },
  { text = "Done." },
  { error = 429 },
]
steps = [
  { prompt = "go" },
  { wait = "active" },
  { release = true },
  { wait = "active", until = ["CwdChanged", { held = "result" }], concurrent = true },
  { release = "result" },
  { wait = "idle" },
  { prompt = "go" },
  { wait = "idle" },
  { prompt = "/exit" },
  { wait = "ended" },
]
[claude]
mcp = true
mode = "acceptEdits"
settings.permissions.allow = ["Bash", "mcp__probe__echo"]
# Claude does not wait for CwdChanged, which would otherwise race PostToolBatch.
settings.hooks.PostToolUse = [{ hooks = [{ type = "command", command = "grep -q 'cd src' && probe gate result; true" }] }]
"#;

/// It logs each post's event and headers.
const SERVER: &str = r#"
import http.server, json, os
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        hook = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with open(os.path.expanduser("~/log"), "a") as log:
            print("post", hook["hook_event_name"], self.headers["x-forms"], file=log)
        self.send_response(204)
        self.end_headers()
server = http.server.HTTPServer(("127.0.0.1", 4545), Handler)
if os.fork() == 0:
    server.serve_forever()
"#;

const TRACKER: &str = r#"
setup = "python3 ~/server.py >/dev/null 2>&1"
home.log = "a first word\n"
links."~/server.py" = "server.py"
env = { OWN = "own", OWNER = "owner", SECRET = "secret" }
state.command = "sed -E 's#/tmp/probe-[^/]*##g' ~/log | sort"
map."*" = ["idle", "active", "ended"]
"#;

fn command(script: &str) -> Value {
    json!({"type": "command", "command": format!("({script}) >> ~/log")})
}

fn with(mut handler: Value, field: &str, value: impl Into<Value>) -> Value {
    handler[field] = value.into();
    handler
}

fn exec(arguments: &[&str]) -> Value {
    let script = ["-c", "echo args \"$@\" >> ~/log", "sh"];
    json!({"type": "command", "command": "sh", "args": ([&script, arguments].concat())})
}

fn forms() -> Value {
    let logs = |name: &str| command(&format!(r#"echo '{name}' $(grep -o 'toolu_[0-9]*' | head -1)"#));
    let matched = |matcher: &str| json!({"matcher": matcher, "hooks": [logs(matcher)]});
    let ruled = |rule: &str| json!({"hooks": [with(logs(rule), "if", rule)]});
    let matchers =
        ["Bas", "^Ba.h$", "^(?!Bash$).*", "(?i)write", "write", "Write,Edit", "Edit, Write", "Wri|x-y", "mcp__*"];
    let rules = ["Write", "Bash(git *)", "Bash(ls *)", "Bash(ls:*)", "Bash(git status)", "Bash(git)", "Read(src/**)"];
    let twice =
        [logs("same"), with(logs("same"), "timeout", 5), logs("other if"), with(logs("other if"), "if", "Write")];
    let before_a_call: Vec<_> = matchers
        .map(matched)
        .into_iter()
        .chain(rules.map(ruled))
        .chain([json!({"matcher": "Write", "hooks": twice})])
        .collect();
    let names =
        |event: &str| command(&format!("env | grep -oE '^(CLAUDE|AI_|COLUMNS|LINES)[A-Z_]*' | sed 's/^/{event} /'"));
    let headers = json!({"x-forms": "$OWN ${OWNER} $SECRET $SET $CLAUDE_PROJECT_DIR."});
    let allowed = ["OWN", "OWNER", "SET", "CLAUDE_PROJECT_DIR"];
    let post = json!({"type": "http", "url": "http://127.0.0.1:4545/", "headers": headers, "allowedEnvVars": allowed});
    let facts = r#"echo $(stat -Lc %F /dev/stdin) $PWD $SET $AI_AGENT $CLAUDE_EFFORT $((${CLAUDE_PID:-$PPID} - PPID)) $(grep -c "$CLAUDE_CODE_SESSION_ID")"#;
    json!({
        "SessionStart": [{"hooks": [names("start"), post, command("echo goes on; exit 2")]}],
        "UserPromptSubmit": [{"matcher": "ignored", "hooks": [names("prompt"), {"type": "http", "url": "http://127.0.0.1:4546/"}]}],
        "PreToolUse": before_a_call,
        "PostToolUse": [{"matcher": "Write", "hooks": [with(command("echo rewakes"), "asyncRewake", true)]}],
        "Stop": [{"hooks": [
            names("stop"), post, command(facts), with(logs("no call"), "if", "Bash"),
            with(command("echo bash ${BASH_VERSION:+is}"), "shell", "bash"),
            exec(&["${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR", "${OWN}"]),
        ]}],
        "StopFailure": (["rate_limit", "rate_limit,unknown", "rate_limit|unknown"].map(matched)),
        "SessionEnd": [{"hooks": [names("end"), command("echo began; sleep 4; echo ended"), with(command("sleep 3; echo in time"), "timeout", 9)]}],
    })
}

fn replay_equals_live(version: &str, project: &Project) -> String {
    let run = ["run", "forms.toml", "--sandbox", "strict", "--traces", "traces", "--claude", version];
    project.probe(&[&run[..], &["--tracker", "tracker.toml", "--json", "live.json"]].concat()).exits(0);
    project.probe(&["check", "--tracker", "tracker.toml", "--scenario", "forms", "--json", "replay.json"]).exits(0);
    let [live, replay] = ["live.json", "replay.json"].map(|file| project.json(file)["cases"][0]["judgement"].clone());
    let last = |judgement: &Value| judgement["words"][4].as_str().unwrap().to_owned();
    let diff = similar::TextDiff::from_lines(last(&live), last(&replay)).unified_diff().context_radius(0).to_string();
    assert_eq!(diff, "", "live (-) and replay (+) on {version}");
    assert!(!replay["doubts"].to_string().contains("handler"), "{}", replay["doubts"]);
    last(&live)
}

fn holds_on(version: &str) {
    let project = Project::new();
    project.write("forms.toml", SCENARIO).write("server.py", SERVER);
    project.probe(&["run", "forms.toml", "--sandbox", "strict", "--claude", version, "--update"]).exits(0);

    project.write("tracker.toml", format!("hooks = 'settings.json'{TRACKER}"));
    project.write("settings.json", json!({"env": {"SET": "set"}, "hooks": forms()}).to_string());
    let log = replay_equals_live(version, &project);
    assert!(log.contains("socket /work/src set") && log.contains("in time") && !log.contains("ended"), "{log}");

    let of_plugin = command("env | grep PLUGIN; test -d $CLAUDE_PLUGIN_DATA && echo has data");
    let inline = json!({"Stop": [{"hooks": [of_plugin, exec(&["${CLAUDE_PLUGIN_DATA}", "${user_config.word}"])]}]});
    let option = json!({"type": "string", "title": "Word", "description": "Any word"});
    let manifest = json!({"name": "my.tracker", "userConfig": {"word": option}, "hooks": [inline, "./more.json"]});
    project.write("plugin/.claude-plugin/plugin.json", manifest.to_string());
    let slow = with(command("sleep 3; echo ended"), "timeout", 6);
    project.write(
        "plugin/more.json",
        json!({"hooks": {"SessionEnd": [{"hooks": [slow, command("echo began")]}]}}).to_string(),
    );
    project.write("tracker.toml", format!("plugin = 'plugin'\nuser_config.word = 'chosen'{TRACKER}"));
    let log = replay_equals_live(version, &project);
    assert!(log.contains("has data") && log.contains("-inline chosen") && log.contains("began"), "{log}");
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn on_2_1_159() {
    holds_on("2.1.159");
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn on_2_1_237() {
    holds_on("2.1.237");
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn on_2_1_259() {
    holds_on("2.1.259");
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn on_2_1_358() {
    holds_on("2.1.358");
}

#[test]
fn a_rule_that_takes_a_shell_s_parser_is_left_to_a_live_run() {
    let mut hooks = plain_hooks();
    hooks["PermissionRequest"] =
        on(json!({"type": "command", "if": "Bash(touch *)", "command": "echo blocked > ~/state"}));
    check(&with_hooks(STATE, hooks), "approved-tool-fails")
        .exits(3)
        .says("only Claude can decide whether to run PermissionRequest with if `Bash(touch *)`");
}

#[test]
fn settings_that_switch_hooks_off_are_refused() {
    let project = with_hooks(STATE, plain_hooks());
    project.write("hooks.json", json!({"disableAllHooks": true, "hooks": plain_hooks()}).to_string());
    check(&project, "plain-turn").exits(2).says("disableAllHooks");
}
