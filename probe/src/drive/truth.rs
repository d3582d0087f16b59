//! The true state. It never comes from hooks.

use crate::claude::screen::Reading;
use crate::claude::status::{self, StatusFile};
use crate::{base::child::Exit, claude::Dialog};
use hookstate::State;

pub const UNKNOWN_DIALOG: &str = "probe does not know this dialog, and will not answer it; declare its wording as `dialogs.NAME = \"…\"` under [claude]";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sight {
    pub exit: Option<Exit>,
    pub reading: Reading,
    pub status: StatusFile,
    /// Whether a prompt would arrive whole.
    pub takes_text: bool,
    /// The title stands still there, and may be the only sign that a background agent works.
    pub in_tmux: bool,
    /// Why the front end itself cannot tell the state.
    pub doubt: Option<String>,
}

impl Sight {
    /// The state, or why there is no telling.
    pub fn state(&self) -> Result<State, String> {
        if self.exit.is_some() {
            return Ok(State::Ended);
        }
        self.doubt.clone().map_or(Ok(()), Err)?;
        let shown = self.reading.shown();
        match (&self.reading, &self.status) {
            (Reading::Unrecognised, _) => Err("probe does not recognise the screen".to_owned()),
            // Something that only looks like a dialog is no proof by itself.
            (Reading::Dialog(Dialog { kind: None, .. }), StatusFile::Absent) => Err(UNKNOWN_DIALOG.to_owned()),
            (_, StatusFile::Absent) => {
                shown.ok_or("the transcript hides the state, and there is no status file".to_owned())
            }
            (_, StatusFile::Torn) => Err("Claude's status file cannot be read".to_owned()),
            (Reading::Input { .. }, StatusFile::Says(word))
                if self.in_tmux && status::meaning(word) == Some(State::Active) =>
            {
                Ok(State::Active)
            }
            (reading, StatusFile::Says(word)) => {
                status::meaning(word).and_then(|said| reading.beside(said)).ok_or_else(|| {
                    let shown = shown.map_or("the transcript".to_owned(), |state| state.to_string());
                    format!("the screen shows {shown} while Claude's status file says \"{word}\"")
                })
            }
        }
    }

    pub fn dialog(&self) -> Option<&Dialog> {
        self.reading.dialog().filter(|_| self.exit.is_none())
    }

    pub fn input(&self) -> Option<&str> {
        match &self.reading {
            Reading::Input { text, .. } if self.exit.is_none() => Some(text),
            _ => None,
        }
    }
}
