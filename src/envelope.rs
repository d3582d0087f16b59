use serde_json::Value;

/// A lenient view of a hook's payload: a field that is absent or has another
/// type reads as nothing, so a new release cannot make a reader fail.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Envelope<'a>(pub(crate) &'a Value);

impl<'a> Envelope<'a> {
    /// Any JSON will do.
    pub fn new(payload: &'a Value) -> Self {
        Envelope(payload)
    }

    /// A top-level field that holds a string.
    pub fn text(self, field: &str) -> Option<&'a str> {
        self.0[field].as_str()
    }

    /// The event's name, or an empty string.
    pub fn event(self) -> &'a str {
        self.text("hook_event_name").unwrap_or_default()
    }

    /// The session's id.
    pub fn session(self) -> Option<&'a str> {
        self.text("session_id")
    }

    /// The subagent's id. `None` is the main thread.
    pub fn agent(self) -> Option<&'a str> {
        self.text("agent_id")
    }

    /// The tool's name, or an empty string.
    pub fn tool(self) -> &'a str {
        self.text("tool_name").unwrap_or_default()
    }

    pub(crate) fn call(self) -> Option<&'a str> {
        self.text("tool_use_id")
    }

    pub(crate) fn background_subagents(self) -> impl Iterator<Item = &'a str> {
        let tasks = self.0["background_tasks"].as_array().into_iter().flatten();
        tasks.filter(|task| task["type"] == "subagent").filter_map(|task| task["id"].as_str())
    }

    pub(crate) fn stopped_task(self) -> Option<&'a str> {
        self.0["tool_response"]["task_id"].as_str().filter(|_| self.tool() == "TaskStop")
    }

    pub(crate) fn input(self) -> &'a Value {
        &self.0["tool_input"]
    }
}
