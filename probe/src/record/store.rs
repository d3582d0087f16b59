use crate::input::{self, bad};
use crate::{atomic, limits};
use anyhow::Result;
use hookstate::recording::Recording;
use semver::Version;
use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, fs};

/// Recordings as `<version>/<scenario>.jsonl` in a folder, or those built into probe.
#[derive(Clone, Debug)]
pub enum Store {
    Folder(PathBuf),
    BuiltIn,
}

/// A store only gives out recordings whose version parses.
pub fn version_of(recording: &Recording) -> Version {
    recording.header.claude.parse().expect("checked when the recording was read or made")
}

impl Store {
    /// Oldest first.
    pub fn versions(&self) -> BTreeSet<Version> {
        match self {
            Store::BuiltIn => hookstate::corpus::recordings().map(|recording| version_of(&recording)).collect(),
            Store::Folder(root) => {
                let folders = entries(root).into_iter().filter(|folder| !files(folder).is_empty());
                folders.filter_map(|folder| folder.file_name()?.to_str()?.parse().ok()).collect()
            }
        }
    }

    /// By scenario name.
    pub fn of_version(&self, version: &Version) -> Result<Vec<Recording>> {
        match self {
            Store::BuiltIn => {
                Ok(hookstate::corpus::recordings().filter(|recording| version_of(recording) == *version).collect())
            }
            Store::Folder(root) => {
                files(&root.join(version.to_string())).iter().map(|path| load(path, version)).collect()
            }
        }
    }

    /// By version, and then by scenario name.
    pub fn all(&self) -> Result<Vec<Recording>> {
        match self {
            Store::BuiltIn => Ok(hookstate::corpus::recordings().collect()),
            Store::Folder(_) => self.versions().iter().try_fold(Vec::new(), |mut all, version| {
                all.extend(self.of_version(version)?);
                Ok(all)
            }),
        }
    }

    /// The scenario's recording on the first of `versions` that has one.
    pub fn first_of<'a>(
        &self,
        scenario: &str,
        mut versions: impl Iterator<Item = &'a Version>,
    ) -> Result<Option<Recording>> {
        match self {
            Store::Folder(root) => {
                let found =
                    versions.map(|version| (path(root, version, scenario), version)).find(|(path, _)| path.exists());
                found.map(|(path, version)| load(&path, version)).transpose()
            }
            Store::BuiltIn => {
                let named: Vec<_> =
                    hookstate::corpus::recordings().filter(|recording| recording.header.scenario == scenario).collect();
                Ok(versions
                    .find_map(|version| named.iter().find(|recording| version_of(recording) == *version))
                    .cloned())
            }
        }
    }

    /// Returns whether the file changed.
    pub fn save(&self, recording: &Recording) -> Result<bool> {
        let Store::Folder(root) = self else { anyhow::bail!("the built-in recordings cannot be changed") };
        let (path, text) = (path(root, &version_of(recording), &recording.header.scenario), recording.to_string());
        let changed = fs::read(&path).ok().is_none_or(|old| old != text.as_bytes());
        if changed {
            atomic::write(&path, text)?;
        }
        Ok(changed)
    }

    pub fn read_file(path: &Path) -> Result<Recording> {
        let refuse = |line: usize, cause: &str| bad(format!("{}:{line}: {cause}", path.display()));
        let text = input::read_text(path, limits::RECORDING)?;
        let recording: Recording =
            text.parse().map_err(|error: hookstate::recording::Error| refuse(error.line, &error.cause))?;
        recording.header.claude.parse::<Version>().map_err(|_| refuse(1, "the header's `claude` is not a version"))?;
        Ok(recording)
    }
}

impl std::fmt::Display for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Store::Folder(root) => root.display().fmt(f),
            Store::BuiltIn => f.write_str("the built-in corpus"),
        }
    }
}

fn path(root: &Path, version: &Version, scenario: &str) -> PathBuf {
    root.join(version.to_string()).join(format!("{scenario}.jsonl"))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn files(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "jsonl")).collect()
}

fn load(path: &Path, version: &Version) -> Result<Recording> {
    let recording = Store::read_file(path)?;
    let (scenario, claude) = (&recording.header.scenario, &recording.header.claude);
    if version_of(&recording) != *version || path.file_stem().is_none_or(|stem| stem != scenario.as_str()) {
        return Err(bad(format!(
            "{}:1: this is a recording of `{scenario}` on {claude}; move it back, or delete it and record again",
            path.display()
        )));
    }
    Ok(recording)
}
