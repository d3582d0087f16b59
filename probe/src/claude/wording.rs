//! The dialogs that probe knows, and so may answer. A new one needs one line here.

use super::rows::{cells, comparable, is_rule};
use crate::scenario::Dialogs;

/// Who opened a dialog, which decides what it says of the state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Claude asks, and cannot go on without the answer.
    #[default]
    Question,
    /// An MCP server asks, in the middle of a call.
    Server,
    /// The user opened it, and a turn goes on behind it.
    Panel,
    /// The user asked to leave, and Claude asks what becomes of its work.
    Exit,
}

/// Known by the first row alone, because these words turn up inside other dialogs too.
const TITLES: &[(&str, Role, &[&str])] = &[
    ("exit", Role::Exit, &["Background work is running", "Exiting worktree session"]),
    ("add-dir", Role::Panel, &["Add directory to workspace", "Adding a new directory:"]),
    ("agents", Role::Panel, &["Agents"]),
    ("auto-mode-setup", Role::Panel, &["Teach auto mode about your environment?"]),
    ("autocompact", Role::Panel, &["Auto-compact window"]),
    ("diff", Role::Panel, &["Uncommitted changes"]),
    ("effort", Role::Panel, &["Effort"]),
    ("export", Role::Panel, &["Export conversation"]),
    ("fast", Role::Panel, &["↯ Fast mode"]),
    ("goal", Role::Panel, &["Goal"]),
    ("help", Role::Panel, &["Help"]),
    ("history", Role::Panel, &["Search prompts"]),
    ("hooks", Role::Panel, &["Hooks"]),
    ("ide", Role::Panel, &["Select IDE", "Connect to an IDE"]),
    ("login", Role::Panel, &["Login"]),
    ("mcp", Role::Panel, &["MCP server", "MCP servers", "Manage MCP servers"]),
    ("memory", Role::Panel, &["Memory"]),
    ("mobile", Role::Panel, &["Mobile", "Get the Claude app on your phone"]),
    ("model", Role::Panel, &["Select model"]),
    ("model-switch", Role::Panel, &["Switch model?"]),
    ("permissions", Role::Panel, &["Permissions"]),
    ("plugin", Role::Panel, &["Plugins"]),
    ("powerup", Role::Panel, &["Power-ups"]),
    ("release-notes", Role::Panel, &["Changelog"]),
    ("resume", Role::Panel, &["Resume session", "Resume Session"]),
    ("rewind", Role::Panel, &["Rewind"]),
    ("sandbox", Role::Panel, &["Sandbox"]),
    ("settings", Role::Panel, &["Settings"]),
    ("skills", Role::Panel, &["Skills"]),
    ("tasks", Role::Panel, &["Background", "Background tasks"]),
    ("theme", Role::Panel, &["Theme"]),
    ("workflows", Role::Panel, &["Dynamic workflows"]),
];

/// Known by lower-case wording anywhere in them. The first match wins.
const WORDS: &[(&str, Role, &str)] = &[
    ("unshown", Role::Question, "it shows once you send or clear"),
    ("settings-warning", Role::Question, "settings warning"),
    ("settings-warning", Role::Question, "settings error"),
    ("bypass-consent", Role::Question, "running in bypass permissions mode"),
    ("folder-trust", Role::Question, "yes, i trust this folder"),
    ("auto-mode-consent", Role::Question, "enable auto mode?"),
    ("auto-mode-unavailable", Role::Question, "auto mode can't check actions"),
    ("auto-mode-offer", Role::Question, "make auto mode your default"),
    ("question", Role::Question, "chat about this"),
    ("question", Role::Question, "type something else"),
    ("question", Role::Question, "1. submit answers"),
    ("plan", Role::Question, "would you like to proceed?"),
    ("plan", Role::Question, "exit plan mode?"),
    ("elicitation", Role::Server, "requests your input"),
    ("usage-limit", Role::Question, "stop and wait for limit to reset"),
    ("permission", Role::Question, "do you want to proceed?"),
    ("permission", Role::Question, "do you want to make this edit"),
    ("permission", Role::Question, "do you want to create"),
    ("permission", Role::Question, "do you want to overwrite"),
    ("permission", Role::Question, "do you want to allow"),
    ("permission", Role::Question, "remove this worktree?"),
    ("permission", Role::Question, "allow reads outside the working directories?"),
    ("permission", Role::Question, "allow this read outside the working directories?"),
    // These panels have no title of their own, or are taller than the screen.
    ("tasks", Role::Panel, "· x to stop"),
    ("doctor", Role::Panel, "still having issues? run /feedback"),
    ("scroll-speed", Role::Panel, "scroll to feel it"),
    ("btw", Role::Panel, "/btw "),
];

/// The name and role of the dialog with these rows. What the scenario declares comes first.
pub(super) fn identify<'a>(rows: &[&str], declared: &'a Dialogs) -> Option<(&'a str, Role)> {
    let text = comparable(&rows.join(" ")).to_lowercase();
    let says = |words: &str| text.contains(&comparable(words).to_lowercase());
    let title = title(rows);
    let declared = declared.iter().find(|(_, words)| says(&words.0)).map(|(name, _)| (name.as_str(), Role::Question));
    declared
        .or_else(|| TITLES.iter().find(|(.., titles)| titles.contains(&title)).map(|&(name, role, _)| (name, role)))
        .or_else(|| WORDS.iter().find(|(.., words)| text.contains(words)).map(|&(name, role, _)| (name, role)))
}

/// The first row of words, without the tabs, counts and remarks that may follow a title.
fn title<'a>(rows: &[&'a str]) -> &'a str {
    let first = rows.iter().find_map(|row| cells(row).find(|cell| !is_rule(cell))).unwrap_or_default();
    first.split(|c: char| c.is_ascii_digit() || matches!(c, '(' | '·')).next().unwrap_or_default().trim_end()
}
