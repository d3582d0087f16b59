//! How a session starts, and its moves.

use super::dice::Dice;
use super::moves::{Move, quoted};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Plan {
    pub start: Start,
    pub moves: Vec<Move>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Start {
    /// `None` is the default mode.
    pub mode: Option<String>,
    pub headless: bool,
    /// Newer releases run every agent in the background unless told not to.
    pub foreground: bool,
    pub own_hook: Option<OwnHook>,
}

/// For a twin: a hook of the user's, which acts at set places. What it acts on is counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum OwnHook {
    /// It does not end, before that call of that tool.
    HoldsCall(String, usize),
    /// Nor before any call from that one on, whatever its tool.
    HoldsCalls(usize),
    /// It waits at the end of that batch of calls.
    HoldsBatch(usize),
    /// It ends the turn there, with no `Stop`.
    HaltsAtBatch(usize),
    RefusesPrompt(usize),
    /// From the one number to the other.
    RefusesRequests(usize, usize),
    /// Once the walk lets it. It may switch to another permission mode as it allows.
    AnswersRequest {
        number: usize,
        allows: bool,
        mode: Option<String>,
    },
}

/// The gate at which such a hook waits.
pub(super) const HOOK: &str = "hook";

impl OwnHook {
    fn setting(&self) -> String {
        let decides = |allows: bool, mode: Option<&str>| {
            let mut decision = json!({"behavior": if allows { "allow" } else { "deny" }});
            if let Some(mode) = mode {
                decision["updatedPermissions"] = json!([{"type": "setMode", "mode": mode, "destination": "session"}]);
            }
            format!(
                "echo '{}'",
                json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})
            )
        };
        let waits = format!("probe gate {HOOK}");
        let (event, matcher, first, last, deed) = match self {
            OwnHook::HoldsCall(tool, number) => ("PreToolUse", tool.as_str(), number, number, waits),
            OwnHook::HoldsCalls(first) => ("PreToolUse", "", first, &usize::from(u16::MAX), waits),
            OwnHook::HoldsBatch(number) => ("PostToolBatch", "", number, number, waits),
            OwnHook::HaltsAtBatch(number) => {
                ("PostToolBatch", "", number, number, format!("echo '{}'", json!({"continue": false})))
            }
            OwnHook::RefusesPrompt(number) => ("UserPromptSubmit", "", number, number, "exit 2".to_owned()),
            OwnHook::RefusesRequests(first, last) => ("PermissionRequest", "", first, last, decides(false, None)),
            OwnHook::AnswersRequest { number, allows, mode } => {
                ("PermissionRequest", "", number, number, format!("({waits}; {})", decides(*allows, mode.as_deref())))
            }
        };
        let command =
            quoted(&format!("echo >> ~/count; n=$(wc -l < ~/count); [ $n -lt {first} -o $n -gt {last} ] || {deed}"));
        format!(
            "settings.hooks.{event} = [{{ matcher = \"{matcher}\", hooks = [{{ type = \"command\", command = {command} }}] }}]"
        )
    }
}

impl Start {
    pub(super) fn draw(dice: &mut Dice) -> Start {
        let others = [(3, "auto"), (1, "acceptEdits"), (1, "bypassPermissions"), (1, "dontAsk"), (2, "plan")];
        let modes = others.map(|(weight, mode)| (weight, Some(mode.to_owned()))).into_iter().chain([(10, None)]);
        let mode = dice.pick(modes).flatten();
        Start { mode, headless: dice.below(4) == 0, foreground: dice.below(5) == 0, own_hook: None }
    }

    /// A scenario's tables, with what its replies and steps need.
    pub(super) fn tables(&self, needs: impl Fn(&str) -> bool) -> String {
        let allowed = [("\"probe gate", "Bash(probe gate:*)"), ("mcp__", "mcp__probe__ask")];
        let allowed: Vec<_> = allowed.into_iter().filter(|(sign, _)| needs(sign)).map(|(_, rule)| rule).collect();
        let allow = format!("settings.permissions.allow = {}", toml::Value::from(allowed.clone()));
        let mode = format!("mode = \"{}\"", self.mode.as_deref().unwrap_or_default());
        let hook = self.own_hook.as_ref().map(OwnHook::setting).unwrap_or_default();
        let claude = [
            (self.own_hook.is_some(), hook.as_str()),
            (self.mode.is_some(), mode.as_str()),
            (self.headless, "headless = true"),
            (needs("mcp__"), "mcp = true"),
            (self.foreground, "env.CLAUDE_CODE_DISABLE_BACKGROUND_TASKS = \"1\""),
            (mode.contains("bypass"), "settings.skipDangerousModePermissionPrompt = true"),
            (!allowed.is_empty(), &allow),
            (needs("rmdir"), "settings.permissions.deny = [\"Bash(rmdir:*)\"]"),
        ];
        let files = [
            (needs("notes.txt"), "\"notes.txt\" = \"Words.\""),
            (needs("tidy"), r#"".claude/skills/tidy/SKILL.md" = "---\ndescription: Tidies up\n---\nTidy up.""#),
        ];
        let home = [(needs("outside.txt"), "\"outside.txt\" = \"Words.\"")];
        let table = |(name, lines): (&str, &[(bool, &str)])| {
            let lines: String =
                lines.iter().filter(|(needed, _)| *needed).map(|(_, line)| format!("{line}\n")).collect();
            (!lines.is_empty()).then(|| format!("\n[{name}]\n{lines}"))
        };
        [("claude", &claude[..]), ("files", &files), ("home", &home)].into_iter().filter_map(table).collect()
    }
}
