//! Hook events: which exist, which are safe to register, and how a binary lists them.

use crate::scenario::{Condition, Scenario, Setup};
use hookstate::{Envelope, recording::Line};
use serde_json::{Value, json};

/// Only for checking names in scenarios. What is registered comes from the binary.
pub const KNOWN: &str = "PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit \
    UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact \
    PostCompact PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated \
    TaskCompleted Elicitation ElicitationResult ConfigChange InstructionsLoaded CwdChanged FileChanged \
    DirectoryAdded MessageDisplay PreSkillShellCommand WorktreeCreate WorktreeRemove";

/// A hook on these changes what Claude shows or when. On the last two it takes over Claude's own job.
const OPT_IN: &[&str] = &["MessageDisplay", "FileChanged", "PreModelSwitch", "WorktreeCreate", "WorktreeRemove"];
/// Notifications that a timer sends, so that a slow machine can get them by accident.
const FROM_A_TIMER: &[&str] =
    &["permission_prompt", "idle_prompt", "elicitation_dialog", "elicitation_url_dialog", "agent_needs_input"];

/// Registering this makes Claude list its real events at start-up.
pub const BAIT: &str = "ProbeListsEvents";

/// Why a run with this set-up does not hear of `event`, and what to write.
fn unheard(event: &str, setup: &Setup) -> Option<String> {
    (OPT_IN.contains(&event) && !setup.record.iter().any(|name| **name == event)).then(|| {
        format!("`{event}` exists, but is only registered on request; add `record = [\"{event}\"]` under [claude]")
    })
}

pub fn to_register(available: &[String], setup: &Setup) -> Vec<String> {
    available.iter().filter(|event| unheard(event, setup).is_none()).cloned().collect()
}

/// Refuses to name an event that the run would not hear of: it would seem not to come, whatever Claude did.
pub fn check_heard(scenario: &Scenario) -> anyhow::Result<()> {
    let mut named = scenario.steps.iter().flat_map(|step| {
        step.conditions().into_iter().filter_map(Condition::event).map(|event| (event, step.span.clone()))
    });
    named.try_for_each(|(event, span)| {
        unheard(event, &scenario.setup).map_or(Ok(()), |cause| Err(scenario.source.error(span, cause)))
    })
}

/// The sorted names in the warning that [`BAIT`] causes.
pub fn listed(screen: &str) -> Option<Vec<String>> {
    let words: Vec<_> = screen.split_whitespace().collect();
    let list = &words[words.windows(2).position(|pair| pair == ["Valid", "events:"])? + 2..];
    let last = list.iter().position(|word| !word.ends_with(','))?;
    let mut names: Vec<_> = list[..=last].iter().map(|word| word.trim_end_matches([',', '.']).to_owned()).collect();
    names.sort();
    names.iter().all(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric())).then_some(names)
}

/// Settings that run one shell-form command on each event, the only form that
/// every event and version takes.
pub fn settings<'a>(events: impl IntoIterator<Item = &'a str>, command: &str) -> Value {
    let entry = |event: &str| (event.to_owned(), json!([{"hooks": [{"type": "command", "command": command}]}]));
    json!({"hooks": Value::Object(events.into_iter().map(entry).collect())})
}

/// Whether a tool or a server decides what is inside this field, such as `tool_calls[].tool_input`.
pub fn is_free_form(path: &str) -> bool {
    matches!(path.rsplit('.').next(), Some("tool_input" | "tool_response" | "requested_schema" | "content"))
}

/// The shortest of the timers, that of an open dialog.
pub const DIALOG_TIMER: std::time::Duration = std::time::Duration::from_secs(6);

pub fn from_a_timer(hook: &Value) -> bool {
    let hook = Envelope::new(hook);
    hook.event() == "Notification" && hook.text("notification_type").is_some_and(|kind| FROM_A_TIMER.contains(&kind))
}

/// The label of a line that is a hook, of this session or of another.
pub fn label_of(line: &Line) -> Option<String> {
    Some(format!("{}{}", if line.hook().is_some() { "" } else { "other:" }, label(line.any_hook()?)))
}

/// The event and what it is about, such as `PreToolUse(Bash)` or `sub:Stop`.
pub fn label(hook: &Value) -> String {
    let hook = Envelope::new(hook);
    let event = Some(hook.event()).filter(|event| !event.is_empty()).unwrap_or("(unnamed)");
    let agent = if hook.agent().is_some() && !event.starts_with("Subagent") { "sub:" } else { "" };
    let fields = ["tool_name", "notification_type", "action", "trigger", "reason", "error"];
    match fields.into_iter().chain((event == "SessionStart").then_some("source")).find_map(|field| hook.text(field)) {
        Some(about) => format!("{agent}{event}({})", crate::base::text::brief(about, 32)),
        None => format!("{agent}{event}"),
    }
}
