//! A tracker inside a sandbox. A live run and a replay share all of this.

use super::{Tracker, reading};
use crate::platform::{self, Process};
use crate::{base::shell, sandbox::Sandbox};
use anyhow::Result;
use serde_json::{Value, json};
use std::{fs, process::Command};

/// Claude gives this to every hook.
pub const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";

pub struct Installed<'a> {
    pub(super) tracker: &'a Tracker,
    pub(super) sandbox: &'a Sandbox,
}

pub(super) fn inside(sandbox: &Sandbox, mut command: Command) -> Command {
    command.env_clear().envs(&sandbox.variables).current_dir(sandbox.work());
    command
}

pub fn set_up(tracker: &Tracker, sandbox: &mut Sandbox) -> Result<()> {
    sandbox.values.set("dir", tracker.folder.to_string_lossy());
    let variables: Vec<_> =
        tracker.env.iter().map(|(name, value)| (name.clone(), sandbox.values.fill(value))).collect();
    sandbox.variables.extend(variables);
    sandbox.write_all(&sandbox.home(), &tracker.home)?;
    sandbox.link_all(&tracker.links)?;
    if let Some(setup) = &tracker.setup {
        let exports = sandbox.root().join("exports");
        fs::write(&exports, "")?;
        let mut command = inside(sandbox, shell::sh(&sandbox.values.fill(setup)));
        shell::run(command.env("PROBE_ENV", &exports), "", tracker.timeout)?.succeeded("the tracker's `setup`")?;
        let exported = fs::read_to_string(exports)?;
        sandbox.variables.extend(
            exported
                .lines()
                .filter_map(|line| line.split_once('='))
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
    }
    Ok(())
}

impl<'a> Installed<'a> {
    pub fn new(tracker: &'a Tracker, sandbox: &'a Sandbox) -> Self {
        Installed { tracker, sandbox }
    }

    /// Less the events that this version lacks, which would stall its start.
    pub fn settings(&self, available: &[String]) -> Value {
        let block =
            self.tracker.block.iter().filter(|(event, _)| self.tracker.plugin.is_none() && available.contains(event));
        json!({"hooks": Value::Object(block.map(|(event, groups)| (event.clone(), groups.clone())).collect())})
    }

    pub fn arguments(&self) -> Vec<String> {
        self.tracker
            .plugin
            .iter()
            .flat_map(|plugin| ["--plugin-dir".to_owned(), plugin.to_string_lossy().into_owned()])
            .collect()
    }

    /// Whether this is a hook command of Claude's, such as an `async` one, that has yet to write its state.
    pub fn is_at_work(&self, process: &Process, claude: i32) -> bool {
        let scripted = |line: String| ["probe gate", "probe mcp"].iter().any(|own| line.contains(own));
        process.parent == claude
            && platform::has_variable(process.pid, PROJECT_VARIABLE)
            && !scripted(platform::command_line(process.pid))
    }

    /// The tracker's word for the state, or nothing.
    pub fn read(&self, session: Option<&str>) -> Result<String> {
        let (state, mut values) = (&self.tracker.state, self.sandbox.values.clone());
        values.set("session", session.unwrap_or("none"));
        let text = match (&state.file, &state.command) {
            (Some(file), _) => reading::newest_file(&self.sandbox.place(&values.fill(file)))?,
            (None, command) => {
                let script = values.fill(command.as_deref().unwrap_or_default());
                let ran = shell::run(&mut inside(self.sandbox, shell::sh(&script)), "", self.tracker.timeout)?;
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
