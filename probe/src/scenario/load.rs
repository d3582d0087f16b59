//! The scenarios that a command names.

use super::Scenario;
use crate::input::{self, Source, bad};
use anyhow::Result;
use std::{collections::BTreeMap, path::PathBuf};

fn parse_built_in((name, text): (&str, &str)) -> Result<Scenario> {
    Scenario::parse(Source { path: format!("{name}.toml").into(), text: text.replace("\r\n", "\n") })
}

pub fn built_in() -> Result<Vec<Scenario>> {
    hookstate::corpus::scenarios().map(parse_built_in).collect()
}

pub fn built_in_named(name: &str) -> Result<Scenario> {
    let names = hookstate::corpus::scenarios().map(|(name, _)| name);
    let unknown =
        || bad(format!("`{name}` is neither a file nor a built-in scenario{}", input::suggestion(name, names)));
    parse_built_in(hookstate::corpus::scenarios().find(|(own, _)| *own == name).ok_or_else(unknown)?)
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
