//! Which hooks a handler's `matcher` and `if` let through.

use hookstate::Envelope;
use regex_lite::Regex;
use serde_json::Value;

/// The payload field that each event's matcher is held against. Other events ignore their matcher.
const SUBJECTS: &[(&str, &str)] = &[
    ("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied", "tool_name"),
    ("SessionStart ConfigChange", "source"),
    ("Setup PreCompact PostCompact", "trigger"),
    ("SessionEnd Interrupt", "reason"),
    ("Notification", "notification_type"),
    ("SubagentStart SubagentStop", "agent_type"),
    ("StopFailure", "error"),
    ("InstructionsLoaded", "load_reason"),
    ("Elicitation ElicitationResult", "mcp_server_name"),
    ("UserPromptExpansion", "command_name"),
];

/// Plain names, alone or in a list, match exactly. Anything else is a regular expression.
pub fn matches(matcher: &str, hook: &Value) -> bool {
    let field = SUBJECTS.iter().find(|(names, _)| names.split(' ').any(|name| name == Envelope::new(hook).event()));
    let Some(subject) =
        field.and_then(|(_, field)| Envelope::new(hook).text(field)).filter(|_| !matches!(matcher, "" | "*"))
    else {
        return true;
    };
    if matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_|,- ".contains(c)) {
        // Task is the Agent tool's former name.
        matcher.split(['|', ',']).any(|name| name.trim() == subject || (name, subject) == ("Task", "Agent"))
    } else {
        Regex::new(matcher).is_ok_and(|pattern| pattern.is_match(subject))
    }
}

/// A handler's `if` is a permission rule, `Tool` or `Tool(pattern)`, and holds only for tool events.
pub fn rule_holds(rule: &str, hook: &Value) -> bool {
    let (tool, pattern) = rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, "*"));
    let argument = super::classifier::mention(&hook["tool_input"]);
    let fits = |pattern: glob::Pattern| argument.split(['&', ';', '|']).any(|command| pattern.matches(command.trim()));
    Envelope::new(hook).tool() == tool && glob::Pattern::new(&pattern.replace(":*", "*")).is_ok_and(fits)
}
