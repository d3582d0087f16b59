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

    pub(crate) fn prompt_id(self) -> Option<&'a str> {
        self.text("prompt_id")
    }

    /// `None` when the hook has no list of background work, which is not the same as an empty one.
    pub(crate) fn background_subagents(self) -> Option<impl Iterator<Item = &'a str>> {
        let tasks = self.0["background_tasks"].as_array()?.iter();
        Some(tasks.filter(|task| task["type"] == "subagent").filter_map(|task| task["id"].as_str()))
    }

    /// The agent that this call left at work in the background.
    pub(crate) fn launched_agent(self) -> Option<&'a str> {
        let response = &self.0["tool_response"];
        response["agentId"].as_str().filter(|_| response["status"] == "async_launched")
    }

    /// Whether this is the prompt that brings a background agent's result.
    pub(crate) fn reports_end_of(self, agent: &str) -> bool {
        self.text("prompt").is_some_and(|prompt| prompt.contains(&format!("<task-id>{agent}</task-id>")))
    }

    pub(crate) fn stopped_task(self) -> Option<&'a str> {
        self.0["tool_response"]["task_id"].as_str().filter(|_| self.tool() == "TaskStop")
    }

    pub(crate) fn input(self) -> &'a Value {
        &self.0["tool_input"]
    }
}
