//! A tracker inside a sandbox. A live run and a replay share all of this.

use super::described::{ScreenSource, Tracker};
use super::{handler, reading, settings::Settings, view::View};
use crate::base::{json, shell};
use crate::claude::{dispatch, dispatch::PROJECT_VARIABLE, startup};
use crate::platform::{self, Life, Process};
use crate::{input::hooks, sandbox::Sandbox};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::{cell::RefCell, fs, process::Command, time::Duration};

/// How long to leave a tracker alone between two looks.
pub const POLL: Duration = Duration::from_millis(100);

pub struct Installed<'a> {
    pub tracker: &'a Tracker,
    pub(super) sandbox: &'a Sandbox,
    view: Option<RefCell<View>>,
}

/// An installer writes the sandbox's own paths into its hooks, so each sandbox reads them again.
pub fn set_up(tracker: &mut Tracker, sandbox: &mut Sandbox) -> Result<Option<View>> {
    let folders: String = tracker.folders.iter().map(|folder| format!(":{}", folder.display())).collect();
    sandbox.variables.entry("PATH".to_owned()).and_modify(|path| *path = path.replacen(':', &(folders + ":"), 1));
    sandbox.values.set("dir", tracker.folder.to_string_lossy());
    let variables: Vec<_> =
        tracker.env.iter().map(|(name, value)| (name.clone(), sandbox.values.fill(value))).collect();
    sandbox.variables.extend(variables);
    sandbox.write_all(&sandbox.home(), &tracker.home)?;
    sandbox.link_all(&tracker.links)?;
    let view =
        tracker.screen.map(|source| View::open(sandbox, source == ScreenSource::Tmux, tracker.timeout)).transpose()?;
    if let Some(install) = &tracker.install {
        let mut command = sandbox.inside(shell::sh(&sandbox.values.fill(install)));
        shell::run(&mut command, "", tracker.timeout)?.succeeded("the tracker's `install`")?;
        tracker.settings = Settings::of_file(&sandbox.home().join(startup::SETTINGS_FILE))
            .context("the tracker's `install` has left no hooks in the sandbox's ~/.claude/settings.json")?;
    }
    if let Some(setup) = &tracker.setup {
        let exports = sandbox.root().join("exports");
        fs::write(&exports, "")?;
        let mut command = sandbox.inside(shell::sh(&sandbox.values.fill(setup)));
        shell::run(command.env("PROBE_ENV", &exports), "", tracker.timeout)?.succeeded("the tracker's `setup`")?;
        let exported = fs::read_to_string(exports)?;
        sandbox.variables.extend(
            exported
                .lines()
                .filter_map(|line| line.split_once('='))
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
    }
    Ok(view)
}

impl<'a> Installed<'a> {
    pub fn new(tracker: &'a Tracker, sandbox: &'a Sandbox, view: Option<View>) -> Self {
        Installed { tracker, sandbox, view: view.map(RefCell::new) }
    }

    /// Less the events that this version lacks, which would stall its start.
    pub fn settings(&self, available: &[String]) -> Value {
        let Tracker { settings, plugin, turns, .. } = self.tracker;
        let block = settings.block.iter().filter(|(event, _)| plugin.is_none() && available.contains(event));
        let mut hooks: hooks::Block = block.map(|(event, groups)| (event.clone(), groups.clone())).collect();
        if turns.is_some() {
            handler::make_take_turns(&mut hooks, &self.sandbox.program("probe"));
        }
        let mut all = json!({"hooks": hooks, "env": settings.env});
        plugin.iter().for_each(|plugin| json::merge(&mut all, plugin.settings()));
        all
    }

    pub fn arguments(&self) -> Vec<String> {
        let folders = self.tracker.plugin.iter().map(|plugin| plugin.folder.to_string_lossy().into_owned());
        folders.flat_map(|folder| ["--plugin-dir".to_owned(), folder]).collect()
    }

    /// Takes what Claude has written to its terminal.
    pub fn draw(&self, drawing: &str) -> Result<()> {
        self.view.iter().try_for_each(|view| view.borrow_mut().draw(drawing))
    }

    /// A shell as the state command gets one.
    pub fn shell(&self, session: Option<&str>) -> Command {
        let mut shell = self.sandbox.inside(Command::new("/bin/bash"));
        shell.args(["--norc", "--noediting", "-i"]).env("PS1", "sandbox$ ").envs(session.map(|id| ("SESSION", id)));
        shell
    }

    /// Whether this is a hook command of Claude's, such as an `async` one, that has yet to write its state.
    pub fn is_at_work(&self, process: &Process, claude: i32) -> bool {
        let is_a_hook = |line: String| {
            !["probe gate", "probe mcp"].iter().any(|own| line.contains(own))
                && platform::has_variable(process.pid, PROJECT_VARIABLE)
                    .unwrap_or_else(|| !dispatch::is_claude_s_own(&line))
        };
        process.parent == claude && process.life != Life::Zombie && is_a_hook(platform::command_line(process.pid))
    }

    /// The tracker's word for the state, or nothing.
    pub fn read(&self, session: Option<&str>) -> Result<String> {
        self.view.iter().try_for_each(|view| view.borrow_mut().publish(self.tracker.timeout))?;
        let (state, mut values) = (&self.tracker.state, self.sandbox.values.clone());
        values.set("session", session.unwrap_or("none"));
        let text = match (&state.file, &state.command) {
            (Some(file), _) => reading::newest_file(&self.sandbox.place(&values.fill(file)), self.tracker.timeout)?,
            (None, command) => {
                let script = values.fill(command.as_deref().unwrap_or_default());
                let ran = shell::run(&mut self.sandbox.inside(shell::sh(&script)), "", self.tracker.timeout)?;
                // Exit 1 is how `cat` and `grep` say that there is nothing yet.
                if ran.code() == Some(1) && ran.stdout.is_empty() {
                    String::new()
                } else {
                    ran.succeeded("the tracker's state command")?.stdout
                }
            }
        };
        state.word(&text)
    }
}
