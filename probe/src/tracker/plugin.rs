//! A tracker that is a plugin, as Claude loads one from `--plugin-dir`.

use crate::input::hooks;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plugin {
    pub folder: PathBuf,
    name: String,
    /// What its user has configured.
    pub options: BTreeMap<String, String>,
}

impl Plugin {
    pub fn read(folder: PathBuf, options: BTreeMap<String, String>) -> Result<Plugin> {
        let path = folder.join(hooks::MANIFEST);
        let manifest = if path.exists() { Value::Object(hooks::read_object(&path)?) } else { Value::Null };
        let of_folder = folder.file_name().unwrap_or_default().to_string_lossy();
        Ok(Plugin { name: manifest["name"].as_str().unwrap_or(&of_folder).to_owned(), folder, options })
    }

    pub fn settings(&self) -> Value {
        json!({"pluginConfigs": {format!("{}@inline", self.name): {"options": self.options}}})
    }

    pub fn data(&self, home: &Path) -> PathBuf {
        let name = self.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        home.join(format!(".claude/plugins/data/{name}-inline"))
    }

    pub fn variables(&self, home: &Path) -> Vec<(String, String)> {
        let folders = [("ROOT", self.folder.clone()), ("DATA", self.data(home))];
        let folders = folders.map(|(name, path)| (name.to_owned(), path.to_string_lossy().into_owned()));
        let plain = |key: &str| key.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase();
        let options = self.options.iter().map(|(key, value)| (format!("OPTION_{}", plain(key)), value.clone()));
        folders.into_iter().chain(options).map(|(name, value)| (format!("CLAUDE_PLUGIN_{name}"), value)).collect()
    }
}
