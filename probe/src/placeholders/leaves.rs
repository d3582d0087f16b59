//! The plain values of a payload, each with its path, such as `tool_calls.tool_response`. Arrays add nothing to it.

use hookstate::recording::Line;
use serde_json::Value;

/// A hook of the scenario's own session, or of another.
pub fn payload(line: &mut Line) -> Option<&mut Value> {
    match line {
        Line::Hook(hook) => Some(hook),
        Line::Action(action) => action.envelope.as_mut(),
        Line::Checkpoint(_) => None,
    }
}

pub fn visit(value: &mut Value, each: &mut impl FnMut(&str, &mut Value)) {
    fn walk(value: &mut Value, path: &str, each: &mut impl FnMut(&str, &mut Value)) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| walk(item, path, each)),
            Value::Object(fields) => {
                let dot = if path.is_empty() { "" } else { "." };
                fields.iter_mut().for_each(|(field, inner)| walk(inner, &format!("{path}{dot}{field}"), each));
            }
            leaf => each(path, leaf),
        }
    }
    walk(value, "", each);
}

/// Whether a path ends in these whole fields.
pub fn ends_in(path: &str, fields: &str) -> bool {
    path.strip_suffix(fields).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
