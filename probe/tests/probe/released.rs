//! Files that commit 3a40447 wrote.

use crate::support::{Project, repo};
use serde_json::Value;

fn released(path: &str) -> String {
    repo(&format!("probe/tests/released/{path}"))
}

#[test]
fn its_scenarios_match_its_recordings_live_with_the_same_digests() {
    let (scenarios, recordings) = (glob::Pattern::escape(&released("scenarios")) + "/*.toml", released("recordings"));
    Project::new().run(&[&scenarios, "--recordings", &recordings]).exits(0).says("8 passed, 0 failed").omits("changed");
}

#[test]
fn its_recordings_open_whole() {
    let pattern = glob::Pattern::escape(&released("recordings")) + "/*/*.jsonl";
    let texts = glob::glob(&pattern).unwrap().map(|path| std::fs::read_to_string(path.unwrap()).unwrap());
    let whole = texts.filter(|text| text.parse::<hookstate::recording::Recording>().unwrap().to_string() == *text);
    assert_eq!(whole.count(), 9);
    Project::new().probe(&["check", "--recordings", &released("recordings")]).exits(0).says("9 passed").omits("Stale");
}

/// The path of every key, with array indices left out.
fn keys(value: &Value, path: &str) -> Vec<String> {
    let fields = value.as_object().into_iter().flatten().map(|(key, field)| (format!("{path}.{key}"), field));
    let items = value.as_array().into_iter().flatten().map(|item| (path.to_owned(), item));
    fields.chain(items).flat_map(|(path, inner)| keys(inner, &path).into_iter().chain([path])).collect()
}

#[test]
fn its_json_report_is_read_and_every_key_of_it_is_still_written() {
    let project = Project::new();
    project
        .probe(&["merge", &released("report.json")])
        .exits(1)
        .says("Interrupt hook added")
        .says("is new to the binary");
    let diff =
        |old, new, file| project.probe(&["diff", old, new, "--recordings", &released("recordings"), "--json", file]);
    diff("2.1.159", "2.1.358", "now.json").exits(1);
    let old: Value = serde_json::from_str(&std::fs::read_to_string(released("report.json")).unwrap()).unwrap();
    let written = keys(&project.json("now.json"), "");
    assert_eq!(keys(&old, "").into_iter().filter(|key| !written.contains(key)).collect::<Vec<_>>(), [""; 0]);
}
