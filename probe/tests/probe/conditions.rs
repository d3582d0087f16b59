//! What `until`, `expect`, `forbid` and `measure` can and cannot say.

use crate::support::{NEWEST, Project};

#[test]
fn an_event_that_is_not_registered_is_said_to_be_so() {
    let project = Project::new();
    for key in ["until", "expect", "forbid", "measure"] {
        for (event, advice) in
            [("MessageDisplay", "add `record = [\"MessageDisplay\"]`"), ("WorktreeCreate", "on request")]
        {
            project.write("a.toml", format!("\nsteps = [{{ wait = 'idle', {key} = '{event}' }}]"));
            project.probe(&["run", "a.toml", "--claude", NEWEST]).exits(2).says(advice).says("a.toml:2");
        }
    }
}

#[test]
fn quiet_goes_on_until_its_conditions_hold() {
    let project = Project::new();
    let scenario = r#"
        replies = [{ text = "Hello." }]
        steps = [{ prompt = "hi" }, { quiet = "1ms", until = "Notification", expect = "MessageDisplay", concurrent = true }]
        [claude]
        config = { messageIdleNotifThresholdMs = 3000 }
        record = ["MessageDisplay"]"#;
    project.write("a.toml", scenario).run(&["a.toml", "--update"]).exits(0);
    let recording = project.read(&format!("recordings/{NEWEST}/a.jsonl"));
    assert!(recording.contains("idle_prompt") && recording.contains(r#"{"state":"idle","step":2,"quiet":"1ms""#));
}
