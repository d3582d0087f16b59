//! `probe standin`: the process that delivers a replay's hooks. It is their
//! parent and ends where Claude ended, because trackers look at both.

use super::handler::{Entry, Kind};
use crate::base::{shell, shell::Ending, text, threads};
use crate::{claude::dispatch, platform};
use anyhow::{Result, anyhow};
use hookstate::Envelope;
use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{path::Path, process::Command};

/// A handler that runs beside a dialog, and sleeps for this long, is waiting for its answer.
const WAITING: Duration = Duration::from_secs(1);

/// One hook. The answer, a [`Delivered`], comes once every handler has ended or waits.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub hook: Value,
    pub entries: Vec<Entry>,
    pub variables: BTreeMap<String, String>,
    /// What `${NAME}` stands for in a command and its `args`.
    pub placeholders: BTreeMap<String, String>,
    pub of_a_plugin: bool,
    pub patience: Duration,
}

/// What the handlers printed, or why one of them is broken.
pub type Delivered = Result<Vec<String>, String>;

pub fn serve() -> Result<()> {
    for line in io::stdin().lines() {
        let delivered: Delivered =
            serde_json::from_str::<Order>(&line?)?.deliver().map_err(|error| format!("{error:#}"));
        writeln!(io::stdout(), "{}", serde_json::to_string(&delivered)?)?;
    }
    Ok(())
}

impl Order {
    fn event(&self) -> &str {
        Envelope::new(&self.hook).event()
    }

    /// The handlers run at once. It waits for the `async` ones too, so that each replay is the same.
    fn deliver(&self) -> Result<Vec<String>> {
        let (sender, ended) = mpsc::channel();
        for entry in &self.entries {
            let (order, entry, sender) = (self.clone(), entry.clone(), sender.clone());
            threads::spawn(move || sender.send(order.call(&entry)))?;
        }
        drop(sender);
        let (mut printed, mut descendants) = (Vec::new(), platform::Descendants::default());
        let (start, mut busy) = (Instant::now(), Instant::now());
        loop {
            match ended.recv_timeout(Duration::from_millis(50)) {
                Ok(result) => printed.extend(result?),
                Err(RecvTimeoutError::Disconnected) => return Ok(printed),
                Err(RecvTimeoutError::Timeout) if !dispatch::opens_a_dialog(self.event()) => {}
                Err(_) if start.elapsed() < self.patience && platform::any_at_work(&descendants.list()) => {
                    busy = Instant::now();
                }
                Err(_) if busy.elapsed() > WAITING => return Ok(printed),
                Err(_) => {}
            }
        }
    }

    /// Returns a note on anything that the handler printed, or that Claude would pass over.
    fn call(&self, entry: &Entry) -> Result<Option<String>> {
        // Claude cuts a handler off at its own `timeout` and goes on. One that outlasts our patience has hung.
        let own = entry.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let own = match self.event() {
            "SessionEnd" if self.of_a_plugin || own.is_none() => {
                own.into_iter().chain([dispatch::AT_SESSION_END]).min()
            }
            event if dispatch::opens_a_dialog(event) => own.or(Some(Duration::from_secs(600))),
            _ => own.filter(|own| *own <= self.patience),
        };
        let timeout = own.unwrap_or(self.patience);
        match &entry.kind {
            Kind::Command { command, args } => {
                let who = format!("the {} hook `{}`", self.event(), text::brief(command, 120));
                let mut process = self.process(command, args.as_deref());
                // The other replays take the CPU, and that must not cost it its time.
                let (mut descendants, mut waits) = (platform::Descendants::default(), BTreeMap::new());
                let excused = || {
                    waits.extend(descendants.list().iter().flat_map(|it| Some((it.pid, platform::cpu_wait(it.pid)?))));
                    waits.values().sum::<Duration>().min(self.patience)
                };
                let ran = shell::run_on_a_socket(&mut process, format!("{}\n", self.hook), timeout, excused)?;
                match (&ran.ending, ran.code()) {
                    (Ending::TimedOut(_), _) if own.is_some() => Ok(Some(ran.error(&who).to_string())),
                    (_, Some(2)) if dispatch::exit_2_blocks(self.event()) && !entry.is_async() => {
                        Err(anyhow!("{}\nExit 2 from this hook would block Claude.", ran.error(&who)))
                    }
                    (_, Some(126 | 127)) => Err(anyhow!(
                        "{}\nThe sandbox only has what `programs`, `paths` and `links` name.",
                        ran.error(&who)
                    )),
                    // A guard such as `[ -n "$X" ] && …` ends with a silent 1.
                    (_, Some(code)) if matches!(code, 0 | 2) || (code == 1 && ran.stderr.is_empty()) => {
                        Ok((!ran.stdout.is_empty() || !ran.stderr.is_empty())
                            .then(|| format!("{who} ran. {}", ran.printed())))
                    }
                    _ => Err(ran.error(&who)),
                }
            }
            Kind::Http { url, headers, allowed_env_vars } => {
                let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(timeout));
                let request = config.build().new_agent().post(url).content_type("application/json");
                let request = headers
                    .iter()
                    .fold(request, |request, (name, value)| request.header(name, header(value, allowed_env_vars)));
                match request.send(self.hook.to_string()) {
                    Err(ureq::Error::Timeout(_)) if own.is_none() => {
                        Err(anyhow!("the {} hook's post to {url} hung", self.event()))
                    }
                    sent => {
                        Ok(sent.err().map(|error| format!("the {} hook's post to {url} failed: {error}", self.event())))
                    }
                }
            }
        }
    }

    fn process(&self, command: &str, arguments: Option<&[String]>) -> Command {
        let fill = |text: &str| {
            self.placeholders
                .iter()
                .fold(text.to_owned(), |text, (name, value)| text.replace(&format!("${{{name}}}"), value))
        };
        let mut process = arguments.map_or_else(|| shell::sh(command), |_| Command::new(fill(command)));
        process.args(arguments.into_iter().flatten().map(|argument| fill(argument))).envs(&self.variables);
        if let Some(folder) = Envelope::new(&self.hook).text("cwd").filter(|folder| Path::new(folder).is_dir()) {
            process.current_dir(folder);
        }
        process
    }
}

/// Of Claude's own environment, not of a hook's. One that is not `allowed` is empty.
fn header(text: &str, allowed: &[String]) -> String {
    let variable = Regex::new(r"\$\{([A-Z_][A-Z0-9_]*)\}|\$([A-Z_][A-Z0-9_]*)").expect("a constant");
    let value = |found: &Captures| {
        let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
        std::env::var(name).ok().filter(|_| allowed.iter().any(|it| it == name)).unwrap_or_default()
    };
    variable.replace_all(text, value).into_owned()
}
