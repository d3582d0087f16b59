//! Another session's hooks reach trackers, and nobody else.

use crate::support::{NEWEST, Project, repo, scenario};

const NAME: &str = "nested-session-ends-while-blocked";

#[test]
fn a_tracker_gets_a_nested_session_s_hooks_live_and_in_replay() {
    let (project, tracker) = (Project::new(), repo("examples/shell-tracker/tracker.toml"));
    let missed = "shows gone while Claude is blocked";
    let replay = |tracker| project.probe(&["check", "--tracker", tracker, "--claude", NEWEST, "--scenario", NAME]);
    replay(&tracker).exits(3).says("its async handlers can end in any order");
    let example = |file| std::fs::read_to_string(repo(&format!("examples/shell-tracker/{file}"))).unwrap();
    project.write("tracker.toml", example("tracker.toml")).script("set-state.sh", &example("set-state.sh"));
    project.write("settings.json", example("settings.json").replace(r#", "async": true"#, ""));
    replay("tracker.toml").exits(1).says(missed).says("other:SessionEnd");
    project.run(&[&scenario(NAME), "--tracker", &tracker, "--recordings", &repo("recordings")]).exits(1).says(missed);
}

#[test]
fn a_filter_and_a_closure_get_only_the_scenario_s_own() {
    let project = Project::new();
    project
        .probe(&["check", "--reducer", "tee -a fed | sed 's/.*/idle/'", "--claude", NEWEST, "--scenario", NAME])
        .exits(1);
    assert!(project.read("fed").contains("<session-1>") && !project.read("fed").contains("<session-2>"));
    let recording = hookstate::corpus::recordings().find(|recording| recording.header.scenario == NAME).unwrap();
    assert!(recording.to_string().contains("<session-2>"));
    let own = |reducer: &mut hookstate::Reducer, hook: &serde_json::Value| {
        assert_eq!(hook["session_id"], "<session-1>");
        reducer.apply(hook)
    };
    assert_eq!(recording.check(own), []);
}
