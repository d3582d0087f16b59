//! Whether a folder's recordings still have their scenarios.

use crate::report::viewer::Timeline;
use crate::scenario::{self, Nearby, Scenario};
use crate::store::{Store, version_of};
use crate::verdict::{Case, Skip};
use anyhow::Result;
use hookstate::recording::Recording;
use std::{collections::BTreeSet, path::Path};

pub struct Origins<'a> {
    store: &'a Store,
    nearby: Nearby,
}

impl<'a> Origins<'a> {
    /// `files` are the scenario files that the command was given.
    pub fn find(store: &'a Store, files: &[&Path]) -> Self {
        Origins { store, nearby: Nearby::find(store.folder(), files) }
    }

    /// A project with no scenarios of its own may have recorded the built-in ones.
    pub fn orphans(&self, ran_built_in: bool) -> BTreeSet<String> {
        let stands_in = |name: &str| (ran_built_in || !self.nearby.in_a_project) && scenario::is_built_in(name);
        self.store
            .own()
            .map(|(_, name)| name)
            .filter(|name| !self.nearby.has(name) && !stands_in(name))
            .cloned()
            .collect()
    }

    /// The file whose script has changed since this was recorded. A built-in recording has its built-in script.
    pub fn outdated_by(&self, recording: &Recording) -> Result<Option<std::path::PathBuf>> {
        let header = &recording.header;
        if self.store.is_built_in(&version_of(recording), &header.scenario) {
            return Ok(None);
        }
        Ok(self
            .nearby
            .get(&header.scenario)?
            .filter(|at_hand| at_hand.digest != header.digest)
            .map(|at_hand| at_hand.source.path))
    }

    /// The script that made this recording, if that is at hand.
    pub fn script(&self, recording: &Recording) -> Result<Option<Scenario>> {
        let header = &recording.header;
        let mut candidates =
            self.nearby.get(&header.scenario)?.into_iter().chain(scenario::built_in_named(&header.scenario));
        Ok(candidates.find(|script| script.digest == header.digest))
    }

    /// Why `version` has no such recording, if there is a good reason.
    pub fn skips(&self, recording: &Recording, version: &semver::Version) -> Result<Option<Skip>> {
        let range = self.script(recording)?.and_then(|script| script.versions).filter(|range| !range.admits(version));
        let is_a_gap = self.store.is_from_history(version) && scenario::is_built_in(&recording.header.scenario);
        Ok(range.map(|range| Skip::OnlyOn(range.to_string())).or(is_a_gap.then_some(Skip::NotInHistory)))
    }

    /// For the viewer, which shows each step's line.
    pub fn illustrate(&self, case: Case, recording: &Recording) -> Result<Case> {
        let script = self.script(recording)?;
        let timeline = Some(Timeline::of_recording(recording, script.as_ref()));
        Ok(Case { timeline, description: script.map(|script| script.description).unwrap_or_default(), ..case })
    }
}
