use serde_json::Value;

/// A lenient view of a hook's payload: a field that is absent or has another
/// type reads as nothing, so a new release cannot make a reader fail.
#[derive(Clone, Copy)]
pub(crate) struct Envelope<'a>(pub &'a Value);

impl<'a> Envelope<'a> {
    pub fn text(self, field: &str) -> Option<&'a str> {
        self.0[field].as_str()
    }

    pub fn event(self) -> &'a str {
        self.text("hook_event_name").unwrap_or_default()
    }

    /// `None` is the main thread.
    pub fn agent(self) -> Option<&'a str> {
        self.text("agent_id")
    }

    pub fn call(self) -> Option<&'a str> {
        self.text("tool_use_id")
    }

    pub fn tool(self) -> &'a str {
        self.text("tool_name").unwrap_or_default()
    }

    pub fn input(self) -> &'a Value {
        &self.0["tool_input"]
    }
}
