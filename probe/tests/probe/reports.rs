use crate::support::{NEWEST, Outcome, PROBE, Project, scenario};
use serde_json::{Value, json};

const HOSTILE: &str = "</script></pre><img src=x onerror=document.title=1337>]]> & @someone";

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn text_stays_text_in_junit_and_markdown() {
    let project = Project::new();
    let text = format!(
        "replies = [{{ text = '{HOSTILE}' }}]\nsteps = [{{ prompt = '{HOSTILE}' }}, {{ wait = 'idle', expect = {{ screen = '<b>never' }} }}, {{ signal = 'KILL' }}, {{ wait = 'ended' }}]"
    );
    project.write("<i>name.toml", text);
    project.run(&["<i>name.toml", "--junit", "r.xml", "--markdown", "r.md"]).exits(1);

    let parse = "import xml.etree.ElementTree as T; case = T.parse('r.xml').find('.//testcase'); print(case.get('name'), case.find('failure').text)";
    Outcome::of(project.command("python3").args(["-c", parse])).exits(0).says("<i>name").says(HOSTILE);
    let markdown = project.read("r.md");
    assert!(
        markdown.contains(r"\<i\>name")
            && markdown.lines().filter(|line| line.contains("<img")).all(|line| line.starts_with("      "))
    );
}

#[test]
fn two_shards_merged_give_the_verdicts_of_one_run() {
    let project = Project::new();
    project.recording(NEWEST, "api-error-401", |text| text).recording("2.1.259", "plain-turn", |text| text);
    let files = ["api-error-401", "background-subagent-cannot-ask", "plain-turn"].map(scenario);
    let run = |extra: &[&str]| project.run(&[&files.each_ref().map(String::as_str)[..], extra].concat());
    let whole = run(&["--json", "whole.json"]).exits(1).says("1 passed, 1 failed (field-added), 1 skipped");
    run(&["--shard", "1/2", "--json", "1.json"]).exits(1);
    run(&["--shard", "2/2", "--json", "2.json"]).exits(0);
    let merged =
        project.probe(&["merge", "2.json", "1.json", "--json", "merged.json", "--html", "merged.html"]).exits(1);
    assert_eq!(merged.stdout, whole.stdout);
    let verdicts = |file| -> Vec<Value> {
        let verdict = |case: &Value| json!([case["scenario"], case["status"], case["findings"], case["judgement"]]);
        project.json(file)["cases"].as_array().unwrap().iter().map(verdict).collect()
    };
    assert_eq!(verdicts("merged.json"), verdicts("whole.json"));
    assert!(project.read("merged.html").contains("Claude Code"));
    project.probe(&["merge", "2.json"]).exits(3).says("shard 1/2 is missing");
    project.probe(&["merge", "1.json", "2.json", "1.json"]).exits(2).says("in two of the reports");
}

#[test]
fn one_issue_is_opened_updated_and_closed_but_never_on_doubt() {
    let project = Project::new();
    project
        .script("bin/gh", r#"if [ "$2" = list ]; then echo "$OPEN"; else echo "$1 $2 $3" >> calls; cat >> body; fi"#);
    project.probe(&["diff", "2.1.259", NEWEST, "--json", "drift.json"]).exits(1);
    project.probe(&["diff", NEWEST, NEWEST, "--json", "clean.json"]).exits(0);
    project.write("doubt.json", project.read("clean.json").replacen("\"passed\"", "\"could-not-tell\"", 1));
    let calls = |report: &str, open: &str| {
        project.write("calls", "");
        Outcome::of(project.with_bin(PROBE).args(["issue", report]).env("OPEN", open)).exits(0);
        project.read("calls")
    };
    let one = r#"[{"number": 7}]"#;
    assert_eq!(calls("drift.json", "[]"), "label create probe-drift\nissue create --label\n");
    assert!(project.read("body").contains("Interrupt hook added"));
    assert_eq!(calls("drift.json", one), "issue edit 7\n");
    assert_eq!(calls("clean.json", one), "issue close 7\n");
    assert_eq!(calls("clean.json", "[]") + &calls("doubt.json", one) + &calls("doubt.json", "[]"), "");
}
