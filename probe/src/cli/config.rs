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
        Config { claude: None, sandbox: SandboxChoice::Auto, keep_builds: 12 }
    }
}

impl Config {
    pub fn load() -> Result<Config> {
        if Path::new(FILE).exists() { Source::read(FILE.as_ref())?.parse(&[]) } else { Ok(Config::default()) }
    }
}
