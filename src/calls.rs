use crate::envelope::Envelope;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Not;

/// One agent's unfinished tool calls, and which of them wait for a human.
///
/// `PermissionRequest` carries no id, so it is matched to the `PreToolUse`
/// with the same tool and input. The call's end is then matched by id, because
/// an answer can rewrite the input (`AskUserQuestion` does).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Calls(Vec<Call>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Call {
    id: Option<String>,
    tool: String,
    /// A hash, so that a saved state holds no file contents or secrets.
    input: String,
    pub asking: bool,
    /// No other call of its agent starts until it is over.
    #[serde(skip_serializing_if = "Not::not")]
    alone: bool,
    /// Above that of every call, of any agent, that was open when this one started.
    #[serde(skip_serializing_if = "is_zero")]
    pub rank: u64,
}

fn is_zero(rank: &u64) -> bool {
    *rank == 0
}

impl Call {
    fn new(hook: Envelope, rank: u64) -> Self {
        Call {
            id: hook.call().map(str::to_owned),
            tool: hook.tool().to_owned(),
            input: fingerprint(hook.input()),
            asking: false,
            alone: hook.event() == "PermissionRequest" && hook.asks_to_change(),
            rank,
        }
    }

    pub fn is(&self, tool: &str) -> bool {
        self.tool == tool
    }

    pub fn may_run_an_agent(&self) -> bool {
        matches!(self.tool.as_str(), "Agent" | "Task" | "Skill")
    }

    /// Whether this is a tool of that MCP server.
    pub fn is_to(&self, server: &str) -> bool {
        // A tool's name cannot hold every character that a server's can.
        let server = server.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
        self.tool.starts_with(&format!("mcp__{server}__"))
    }
}

impl Calls {
    /// Returns whether the hook was about a tool call. A call that it starts gets `rank`.
    pub fn apply(&mut self, hook: Envelope, rank: u64) -> bool {
        match hook.event() {
            "PreToolUse" => {
                self.0.retain(|call| !call.alone);
                self.0.push(Call::new(hook, rank));
            }
            "PermissionRequest" => self.ask(Call::new(hook, rank)),
            "PostToolUse" | "PostToolUseFailure" | "PermissionDenied" => self.finish(&Call::new(hook, rank)),
            // A call that a rule, a hook or the human refused has no end of its own.
            "PostToolBatch" => self.0.clear(),
            _ => return false,
        }
        true
    }

    /// A hook has come that only such a call fires, and only once its dialog is answered.
    pub fn runs(&mut self, such: impl Fn(&Call) -> bool) {
        let mut alike = self.0.iter_mut().filter(|call| call.asking && such(call));
        alike.next().into_iter().for_each(|call| call.asking = false);
    }

    fn ask(&mut self, asked: Call) {
        // Another hook may have rewritten the input; then the tool alone decides.
        let candidates = self.0.iter_mut().filter(|call| !call.asking && call.tool == asked.tool);
        match candidates.min_by_key(|call| call.input != asked.input) {
            Some(call) => (call.asking, call.alone) = (true, asked.alone),
            None => self.0.push(Call { asking: true, ..asked }),
        }
    }

    fn finish(&mut self, done: &Call) {
        let by_id = self.0.iter().position(|call| call.id.is_some() && call.id == done.id);
        let by_input = || {
            let same = |call: &Call| call.id.is_none() && call.tool == done.tool && call.input == done.input;
            self.0.iter().position(same)
        };
        if let Some(index) = by_id.or_else(by_input) {
            self.0.remove(index);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Call> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.0.iter_mut()
    }
}

/// FNV-1a. The standard hasher may change between Rust releases, and this
/// value is saved.
fn fingerprint(input: &Value) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", input.to_string().bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
