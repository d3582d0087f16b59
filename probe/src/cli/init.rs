use super::{config, console, options, schema::Kind};
use crate::{base::files, input::hooks, store::Store};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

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
            ("tracker.toml".to_owned(), format!(include_str!("../../templates/tracker.toml"), hooks = hooks_key())),
            ("schema/scenario.json".to_owned(), Kind::Scenario.schema()),
            ("schema/tracker.json".to_owned(), Kind::Tracker.schema()),
        ];
        for (path, content) in files {
            let exists = Path::new(&path).symlink_metadata().is_ok();
            if !exists {
                files::write(path.as_ref(), content)?;
            }
            console::print(&format!("{} {path}\n", if exists { "kept " } else { "wrote" }))?;
        }
        console::print(
            "\nNext:\n  probe run scenarios/*.toml\n  probe check --tracker tracker.toml    once its [state] says where yours lands\n",
        )
    }
}

/// The nearest plugin or settings file that has hooks, and any others as comments.
fn hooks_key() -> String {
    const DEPTH: usize = 4;
    const NOT_ITS_OWN: &[&str] = &[".git", ".venv", "node_modules", "target", "venv"];
    let (mut folders, mut keys) = (vec![PathBuf::from(".")], Vec::new());
    let key = |name, path: &Path| {
        let relative = path.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(path);
        format!("{name} = {}", toml::Value::from(relative.to_string_lossy().as_ref()))
    };
    for _ in 0..DEPTH {
        let is_plugin = |folder: &PathBuf| hooks::of_plugin(folder).is_ok_and(|block| !block.is_empty());
        let (plugins, others): (Vec<_>, Vec<_>) = folders.into_iter().partition(is_plugin);
        keys.extend(plugins.iter().map(|folder| key("plugin", folder)));
        let mut entries: Vec<_> =
            others.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|it| it.path()).collect();
        entries.sort();
        let is_json = |path: &&PathBuf| path.is_file() && path.extension().is_some_and(|it| it == "json");
        let has_hooks = |path: &&PathBuf| {
            hooks::of_file(path).is_ok_and(|block| block.values().any(|it| it[0]["hooks"].is_array()))
        };
        keys.extend(entries.iter().filter(is_json).filter(has_hooks).map(|file| key("hooks", file)));
        folders = entries
            .into_iter()
            .filter(|path| path.is_dir() && NOT_ITS_OWN.iter().all(|it| !path.ends_with(it)))
            .collect();
    }
    if keys.is_empty() {
        return "# hooks = \"settings.json\"     # or plugin = \"its/folder\", or install = \"my-tracker install\""
            .to_owned();
    }
    keys.join("\n# or ")
}
