//! The history's files, built into probe or in a folder.

use super::{cell::Line, index::Index, release::Release, row::Row};
use crate::base::{files, limits, parallel};
use crate::input::{self, bad};
use crate::{scenario::Scenario, store::Past};
use anyhow::Result;
use include_dir::{Dir, include_dir};
use semver::Version;
use serde::{Serialize, de::DeserializeOwned};
use std::{borrow::Cow, path::PathBuf};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/history");

pub struct History {
    /// `None` is the one built in.
    folder: Option<PathBuf>,
    /// Oldest first.
    pub releases: Vec<Release>,
}

impl History {
    pub fn built_in() -> Result<History> {
        History::open(None)
    }

    /// A file that is not there yet is empty.
    pub fn open(folder: Option<PathBuf>) -> Result<History> {
        let mut history = History { folder, releases: Vec::new() };
        history.releases = history.read_list("releases")?;
        Ok(history)
    }

    pub fn row(&self, scenario: Scenario) -> Result<Row> {
        let file = format!("scenarios/{}", scenario.name);
        let references = hookstate::corpus::texts().filter(|(_, name, _)| *name == scenario.name);
        let references = references.map(|(.., text)| text.parse()).collect::<Result<Vec<_>, _>>()?;
        Row::parse(scenario, &self.read(&file)?, references).map_err(|error| self.damaged(&file, &format!("{error:#}")))
    }

    pub fn rows(&self, scenarios: Vec<Scenario>) -> Result<Vec<Row>> {
        parallel::map(parallel::cores(), scenarios, |scenario| self.row(scenario))
    }

    pub fn lines<'a>(&'a self, rows: &'a [Row]) -> Vec<Line<'a>> {
        rows.iter().map(|row| row.along(&self.releases)).collect()
    }

    /// For each scenario and version, what `find` makes of that scenario's line.
    pub fn cells(
        &self,
        scenarios: Vec<Scenario>,
        versions: &[Version],
        find: impl Fn(&Line, &Version) -> Option<Past>,
    ) -> Result<Vec<Past>> {
        let (rows, find) = (self.rows(scenarios)?, &find);
        Ok(self.lines(&rows).iter().flat_map(|line| versions.iter().filter_map(|it| find(line, it))).collect())
    }

    pub fn versions(&self) -> Vec<Version> {
        self.releases.iter().map(|release| release.claude.clone()).collect()
    }

    pub fn events(&self, version: &Version) -> Option<&[String]> {
        self.releases.iter().find(|release| release.claude == *version)?.events.as_deref()
    }

    pub fn index(&self) -> Result<Index> {
        let coverage = self.read_list("coverage")?.pop().unwrap_or_default();
        Ok(Index { changes: self.read_list("changes")?, names: self.read_list("names")?, coverage })
    }

    pub fn save_releases(&self) -> Result<()> {
        self.write_list("releases", &self.releases)
    }

    pub fn save_row(&self, row: &Row) -> Result<()> {
        files::write(&self.path(&format!("scenarios/{}", row.scenario.name)), row.to_string())
    }

    pub fn save_index(&self, index: &Index) -> Result<()> {
        self.write_list("changes", &index.changes)?;
        self.write_list("names", &index.names)?;
        self.write_list("coverage", &[&index.coverage])
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder.clone().unwrap_or_default().join(format!("{file}.jsonl"))
    }

    fn damaged(&self, file: &str, place_and_cause: &str) -> anyhow::Error {
        bad(format!("{}: {place_and_cause}", self.path(file).display()))
    }

    fn read(&self, file: &str) -> Result<Cow<'static, str>> {
        let path = self.path(file);
        Ok(match &self.folder {
            None => BUILT_IN.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_default().into(),
            Some(_) if path.exists() => input::read_text(&path, limits::RECORDING)?.into(),
            Some(_) => "".into(),
        })
    }

    fn read_list<T: DeserializeOwned>(&self, file: &str) -> Result<Vec<T>> {
        let text = self.read(file)?;
        let items = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>();
        items.map_err(|error| self.damaged(file, &error.to_string()))
    }

    fn write_list(&self, file: &str, items: &[impl Serialize]) -> Result<()> {
        let lines = items.iter().map(|item| Ok(serde_json::to_string(item)? + "\n"));
        files::write(&self.path(file), lines.collect::<Result<String>>()?)
    }
}
