use crate::input::At;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// How Claude Code is started.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    pub mode: Mode,
    /// `false` leaves the folder-trust dialog to the scenario.
    pub trusted: Option<bool>,
    pub auth: Auth,
    /// Runs Claude with no terminal, over the JSON stream, as the Agent SDK does.
    pub headless: bool,
    /// Further arguments. With `-p`, Claude runs once, with no terminal.
    pub args: Vec<String>,
    /// Further environment variables.
    pub env: BTreeMap<String, String>,
    /// Merged into the user settings. Its hooks run beside the recorder.
    pub settings: Map<String, Value>,
    /// A settings file to run with. Paths start at the scenario's folder.
    pub settings_file: Option<At<String>>,
    /// A plugin's folder to run with.
    pub plugin: Option<At<String>>,
    /// Where hooks expect a file or folder ("~/…" or "{{work}}/…"), and where it really is.
    pub links: BTreeMap<String, At<String>>,
    /// Merged into .claude.json.
    pub config: Map<String, Value>,
    /// Opt-in events to record: MessageDisplay, FileChanged, PreModelSwitch, WorktreeCreate, WorktreeRemove.
    pub record: Vec<At<String>>,
    /// Adds probe's MCP server, with the tools mcp__probe__echo and mcp__probe__ask.
    pub mcp: bool,
    /// Dialogs that probe does not know: a name for each, and wording that identifies it.
    pub dialogs: Dialogs,
}

pub type Dialogs = BTreeMap<String, Wording>;

/// Words that identify a dialog. Case and line breaks do not matter.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Wording(pub String);

impl TryFrom<String> for Wording {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() {
            return Err("empty wording would match every dialog; give words that only this one shows");
        }
        Ok(Wording(text))
    }
}

/// The permission mode. `unset` passes none, and leaves it to Claude's own default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    #[default]
    Default,
    AcceptEdits,
    Auto,
    BypassPermissions,
    DontAsk,
    Plan,
    Unset,
}

/// Which made-up credential Claude gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Auth {
    #[default]
    Key,
    Subscription,
}
