//! Which hooks a handler's `matcher` and `if` let through. `None` is for what only Claude can decide.

use super::dispatch::Dispatch;
use hookstate::Envelope;
use serde_json::Value;

/// The payload field that each event's matcher is held against. Other events ignore their matcher.
const SUBJECTS: &[(&str, &str)] = &[
    ("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied", "tool_name"),
    ("SessionStart ConfigChange DirectoryAdded", "source"),
    ("Setup PreCompact PostCompact", "trigger"),
    ("SessionEnd Interrupt", "reason"),
    ("Notification", "notification_type"),
    ("SubagentStart SubagentStop", "agent_type"),
    ("StopFailure", "error"),
    ("InstructionsLoaded", "load_reason"),
    ("Elicitation ElicitationResult", "mcp_server_name"),
    ("UserPromptExpansion", "command_name"),
];

/// Claude looks past these to the command that they run.
const WRAPPERS: &[&str] =
    &["timeout", "time", "nice", "nohup", "stdbuf", "env", "xargs", "command", "builtin", "noglob"];

/// Plain names, alone or in a list, match exactly. Anything else is a regular expression of JavaScript's.
pub fn matches(matcher: &str, hook: &Value, release: &Dispatch) -> Option<bool> {
    let hook = Envelope::new(hook);
    let field = SUBJECTS.iter().find(|(names, _)| names.split(' ').any(|name| name == hook.event()));
    let Some(subject) = field.and_then(|(_, field)| hook.text(field)).filter(|_| !matches!(matcher, "" | "*")) else {
        return Some(true);
    };
    // Task is the Agent tool's former name.
    let names = [subject].into_iter().chain((subject == "Agent").then_some("Task"));
    let as_list = names.clone().any(|name| matcher.split(['|', ',']).any(|listed| listed.trim() == name));
    let as_pattern = || regress::Regex::new(matcher).is_ok_and(|it| names.clone().any(|name| it.find(name).is_some()));
    let is_list = |letter: char| match letter {
        ',' | ' ' | '-' if hook.event() == "StopFailure" => Some(false),
        ',' | ' ' => release.commas,
        '-' => release.hyphens.map(|makes_a_pattern| !makes_a_pattern),
        _ => Some(letter.is_ascii_alphanumeric() || matches!(letter, '_' | '|')),
    };
    let letters: Vec<_> = matcher.chars().map(is_list).collect();
    match (letters.contains(&Some(false)), letters.contains(&None)) {
        (true, _) => Some(as_pattern()),
        (false, true) => Some(as_list).filter(|listed| *listed == as_pattern()),
        (false, false) => Some(as_list),
    }
}

/// A handler's `if` is a permission rule, `Tool` or `Tool(pattern)`, and holds only for tool events.
pub fn rule_holds(rule: &str, hook: &Value) -> Option<bool> {
    let (named, pattern) = rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, "*"));
    let tool = Envelope::new(hook).tool();
    let edits = |name| matches!(name, "Edit" | "Write" | "NotebookEdit");
    match named {
        _ if tool.is_empty() => Some(false),
        _ if named == tool && pattern == "*" => Some(true),
        "Bash" if tool == "Bash" => command_fits(pattern, hook["tool_input"]["command"].as_str()?),
        // Paths have rules of their own, and a rule can name a tool's family, server or former name.
        _ if named == tool || (edits(named) && edits(tool)) || (named, tool) == ("Task", "Agent") => None,
        _ if named.contains('*') || tool.starts_with(&format!("{named}__")) => None,
        _ => Some(false),
    }
}

/// Only for plain words, against plain words that may end in a wildcard. Claude has a shell's parser for the rest.
fn command_fits(pattern: &str, command: &str) -> Option<bool> {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "._/-".contains(c));
    let prefix = pattern.strip_suffix(" *").or(pattern.strip_suffix(":*"));
    let [wanted, words] = [prefix.unwrap_or(pattern), command].map(|text| text.split(' ').collect::<Vec<_>>());
    let decided = wanted.iter().chain(&words).all(|word| is_plain(word)) && !WRAPPERS.contains(&words[0]);
    decided.then(|| if prefix.is_some() { words.starts_with(&wanted) } else { words == wanted })
}
