//! What the stream says of background work. Releases differ on whether that is `running`, where a terminal does not.

use crate::base::json;
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Background {
    /// Whether Claude's list has an agent, on the releases that send one.
    listed_agent: Option<bool>,
    /// Whether each task that has started, and not ended, is a shell.
    tasks: BTreeMap<String, bool>,
    /// Claude has said nothing since a turn's result.
    turn_over: bool,
    /// A prompt or a task's end has come since Claude last took up its queue.
    queued: bool,
}

impl Background {
    pub fn hear(&mut self, message: &Value) {
        let (kind, task) = (message["type"].as_str().unwrap_or_default(), json::plain(&message["task_id"]));
        self.turn_over = kind == "result";
        match (kind, message["subtype"].as_str().unwrap_or_default()) {
            ("system", "background_tasks_changed") => {
                let is_agent = |task: &Value| task["task_type"] == "local_agent";
                self.listed_agent = Some(json::items(&message["tasks"]).iter().any(is_agent));
            }
            ("system", "task_started") => _ = self.tasks.insert(task, message["task_type"] == "local_bash"),
            ("system", "task_updated")
                if !matches!(message["patch"]["status"].as_str(), Some("completed" | "failed" | "killed")) => {}
            ("system", "task_updated" | "task_notification") => self.queued |= self.tasks.remove(&task).is_some(),
            ("system", "init") => self.queued = false,
            // What waits joins the turn beside a tool's result.
            ("user", _) if message["parent_tool_use_id"].is_null() => self.queued = false,
            _ => {}
        }
    }

    pub fn prompt(&mut self) {
        self.queued = true;
    }

    /// Some releases say `idle` meanwhile.
    pub fn agent_at_work(&self) -> bool {
        self.listed_agent == Some(true)
    }

    /// Those with no list go on saying `running` for a shell, though they only wait for it or for a prompt.
    pub fn only_shells_run(&self) -> bool {
        let shells = !self.tasks.is_empty() && self.tasks.values().all(|is_shell| *is_shell);
        self.listed_agent.is_none() && shells && self.turn_over && !self.queued
    }
}
