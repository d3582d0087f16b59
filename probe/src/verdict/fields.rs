//! How two payloads of one event differ.

use super::drift::Grade;
use crate::base::text;
use serde_json::Value;

pub struct Difference {
    pub grade: Grade,
    pub field: String,
    pub what: String,
    pub example: Option<String>,
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

pub fn compare(old: &Value, new: &Value, field: &str, found: &mut Vec<Difference>) {
    let difference = |grade, field: &str, what: &str, example| Difference {
        grade,
        field: field.to_owned(),
        what: what.to_owned(),
        example,
    };
    let inner = |key: &str| if field.is_empty() { key.to_owned() } else { format!("{field}.{key}") };
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                match new.get(key) {
                    Some(now) => compare(value, now, &inner(key), found),
                    None => found.push(difference(Grade::FieldRemoved, &inner(key), "removed", None)),
                }
            }
            found.extend(
                new.keys()
                    .filter(|key| !old.contains_key(*key))
                    .map(|key| difference(Grade::FieldAdded, &inner(key), "added", None)),
            );
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| compare(old, new, &format!("{field}[]"), found));
        }
        _ if type_of(old) != type_of(new) => {
            found.push(difference(
                Grade::FieldRemoved,
                field,
                &format!("retyped from {} to {}", type_of(old), type_of(new)),
                None,
            ));
        }
        _ if old != new => found.push(difference(
            Grade::Value,
            field,
            "changed",
            Some(around_difference(&old.to_string(), &new.to_string())),
        )),
        _ => {}
    }
}

fn around_difference(old: &str, new: &str) -> String {
    let skip = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count().saturating_sub(16);
    let part = |text: &str| {
        text::brief(&(skip > 0).then_some('…').into_iter().chain(text.chars().skip(skip)).collect::<String>(), 40)
    };
    format!("{} → {}", part(old), part(new))
}
