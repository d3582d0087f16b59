//! Plays a recording's hooks to an installed tracker, with no Claude binary.

use super::Installed;
use super::installed::{PROJECT_VARIABLE, inside};
use super::standin::{Delivered, Order};
use crate::base::{interrupt, threads};
use crate::{placeholders::Realiser, sandbox};
use anyhow::{Context, Result, anyhow};
use hookstate::Envelope;
use hookstate::State;
use hookstate::recording::{Action, Line, Recording};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::{collections::HashMap, fs, time::Duration};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Replayed {
    /// The tracker's word at each checkpoint.
    pub words: Vec<String>,
    /// The first thing that a handler printed, for when it never writes a state.
    pub printed: Option<String>,
}

struct StandIn {
    process: Child,
    answers: Receiver<String>,
}

impl StandIn {
    fn start(installed: &Installed) -> Result<Self> {
        let sandbox = installed.sandbox;
        // A process takes its name from the link that started it.
        let link = sandbox.root().join("claude");
        if !link.exists() {
            std::os::unix::fs::symlink(sandbox.program("probe"), &link)?;
        }
        let mut command = inside(sandbox, Command::new(link));
        command
            .arg("standin")
            .env(PROJECT_VARIABLE, sandbox.work())
            .env("CLAUDECODE", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        if let Some(plugin) = &installed.tracker.plugin {
            let data = sandbox.home().join(".claude/plugins/data/plugin");
            fs::create_dir_all(&data)?;
            command.env("CLAUDE_PLUGIN_ROOT", plugin).env("CLAUDE_PLUGIN_DATA", data);
        }
        let mut process = command.spawn().context("cannot start the replay")?;
        let output = BufReader::new(process.stdout.take().context("the replay has no pipe")?);
        let (sender, answers) = mpsc::channel();
        threads::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)))?;
        Ok(StandIn { process, answers })
    }

    fn deliver(&mut self, order: &Order) -> Result<Vec<String>> {
        writeln!(self.process.stdin.as_ref().context("the replay has no pipe")?, "{}", serde_json::to_string(order)?)?;
        loop {
            interrupt::check()?;
            match self.answers.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Timeout) => {}
                answer => {
                    let answer = answer.context("a hook ended the process that ran it")?;
                    return serde_json::from_str::<Delivered>(&answer)?.map_err(|error| anyhow!(error));
                }
            }
        }
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn replay(installed: &Installed, recording: &Recording) -> Result<Replayed> {
    let root = installed.sandbox.root();
    let realiser = Realiser::new(&root.to_string_lossy());
    let (mut replayed, mut claude, mut session) = (Replayed::default(), None, None);
    let mut others = HashMap::new();
    for stretch in recording.lines.split_inclusive(|line| !matches!(line, Line::Hook(_))) {
        let hooks: Vec<_> = stretch.iter().filter_map(Line::hook).map(|hook| realiser.hook(hook)).collect();
        hooks.iter().try_for_each(|hook| make_paths(hook, root))?;
        if let Some(last) = hooks.last() {
            session = Envelope::new(last).session().map(str::to_owned);
            let mut running = claude.take().map_or_else(|| StandIn::start(installed), Ok)?;
            let printed = running.deliver(&Order { tracker: installed.tracker.clone(), hooks })?;
            replayed.printed = replayed.printed.or(printed.into_iter().next());
            claude = Some(running);
        }
        // Another session has a process of its own.
        if let Some(Line::Action(Action { envelope: Some(hook), .. })) = stretch.last() {
            let (real, hook) = (realiser.hook(hook), Envelope::new(hook));
            make_paths(&real, root)?;
            let mut running = others.remove(&hook.session()).map_or_else(|| StandIn::start(installed), Ok)?;
            running.deliver(&Order { tracker: installed.tracker.clone(), hooks: vec![real] })?;
            others.extend((hook.event() != "SessionEnd").then_some((hook.session(), running)));
        }
        if let Some(Line::Checkpoint(checkpoint)) = stretch.last() {
            claude = claude.filter(|_| checkpoint.state != State::Ended);
            replayed.words.push(installed.read(session.as_deref())?);
        }
    }
    Ok(replayed)
}

/// Trackers look at the folder and the transcript that a payload names.
fn make_paths(hook: &Value, root: &Path) -> Result<()> {
    let missing = |field: &str| {
        Envelope::new(hook)
            .text(field)
            .filter(|path| !path.contains(".."))
            .map(Path::new)
            .filter(|path| path.starts_with(root) && !path.exists())
    };
    missing("cwd").into_iter().try_for_each(fs::create_dir_all)?;
    ["transcript_path", "agent_transcript_path"]
        .into_iter()
        .filter_map(missing)
        .try_for_each(|path| sandbox::write(path, ""))
}
