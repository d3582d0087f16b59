use super::{Tracker, handler, reading::StateSource};
use crate::base::text;
use crate::input::{self, At, Source, hooks};
use crate::platform::Bind;
use crate::scenario::{InnerPath, Length, OneOrMany, StateWord, Versions, check_links};
use anyhow::{Result, anyhow};
use hookstate::State;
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
    /// Each of the tracker's words, and the states that it may mean. "" is no state at all.
    #[serde(default)]
    map: BTreeMap<String, At<OneOrMany<StateWord>>>,
    /// Environment variables.
    #[serde(default)]
    env: BTreeMap<String, String>,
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
    pub map: BTreeMap<String, Vec<State>>,
    pub accepted: Vec<Accepted>,
}

impl Adapter {
    /// The states that a word may stand for. No state at all stands for none, unless it is mapped.
    pub fn meaning(&self, word: &str) -> Result<Vec<State>> {
        let unmapped = || {
            let hint = input::suggestion(word, self.map.keys().map(String::as_str));
            anyhow!("its state is \"{}\", which [map] does not list{hint}", text::brief(word, 200))
        };
        self.map.get(word).cloned().or(word.is_empty().then(Vec::new)).ok_or_else(unmapped)
    }

    /// `events` is every hook event that a known version has.
    pub fn load(path: &Path, events: &BTreeSet<String>) -> Result<Adapter> {
        let source = Source::read(path)?;
        let file: TrackerFile = source.parse(&["hooks", "plugin", "programs", "paths", "setup", "timeout"])?;
        let folder = std::path::absolute(path)?.parent().unwrap_or(Path::new("/")).canonicalize()?;
        let locate = |name: &At<String>| locate(&source, &folder, name);
        file.state.check().map_err(|cause| source.error(file.state.span(), cause))?;
        if let Some(entry) =
            file.accept.iter().find(|entry| entry.scenario.is_none() && entry.after.is_none() && entry.state.is_none())
        {
            return Err(source.error(entry.span(), "this would accept every miss; add `scenario`, `after` or `state`"));
        }

        let unknown =
            |entry: &At<Accepted>| Some((entry.span(), entry.after.clone().filter(|event| !events.contains(event))?));
        if let Some((span, event)) = file.accept.iter().find_map(unknown) {
            let hint = input::suggestion(&event, events.iter().map(String::as_str));
            return Err(source.error(span, format!("no known version has a hook event `{event}`{hint}")));
        }
        let map = read_map(&source, file.map)?;

        let plugin = file.plugin.as_ref().map(locate).transpose()?.map(|bind| bind.from);
        let mut block = match (&file.hooks, &plugin) {
            (Some(file), None) => hooks::of_file(&locate(file)?.from)?,
            (None, Some(plugin)) => hooks::of_plugin(plugin)?,
            _ => {
                return Err(
                    source.error(0..0, "a tracker needs either `hooks` (a settings file) or `plugin` (a folder)")
                );
            }
        };
        handler::keep_deliverable(&mut block);
        let named = file.hooks.as_ref().or(file.plugin.as_ref()).map_or(0..0, At::span);
        let handlers = handler::parse(&block).map_err(|cause| source.error(named, cause))?;

        let links = file
            .links
            .iter()
            .map(|(at, name)| Ok((at.clone(), locate(name)?.from)))
            .collect::<Result<BTreeMap<_, _>>>()?;
        check_links(&file.links, &source)?;
        let linked = links.values().chain(&plugin).map(|path| Ok(Bind { from: path.clone(), to: path.clone() }));
        let tracker = Tracker {
            programs: file.programs.iter().map(|name| program(&source, &folder, name)).collect::<Result<_>>()?,
            paths: file.paths.iter().map(locate).chain(linked).collect::<Result<_>>()?,
            timeout: file.timeout.map_or(TIMEOUT, |length| length.0),
            state: file.state.into_inner(),
            env: file.env,
            home: file.home,
            setup: file.setup,
            block,
            handlers,
            plugin,
            folder,
            links,
        };
        let accepted = file.accept.into_iter().map(At::into_inner).collect();
        Ok(Adapter { name: path.display().to_string(), tracker, map, accepted })
    }
}

fn read_map(
    source: &Source,
    written: BTreeMap<String, At<OneOrMany<StateWord>>>,
) -> Result<BTreeMap<String, Vec<State>>> {
    let place = written.values().next_back().map(At::span);
    let states = |words: Vec<StateWord>| {
        State::ALL.into_iter().filter(|state| words.iter().any(|word| word.0 == *state)).collect()
    };
    let mut map: BTreeMap<_, Vec<_>> =
        written.into_iter().map(|(word, words)| (word, states(words.into_inner().into_vec()))).collect();
    if let Some(span) = place.filter(|_| map.keys().any(|word| !word.is_empty()))
        && map.values().all(|states| states.len() == State::ALL.len())
    {
        return Err(
            source.error(span, "this tracker cannot be wrong: [map] lets each of its words mean all four states")
        );
    }
    State::ALL.into_iter().for_each(|state| _ = map.entry(state.to_string()).or_insert(vec![state]));
    Ok(map)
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

fn program(source: &Source, folder: &Path, name: &At<String>) -> Result<(String, PathBuf)> {
    let path = match name.contains('/') {
        true => locate(source, folder, name)?.from,
        false => which::which(&**name)
            .map_err(|_| source.error(name.span(), format!("`{}` is not on PATH", **name)))?
            .canonicalize()?,
    };
    Ok((name.rsplit('/').next().unwrap_or_default().to_owned(), path))
}
