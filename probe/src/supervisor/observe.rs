use super::file::{Identity, NewerFormat, StateFile};
use super::payload::{self, Payload};
use crate::{claude::status, platform};
use anyhow::{Context, Result};
use hookstate::{Envelope, Reducer, State};
use serde_json::{Value, json};
use std::{fs, io, mem, os::unix::fs::DirBuilderExt, path::Path};

/// Applies the envelope on standard input to its session's state file.
pub fn observe(folder: &Path) -> Result<()> {
    // First, while Claude is most likely still our ancestor.
    let claude = platform::caller();
    let (payload, lost) = match payload::read(io::stdin())? {
        Payload::Read(payload) => (payload, false),
        Payload::Lost(session) => (json!({"session_id": session}), true),
    };
    let hook = Envelope::new(&payload);
    let session = hook.session().context("the envelope has no session")?;
    let path = StateFile::path(folder, session);

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let _lock = StateFile::lock(&path)?;
    let is_new = !path.exists();
    let mut state = match StateFile::read(&path) {
        Ok(state) => state,
        Err(error) if error.is::<NewerFormat>() => return Err(error),
        Err(_) => StateFile { in_doubt: !is_new, ..StateFile::default() },
    };
    let (before, starts, source) = (state.reducer.state(), hook.event() == "SessionStart", hook.text("source"));
    // Any other hook may outlive Claude, and then has another parent.
    if state.process.is_none() || starts {
        let identity =
            |it: platform::Process| Some(Identity { pid: it.pid, started: it.started, place: platform::place().ok()? });
        state.process = claude.and_then(identity);
        state.config = status::configured_folder().filter(|folder| folder.to_str().is_some());
    }
    // After `/clear`, a prompt can come before the `SessionStart`.
    if (is_new || (starts && source == Some("resume"))) && !matches!(source, Some("startup" | "compact")) {
        state.reducer = take_over(folder, state.process.as_ref(), starts).unwrap_or_default();
    }
    if lost {
        (state.reducer, state.in_doubt) = (Reducer::default(), true);
    }
    let (changed, now) = (state.reducer.apply(&payload) != before, Some(super::now()));
    state.in_doubt &= !settles(&payload);
    state.hands_over = hook.event() == "SessionEnd" && matches!(hook.text("reason"), Some("clear" | "resume"));
    state.since = if changed || is_new { now } else { state.since };
    (state.session, state.updated) = (session.to_owned(), now);
    state.cwd = hook.text("cwd").map(str::to_owned).or(state.cwd);
    state.write(&path)
}

fn after(mut reducer: Reducer, hook: &Value) -> Reducer {
    reducer.apply(hook);
    reducer
}

/// The reducer of the session that this process has just left. No hook links the two sessions. Its background work moves,
/// so that no later session finds it again.
fn take_over(folder: &Path, claude: Option<&Identity>, starts: bool) -> Option<Reducer> {
    let (claude, start) = (claude?, json!({"hook_event_name": "SessionStart"}));
    let has_work = |file: &StateFile| starts && after(file.reducer.clone(), &start).state() != State::Idle;
    let (path, mut left) = StateFile::all_in(folder).ok()?.into_iter().find_map(|path| {
        let file = StateFile::read(&path).ok().filter(|file| file.process.as_ref() == Some(claude))?;
        (file.hands_over || has_work(&file)).then_some((path, file))
    })?;
    let taken = mem::replace(&mut left.reducer, after(Reducer::default(), &json!({"hook_event_name": "SessionEnd"})));
    left.hands_over = false;
    left.write(&path).ok()?;
    Some(taken)
}

/// Whether the main thread's state after this hook is the same whatever it was before.
fn settles(hook: &Value) -> bool {
    let asking = after(Reducer::default(), &json!({"hook_event_name": "PermissionRequest"}));
    let [one, other] = [Reducer::default(), asking].map(|before| after(before, hook));
    (one.activity(), one.blocked_on()) == (other.activity(), other.blocked_on())
}
