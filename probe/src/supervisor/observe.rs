use super::{FORMAT, Identity, StateFile};
use crate::base::{atomic, limits};
use crate::platform;
use anyhow::{Context, Result, ensure};
use hookstate::Envelope;
use serde_json::Value;
use std::fs::{self, File};
use std::{io, os::unix::fs::DirBuilderExt, path::Path};

/// What may stand between Claude and this hook.
const WRAPPERS: &[&str] = &["sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "env", "timeout"];

/// Applies the envelope on standard input to its session's state file.
pub fn observe(folder: &Path) -> Result<()> {
    // First, while Claude is most likely still our ancestor.
    let claude = find_claude();
    let hook: Value = serde_json::from_slice(&limits::HOOK_PAYLOAD.read(io::stdin())?)?;
    let session = Envelope::new(&hook).session().context("the envelope has no session")?;
    let safe = |byte: u8| {
        if byte.is_ascii_alphanumeric() || byte == b'-' { char::from(byte).to_string() } else { format!("%{byte:02x}") }
    };
    let path = folder.join(session.bytes().map(safe).collect::<String>() + ".json");

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // The file is replaced on each write, so the lock is on its folder.
    let lock = File::open(folder)?;
    lock.lock()?;
    let saved: Value = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    ensure!(saved["format"].as_u64().is_none_or(|format| format <= FORMAT), "a newer probe wrote this file");
    let mut state: StateFile = serde_json::from_value(saved).unwrap_or_default();
    state.reducer.apply(&hook);
    // Any other hook may outlive Claude, and then has another parent.
    if state.process.is_none() || Envelope::new(&hook).event() == "SessionStart" {
        state.process = claude;
    }
    (state.format, state.session, state.updated) = (FORMAT, session.to_owned(), super::now());
    state.cwd = Envelope::new(&hook).text("cwd").map(str::to_owned).or(state.cwd);
    atomic::write(&path, serde_json::to_string(&state)? + "\n")
}

fn find_claude() -> Option<Identity> {
    let read = |pid| platform::process(pid).ok().flatten();
    let mut ancestors = std::iter::successors(read(nix::unistd::getppid().as_raw()), |process| read(process.parent));
    let claude = ancestors.find(|process| !WRAPPERS.contains(&process.name.as_str()))?;
    Some(Identity { pid: claude.pid, started: claude.started, place: super::place().ok()? })
}
