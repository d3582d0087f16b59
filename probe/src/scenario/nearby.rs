//! The scenario files at hand, for commands that start from recordings.

use super::file::Scenario;
use crate::input::Source;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FOLDER: &str = "scenarios";

/// By name. A file is read only when it is asked for, since not every TOML file is a scenario.
pub struct Nearby {
    files: BTreeMap<String, PathBuf>,
    /// Whether there is a folder of scenarios, and so a project that keeps its own.
    pub in_a_project: bool,
}

impl Nearby {
    /// In and under `scenarios`, here and beside the folder of recordings; loose in those two places; and beside `files`.
    pub fn find(recordings: Option<&Path>, files: &[&Path]) -> Nearby {
        let roots: Vec<_> = recordings.and_then(Path::parent).into_iter().chain([Path::new("")]).collect();
        let kept: Vec<_> = roots.iter().flat_map(|root| matching(&root.join(FOLDER), "**/*.toml")).collect();
        let mut folders: Vec<_> = roots.into_iter().chain(files.iter().filter_map(|file| file.parent())).collect();
        folders.dedup();
        let loose = folders.into_iter().flat_map(|folder| matching(folder, "*.toml"));
        let in_a_project = !kept.is_empty();
        let mut by_name = BTreeMap::new();
        for path in files.iter().map(PathBuf::from).chain(kept).chain(loose) {
            by_name.entry(path.file_stem().unwrap_or_default().to_string_lossy().into_owned()).or_insert(path);
        }
        Nearby { files: by_name, in_a_project }
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Result<Option<Scenario>> {
        self.files.get(name).map(|path| Scenario::parse(Source::read(path)?)).transpose()
    }
}

fn matching(folder: &Path, pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    glob::glob(&folder.join(pattern).to_string_lossy()).into_iter().flatten().flatten()
}
