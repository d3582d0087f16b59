//! Values that a scenario declares to be random.

use super::reply::Pattern;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};
use serde_untagged::UntaggedEnumVisitor;

/// The word in `<word-1>`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Kind(pub String);

impl TryFrom<String> for Kind {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let fits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        match text.starts_with(char::is_alphabetic) && text.chars().all(fits) {
            true => Ok(Kind(text)),
            false => Err(format!("`{text}` cannot name a placeholder; write a letter, then letters, digits, - or _")),
        }
    }
}

/// Where such a value stands. It has a field, a pattern or both.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "PlaceSchema")]
pub struct Place {
    pub field: Option<String>,
    pub pattern: Option<Pattern>,
}

/// A regular expression, or a table.
#[derive(JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Placeholder")]
#[expect(dead_code, reason = "it only describes the two forms to editors")]
enum PlaceSchema {
    Pattern(Pattern),
    Table(PlaceTable),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlaceTable {
    /// The end of a field's path, such as "tool_response.stdout". By default, any text.
    field: Option<String>,
    /// By default, the field's whole value.
    pattern: Option<Pattern>,
}

impl PlaceTable {
    fn check(self) -> Result<Place, String> {
        match self {
            PlaceTable { field: None, pattern: None } => Err("a placeholder needs a `field` or a `pattern`".to_owned()),
            PlaceTable { pattern: Some(Pattern(pattern)), .. } if pattern.is_match("") => {
                Err(format!("`{pattern}` matches empty text, so it would match everywhere"))
            }
            PlaceTable { field, pattern } => Ok(Place { field, pattern }),
        }
    }
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .string(|text| {
                let pattern = Pattern::try_from(text.to_owned()).map_err(Error::custom)?;
                PlaceTable { field: None, pattern: Some(pattern) }.check().map_err(Error::custom)
            })
            .map(|map| map.deserialize::<PlaceTable>()?.check().map_err(Error::custom))
            .deserialize(deserializer)
    }
}
