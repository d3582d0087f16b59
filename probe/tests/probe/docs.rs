//! What is generated stays current, and what the docs show works.

use crate::support::{CLAUDE, NEWEST, Project, repo};
use serde_json::Value;
use std::{collections::BTreeSet, fs};

#[test]
fn the_catalogue_is_current() {
    let generated = Project::new().probe(&["catalogue"]).exits(0).stdout;
    assert!(
        generated == fs::read_to_string(repo("docs/catalogue.md")).unwrap(),
        "run: cargo run -- catalogue > docs/catalogue.md"
    );
}

#[test]
fn the_scenario_reference_names_every_key() {
    for (kind, pages) in [("scenario", &["scenarios", "model", "screens", "headless"][..]), ("tracker", &["trackers"])]
    {
        let schema: Value = serde_json::from_str(&Project::new().probe(&["schema", kind]).exits(0).stdout).unwrap();
        let page: String = pages.iter().flat_map(|page| fs::read_to_string(repo(&format!("docs/{page}.md")))).collect();
        let words: Vec<_> = page.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let tables = schema["definitions"]
            .as_object()
            .unwrap()
            .values()
            .chain([&schema])
            .filter_map(|table| table["properties"].as_object());
        tables
            .flat_map(|keys| keys.keys())
            .for_each(|key| assert!(words.contains(&key.as_str()), "the {kind} key `{key}` is not documented"));
    }
}

#[test]
fn every_event_and_tool_that_the_newest_version_has_is_in_one_of_its_recordings() {
    let project = Project::new();
    let turn = r#"replies = [{ text = "Hi." }]
        steps = [{ prompt = "hi" }, { wait = "idle" }]
        [claude]"#;
    // With tool search on, a request names only the tools that are loaded.
    let setups = [("search", ""), ("all", "env.ENABLE_TOOL_SEARCH = 'false'")];
    let mut had = BTreeSet::new();
    for (name, setup) in setups {
        project.write(&format!("{name}.toml"), format!("{turn}\n{setup}"));
        project.run(&[&format!("{name}.toml")]).says("No recording yet");
        for line in project.read(&format!("traces/{NEWEST}/{name}.trace.jsonl")).lines() {
            let line: Value = serde_json::from_str(line).unwrap();
            let tools = line["event"]["request"]["tools"].as_array().into_iter().flatten();
            had.extend(tools.map(|tool| tool.as_str().unwrap().to_owned()));
        }
    }
    let facts: Value = serde_json::from_slice(&fs::read(CLAUDE.with_file_name("facts.json")).unwrap()).unwrap();
    had.extend(facts["events"].as_array().unwrap().iter().map(|event| event.as_str().unwrap().to_owned()));
    assert!(["WebSearch", "ToolSearch", "WorktreeCreate"].iter().all(|name| had.contains(*name)), "{had:?}");
    // It stands for the tools that are not loaded, and cannot be called.
    had.remove("DeferredToolPlaceholder");
    for recording in hookstate::corpus::recordings().filter(|recording| recording.header.claude == NEWEST) {
        let names = recording.hooks().flat_map(|hook| [&hook["hook_event_name"], &hook["tool_name"]]);
        names.filter_map(Value::as_str).for_each(|name| _ = had.remove(name));
    }
    assert_eq!(had, BTreeSet::new());
}

#[test]
fn the_help_has_every_command_in_a_group() {
    let project = Project::new();
    let (help, script) = (project.probe(&["--help"]).exits(0), project.probe(&["completions", "fish"]).stdout);
    let listed =
        script.lines().filter(|line| line.contains("needs_command")).filter_map(|line| line.split_once("-a \""));
    let commands: Vec<_> = listed.filter_map(|(_, rest)| rest.split('"').next()).filter(|it| *it != "help").collect();
    assert!(commands.contains(&"check"), "{script}");
    commands.iter().fold(help.says("Test a tracker:"), |help, command| help.says(&format!("\n  {command} ")));
}
