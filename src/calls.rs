use crate::envelope::Envelope;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One agent's unfinished tool calls, and which of them wait for a human.
///
/// `PermissionRequest` carries no id, so it is matched to the `PreToolUse`
/// with the same tool and input. The call's end is then matched by id, because
/// an answer can rewrite the input (`AskUserQuestion` does).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Calls(Vec<Call>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Call {
    id: Option<String>,
    tool: String,
    /// A hash, so that a saved state holds no file contents or secrets.
    input: String,
    asking: bool,
}

impl Call {
    fn new(hook: Envelope, asking: bool) -> Self {
        Call {
            id: hook.call().map(str::to_owned),
            tool: hook.tool().to_owned(),
            input: fingerprint(hook.input()),
            asking,
        }
    }
}

impl Calls {
    /// Returns whether the hook was about a tool call.
    pub fn apply(&mut self, hook: Envelope) -> bool {
        match hook.event() {
            "PreToolUse" => self.0.push(Call::new(hook, false)),
            "PermissionRequest" => self.ask(hook),
            "PostToolUse" | "PostToolUseFailure" | "PermissionDenied" => self.finish(hook),
            // A call that a rule, a hook or the human refused has no end of its own.
            "PostToolBatch" => self.0.clear(),
            _ => return false,
        }
        true
    }

    fn ask(&mut self, hook: Envelope) {
        let asked = Call::new(hook, true);
        // Another hook may have rewritten the input; then the tool alone decides.
        let candidates = self.0.iter_mut().filter(|call| !call.asking && call.tool == asked.tool);
        match candidates.min_by_key(|call| call.input != asked.input) {
            Some(call) => call.asking = true,
            None => self.0.push(asked),
        }
    }

    pub fn ask_about_latest(&mut self) {
        if let Some(call) = self.0.last_mut() {
            call.asking = true;
        }
    }

    fn finish(&mut self, hook: Envelope) {
        let done = Call::new(hook, false);
        let by_id = self.0.iter().position(|call| call.id.is_some() && call.id == done.id);
        let by_input = || {
            let same = |call: &Call| call.id.is_none() && call.tool == done.tool && call.input == done.input;
            self.0.iter().position(same)
        };
        if let Some(index) = by_id.or_else(by_input) {
            self.0.remove(index);
        }
    }

    pub fn asking(&self) -> bool {
        self.0.iter().any(|call| call.asking)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// FNV-1a. The standard hasher may change between Rust releases, and this
/// value is saved.
fn fingerprint(input: &Value) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", input.to_string().bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
