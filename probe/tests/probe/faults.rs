//! A program that misbehaves where Claude would be. It never stands in for Claude's behaviour.

use crate::support::{CLAUDE, NEWEST, Outcome, PROBE, Project, names_in, scenario};

const FAKE: &str = r#"
rule=$(printf '─%.0s' {1..100})
case "$*" in *--version*) echo 9.9.9; exit;; esac
if grep -q ProbeListsEvents ~/.claude/settings.json; then
  printf '%s\n Settings Warning\n Valid events: Stop, BrandNew, WorktreeCreate\n ❯ 1. Continue\n' "$rule"; exec sleep 60
fi
hook() { sh -c "$(grep -o '"BrandNew":[^]]*' ~/.claude/settings.json | cut -d'"' -f8)"; }
post() { exec 3<>"/dev/tcp/127.0.0.1/${ANTHROPIC_BASE_URL##*:}"; printf 'POST %s HTTP/1.1\r\ncontent-length: %s\r\n\r\n%s' "$@" >&3; }
printf '\033[?2004h%s\n❯ \n%s\n' "$rule" "$rule"
case $FAULT in
  crash) kill -SEGV $$;;
  hang) stty -echo;;
  flood) yes "$rule";;
  disagree) mkdir -p ~/.claude/sessions; echo '{"status": "busy"}' > ~/.claude/sessions/$$.json;;
  huge-hook) head -c 9000000 /dev/zero | hook;;
  deep-hook) printf '{"a":%.0s' {1..1000} | hook;;
  huge-request) post /v1/messages 99999999999 '';;
  strange-request) post /v9/other 2 '{}';;
  long-event) printf '{"hook_event_name": "BrandNew", "text": "%5000s"}' | hook;;
  new-event) echo '{"hook_event_name": "BrandNew", "new_field": [1]}' | hook;;
esac
exec sleep 60
"#;

fn project_with(faults: &[&str]) -> Project {
    let project = Project::new();
    project.script("fake", FAKE);
    for fault in faults {
        let step = match *fault {
            "hang" => "{ prompt = 'hi' }, { wait = 'idle' }",
            "flood" => "{ quiet = '60s' }",
            _ => "{ wait = 'idle' }",
        };
        project.write(&format!("{fault}.toml"), format!("steps = [{step}]\nclaude.env.FAULT = '{fault}'"));
    }
    project
}

fn run(project: &Project) -> Outcome {
    project.probe(&[
        "run",
        "*.toml",
        "--claude",
        "./fake",
        "--sandbox",
        "strict",
        "--update",
        "--traces",
        "traces",
        "--json",
        "report.json",
    ])
}

#[test]
fn each_fault_costs_one_scenario_and_a_finding_outranks_doubt() {
    let project = project_with(&[
        "crash",
        "hang",
        "flood",
        "disagree",
        "huge-hook",
        "deep-hook",
        "huge-request",
        "strange-request",
        "none",
    ]);
    run(&project)
        .exits(1)
        .says("crash on 9.9.9: awaited idle, but Claude ended with SIGSEGV")
        .says("Claude stayed idle and did not react")
        .says("Claude floods the terminal")
        .says("the screen shows idle while Claude's status file says \"busy\"")
        .says("past the limit of 8 MiB for a hook payload")
        .says("recursion limit exceeded")
        .says("past the limit of 16 MiB for a request body")
        .says("does not recognise: POST /v9/other")
        .says("0 passed, 1 failed, 1 written, 7 could not tell");
    assert_eq!(names_in(&project.path("recordings/9.9.9")), ["none.jsonl"]);
    assert!(project.json("report.json")["memory"].as_u64().unwrap() < 100_000_000);
}

#[test]
fn an_event_that_probe_has_never_heard_of_is_registered_and_kept() {
    let project = project_with(&["new-event"]);
    run(&project).exits(0);
    let recording = project.read("recordings/9.9.9/new-event.jsonl");
    assert!(
        recording.contains(r#""events":["BrandNew","Stop"]"#)
            && recording.contains(r#"{"hook_event_name":"BrandNew","new_field":[1]}"#)
    );
    project.write("new-event.toml", "steps = [{ wait = 'idle', expect = 'BrandNew' }]\nclaude.env.FAULT = 'new-event'");
    run(&project).exits(0);
}

#[test]
fn a_program_that_is_not_claude_is_no_verdict() {
    let project = project_with(&["none"]);
    project.script("fake", "echo 'not what you think'");
    run(&project).exits(3).says("did not show its version").says("not what you think");
    project.probe(&["run", "none.toml", "--claude", "./missing"]).exits(3).says("cannot use ./missing");
}

#[test]
fn a_probe_killed_in_the_middle_of_a_write_leaves_the_old_recording_whole() {
    let project = project_with(&["long-event"]);
    project.write("recordings/9.9.9/long-event.jsonl", "old");
    // The limit on file size kills it partway through the recording.
    let script = "ulimit -c 0 -f 2; exec \"$0\" run long-event.toml --claude ./fake --sandbox strict --update";
    assert_eq!(Outcome::of(project.command("bash").args(["-c", script, PROBE])).code, None);
    assert_eq!(project.read("recordings/9.9.9/long-event.jsonl"), "old");

    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| run(&project).exits(0)))));
    assert!(project.read("recordings/9.9.9/long-event.jsonl").parse::<hookstate::recording::Recording>().is_ok());
}

#[test]
#[ignore = "needs ip; .ci/run runs it"]
fn a_full_disk_leaves_the_old_recording_whole() {
    let project = Project::new();
    project.write("plain-turn.toml", std::fs::read(scenario("plain-turn")).unwrap());
    let script = format!(
        "mkdir full; mount -t tmpfs -o size=4k none full; mkdir full/{NEWEST}; echo old > full/{NEWEST}/plain-turn.jsonl
        \"$PROBE\" run plain-turn.toml --claude \"$CLAUDE\" --recordings full --update || echo \"exit $?\"
        ls -A full/{NEWEST}; cat full/{NEWEST}/*"
    );
    let outcome = Outcome::of(project.in_namespaces(&script).env("CLAUDE", &*CLAUDE)).says("No space left on device");
    assert_eq!(outcome.stdout, "exit 3\nplain-turn.jsonl\nold\n");
}
