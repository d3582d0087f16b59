//! Hooks with only the fields that a rule needs.

use hookstate::Reducer;
use serde_json::{Value, json};

pub fn hook(event: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = event.into();
    fields
}

pub fn plain(event: &str) -> Value {
    hook(event, json!({}))
}

/// A Read of the file `id`. A request has no id, as in Claude.
pub fn call(event: &str, id: &str) -> Value {
    let id_field = (event != "PermissionRequest").then_some(id);
    hook(event, json!({"tool_name": "Read", "tool_input": {"file_path": id}, "tool_use_id": id_field}))
}

pub fn with(mut hook: Value, field: &str, value: impl Into<Value>) -> Value {
    hook[field] = value.into();
    hook
}

pub fn sub(hook: Value) -> Value {
    with(hook, "agent_id", "helper")
}

pub fn after(mut reducer: Reducer, hooks: impl IntoIterator<Item = Value>) -> Reducer {
    hooks.into_iter().for_each(|hook| _ = reducer.apply(&hook));
    reducer
}

pub fn working() -> Reducer {
    after(Reducer::default(), [plain("SessionStart"), plain("UserPromptSubmit")])
}

pub fn asking() -> Reducer {
    after(working(), [call("PreToolUse", "a"), call("PermissionRequest", "a")])
}

pub fn subagent_asking() -> Reducer {
    after(working(), [sub(call("PreToolUse", "s")), sub(call("PermissionRequest", "s"))])
}

pub fn stop_with_background(kind: &str) -> Value {
    hook("Stop", json!({"background_tasks": [{"id": "helper", "type": kind}]}))
}

/// In a turn that has launched `helper` in the background.
pub fn with_agent() -> Reducer {
    let launched = hook("PostToolUse", json!({"tool_response": {"status": "async_launched", "agentId": "helper"}}));
    after(working(), [launched, sub(plain("SubagentStart"))])
}

/// As the releases that report `context_window` fire it.
pub fn newer(hook: Value) -> Value {
    with(hook, "context_window", json!({}))
}
