//! The built-in history answers offline, and `probe collect` makes it.

use crate::support::{CLAUDE, NEWEST, Outcome, PROBE, Project, names_in, repo};
use serde_json::{Value, json};
use std::{fs, sync::LazyLock};

fn offline(project: &Project, arguments: &[&str]) -> Outcome {
    Outcome::of(project.command(PROBE).args(arguments).env("PATH", "").env("PROBE_CACHE", "no-cache"))
}

#[test]
fn it_says_since_when() {
    let project = Project::new();
    let history = |word| offline(&project, &["history", word]);
    history("Interrupt").exits(0).says("first seen on 2.1.335").says("2.1.335\n  Interrupt hook added");
    history("Stop.background_tasks").exits(0).says("2.1.145\n  Stop.background_tasks added");
    history("background_tasks").exits(0).says("first seen on 2.1.145");
    history("SessionStart").exits(0).says("first seen on 2.1.113 (the oldest release)");
    history("permission-denied").exits(0).says("Interrupt hook added").says("How it is known");
    history("monitor-wakes").exits(0).says(": not applicable");
    history("interrupt").exits(2).says("did you mean `Interrupt`");
    let answer = offline(&project, &["history", "Stop.background_tasks", "--json"]).exits(0).stdout;
    let first = &serde_json::from_str::<Value>(&answer).unwrap()["changes"][0];
    assert_eq!(json!([first["before"], first["since"], first["exact"]]), json!(["2.1.144", "2.1.145", true]));
    assert_eq!(names_in(&project.path("")), [""; 0]);
}

#[test]
fn show_diff_export_and_settings_take_any_release() {
    let project = Project::new();
    let show = |version| offline(&project, &["show", "permission-denied", "--claude", version]);
    show("2.1.334").exits(0).omits("Interrupt").omits("inferred");
    show("2.1.335").exits(0).says("Interrupt");
    // It was never published.
    show("2.1.338").exits(2).says("the nearest are of 2.1.337, 2.1.339");
    offline(&project, &["diff", "2.1.334", "2.1.335"]).exits(1).says("Interrupt hook added").omits("No recording yet");
    offline(&project, &["export", "out", "--claude", "2.1.335"]).exits(0);
    let fixture = project.json("out/2.1.335/plain-turn.json");
    assert_eq!(json!([fixture["claude"], fixture["inferred"]]), json!(["2.1.335", false]));
    offline(&project, &["settings", "--claude", "2.1.334"]).exits(0).says("StopFailure").omits("Interrupt");
}

#[test]
fn a_range_is_checked_once_for_each_behaviour_and_its_failures_are_named_by_release() {
    let project = Project::new();
    // It ignores Interrupt, which only matters once there is one.
    project.script("reducer", &format!("sed -u 's/\"Interrupt\"/\"Ignored\"/' | '{PROBE}' reduce"));
    let check = ["check", "--scenario", "permission-denied", "--claude", ">=2.1.331, <=2.1.340", "--json", "r.json"];
    project
        .probe(&[&check[..], &["--reducer", "./reducer"]].concat())
        .exits(1)
        .says("2.1.331 to 2.1.334: passes")
        .says("2.1.335 to 2.1.340: fails in permission-denied")
        .says("permission-denied step 4 on 2.1.335 to 2.1.340");
    let report = project.json("r.json");
    let (cases, all) = (report["cases"].as_array().unwrap(), report["releases"].as_array().unwrap().len());
    assert_eq!(cases.iter().map(|case| case["releases"].as_array().unwrap().len()).sum::<usize>(), all);
    assert!(cases.len() * 3 < all, "{} for {all}", cases.len());
    project.probe(&["check", "--claude", ">=9.0.0"]).exits(2).says("no known release is in the range");
    project.probe(&["check", "--claude", "2.1"]).exits(2).says("is not a version");
}

#[test]
fn the_reference_reducer_is_right_on_every_release() {
    Project::new().probe(&["check", "--claude", ">=2.1.113"]).exits(0).says(": 0 wrong, ");
}

#[test]
fn a_run_is_compared_with_the_history_of_its_own_release() {
    let run = ["run", "plain-turn", "--claude", "2.1.144", "--sandbox", "strict", "--traces", "traces"];
    Project::new().probe(&run).exits(0).omits("against the recordings");
}

#[test]
fn dialogs_that_only_some_releases_draw_or_guard_so_are_answered() {
    for (scenario, version) in [("web-fetch-fails", "2.1.140"), ("permission-while-typing", "2.1.302")] {
        let run = ["run", scenario, "--claude", version, "--sandbox", "strict", "--traces", "traces"];
        Project::new().probe(&run).exits(0).says("1 passed");
    }
}

#[test]
fn collecting_confirms_what_is_new_skips_what_is_known_and_marks_inferences() {
    LazyLock::force(&CLAUDE);
    let project = Project::new();
    let collect = |flags: &[&str]| {
        project.probe(&[&["collect", "past", "--sandbox", "strict", "--claude", "2.1.144,2.1.145"], flags].concat())
    };
    let core = ["--until", "core", "--scenario", "plain-turn,clear"];
    collect(&[&core[..], &["--shard", "2/2"]].concat()).exits(0).says("2.1.144: 1 scenario, 0 as on another release");
    assert_eq!(names_in(&project.path("past/scenarios")), ["plain-turn.jsonl"]);
    let (file, before) = ("past/scenarios/plain-turn.jsonl", project.read("past/scenarios/plain-turn.jsonl"));
    collect(&["--until", "core", "--scenario", "plain-turn"]).exits(0).omits("2.1.144:");
    assert_eq!(project.read(file), before);
    let history = |word| project.probe(&["history", word, "--from", "past"]).exits(0);
    history("Stop.background_tasks").says("2.1.145\n  Stop.background_tasks added (plain-turn)");

    // As if 2.1.143 and 2.1.146 had been seen to do what 2.1.144 does.
    let block = before.split("\n\n").find(|block| block.contains("\"on\":[\"2.1.144\"]")).unwrap();
    project.write(file, block.replace("\"on\":[\"2.1.144\"]", "\"on\":[\"2.1.143\",\"2.1.146\"]") + "\n\n");
    history("plain-turn").says("2.1.144 to 2.1.145: inferred");
    collect(&["--audit", "5"]).exits(1).says("plain-turn on 2.1.145 is not as it was inferred").says("1 of 2 inferred");

    // Its neighbours are alike, and yet it is run.
    let head = block.lines().next().unwrap().replace("]}", "],\"undriven\":\"it hung\"}");
    project.write(file, block.replace("[\"2.1.144\"]", "[\"2.1.143\",\"2.1.145\"]") + "\n\n" + &head + "\n\n");
    collect(&["--again", "--until", "core", "--scenario", "plain-turn"]).exits(0).says("2.1.144: 1 scenario");
    assert!(!project.read(file).contains("it hung"));

    project.write(file, &before[..100]);
    project.probe(&["collect", "past", "--offline"]).exits(2).says("plain-turn.jsonl: block 1");
}

#[test]
fn the_history_is_small_and_its_page_is_current() {
    let files = glob::glob(&format!("{}/**/*.jsonl", glob::Pattern::escape(&repo("probe/history")))).unwrap();
    let bytes: u64 = files.map(|file| fs::metadata(file.unwrap()).unwrap().len()).sum();
    assert!((1..15_000_000).contains(&bytes), "{bytes}");
    let project = Project::new();
    project.probe(&["history", "--markdown", "page.md"]).exits(0);
    let is_current = project.read("page.md") == fs::read_to_string(repo("docs/releases.md")).unwrap();
    assert!(is_current, "run: cargo run -- history --markdown docs/releases.md");
    project.probe(&["history", "plain-turn"]).exits(0).says(NEWEST);
}
