//! Prepares HOME for Claude, and starts it there.

use crate::sandbox::{self, Sandbox};
use crate::{base::json, claude::startup, inbox, scenario::Setup, terminal::Pty};
use anyhow::Result;
use serde_json::Value;
use std::collections::BTreeMap;

pub struct Launcher<'a> {
    sandbox: &'a Sandbox,
    pub arguments: Vec<String>,
    variables: BTreeMap<String, String>,
}

impl<'a> Launcher<'a> {
    pub fn prepare(sandbox: &'a Sandbox, setup: &Setup, hooks: Value, model_url: &str, retries: usize) -> Result<Self> {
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
        let arguments = startup::arguments(setup).iter().map(|argument| sandbox.values.fill(argument)).collect();
        Ok(Launcher { sandbox, arguments, variables })
    }

    pub fn spawn(&self, further: &[String], on_output: impl FnMut(String) + Send + 'static) -> Result<Pty> {
        let arguments = [&self.arguments, further].concat();
        Pty::spawn(&self.sandbox.program("claude"), &arguments, &self.variables, &self.sandbox.work(), on_output)
    }
}
