use super::{config, console, options, schema::Kind};
use crate::{base::atomic, store::Store};
use anyhow::{Context, Result};
use std::path::Path;

const FIRST_SCENARIO: &str = "approved-tool-fails";

/// Set this folder up: a pinned version, a first scenario and its recording, a tracker file, and schemas for editors
#[derive(clap::Args)]
#[command(
    after_help = "Files that exist are left as they are.\n\nExample:\n  probe init && probe run scenarios/*.toml"
)]
pub struct Init {}

impl Init {
    pub fn execute(self) -> Result<()> {
        let version = Store::built_in().newest().context("this probe was built without recordings")?;
        let recording = Store::built_in().load(&version, FIRST_SCENARIO)?;
        let (_, scenario) = hookstate::corpus::scenarios()
            .find(|(name, _)| *name == FIRST_SCENARIO)
            .context("this probe was built without scenarios")?;

        let files = [
            (config::FILE.to_owned(), format!(include_str!("../../templates/probe.toml"), version = version)),
            (format!("scenarios/{FIRST_SCENARIO}.toml"), format!("#:schema ../schema/scenario.json\n{scenario}")),
            (format!("{}/{version}/{FIRST_SCENARIO}.jsonl", options::RECORDINGS), recording.to_string()),
            ("tracker.toml".to_owned(), include_str!("../../templates/tracker.toml").to_owned()),
            ("tracker-hooks.json".to_owned(), super::settings::hooks_block(&recording.header.events, "probe")),
            ("schema/scenario.json".to_owned(), Kind::Scenario.schema()),
            ("schema/tracker.json".to_owned(), Kind::Tracker.schema()),
        ];
        for (path, content) in files {
            let exists = Path::new(&path).symlink_metadata().is_ok();
            if !exists {
                atomic::write(path.as_ref(), content)?;
            }
            console::print(&format!("{} {path}\n", if exists { "kept " } else { "wrote" }))?;
        }
        console::print(
            "\nNext:\n  probe run scenarios/*.toml\n  probe check --tracker tracker.toml    once it points at your hooks\n",
        )
    }
}
