use super::values::{InnerPath, Versions, exactly_one, only_with};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value};
use serde_untagged::UntaggedEnumVisitor;
use std::fmt;

/// Something that `until`, `expect`, `forbid` and `measure` can name.
#[derive(Clone, Debug)]
pub enum Condition {
    Hook { event: String, fields: Map<String, Value> },
    Screen(String),
    File(InnerPath),
    Model(String),
    Classifier(String),
    Held(String),
}

#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "ClauseSchema")]
pub struct Clause {
    pub condition: Condition,
    pub versions: Option<Versions>,
}

/// A hook event's name, or a table.
#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Condition")]
#[expect(dead_code, reason = "it only describes the two forms to editors")]
enum ClauseSchema {
    Event(String),
    Table(Box<ConditionTable>),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ConditionTable {
    /// This event came since the previous checkpoint.
    hook: Option<String>,
    /// With `hook`: its payload includes these fields.
    fields: Option<Map<String, Value>>,
    /// This text is on the screen.
    #[serde(alias = "text")]
    screen: Option<String>,
    /// This file of the work folder exists.
    file: Option<InnerPath>,
    /// This text was in a request to the model since the previous checkpoint.
    model: Option<String>,
    /// This text reached the auto-mode classifier since the previous checkpoint.
    classifier: Option<String>,
    /// The reply or `probe gate` of this name is being held.
    held: Option<String>,
    versions: Option<Versions>,
}

impl ConditionTable {
    fn check(self) -> Result<Clause, String> {
        only_with("`hook`", &[("fields", self.fields.is_some() && self.hook.is_none())])?;
        let fields = self.fields.unwrap_or_default();
        let keys = [
            ("hook", self.hook.map(|event| Condition::Hook { event, fields })),
            ("screen", self.screen.map(Condition::Screen)),
            ("file", self.file.map(Condition::File)),
            ("model", self.model.map(Condition::Model)),
            ("classifier", self.classifier.map(Condition::Classifier)),
            ("held", self.held.map(Condition::Held)),
        ];
        match exactly_one("a condition", keys)? {
            Condition::Screen(text) | Condition::Model(text) | Condition::Classifier(text)
                if text.trim().is_empty() =>
            {
                Err("a condition on empty text would always hold".to_owned())
            }
            condition => Ok(Clause { condition, versions: self.versions }),
        }
    }
}

impl<'de> Deserialize<'de> for Clause {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .string(|event| {
                ConditionTable { hook: Some(event.to_owned()), ..Default::default() }.check().map_err(Error::custom)
            })
            .map(|map| map.deserialize::<ConditionTable>()?.check().map_err(Error::custom))
            .deserialize(deserializer)
    }
}

impl Condition {
    pub fn event(&self) -> Option<&str> {
        match self {
            Condition::Hook { event, .. } => Some(event),
            _ => None,
        }
    }
}

/// Recordings name a measured condition by this text, so it must not change.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Condition::Hook { event, fields } if fields.is_empty() => write!(f, "{event}"),
            Condition::Hook { event, fields } => write!(f, "{event} with {}", Value::Object(fields.clone())),
            Condition::Screen(text) => write!(f, "'{text}' on the screen"),
            Condition::File(path) => write!(f, "the file {path}"),
            Condition::Model(text) => write!(f, "'{text}' sent to the model"),
            Condition::Classifier(text) => write!(f, "'{text}' sent to the classifier"),
            Condition::Held(name) => write!(f, "'{name}' held"),
        }
    }
}
