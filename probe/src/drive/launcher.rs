//! Prepares HOME for Claude, and starts it there.

use super::{front::Front, headless::Headless, interactive::Interactive};
use crate::base::{child::Launch, json};
use crate::sandbox::{self, Sandbox};
use crate::scenario::{FrontEnd, Setup};
use crate::{claude::startup, inbox, pipes::Pipes, terminal::Pty};
use anyhow::Result;
use serde_json::Value;
use std::collections::BTreeMap;

pub struct Launcher<'a> {
    sandbox: &'a Sandbox,
    setup: &'a Setup,
    /// Options beside the scenario's own.
    pub options: Vec<String>,
    variables: BTreeMap<String, String>,
}

impl<'a> Launcher<'a> {
    pub fn prepare(
        sandbox: &'a Sandbox,
        setup: &'a Setup,
        hooks: Value,
        model_url: &str,
        retries: usize,
    ) -> Result<Self> {
        let mut settings = startup::settings(setup);
        json::merge(&mut settings, hooks);
        let files = [
            (startup::CONFIG_FILE, startup::config(setup, &sandbox.work()), &setup.config),
            (startup::SETTINGS_FILE, settings, &setup.settings),
        ];
        for (file, mut content, extra) in files {
            json::merge(&mut content, sandbox.values.fill_json(&Value::Object(extra.clone())));
            sandbox::write(&sandbox.home().join(file), &content.to_string())?;
        }
        let mut variables = sandbox.variables.clone();
        variables.insert(inbox::ROOT_VARIABLE.to_owned(), sandbox.root().to_string_lossy().into_owned());
        variables.extend(startup::variables(setup, model_url, retries, nix::unistd::geteuid().is_root()));
        variables.extend(setup.env.iter().map(|(name, value)| (name.clone(), sandbox.values.fill(value))));
        Ok(Launcher { sandbox, setup, options: Vec::new(), variables })
    }

    pub fn launch(&self, further: &[String]) -> Launch {
        let front = FrontEnd::of(self.setup, further);
        let filled = startup::arguments(self.setup).into_iter().map(|argument| self.sandbox.values.fill(&argument));
        let mut arguments: Vec<_> = filled.chain(further.iter().cloned()).collect();
        // What follows `--` is the prompt.
        let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
        arguments.splice(end..end, self.options.iter().cloned().chain(startup::last_options(front)));
        let mut variables = self.variables.clone();
        if front != FrontEnd::Terminal {
            variables.insert(startup::STATE_EVENTS.0.to_owned(), startup::STATE_EVENTS.1.to_owned());
        }
        Launch { program: self.sandbox.program("claude"), arguments, variables, folder: self.sandbox.work() }
    }

    pub fn spawn(
        &self,
        further: &[String],
        on_output: impl Fn(String) + Clone + Send + 'static,
    ) -> Result<Box<dyn Front + 'a>> {
        let launch = self.launch(further);
        Ok(match FrontEnd::of(self.setup, further) {
            FrontEnd::Terminal => {
                let in_tmux = launch.variables.get("TMUX").is_some_and(|socket| !socket.is_empty());
                Box::new(Interactive::new(Pty::spawn(&launch, on_output)?, self.setup, &self.sandbox.home(), in_tmux))
            }
            FrontEnd::OneShot => Box::new(Headless::one_shot(Pipes::spawn(&launch, on_output)?)),
            FrontEnd::Stream => Box::new(Headless::hosting(Pipes::spawn(&launch, on_output)?)),
        })
    }
}
