//! What is generated stays current, and what the docs show works.

use crate::support::{Project, repo};
use std::fs;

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
        let schema: serde_json::Value =
            serde_json::from_str(&Project::new().probe(&["schema", kind]).exits(0).stdout).unwrap();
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
