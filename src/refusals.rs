use crate::calls::{Calls, fingerprint};
use crate::envelope::Envelope;
use serde::{Deserialize, Serialize};

/// A late request is a few hooks behind, and a session can have thousands of refusals.
const KEPT: usize = 16;

/// The latest calls, of any agent, that were over before they asked. Once a host has closed the input, Claude
/// refuses a call without waiting for its request's hooks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Refusals(Vec<String>);

impl Refusals {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes a hook, and its agent's calls before it. Returns whether it is the request of a call that is over.
    pub fn apply(&mut self, hook: Envelope, calls: Option<&Calls>) -> bool {
        let name = |input: &str| [hook.agent().unwrap_or_default(), input].concat();
        let own = || name(&fingerprint(hook.input()));
        match hook.event() {
            "PermissionRequest" => return self.0.contains(&own()),
            "PreToolUse" | "PostToolBatch" => {
                self.0.splice(..0, calls.into_iter().flat_map(|calls| calls.unasked(hook)).map(name));
                let again = own();
                self.0.retain(|refused| *refused != again);
                self.0.truncate(KEPT);
            }
            _ => {}
        }
        false
    }
}
