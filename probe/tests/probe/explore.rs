//! `probe explore` on the real binary.

use crate::support::{CLAUDE, NEWEST, Outcome, PROBE, Project, eventually, names_in};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use std::process::Command;
use std::{fs::File, sync::LazyLock};

/// A filter that takes a dialog for work.
fn never_blocked() -> String {
    format!("{} reduce | sed -u s/blocked/active/", shlex::try_quote(PROBE).unwrap())
}

fn explore(project: &Project, arguments: &[&str]) -> Command {
    LazyLock::force(&CLAUDE);
    let mut command = project.command(PROBE);
    command
        .args(["explore", "--sandbox", "strict", "--claude", NEWEST, "--traces", "traces", "--seed", "1"])
        .args(arguments);
    command
}

#[test]
fn a_miss_is_shrunk_to_a_scenario_that_run_takes_and_that_only_the_faulty_subject_fails() {
    let (project, faulty) = (Project::new(), never_blocked());
    Outcome::of(&mut explore(&project, &["--sessions", "1", "--reducer", &faulty, "--json", "r.json"]))
        .exits(1)
        .says("Seed 1")
        .says("confirmed by a second run");
    let found = &project.json("r.json")["explored"]["found"];
    assert_eq!(names_in(&project.path("explored")), ["active-while-blocked-after-Elicitation.toml"]);
    assert!(found[0]["actions"].as_u64().unwrap() <= 2, "{found}");
    let file = found[0]["file"].as_str().unwrap();
    project.run(&[file, "--update"]).exits(0).says(": 0 wrong, ");
    project.run(&[file, "--reducer", &faulty]).exits(1).says("shows active while Claude is blocked");
}

#[test]
fn shards_run_the_sessions_that_the_whole_search_runs() {
    let project = Project::new();
    let searches = [("whole.json", &[][..]), ("1.json", &["--shard", "1/2"]), ("2.json", &["--shard", "2/2"])];
    for (report, shard) in searches {
        Outcome::of(explore(&project, &["--sessions", "2", "--json", report]).args(shard));
    }
    project.probe(&["merge", "1.json", "2.json", "--json", "merged.json"]).says("2 sessions");
    let told = |name| {
        let report = project.json(name);
        let words: Vec<Value> =
            report["cases"].as_array().unwrap().iter().map(|case| case["judgement"]["words"].clone()).collect();
        (words, report["explored"]["moves"].as_u64().unwrap(), report["explored"]["reached"]["states"].clone())
    };
    assert!(told("whole.json").1 >= 16);
    assert_eq!(told("merged.json"), told("whole.json"));
}

#[test]
fn a_walk_calls_the_tools_that_a_request_only_names() {
    LazyLock::force(&CLAUDE);
    let (project, search) = (Project::new(), ["explore", "--seed", "138", "--sessions", "1", "--json", "r.json"]);
    project.probe(&[&search[..], &["--sandbox", "strict", "--claude", NEWEST, "--traces", "traces"]].concat()).exits(0);
    let pairs = project.json("r.json")["explored"]["reached"]["pairs"].to_string();
    assert!(pairs.contains("\"Elicitation"), "{pairs}");
}

#[test]
fn an_interrupted_search_keeps_what_it_has_found() {
    let (project, faulty) = (Project::new(), never_blocked());
    let mut command = explore(&project, &["--time", "30m", "-j", "1", "--reducer", &faulty]);
    let log = File::create(project.path("log")).unwrap();
    let mut search = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    eventually("a session that fails", || project.read("log").contains("shows active while").then_some(()));
    kill(Pid::from_raw(search.id().cast_signed()), Signal::SIGINT).unwrap();
    assert!(!search.wait().unwrap().success());
    assert!(project.read("log").contains("interrupted before a second run"), "{}", project.read("log"));
    project.run(&["explored/*.toml", "--update", "--reducer", &faulty]).says("shows active while Claude is blocked");
}
