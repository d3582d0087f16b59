//! Where recordings are kept.

use crate::base::{atomic, limits};
use crate::input::{self, bad};
use anyhow::{Context, Result};
use hookstate::{corpus, recording::Recording};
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
    /// The version and scenario of each recording.
    pub fn index(&self) -> BTreeSet<(Version, String)> {
        match self {
            Store::BuiltIn => corpus::texts()
                .filter_map(|(version, scenario, _)| Some((version.parse().ok()?, scenario.to_owned())))
                .collect(),
            Store::Folder(root) => {
                let key = |file: PathBuf| {
                    Some((
                        file.parent()?.file_name()?.to_str()?.parse().ok()?,
                        file.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned(),
                    ))
                };
                entries(root).flat_map(|folder| entries(&folder)).filter_map(key).collect()
            }
        }
    }

    /// One that is in the index.
    pub fn load(&self, version: &Version, scenario: &str) -> Result<Recording> {
        let Store::Folder(root) = self else {
            let version = version.to_string();
            let found = corpus::texts().find(|(claude, name, _)| (*claude, *name) == (&version, scenario));
            return Ok(found.context("no such recording is built in")?.2.parse()?);
        };
        let path = path(root, version, scenario);
        let recording = Store::read_file(&path)?;
        let (name, claude) = (&recording.header.scenario, &recording.header.claude);
        if version_of(&recording) != *version || name != scenario {
            return Err(bad(format!(
                "{}:1: this is a recording of `{name}` on {claude}; move it back, or delete it and record again",
                path.display()
            )));
        }
        Ok(recording)
    }

    /// The hook events that were registered for a version, if it has a recording.
    pub fn events(&self, version: &Version) -> Option<Vec<String>> {
        let (_, scenario) = self.index().into_iter().find(|(recorded, _)| recorded == version)?;
        Some(self.load(version, &scenario).ok()?.header.events)
    }

    pub fn newest(&self) -> Option<Version> {
        self.index().pop_last().map(|(version, _)| version)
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

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[test]
fn every_scenario_has_a_fresh_recording_on_every_version_that_it_covers() {
    let recordings: Vec<_> = hookstate::corpus::recordings().collect();
    let mut expected = Vec::new();
    for version in recordings.iter().map(version_of).collect::<BTreeSet<_>>() {
        let covering = crate::scenario::built_in()
            .unwrap()
            .into_iter()
            .filter_map(|scenario| scenario.for_version(&version).unwrap());
        expected.extend(covering.map(|scenario| (version.to_string(), scenario.name, scenario.digest)));
    }
    let mut found: Vec<_> = recordings
        .into_iter()
        .map(|recording| recording.header)
        .map(|header| (header.claude, header.scenario, header.digest))
        .collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}
