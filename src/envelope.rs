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

    pub fn background_subagents(self) -> impl Iterator<Item = &'a str> {
        let tasks = self.0["background_tasks"].as_array().into_iter().flatten();
        tasks.filter(|task| task["type"] == "subagent").filter_map(|task| task["id"].as_str())
    }

    pub fn stopped_task(self) -> Option<&'a str> {
        self.0["tool_response"]["task_id"].as_str().filter(|_| self.tool() == "TaskStop")
    }

    pub fn input(self) -> &'a Value {
        &self.0["tool_input"]
    }
}
