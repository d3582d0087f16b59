//! The scenarios that a command names.

use super::Scenario;
use crate::input::{self, Source, bad};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

fn parse_built_in((name, text): (&str, &str)) -> Result<Scenario> {
    Scenario::parse(Source { path: format!("{name}.toml").into(), text: text.replace("\r\n", "\n") })
}

pub fn built_in() -> Result<Vec<Scenario>> {
    hookstate::corpus::scenarios().map(parse_built_in).collect()
}

pub fn is_built_in(name: &str) -> bool {
    hookstate::corpus::scenarios().any(|(own, _)| own == name)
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

/// The files and built-in names given, or else all that is built in, less what `only` leaves out.
/// It also returns the names of those that are built in.
pub fn select(arguments: &[PathBuf], only: &[String]) -> Result<(Vec<Scenario>, BTreeSet<String>)> {
    let is_name =
        |argument: &PathBuf| !argument.is_file() && !argument.to_string_lossy().contains(['/', '.', '*', '?', '[']);
    let (names, files): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(is_name);
    let names: BTreeSet<_> = names.iter().map(|name| name.to_string_lossy()).collect();
    let mut scenarios = match arguments.is_empty() {
        true => built_in()?,
        false => names.iter().map(|name| built_in_named(name)).collect::<Result<_>>()?,
    };
    let mut built_in: BTreeSet<_> = scenarios.iter().map(|scenario| scenario.name.clone()).collect();
    for scenario in load_all(&files)? {
        if built_in.contains(&scenario.name) {
            return Err(bad(format!(
                "`{}` is given both as a file and as a built-in scenario; keep one",
                scenario.name
            )));
        }
        scenarios.push(scenario);
    }
    let all = || scenarios.iter().map(|scenario| scenario.name.as_str());
    if let Some(unknown) = only.iter().find(|wanted| all().all(|name| name != *wanted)) {
        return Err(bad(format!("there is no scenario `{unknown}`{}", input::suggestion(unknown, all()))));
    }
    let wanted = |name: &String| only.is_empty() || only.contains(name);
    scenarios.retain(|scenario| wanted(&scenario.name));
    built_in.retain(wanted);
    Ok((scenarios, built_in))
}
