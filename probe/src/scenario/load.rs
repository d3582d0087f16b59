//! The scenarios that a command names.

use super::Scenario;
use crate::input::{self, Source, bad};
use anyhow::Result;
use std::{collections::BTreeMap, path::PathBuf};

pub fn built_in() -> Result<Vec<Scenario>> {
    let source =
        |(name, text): (&str, &str)| Source { path: format!("{name}.toml").into(), text: text.replace("\r\n", "\n") };
    hookstate::corpus::scenarios().map(source).map(Scenario::parse).collect()
}

/// Recordings are named by stem, so two files may not share one.
pub fn load_all(arguments: &[PathBuf]) -> Result<Vec<Scenario>> {
    let mut scenarios: Vec<Scenario> = Vec::new();
    let mut paths: BTreeMap<String, PathBuf> = BTreeMap::new();
    for path in input::expand(arguments)? {
        let scenario = Scenario::parse(Source::read(&path)?)?;
        match paths.insert(scenario.name.to_lowercase(), path.clone()) {
            None => scenarios.push(scenario),
            Some(other) if other.canonicalize()? == path.canonicalize()? => {}
            Some(other) => {
                let (first, second, name) = (other.display(), path.display(), scenario.name);
                return Err(bad(format!(
                    "{first} and {second} share the name `{name}`, and so one recording; rename one"
                )));
            }
        }
    }
    Ok(scenarios)
}
