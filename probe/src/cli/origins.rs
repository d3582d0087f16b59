//! Whether a folder's recordings still have their scenarios.

use crate::scenario::{self, Nearby, Scenario};
use crate::store::{Store, version_of};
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
        let built_in: BTreeSet<_> = hookstate::corpus::scenarios().map(|(name, _)| name).collect();
        let stands_in = |name: &str| (ran_built_in || !self.nearby.in_a_project) && built_in.contains(name);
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

    /// Whether that script leaves `version` out.
    pub fn skips(&self, recording: &Recording, version: &semver::Version) -> Result<bool> {
        Ok(self.script(recording)?.is_some_and(|script| !scenario::Versions::admit(&script.versions, version)))
    }
}
