//! Where recordings are kept.

use crate::base::{files, limits};
use crate::input::{self, bad};
use anyhow::{Context, Result};
use hookstate::{corpus, recording::Recording};
use semver::Version;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io, sync::Arc};

/// Recordings as `<version>/<scenario>.jsonl` in a folder, those built into probe, or both.
#[derive(Clone, Debug)]
pub struct Store {
    folder: Option<PathBuf>,
    index: BTreeMap<(Version, String), Place>,
}

#[derive(Clone, Debug)]
enum Place {
    File(PathBuf),
    BuiltIn(&'static str),
    Past(Past),
}

/// A cell of the history.
#[derive(Clone, Debug)]
pub struct Past {
    /// Shared by all the releases that behave so.
    pub recording: Arc<Recording>,
    pub claude: Version,
    pub events: Vec<String>,
    pub inferred: bool,
}

/// A store only gives out recordings whose version parses.
pub fn version_of(recording: &Recording) -> Version {
    recording.header.claude.parse().expect("checked when the recording was read or made")
}

impl Store {
    pub fn empty() -> Store {
        Store { folder: None, index: BTreeMap::new() }
    }

    pub fn built_in() -> Store {
        Store::empty().or_built_in(|_| true)
    }

    /// A folder that does not exist yet is empty. One that cannot be read in full is an
    /// error, since what it hides would go unchecked.
    pub fn open(folder: &Path) -> Result<Store> {
        let unreadable = |path: &Path, error| bad(format!("cannot read the recordings in {}: {error}", path.display()));
        let versions = match entries(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            listed => listed.map_err(|error| unreadable(folder, error))?,
        };
        let mut index = BTreeMap::new();
        for (name, path) in versions {
            let recorded = |(name, file): (String, _)| Some((name.strip_suffix(".jsonl")?.to_owned(), file));
            let files = entries(&path).map(|files| files.into_iter().filter_map(recorded).collect::<Vec<_>>());
            match (name.parse::<Version>(), files) {
                (Ok(version), files) => {
                    let files = files.map_err(|error| unreadable(&path, error))?.into_iter();
                    index.extend(files.map(|(scenario, file)| ((version.clone(), scenario), Place::File(file))));
                }
                (Err(_), Ok(files)) if !files.is_empty() => {
                    let path = path.display();
                    return Err(bad(format!(
                        "{path} holds recordings, and its name is not a version such as 2.1.259; rename it or move it away"
                    )));
                }
                (Err(_), _) => {}
            }
        }
        Ok(Store { folder: Some(folder.to_owned()), index })
    }

    /// Adds the built-in recordings of these scenarios, where it has none of its own.
    pub fn or_built_in(mut self, wanted: impl Fn(&str) -> bool) -> Store {
        for (version, scenario, text) in corpus::texts().filter(|(_, scenario, _)| wanted(scenario)) {
            let version = version.parse().expect("a test reads every built-in recording");
            self.index.entry((version, scenario.to_owned())).or_insert(Place::BuiltIn(text));
        }
        self
    }

    /// Adds cells of the history, where it has no file of its own.
    pub fn or_past(mut self, cells: impl IntoIterator<Item = Past>) -> Store {
        for cell in cells {
            let key = (cell.claude.clone(), cell.recording.header.scenario.clone());
            if !matches!(self.index.get(&key), Some(Place::File(_))) {
                self.index.insert(key, Place::Past(cell));
            }
        }
        self
    }

    pub fn past(&self, version: &Version, scenario: &str) -> Option<&Past> {
        if let Place::Past(past) = self.index.get(&(version.clone(), scenario.to_owned()))? { Some(past) } else { None }
    }

    pub fn is_inferred(&self, version: &Version, scenario: &str) -> bool {
        self.past(version, scenario).is_some_and(|past| past.inferred)
    }

    /// Whether it has this version from the history, which may have only some of the scenarios.
    pub fn is_from_history(&self, version: &Version) -> bool {
        self.names(version).any(|name| self.past(version, name).is_some())
    }

    fn names(&self, version: &Version) -> impl Iterator<Item = &String> {
        let from = self.index.range((version.clone(), String::new())..).map(|(key, _)| key);
        from.take_while(move |(of, _)| of == version).map(|(_, name)| name)
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// The version and scenario of each recording.
    pub fn index(&self) -> impl Iterator<Item = &(Version, String)> {
        self.index.keys()
    }

    /// Those that are not built in.
    pub fn own(&self) -> impl Iterator<Item = &(Version, String)> {
        self.index.iter().filter(|(_, place)| matches!(place, Place::File(_))).map(|(key, _)| key)
    }

    pub fn is_built_in(&self, version: &Version, scenario: &str) -> bool {
        matches!(self.index.get(&(version.clone(), scenario.to_owned())), Some(Place::BuiltIn(_) | Place::Past(_)))
    }

    pub fn versions(&self) -> BTreeSet<&Version> {
        self.index().map(|(version, _)| version).collect()
    }

    /// One that is in the index.
    pub fn load(&self, version: &Version, scenario: &str) -> Result<Recording> {
        let place = self.index.get(&(version.clone(), scenario.to_owned()));
        let path = match place.with_context(|| format!("there is no recording of `{scenario}` on {version}"))? {
            Place::BuiltIn(text) => return Ok(text.parse()?),
            Place::Past(past) => {
                let mut recording = Recording::clone(&past.recording);
                (recording.header.claude, recording.header.events) = (version.to_string(), past.events.clone());
                return Ok(recording);
            }
            Place::File(path) => path,
        };
        let recording = Store::read_file(path)?;
        let (name, claude) = (&recording.header.scenario, &recording.header.claude);
        if version_of(&recording) != *version || name != scenario {
            return Err(bad(format!(
                "{}:1: this is a recording of `{name}` on {claude}; move it back, or delete it and record again",
                path.display()
            )));
        }
        Ok(recording)
    }

    /// Every recording of a version that can be read. Whoever judges one that cannot is told so by `load`.
    pub fn readable(&self, version: &Version) -> impl Iterator<Item = Recording> {
        self.names(version).flat_map(|name| self.load(version, name))
    }

    /// The hook events that were registered for a version, if it has a recording.
    pub fn events(&self, version: &Version) -> Option<Vec<String>> {
        Some(self.readable(version).next()?.header.events)
    }

    pub fn newest(&self) -> Option<Version> {
        self.index.last_key_value().map(|((version, _), _)| version.clone())
    }

    /// Returns whether the file changed.
    pub fn save(&self, recording: &Recording) -> Result<bool> {
        let folder = self.folder().context("the built-in recordings cannot be changed")?;
        let path = folder.join(&recording.header.claude).join(format!("{}.jsonl", recording.header.scenario));
        let text = recording.to_string();
        let changed = files::text(&path).ok().is_none_or(|old| old != text);
        if changed {
            files::write(&path, text)?;
        }
        Ok(changed)
    }

    pub fn read_file(path: &Path) -> Result<Recording> {
        let refuse = |line: usize, cause: &str| bad(format!("{}:{line}: {cause}", path.display()));
        let text = input::read_text(path, limits::RECORDING)?;
        limits::check_values(text.as_bytes()).map_err(|error| bad(format!("{}: {error}", path.display())))?;
        let recording: Recording =
            text.parse().map_err(|error: hookstate::recording::Error| refuse(error.line, &error.cause))?;
        recording.header.claude.parse::<Version>().map_err(|_| refuse(1, "the header's `claude` is not a version"))?;
        Ok(recording)
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.folder {
            Some(folder) => folder.display().fmt(f),
            None => f.write_str("the built-in corpus"),
        }
    }
}

/// Each name and path, less the shadow files that editors and file managers leave.
fn entries(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?.into_iter();
    let named = entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()));
    Ok(named.filter(|(name, _)| !name.starts_with("._") && !name.starts_with(".#")).collect())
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
