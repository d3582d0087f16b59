//! What a worker needs to install a tracker and read its state.

use super::handler::{Handler, Kind};
use super::{doubt::Doubt, plugin::Plugin, reading::StateSource, settings::Settings, words::Map};
use crate::claude::{dispatch::Dispatch, events};
use crate::{platform::Bind, scenario::InnerPath};
use schemars::JsonSchema;
use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{collections::BTreeMap, path::PathBuf, time::Duration};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracker {
    pub programs: BTreeMap<String, PathBuf>,
    pub paths: Vec<Bind>,
    pub map: Map,
    pub within: Option<Duration>,
    pub timeout: Duration,
    pub screen: Option<ScreenSource>,
    pub install: Option<String>,
    pub settings: Settings,
    /// In a live run, its handlers take turns in this order, and do not race.
    pub turns: Option<Lead>,
    /// Further folders for the sandbox's PATH.
    pub(super) folders: Vec<PathBuf>,
    pub(super) releases: BTreeMap<Version, Dispatch>,
    pub(super) plugin: Option<Plugin>,
    /// The tracker file's folder.
    pub(super) folder: PathBuf,
    pub(super) links: BTreeMap<String, PathBuf>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) home: BTreeMap<InnerPath, String>,
    pub(super) setup: Option<String>,
    pub(super) state: StateSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ScreenSource {
    /// Its commands get the files $PROBE_SCREEN, $PROBE_TITLE and $PROBE_CAST.
    Files,
    /// The same, and a tmux pane that mirrors the session.
    Tmux,
}

/// Whose hook goes first, when those of several agents wait.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lead {
    Main,
    Subagents,
}

impl Tracker {
    /// A handler that only Claude can decide on counts.
    pub fn subscribes_to(&self, hook: &Value, version: &Version) -> bool {
        let release = self.release(version);
        self.settings.handlers.iter().any(|handler| handler.takes(hook, &release) != Some(false))
    }

    /// HTTP handlers and a plugin's cannot be made to wait, and a slow tracker may count on the timer.
    pub fn gets_timers_as_recorded(&self) -> bool {
        let is_a_command = |handler: &Handler| matches!(handler.entry.kind, Kind::Command { .. });
        let can_wait = self.plugin.is_none() && self.settings.handlers.iter().all(is_a_command);
        self.turns.is_some() && can_wait && !self.outlasts_a_timer()
    }

    /// Live, the Notification that puts it right may come in time.
    pub fn outlasts_a_timer(&self) -> bool {
        self.within >= Some(events::DIALOG_TIMER)
    }

    /// Why replay can say nothing of it.
    pub fn beyond_replay(&self) -> Option<Doubt> {
        self.screen.map(|_| Doubt::Screen).or(self.settings.is_empty().then_some(Doubt::NoHooks))
    }

    pub fn release(&self, version: &Version) -> Dispatch {
        let next = self.releases.range(version..).next().map(|(_, release)| release);
        match self.releases.range(..=version).next_back() {
            Some((_, release)) => release.clone().before(next),
            None => next.cloned().unwrap_or_default(),
        }
    }
}
