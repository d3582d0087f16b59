use crate::verdict::{Gate, Grade};
use crate::{input::Source, install::Wanted};
use anyhow::Result;
use serde::Deserialize;
use std::path::Path;

pub const FILE: &str = "probe.toml";

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub claude: Option<Wanted>,
    pub sandbox: SandboxChoice,
    /// At about 300 MB each.
    pub keep_builds: usize,
    fail_on: Grade,
    /// Fields whose changes are no drift.
    ignore: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SandboxChoice {
    /// Strict where namespaces are available, and otherwise light
    Auto,
    /// Refuse to run without namespaces
    Strict,
    /// Never use namespaces
    Light,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            claude: None,
            sandbox: SandboxChoice::Auto,
            keep_builds: 12,
            fail_on: Grade::Value,
            ignore: Vec::new(),
        }
    }
}

impl Config {
    pub fn gate(&self, asked: Option<Grade>) -> Gate {
        Gate { fail_on: asked.unwrap_or(self.fail_on), ignore: self.ignore.clone() }
    }

    pub fn load() -> Result<Config> {
        if Path::new(FILE).exists() { Source::read(FILE.as_ref())?.parse(&[]) } else { Ok(Config::default()) }
    }
}
