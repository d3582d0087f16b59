//! Turns a recording's placeholders back into ids and paths of the usual form.

use crate::{base::json, claude::volatile};
use regex_lite::{Captures, Regex};
use serde_json::Value;

pub struct Realiser {
    root: String,
    placeholder: Regex,
}

impl Realiser {
    pub fn new(root: &str) -> Self {
        Realiser { root: root.to_owned(), placeholder: Regex::new(r"<([a-z-]+?)(?:-(\d{1,9}))?>").expect("a constant") }
    }

    pub fn hook(&self, hook: &Value) -> Value {
        json::map_text(hook, &mut |text| {
            self.placeholder.replace_all(text, |found: &Captures| self.value(found)).into_owned()
        })
    }

    fn value(&self, found: &Captures) -> String {
        let root = &self.root;
        match (&found[1], found.get(2).map(|number| number.as_str())) {
            (folder @ ("work" | "home" | "tmp"), None) => format!("{root}/{folder}"),
            ("sandbox", None) => root.clone(),
            ("work-slug", None) => volatile::slug(&format!("{root}/work")),
            ("time", None) => "2026-01-01T00:00:00.000Z".to_owned(),
            ("uid" | "port", None) => "1000".to_owned(),
            ("session", Some(number)) => format!("5e551000-0000-4000-8000-{number:0>12}"),
            ("prompt", Some(number)) => format!("a5ced000-0000-4000-8000-{number:0>12}"),
            ("id", Some(number)) => format!("1d000000-0000-4000-8000-{number:0>12}"),
            ("agent", Some(number)) => format!("a{number:0>16}"),
            ("task", Some(number)) => format!("b{number:0>8}"),
            (kind @ ("plan" | "paste"), Some(number)) => format!("{kind}-{number}"),
            _ => found[0].to_owned(),
        }
    }
}
