//! Hook events: which exist, which are safe to register, and how a binary lists them.

use serde_json::{Value, json};

/// Only for checking names in scenarios. What is registered comes from the binary.
pub const KNOWN: &str = "PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit \
    UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact \
    PostCompact PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated \
    TaskCompleted Elicitation ElicitationResult ConfigChange InstructionsLoaded CwdChanged FileChanged \
    DirectoryAdded MessageDisplay PreSkillShellCommand";

/// A hook on these replaces Claude's own behaviour.
const NEVER: &[&str] = &["WorktreeCreate", "WorktreeRemove"];
/// A hook on these changes what Claude shows or when.
const OPT_IN: &[&str] = &["MessageDisplay", "FileChanged", "PreModelSwitch"];
/// Notifications that a timer sends, so that a slow machine can get them by accident.
const FROM_A_TIMER: &[&str] =
    &["permission_prompt", "idle_prompt", "elicitation_dialog", "elicitation_url_dialog", "agent_needs_input"];

/// Registering this makes Claude list its real events at start-up.
pub const BAIT: &str = "ProbeListsEvents";

pub fn to_register(available: &[String], opted_in: impl Fn(&str) -> bool) -> Vec<String> {
    let safe =
        |event: &&String| !NEVER.contains(&event.as_str()) && (!OPT_IN.contains(&event.as_str()) || opted_in(event));
    available.iter().filter(safe).cloned().collect()
}

/// The sorted names in the warning that [`BAIT`] causes.
pub fn listed(screen: &str) -> Option<Vec<String>> {
    let words: Vec<_> = screen.split_whitespace().collect();
    let list = &words[words.windows(2).position(|pair| pair == ["Valid", "events:"])? + 2..];
    let last = list.iter().position(|word| !word.ends_with(','))?;
    let mut names: Vec<_> = list[..=last].iter().map(|word| word.trim_end_matches([',', '.']).to_owned()).collect();
    names.sort();
    names.iter().all(|name| name.chars().all(|c| c.is_ascii_alphanumeric())).then_some(names)
}

/// Settings that run one shell-form command on each event, the only form that
/// every event and version takes.
pub fn settings<'a>(events: impl IntoIterator<Item = &'a str>, command: &str) -> Value {
    let entry = |event: &str| (event.to_owned(), json!([{"hooks": [{"type": "command", "command": command}]}]));
    json!({"hooks": Value::Object(events.into_iter().map(entry).collect())})
}

pub fn name(hook: &Value) -> &str {
    hook["hook_event_name"].as_str().unwrap_or("(unnamed)")
}

pub fn from_a_timer(hook: &Value) -> bool {
    name(hook) == "Notification" && FROM_A_TIMER.iter().any(|kind| hook["notification_type"] == *kind)
}

/// The event and what it is about, such as `PreToolUse(Bash)` or `sub:Stop`.
pub fn label(hook: &Value) -> String {
    let agent = if hook["agent_id"].is_string() && !name(hook).starts_with("Subagent") { "sub:" } else { "" };
    let about = ["tool_name", "notification_type", "action", "trigger", "reason", "error"]
        .into_iter()
        .find_map(|field| hook[field].as_str());
    match about.or(hook["source"].as_str().filter(|_| name(hook) == "SessionStart")) {
        Some(about) => format!("{agent}{}({})", name(hook), crate::base::text::brief(about, 32)),
        None => format!("{agent}{}", name(hook)),
    }
}
