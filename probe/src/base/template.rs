//! `{{name}}` in scenario and tracker files. A name with no value stays as it is.

use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Values(BTreeMap<String, String>);

impl Values {
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.0.insert(name.to_owned(), value.into());
    }

    pub fn fill(&self, text: &str) -> String {
        let mut pieces = text.split("{{");
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once("}}").and_then(|(name, rest)| Some((self.0.get(name)?, rest))) {
                Some((value, rest)) => filled.extend([value, rest]),
                None => filled.extend(["{{", piece]),
            }
        }
        filled
    }

    pub fn fill_json(&self, value: &Value) -> Value {
        crate::base::json::map_text(value, &mut |text| self.fill(text))
    }
}
