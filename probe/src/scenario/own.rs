//! The user's own set-up: files outside the scenario that Claude is to run with.

use super::{setup::Setup, values::check_links};
use crate::base::limits;
use crate::input::{At, Source, hooks};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, ops::Range};

/// Tools write these, and a run would make its own recording stale.
const GENERATED: &[&str] = &[".git", "__pycache__", "node_modules", "target", "recordings"];

/// Where the sandbox has the settings file and the plugin, the same on every machine.
pub const SETTINGS_FILE: &str = "{{home}}/own/settings.json";
pub const PLUGIN: &str = "{{home}}/own/plugin";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Own {
    /// Each place in the sandbox, and the real path that is shown there.
    pub links: BTreeMap<String, PathBuf>,
    /// The events that its hooks are for, and where the scenario names their file.
    pub events: Vec<(String, Range<usize>)>,
    /// Of all that the links show. Empty without any.
    pub digest: String,
}

impl Own {
    /// Claude ignores a file that it cannot use, with no word when it has no terminal. A run would then test nothing.
    pub fn find(setup: &Setup, source: &Source) -> Result<Self> {
        check_links(&setup.links, source)?;
        if let Some(name) = &setup.settings_file
            && setup.args.iter().any(|argument| argument.split('=').next() == Some("--settings"))
        {
            return Err(source.error(name.span(), "Claude takes one settings file, and `args` has `--settings` too"));
        }
        let within = |at: &String| setup.links.keys().any(|outer| outer != at && Path::new(at).starts_with(outer));
        if let Some((at, name)) = setup.links.iter().find(|(at, _)| within(at)) {
            return Err(source.error(name.span(), format!("the link `{at}` is inside another, which is read-only")));
        }
        let (mut own, mut hasher) = (Own::default(), Sha256::new());
        let mut add = |at: &str, name: &At<String>, read: fn(&Path) -> Result<hooks::Block>| {
            let mut checked = || {
                let path = source.path.with_file_name("").join(&**name);
                let path = path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?;
                let block = read(&path)?;
                check_handlers(&block).with_context(|| path.display().to_string())?;
                own.events.extend(block.into_keys().map(|event| (event, name.span())));
                hash(&path, &source.path.canonicalize()?, &mut hasher, &mut 0)?;
                own.links.insert(at.to_owned(), path);
                anyhow::Ok(())
            };
            checked().map_err(|error| source.error(name.span(), format!("{error:#}")))
        };
        setup.settings_file.iter().try_for_each(|name| add(SETTINGS_FILE, name, settings_hooks))?;
        setup.plugin.iter().try_for_each(|name| add(PLUGIN, name, plugin_hooks))?;
        setup.links.iter().try_for_each(|(at, name)| add(at, name, |_| Ok(hooks::Block::new())))?;
        if !own.links.is_empty() {
            own.digest = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        }
        Ok(own)
    }
}

fn settings_hooks(file: &Path) -> Result<hooks::Block> {
    if hooks::read_object(file)?.contains_key("hooks") { hooks::of_file(file) } else { Ok(hooks::Block::new()) }
}

fn plugin_hooks(folder: &Path) -> Result<hooks::Block> {
    let (manifest, usual) = (folder.join(hooks::MANIFEST), hooks::PLUGIN_HOOKS);
    if manifest.exists() {
        let named = hooks::read_object(&manifest)?.get("name").is_some_and(Value::is_string);
        ensure!(named, "{} has no \"name\"", manifest.display());
    } else if !folder.join(usual).exists() {
        bail!("{} is no plugin: it has neither {} nor {usual}", folder.display(), hooks::MANIFEST);
    }
    hooks::of_plugin(folder)
}

fn check_handlers(block: &hooks::Block) -> Result<()> {
    const FORM: &str = r#"[{"hooks": [{"type": "command", "command": "…"}]}]"#;
    let handler = |handler: &Value| match handler["type"].as_str() {
        Some("command") => handler["command"].is_string(),
        kind => kind.is_some(),
    };
    let group = |group: &Value| {
        group.get("matcher").is_none_or(Value::is_string)
            && group["hooks"].as_array().is_some_and(|handlers| handlers.iter().all(handler))
    };
    match block.iter().find(|(_, groups)| !groups.as_array().is_some_and(|groups| groups.iter().all(group))) {
        Some((event, _)) => bail!("its hooks for {event} are not of the form {FORM}"),
        None => Ok(()),
    }
}

/// Names, contents, and whether a file can be run. The scenario's own text is left to its own digest.
fn hash(path: &Path, scenario: &Path, hasher: &mut Sha256, bytes: &mut usize) -> Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    let metadata = fs::symlink_metadata(path).with_context(unreadable)?;
    if metadata.is_dir() {
        let names = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<_> = names.with_context(unreadable)?;
        names.retain(|name| !GENERATED.iter().any(|generated| name == generated) && path.join(name) != scenario);
        names.sort();
        for name in names {
            hasher.update([name.as_encoded_bytes(), b"\0"].concat());
            hash(&path.join(name), scenario, hasher, bytes)?;
        }
    } else if metadata.is_symlink() {
        hasher.update(fs::read_link(path)?.as_os_str().as_encoded_bytes());
    } else if metadata.is_file() {
        *bytes = bytes.saturating_add(usize::try_from(metadata.len())?);
        limits::OWN_SETUP.check(*bytes)?;
        hasher.update([u8::from(metadata.permissions().mode() & 0o100 != 0)]);
        hasher.update(fs::read(path).with_context(unreadable)?);
    }
    hasher.update(b"\0");
    Ok(())
}
