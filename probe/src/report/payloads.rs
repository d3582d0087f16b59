//! A JSON Schema of the envelopes that recordings hold.

use crate::{base::json, base::text, claude::events};
use hookstate::{Envelope, recording::Recording};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// `inferred` is how many of the recordings were not measured on this release.
pub fn schema(version: &semver::Version, recordings: &[Recording], inferred: usize) -> Value {
    let registered = recordings.iter().flat_map(|recording| &recording.header.events);
    let mut hooks: BTreeMap<_, Vec<_>> = registered.map(|event| (event.as_str(), Vec::new())).collect();
    for hook in recordings.iter().flat_map(|recording| &recording.lines).filter_map(|line| line.any_hook()) {
        hooks.entry(Envelope::new(hook).event()).or_default().push(hook);
    }
    let define = |(event, seen): (&&str, &Vec<&Value>)| {
        let tag = json!({"hook_event_name": event});
        let mut schema = shape(Envelope::new(&tag), "", &if seen.is_empty() { vec![&tag] } else { seen.clone() });
        let description = match seen.len() {
            0 => "The binary has this event, and no recording does, so its fields are not known.".to_owned(),
            times => format!("As observed in {}.", text::count(times, "envelope")),
        };
        schema["properties"]["hook_event_name"] = json!({"type": "string", "const": event});
        json::merge(&mut schema, json!({"title": event, "description": description}));
        ((*event).to_owned(), schema)
    };
    let description = format!(
        "The input of a hook on Claude Code {version}. It covers what was observed in {}, of which {inferred} are \
         inferred from the releases on both sides. It is no specification: a field is required where every observed \
         envelope had it, and there may be further fields, words and events.",
        text::count(recordings.len(), "recording")
    );
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "HookEnvelope",
        "description": description,
        "oneOf": hooks.keys().map(|event| json!({"$ref": format!("#/definitions/{event}")})).collect::<Vec<_>>(),
        "definitions": hooks.iter().map(define).collect::<Map<_, _>>(),
    })
}

/// What all these values of one field satisfy.
fn shape(hook: Envelope, path: &str, values: &[&Value]) -> Value {
    if values.is_empty() || events::is_free_form(path) {
        return json!({});
    }
    let types: Vec<_> = values.iter().map(|value| json::type_of(value)).collect::<BTreeSet<_>>().into_iter().collect();
    let mut schema = json!({"type": if let [only] = types[..] { json!(only) } else { json!(types) }});
    let objects: Vec<_> = values.iter().filter_map(|value| value.as_object()).collect();
    if !objects.is_empty() {
        let mut fields: BTreeMap<_, Vec<_>> = BTreeMap::new();
        objects.iter().copied().flatten().for_each(|(name, value)| fields.entry(name).or_default().push(value));
        let inner = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        schema["properties"] = fields.iter().map(|(name, seen)| (*name, shape(hook, &inner(name), seen))).collect();
        schema["required"] =
            fields.iter().filter(|(_, seen)| seen.len() == objects.len()).map(|it| it.0.as_str()).collect();
    }
    if types.contains(&"array") {
        let items: Vec<_> = values.iter().flat_map(|value| json::items(value)).collect();
        schema["items"] = shape(hook, &format!("{path}[]"), &items);
    }
    if hook.is_keyword(path) {
        schema["examples"] = json!(values.iter().filter_map(|value| value.as_str()).collect::<BTreeSet<_>>());
    }
    schema
}
