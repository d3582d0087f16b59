use super::described::{ScreenSource, Tracker};
use super::programs::{self, Programs};
use super::{plugin::Plugin, reading::StateSource, settings::Settings, words::Map};
use crate::claude::dispatch::{self, Dispatch};
use crate::input::{self, At, Source};
use crate::scenario::{InnerPath, Length, OneOrMany, StateWord, Versions, check_links};
use crate::{platform::Bind, store::Store};
use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(10);

/// How to run a tracker and read its state. Paths start at this file's folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "probe tracker")]
pub struct TrackerFile {
    /// A settings file with the tracker's hooks block.
    hooks: Option<At<String>>,
    /// A plugin's folder, in place of `hooks`.
    plugin: Option<At<String>>,
    /// A shell command that writes the hooks to ~/.claude/settings.json in the sandbox, in place of `hooks`.
    install: Option<At<String>>,
    /// It reads the screen, so only a live run in a terminal can judge it.
    screen: Option<ScreenSource>,
    /// Whether it is held to the points that hooks cannot decide [default: yes with `screen`, or with no hooks].
    blind_spots_count: Option<bool>,
    /// How long it may take to show a state.
    within: Option<Length>,
    /// Programs to put on the sandbox's PATH: names on your PATH, or paths.
    #[serde(default)]
    programs: Vec<At<String>>,
    /// Files and folders that the tracker may read.
    #[serde(default)]
    paths: Vec<At<String>>,
    /// A shell command to run first. NAME=value lines that it appends to $PROBE_ENV become variables.
    setup: Option<String>,
    /// How long a command may take before it counts as hung.
    timeout: Option<Length>,
    state: At<StateSource>,
    /// Each of the tracker's words, and the states that it may mean. `*` is a wildcard, and "" is no state at all.
    #[serde(default)]
    map: BTreeMap<String, At<OneOrMany<StateWord>>>,
    /// Environment variables.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// The plugin's options.
    #[serde(default)]
    user_config: BTreeMap<String, String>,
    /// Seed files of the sandbox's HOME.
    #[serde(default)]
    home: BTreeMap<InnerPath, String>,
    /// Where the hooks expect a file or folder ("~/…" or "{{work}}/…"), and where it really is.
    #[serde(default)]
    links: BTreeMap<String, At<String>>,
    /// Known misses that do not fail the check.
    #[serde(default)]
    accept: Vec<At<Accepted>>,
}

/// Every miss that fits all the keys given.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    pub scenario: Option<String>,
    pub step: Option<usize>,
    /// The true state.
    pub state: Option<StateWord>,
    /// The event that should have decided the state.
    pub after: Option<String>,
    /// Whether a later Notification puts it right.
    pub late: Option<bool>,
    pub versions: Option<Versions>,
    pub why: String,
}

impl Accepted {
    pub fn covers(&self, scenario: &str, version: &semver::Version) -> bool {
        self.scenario.as_ref().is_none_or(|name| name == scenario) && Versions::admit(&self.versions, version)
    }
}

/// A tracker file, checked.
pub struct Adapter {
    pub name: String,
    pub tracker: Tracker,
    pub accepted: Vec<Accepted>,
    /// What the sandbox shows because a program needs it.
    pub followed: BTreeSet<PathBuf>,
    pub blind_spots_count: bool,
}

impl Adapter {
    /// `events` is every hook event that a known version has.
    pub fn load(path: &Path, events: &BTreeSet<String>, store: &Store) -> Result<Adapter> {
        let source = Source::read(path)?;
        let loose = ["hooks", "plugin", "install", "screen", "within", "programs", "paths", "setup", "timeout"];
        let file: TrackerFile = source.parse(&loose)?;
        let folder = std::path::absolute(path)?.parent().unwrap_or(Path::new("/")).canonicalize()?;
        let locate = |name: &At<String>| locate(&source, &folder, name);
        file.state.check().map_err(|cause| source.error(file.state.span(), cause))?;
        if let Some(entry) = file
            .accept
            .iter()
            .find(|it| it.scenario.is_none() && it.after.is_none() && it.state.is_none() && it.late != Some(true))
        {
            return Err(
                source.error(entry.span(), "this would accept every miss; add `scenario`, `after`, `state` or `late`")
            );
        }

        let unknown =
            |entry: &At<Accepted>| Some((entry.span(), entry.after.clone().filter(|event| !events.contains(event))?));
        if let Some((span, event)) = file.accept.iter().find_map(unknown) {
            let hint = input::suggestion(&event, events.iter().map(String::as_str));
            return Err(source.error(span, format!("no known version has a hook event `{event}`{hint}")));
        }
        let map = Map::read(&source, file.map)?;

        let folder_of_plugin = file.plugin.as_ref().map(locate).transpose()?.map(|bind| bind.from);
        let settings = match (&file.hooks, &folder_of_plugin, &file.install) {
            (Some(name), None, None) => Settings::of_file(&locate(name)?.from)?,
            (None, Some(folder), None) => Settings::of_plugin(folder)?,
            (None, None, _) => Settings::default(),
            (hooks, _, install) => {
                let place = install.as_ref().or(hooks.as_ref()).map_or(0..0, At::span);
                return Err(source.error(place, "a tracker has at most one of `hooks`, `plugin` and `install`"));
            }
        };
        let hookless = settings.handlers.is_empty() && file.install.is_none();
        let mut programs = Programs::default();
        for name in &file.programs {
            programs.add(name.rsplit('/').next().unwrap_or_default(), &program(&source, &folder, name)?);
        }

        let links = file
            .links
            .iter()
            .map(|(at, name)| Ok((at.clone(), locate(name)?.from)))
            .collect::<Result<BTreeMap<_, _>>>()?;
        check_links(&file.links, &source)?;
        let linked =
            links.values().chain(&folder_of_plugin).map(|path| Ok(Bind { from: path.clone(), to: path.clone() }));
        let tracker = Tracker {
            paths: file
                .paths
                .iter()
                .map(locate)
                .chain(linked)
                .chain(programs.binds().map(Ok))
                .collect::<Result<_>>()?,
            programs: programs.named,
            folders: programs.folders,
            releases: releases(store)?,
            plugin: folder_of_plugin.map(|folder| Plugin::read(folder, file.user_config)).transpose()?,
            timeout: file.timeout.map_or(TIMEOUT, |length| length.0),
            within: file.within.map(|length| length.0),
            install: file.install.map(At::into_inner),
            screen: file.screen,
            turns: None,
            state: file.state.into_inner(),
            env: programs.variables.into_iter().chain(file.env).collect(),
            home: file.home,
            setup: file.setup,
            settings,
            map,
            folder,
            links,
        };
        Ok(Adapter {
            name: path.display().to_string(),
            accepted: file.accept.into_iter().map(At::into_inner).collect(),
            followed: programs.visible,
            blind_spots_count: file.blind_spots_count.unwrap_or(hookless || tracker.screen.is_some()),
            tracker,
        })
    }
}

/// Every worker is sent these, so of releases that dispatch alike it keeps the first and the last.
fn releases(store: &Store) -> Result<BTreeMap<semver::Version, Dispatch>> {
    let store = store.clone().or_built_in(|name| name == dispatch::SCENARIO);
    let recorded = store.index().filter(|(_, name)| name == dispatch::SCENARIO);
    let learnt = recorded.map(|(version, name)| Ok((version.clone(), Dispatch::learn(&store.load(version, name)?))));
    let learnt = learnt.collect::<Result<Vec<_>>>()?;
    Ok(learnt.chunk_by(|a, b| a.1 == b.1).flat_map(|alike| [&alike[0], &alike[alike.len() - 1]]).cloned().collect())
}

/// An absolute path is shown under the name that was written, since that is the one the tracker uses.
fn locate(source: &Source, folder: &Path, name: &At<String>) -> Result<Bind> {
    let written = match name.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => PathBuf::from(&**name),
    };
    // Package managers put a version or a hash in their folders' names.
    let matches = glob::glob(&written.to_string_lossy()).into_iter().flatten().flatten();
    let written = matches.last().filter(|_| written.is_absolute() && !written.exists()).unwrap_or(written);
    let path = folder.join(&written);
    let from = path
        .canonicalize()
        .map_err(|error| source.error(name.span(), format!("cannot find {}: {error}", path.display())))?;
    Ok(Bind { to: if written.is_absolute() { written } else { from.clone() }, from })
}

/// Its last part stays as it is, since a venv's `python` is a link out of the venv.
fn program(source: &Source, folder: &Path, name: &At<String>) -> Result<PathBuf> {
    if !name.contains('/') {
        return programs::find(name).ok_or_else(|| source.error(name.span(), format!("`{}` is not on PATH", **name)));
    }
    let found = locate(source, folder, name)?.to;
    let written = folder.join(&**name);
    let parent = written.parent().filter(|_| written.exists()).and_then(|parent| parent.canonicalize().ok());
    Ok(parent.zip(written.file_name()).map_or(found, |(parent, last)| parent.join(last)))
}
