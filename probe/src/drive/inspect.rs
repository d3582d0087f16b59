//! Asks a binary for its version and its hook events.

use super::launcher::Launcher;
use crate::base::{interrupt, limits, text};
use crate::claude::{events, screen, screen::Reading, startup};
use crate::{sandbox::Sandbox, scenario::Setup, terminal::Pty, terminal::Screen};
use anyhow::{Result, bail};
use semver::Version;
use serde::{Deserialize, Serialize};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Facts {
    pub version: Version,
    pub events: Vec<String>,
}

pub fn inspect(sandbox: &Sandbox) -> Result<Facts> {
    let model_url = crate::model::http::listen(drop)?;
    let setup = Setup::default();
    let launcher = Launcher::prepare(sandbox, &setup, events::settings([events::BAIT], "true"), &model_url, 0)?;
    let version = watch(&launcher, &["--version".to_owned()], "its version", |text, ended| {
        startup::version(text).filter(|_| ended)
    })?;
    // The options are drawn after the list, so the list is whole.
    let whole = |text: &str| matches!(screen::read(text, "", &Default::default()), Reading::Dialog(dialog) if dialog.cursor.is_some());
    let events = watch(&launcher, &[], "its hook events", |text, _| events::listed(text).filter(|_| whole(text)))?;
    Ok(Facts { version, events })
}

fn watch<T>(
    launcher: &Launcher,
    arguments: &[String],
    what: &str,
    find: impl Fn(&str, bool) -> Option<T>,
) -> Result<T> {
    let (sender, outputs) = mpsc::sync_channel(16);
    let pty = Pty::spawn(&launcher.launch(arguments), move |output| drop(sender.send(output)))?;
    let (mut screen, mut bytes, deadline) = (Screen::default(), 0, Instant::now() + TIMEOUT);
    loop {
        interrupt::check()?;
        let received = outputs.recv_timeout(Duration::from_millis(100));
        if let Ok(output) = &received {
            bytes += output.len();
            limits::TERMINAL_OUTPUT.check(bytes)?;
            pty.send(&screen.feed(output));
        }
        let ended = received == Err(RecvTimeoutError::Disconnected);
        if let Some(found) = find(&screen.text(), ended) {
            return Ok(found);
        }
        if ended || Instant::now() > deadline {
            bail!("the binary did not show {what}. Its screen:\n{}", text::indent(&screen.text(), "  │ "));
        }
    }
}
