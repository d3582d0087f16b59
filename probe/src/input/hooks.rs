//! The hooks block of a settings file or a plugin: each event, and its groups of handlers.

use super::{bad, source::read_text};
use crate::base::{json, limits};
use anyhow::Result;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub type Block = BTreeMap<String, Value>;

pub const MANIFEST: &str = ".claude-plugin/plugin.json";
pub const PLUGIN_HOOKS: &str = "hooks/hooks.json";

pub fn read_object(path: &Path) -> Result<Map<String, Value>> {
    serde_json::from_str(&read_text(path, limits::TOML_FILE)?)
        .map_err(|error| bad(format!("{}: {error}", path.display())))
}

pub fn of_file(path: &Path) -> Result<Block> {
    match read_object(path)?.remove("hooks") {
        Some(Value::Object(block)) => Ok(block.into_iter().collect()),
        _ => Err(bad(format!("{} has no \"hooks\" block", path.display()))),
    }
}

/// A plugin's hooks are in hooks/hooks.json, in its manifest, and in files that the manifest names.
pub fn of_plugin(plugin: &Path) -> Result<Block> {
    let path = plugin.join(MANIFEST);
    let declared = if path.exists() { read_object(&path)?.remove("hooks").unwrap_or_default() } else { Value::Null };
    let (named, inline): (Vec<_>, Vec<_>) = declared
        .as_array()
        .map_or(vec![&declared], |list| list.iter().collect())
        .into_iter()
        .partition(|it| !it.is_object());
    let named = named.into_iter().filter_map(Value::as_str).map(|file| plugin.join(file));
    let files: BTreeSet<_> = named.chain(Some(plugin.join(PLUGIN_HOOKS)).filter(|usual| usual.exists())).collect();
    let mut merged = Value::Object(Map::new());
    inline.into_iter().for_each(|block| json::merge(&mut merged, block.get("hooks").unwrap_or(block).clone()));
    for file in files {
        json::merge(&mut merged, Value::Object(of_file(&file)?.into_iter().collect()));
    }
    serde_json::from_value(merged).map_err(|error| bad(format!("{}: its hooks: {error}", path.display())))
}
