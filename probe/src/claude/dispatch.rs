//! What a release gives a hook. Much of it is learnt from the recording of one scenario.

use hookstate::Envelope;
use hookstate::recording::Recording;
use serde::{Deserialize, Serialize};
use std::time::Duration;

pub const SCENARIO: &str = "hook-dispatch";
/// Claude gives this to every hook.
pub const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
/// What a `SessionEnd` handler gets, unless it is in a settings file and has a longer `timeout`.
pub const AT_SESSION_END: Duration = Duration::from_millis(1500);

const WITH_AN_ENV_FILE: &[&str] = &["SessionStart", "Setup", "CwdChanged", "FileChanged"];
const CANNOT_BLOCK: &str = "SessionStart Setup SessionEnd Notification SubagentStart PostToolUse PostToolUseFailure \
    PermissionDenied StopFailure Interrupt PostCompact CwdChanged FileChanged InstructionsLoaded DirectoryAdded \
    WorktreeRemove PostModelSwitch";

pub fn exit_2_blocks(event: &str) -> bool {
    CANNOT_BLOCK.split_whitespace().all(|name| name != event)
}

pub fn posts(event: &str) -> bool {
    !matches!(event, "SessionStart" | "Setup")
}

/// Whether its handlers run beside a dialog, and so may wait for a human themselves.
pub fn opens_a_dialog(event: &str) -> bool {
    matches!(event, "PermissionRequest" | "Elicitation")
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dispatch {
    /// Each is an event and `NAME=value`, with the recording's placeholders.
    variables: Vec<(String, String)>,
    /// Whether `Edit,Bash` is a list of names. `None` is not known.
    pub commas: Option<bool>,
    /// Whether a hyphen makes a list of names a regular expression.
    pub hyphens: Option<bool>,
}

/// By its command line: whether a child of Claude's is the Bash tool's shell, or what keeps a Mac awake.
pub fn is_claude_s_own(command: &str) -> bool {
    command.contains("pwd -P >") || command.starts_with("caffeinate")
}

impl Dispatch {
    pub fn learn(recording: &Recording) -> Dispatch {
        let printed = recording.hooks().filter_map(|hook| hook["tool_response"]["stdout"].as_str());
        let lines: Vec<_> = printed.flat_map(str::lines).filter_map(|line| line.split_once(' ')).collect();
        let fired = |name| Some(lines.contains(&("matcher", name)));
        let variables = lines.iter().map(|(event, variable)| ((*event).to_owned(), (*variable).to_owned())).collect();
        Dispatch { variables, commas: fired("commas"), hyphens: fired("hyphens") }
    }

    /// For a release that is later than this one, and earlier than `next` if there is one.
    pub fn before(self, next: Option<&Dispatch>) -> Dispatch {
        let agreed =
            |this: Option<bool>, later: Option<Option<bool>>| this.filter(|_| later.is_none_or(|it| it == this));
        Dispatch {
            commas: agreed(self.commas, next.map(|next| next.commas)),
            hyphens: agreed(self.hyphens, next.map(|next| next.hyphens)),
            variables: self.variables,
        }
    }

    /// For a hook as it is recorded. The values hold placeholders, but for the id of Claude's process.
    pub fn variables(&self, hook: &serde_json::Value, version: &str, pid: u32) -> Vec<(String, String)> {
        let (envelope, effort) = (Envelope::new(hook), hook["effort"]["level"].as_str());
        let goes_on = matches!(envelope.text("reason"), Some("clear" | "resume"));
        let like = match effort {
            _ if WITH_AN_ENV_FILE.contains(&envelope.event()) => "SessionStart",
            _ if envelope.event() == "SessionEnd" && !goes_on => "SessionEnd",
            Some(_) => "PreToolUse",
            None => "UserPromptSubmit",
        };
        let value = |name: &str, value: &str| match effort.filter(|_| name == "CLAUDE_EFFORT") {
            Some(effort) => effort.to_owned(),
            None => value
                .replace("(session)", envelope.session().unwrap_or_default())
                .replace("(version)", &version.replace('.', "-"))
                .replace("(pid)", &pid.to_string()),
        };
        let own = self.variables.iter().filter(|(event, _)| event == like).filter_map(|(_, it)| it.split_once('='));
        own.map(|(name, text)| (name.to_owned(), value(name, text))).collect()
    }
}
