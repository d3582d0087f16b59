use super::file::{self, Identity, NewerFormat, StateFile};
use crate::{base::limits, platform};
use anyhow::{Context, Result};
use hookstate::{Envelope, Reducer, State};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::{io, mem, os::unix::fs::DirBuilderExt, path::Path};

/// Applies the envelope on standard input to its session's state file.
pub fn observe(folder: &Path) -> Result<()> {
    // First, while Claude is most likely still our ancestor.
    let claude = find_claude();
    let payload: Value = serde_json::from_slice(&limits::HOOK_PAYLOAD.read(io::stdin())?)?;
    let hook = Envelope::new(&payload);
    let session = hook.session().context("the envelope has no session")?;
    let path = StateFile::path(folder, session);

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // The file is replaced on each write, so the lock is on its folder.
    let lock = File::open(folder)?;
    lock.lock()?;
    let mut state = match StateFile::read(&path) {
        Ok(state) => state,
        Err(error) if error.is::<NewerFormat>() => return Err(error),
        Err(_) => StateFile { in_doubt: path.exists(), ..StateFile::default() },
    };
    let starts = hook.event() == "SessionStart";
    if starts && !matches!(hook.text("source"), Some("startup" | "compact")) {
        state.reducer = take_over(folder, claude.as_ref()).unwrap_or_default();
    }
    state.reducer.apply(&payload);
    state.in_doubt &= !settles(&payload);
    // Any other hook may outlive Claude, and then has another parent.
    if state.process.is_none() || starts {
        state.process = claude;
    }
    (state.session, state.updated) = (session.to_owned(), Some(super::now()));
    state.cwd = hook.text("cwd").map(str::to_owned).or(state.cwd);
    state.write(&path)
}

fn after(mut reducer: Reducer, hook: &Value) -> Reducer {
    reducer.apply(hook);
    reducer
}

/// The reducer of the session that this process has just left, if background work goes on. No hook links the two
/// sessions. The work moves, so that no later session finds it again.
fn take_over(folder: &Path, claude: Option<&Identity>) -> Option<Reducer> {
    let (claude, start) = (claude?, json!({"hook_event_name": "SessionStart"}));
    let (path, mut left) = StateFile::all_in(folder).ok()?.into_iter().find_map(|path| {
        let file = StateFile::read(&path).ok().filter(|file| file.process.as_ref() == Some(claude))?;
        (after(file.reducer.clone(), &start).state() != State::Idle).then_some((path, file))
    })?;
    let taken = mem::replace(&mut left.reducer, after(Reducer::default(), &json!({"hook_event_name": "SessionEnd"})));
    left.write(&path).ok()?;
    Some(taken)
}

/// Whether the main thread's state after this hook is the same whatever it was before.
fn settles(hook: &Value) -> bool {
    let asking = after(Reducer::default(), &json!({"hook_event_name": "PermissionRequest"}));
    let [one, other] = [Reducer::default(), asking].map(|before| after(before, hook));
    (one.activity(), one.blocked_on()) == (other.activity(), other.blocked_on())
}

fn find_claude() -> Option<Identity> {
    let claude = platform::caller()?;
    Some(Identity { pid: claude.pid, started: claude.started, place: file::place().ok()? })
}
