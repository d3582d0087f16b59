//! `probe standin`: the process that delivers a replay's hooks. It is their
//! parent and ends where Claude ended, because trackers look at both.

use super::Tracker;
use super::handler::{Entry, Kind};
use crate::base::{shell, shell::Ending, text, threads};
use anyhow::{Context, Result, anyhow};
use hookstate::Envelope;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::io::{self, Write};
use std::{process::Command, thread, time::Duration};

/// Hooks to deliver in order. The answer, a [`Delivered`], comes once every handler has ended.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub tracker: Tracker,
    pub hooks: Vec<Value>,
}

/// What the handlers printed, or why one of them is broken.
pub type Delivered = Result<Vec<String>, String>;

pub fn serve() -> Result<()> {
    for line in io::stdin().lines() {
        let delivered: Delivered = deliver(&serde_json::from_str(&line?)?).map_err(|error| format!("{error:#}"));
        writeln!(io::stdout(), "{}", serde_json::to_string(&delivered)?)?;
    }
    Ok(())
}

/// As Claude does it: an event's handlers run at once and identical ones only
/// once, and the next event waits for all but the `async` ones.
fn deliver<'a>(Order { tracker, hooks }: &'a Order) -> Result<Vec<String>> {
    thread::scope(|scope| {
        let (mut background, mut results) = (Vec::new(), Vec::new());
        for hook in hooks {
            let mut entries: Vec<&Entry> = Vec::new();
            for handler in tracker.handlers.iter().filter(|handler| handler.takes(hook)) {
                if entries.iter().all(|entry| entry.kind != handler.entry.kind) {
                    entries.push(&handler.entry);
                }
            }
            let start = |entry: &'a Entry| {
                let running = thread::Builder::new().spawn_scoped(scope, move || call(entry, hook, tracker.timeout));
                Ok((entry.r#async, running.map_err(threads::refused)?))
            };
            let started = entries.into_iter().map(start).collect::<Result<Vec<_>>>()?;
            for (in_background, running) in started {
                if in_background {
                    background.push(running)
                } else {
                    results.extend(running.join().map_err(|_| anyhow!("a handler's thread panicked"))??)
                }
            }
        }
        for running in background {
            results.extend(running.join().map_err(|_| anyhow!("a handler's thread panicked"))??);
        }
        Ok(results)
    })
}

/// Returns a note on anything that the handler printed.
fn call(entry: &Entry, hook: &Value, patience: Duration) -> Result<Option<String>> {
    // Claude cuts a handler off at its own `timeout` and goes on. One that outlasts our patience has hung.
    let own =
        entry.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).filter(|own| *own <= patience);
    let timeout = own.unwrap_or(patience);
    match &entry.kind {
        Kind::Command { command, args } => {
            let who = format!("the {} hook `{}`", Envelope::new(hook).event(), text::brief(command, 120));
            let mut process = args.as_ref().map_or_else(|| shell::sh(command), |args| program(command, args));
            let ran = shell::run(&mut process, &format!("{hook}\n"), timeout)?;
            match (&ran.ending, ran.code()) {
                (Ending::TimedOut(_), _) if own.is_some() => Ok(Some(ran.error(&who).to_string())),
                (_, Some(2)) => Err(anyhow!("{}\nExit 2 from a hook would block Claude.", ran.error(&who))),
                (_, Some(126 | 127)) => {
                    Err(anyhow!("{}\nThe sandbox only has what `programs`, `paths` and `links` name.", ran.error(&who)))
                }
                // A guard such as `[ -n "$X" ] && …` ends with a silent 1.
                (_, Some(code)) if code == 0 || (code == 1 && ran.stderr.is_empty()) => Ok((!ran.stdout.is_empty()
                    || !ran.stderr.is_empty())
                .then(|| format!("{who} ran. {}", ran.printed()))),
                _ => Err(ran.error(&who)),
            }
        }
        Kind::Http { url, headers, allowed_env_vars } => {
            let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(timeout));
            let request = config.build().new_agent().post(url).content_type("application/json");
            let request = headers
                .iter()
                .fold(request, |request, (name, value)| request.header(name, substitute(value, allowed_env_vars)));
            match request.send(hook.to_string()) {
                Err(ureq::Error::Timeout(_)) if own.is_some() => Ok(Some(format!("the post to {url} timed out"))),
                sent => sent
                    .map(|_| None)
                    .with_context(|| format!("the {} hook's post to {url} failed", Envelope::new(hook).event())),
            }
        }
    }
}

fn program(command: &str, arguments: &[String]) -> Command {
    let known = [super::installed::PROJECT_VARIABLE, "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"];
    let mut program = Command::new(substitute(command, &known));
    program.args(arguments.iter().map(|argument| substitute(argument, &known)));
    program
}

fn substitute(text: &str, variables: &[impl AsRef<str>]) -> String {
    variables.iter().map(AsRef::as_ref).fold(text.to_owned(), |text, name| {
        let value = std::env::var(name).unwrap_or_default();
        text.replace(&format!("${{{name}}}"), &value).replace(&format!("${name}"), &value)
    })
}
