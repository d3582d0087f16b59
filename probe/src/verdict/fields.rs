//! How two payloads of one event differ.

use super::change::{Change, Grade, Kind};
use crate::base::{json, json::type_of, text};
use hookstate::Envelope;
use serde_json::Value;
use std::collections::BTreeMap;

pub fn compare(old: &Value, new: &Value) -> Vec<Change> {
    differences(Envelope::new(new), old, new, "")
}

fn differences(hook: Envelope, old: &Value, new: &Value, field: &str) -> Vec<Change> {
    let change = |kind, field: &str| Change { field: Some(field.to_owned()), ..Change::new(kind, Some(hook.event())) };
    let changed = || Change {
        example: Some(around_difference(&old.to_string(), &new.to_string())),
        ..change(Kind::Value, field)
    };
    let inner = |key: &str| if field.is_empty() { key.to_owned() } else { format!("{field}.{key}") };
    let items = |old, new| differences(hook, old, new, &format!("{field}[]"));
    match (old, new) {
        _ if old == new => Vec::new(),
        (Value::Object(old), Value::Object(new)) => {
            let kept = old.iter().flat_map(|(key, value)| match new.get(key) {
                Some(now) => differences(hook, value, now, &inner(key)),
                None => vec![change(Kind::FieldRemoved, &inner(key))],
            });
            let added = new.keys().filter(|key| !old.contains_key(*key));
            kept.chain(added.map(|key| change(Kind::FieldAdded, &inner(key)))).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).flat_map(|(old, new)| items(old, new)).collect()
        }
        // No item has a sure counterpart, so only their shapes can be compared.
        (Value::Array(old), Value::Array(new)) => {
            let (old, new) = (shapes(old), shapes(new));
            let of_shape = |change: &Change| matches!(change.grade(), Grade::FieldRemoved | Grade::FieldAdded);
            let shared = old
                .iter()
                .filter_map(|(sort, old)| Some(differences(hook, old, new.get(sort)?, &format!("{field}[]"))));
            shared.flatten().filter(of_shape).chain([changed()]).collect()
        }
        _ if type_of(old) != type_of(new) => {
            vec![change(Kind::Retyped { was: type_of(old).to_owned(), is: type_of(new).to_owned() }, field)]
        }
        _ if hook.is_keyword(field) => {
            let [was, is] = [old, new].map(|word| text::brief(&word.to_string(), 60));
            vec![change(Kind::Keyword { was, is }, field)]
        }
        _ => vec![changed()],
    }
}

/// For each `type` of item, one item with every field that any of them has.
fn shapes(items: &[Value]) -> BTreeMap<Option<&str>, Value> {
    let mut shapes = BTreeMap::new();
    items.iter().for_each(|item| json::merge(shapes.entry(item["type"].as_str()).or_default(), item.clone()));
    shapes
}

fn around_difference(old: &str, new: &str) -> String {
    let skip = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count().saturating_sub(16);
    let part = |text: &str| {
        text::brief(&(skip > 0).then_some('…').into_iter().chain(text.chars().skip(skip)).collect::<String>(), 40)
    };
    format!("{} → {}", part(old), part(new))
}
