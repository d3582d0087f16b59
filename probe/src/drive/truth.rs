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
        let shown = match &self.reading {
            Reading::Unrecognised => return Err("probe does not recognise the screen".to_owned()),
            // Something that only looks like a dialog is no proof by itself.
            Reading::Dialog(Dialog { kind: None, .. }) if self.status == StatusFile::Absent => {
                return Err(UNKNOWN_DIALOG.to_owned());
            }
            Reading::Dialog(_) => State::Blocked,
            Reading::Input { working: true, .. } => State::Active,
            Reading::Input { working: false, .. } => State::Idle,
        };
        match &self.status {
            StatusFile::Absent => Ok(shown),
            StatusFile::Torn => Err("Claude's status file cannot be read".to_owned()),
            StatusFile::Says(word) if status::meaning(word) == Some(shown) => Ok(shown),
            StatusFile::Says(word) => {
                Err(format!("the screen shows {shown} while Claude's status file says \"{word}\""))
            }
        }
    }

    pub fn dialog(&self) -> Option<&Dialog> {
        match &self.reading {
            Reading::Dialog(dialog) if self.exit.is_none() => Some(dialog),
            _ => None,
        }
    }

    pub fn input(&self) -> Option<&str> {
        match &self.reading {
            Reading::Input { text, .. } if self.exit.is_none() => Some(text),
            _ => None,
        }
    }
}
