//! Right, wrong, blind and ambiguous.

use crate::support::{NEWEST, Outcome, PROBE, Project, repo};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::{fs, process::Stdio};

const STOP_BLOCKED: &str = "replies = [{ text = 'One.' }, { text = 'Two.', hold = true }]
steps = [{ prompt = 'hello' }, { wait = 'active', expect = 'Stop' }]
claude.settings.hooks.Stop = [{ hooks = [{ type = 'command', command = 'mkdir {{tmp}}/once 2>/dev/null || exit 0; echo again >&2; exit 2' }] }]";

fn score(right: usize, wrong: usize, blind: usize, ambiguous: usize) -> Value {
    json!({"checkpoints": right + wrong + blind + ambiguous, "right": right, "wrong": wrong, "blind": blind, "ambiguous": ambiguous})
}

fn with_tracker(map: &str, hooks: &[(&str, &str)]) -> Project {
    let block =
        hooks.iter().map(|(event, command)| (*event, json!([{"hooks": [{"type": "command", "command": command}]}])));
    let project = Project::new();
    project.write("hooks.json", json!({"hooks": Value::from_iter(block)}).to_string());
    project.write("tracker.toml", format!("hooks = 'hooks.json'\nstate.file = '~/state'\n{map}"));
    project
}

#[test]
fn every_report_counts_all_four_outcomes_and_the_readme_has_the_corpus_s() {
    let project = Project::new();
    let reports = ["--json", "r.json", "--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"];
    let some = ["check", "--claude", "2.1.259", "--scenario", "permission-denied,slow-stop-hook"];
    let line = "is right at 4 of 7 checkpoints (57%): 0 wrong, 2 blind, 1 ambiguous";
    project.probe(&[&some[..], &reports].concat()).exits(0).says(line);
    assert_eq!(project.json("r.json")["score"], score(4, 0, 2, 1));
    assert!(project.read("r.md").contains(line) && project.read("r.html").contains(line));
    assert!(project.read("r.xml").contains(r#"name="score.blind" value="2""#));

    let whole = project.probe(&["check"]).exits(0).stdout;
    let line = whole.lines().find(|line| line.starts_with("Score: ")).unwrap();
    assert!(fs::read_to_string(repo("README.md")).unwrap().contains(line), "the README lacks: {line}");
}

#[test]
fn a_state_that_no_hook_announced_is_blind_wherever_the_checkpoints_stand() {
    let project = Project::new();
    for (name, first) in [("alone", ""), ("second", "{ wait = 'idle' },")] {
        let steps = format!(
            "steps = [{first} {{ prompt = '!probe gate shell' }}, {{ wait = 'active', until = {{ held = 'shell' }} }}]"
        );
        project.write(&format!("{name}.toml"), steps);
    }
    project.run(&["*.toml", "--update", "--json", "r.json"]).exits(0).omits("hooks were enough");
    assert_eq!(project.json("r.json")["score"], score(1, 0, 2, 0));
}

#[test]
fn a_twin_is_found_and_named_also_on_a_version_that_has_no_recordings() {
    let project = Project::new();
    project.write("blocked.toml", STOP_BLOCKED);
    let both = ["blocked.toml", "--claude", "2.1.146", "--json", "r.json"];
    project.run(&[&both[..], &["--update"]].concat()).exits(0);
    let outcome = project.run(&both).exits(0);
    outcome.says("blocked:2 on 2.1.146, 2.1.358: shows idle while Claude is active; its twin plain-turn step 5");
    assert_eq!(project.json("r.json")["score"], score(0, 0, 0, 2));
    project.probe(&["show", "blocked"]).exits(0).says("ambiguous").says("plain-turn step 5");
}

#[test]
fn hooks_were_enough_is_said_only_where_a_reducer_shows_it() {
    let deaf = |event: &str, scenario: &str| {
        let reducer = format!("sed 's/\"{event}\"/\"Other\"/' | {} reduce", shlex::try_quote(PROBE).unwrap());
        Project::new().probe(&["check", "--reducer", &reducer, "--claude", NEWEST, "--scenario", scenario]).exits(1)
    };
    deaf("SessionEnd", "exit").says("hooks were enough");
    deaf("Stop", "plain-turn").omits("hooks were enough").says("marked as the exception");
    let project = Project::new();
    project.recording(NEWEST, "plain-turn", |text| {
        text.replace("\"hook_event_name\":\"Stop\"", "\"hook_event_name\":\"New\"")
    });
    project.probe(&["check"]).exits(1).says("no recorded twin excuses").omits("hooks were enough");
}

#[test]
fn a_user_s_own_mark_needs_no_twin() {
    let project = Project::new();
    let mark = r#""step":3,"ambiguous":{"allow":["ended"],"why":"mine"}"#;
    project.recording(NEWEST, "plain-turn", |text| text.replace("\"step\":3", mark));
    let reducer = "sed 's/.*UserPromptSubmit.*/ended/; s/^{.*/idle/'";
    project
        .probe(&["check", "--recordings", "recordings", "--reducer", reducer])
        .exits(0)
        .says("1 ambiguous")
        .says("mine");
}

#[test]
fn a_map_s_indistinct_states_are_counted_and_one_that_cannot_be_wrong_is_refused() {
    let check = |map: &str, hooks: &[(&str, &str)]| {
        let arguments = ["check", "--tracker", "tracker.toml", "--claude", NEWEST, "--scenario", "approved-tool-fails"];
        with_tracker(map, hooks).probe(&arguments)
    };
    let hooks = [("UserPromptSubmit", "echo busy > ~/state"), ("Stop", "echo idle > ~/state")];
    check("map.busy = ['blocked', 'active']", &hooks)
        .exits(0)
        .says("active or blocked: it shows busy at 2 checkpoints");
    let all = "map.busy = ['idle', 'active', 'blocked', 'ended']";
    check(all, &hooks[..1]).exits(2).says("cannot be wrong").says("tracker.toml:3");
    check(&format!("{all}\nmap.never = 'idle'"), &hooks[..1]).exits(2).says("cannot be wrong");
}

#[test]
fn with_repeat_a_tracker_is_judged_on_every_run() {
    // The sandbox shows this folder, so the test can change the tracker's word between two runs.
    let project = with_tracker(
        "paths = ['given']\nenv.DIR = '{{dir}}'",
        &[("SessionStart", "cat \"$DIR/given/word\" > ~/state")],
    );
    project.write("start.toml", "steps = [{ wait = 'idle' }]").run(&["start.toml", "--update"]).exits(0);
    fs::create_dir(project.path("given")).unwrap();
    let word = project.path("given/word");
    nix::unistd::mkfifo(&word, nix::sys::stat::Mode::S_IRWXU).unwrap();
    // Each reader gets one word, because the FIFO is replaced before its writer closes it.
    let mut feeder = project.command("sh");
    let mut feeder = feeder
        .args(["-c", "{ echo idle; echo active > given/next; mv given/next given/word; } > given/word"])
        .spawn()
        .unwrap();
    let outcome = project.run(&["start.toml", "--tracker", "tracker.toml", "--repeat", "2", "-j", "1"]);
    feeder.kill().and_then(|()| feeder.wait()).unwrap();
    outcome.exits(1).says("shows active while Claude is idle").says("1 wrong");
}

#[test]
fn reduce_is_the_reference_reducer_and_answers_each_line_at_once() {
    let project = Project::new();
    let filter = format!("{} reduce", shlex::try_quote(PROBE).unwrap());
    project.probe(&["check", "--claude", NEWEST, "--reducer", &filter, "--json", "filter.json"]).exits(0);
    project.probe(&["check", "--claude", NEWEST, "--json", "own.json"]).exits(0);
    assert_eq!(project.json("filter.json")["cases"], project.json("own.json")["cases"]);

    let mut reduce = project.command(PROBE).arg("reduce").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    write!(reduce.stdin.as_ref().unwrap(), "\u{feff}{{\"hook_event_name\": \"UserPromptSubmit\"}}\r\n").unwrap();
    assert_eq!(BufReader::new(reduce.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "active");
    assert!(reduce.wait().unwrap().success());
    let input = fs::File::open(project.write("input", "{}\n\n[1]\n").path("input")).unwrap();
    Outcome::of(project.command(PROBE).arg("reduce").stdin(input)).exits(2).says("line 3: not a JSON object");
}

#[test]
fn show_prints_what_was_measured() {
    let outcome = Project::new().probe(&["show", "auto-rules-with-defaults", "--claude", "2.1.259,2.1.358"]).exits(0);
    outcome
        .says("measured: '$defaults' sent to the classifier: no")
        .says("measured: '$defaults' sent to the classifier: yes");
}
