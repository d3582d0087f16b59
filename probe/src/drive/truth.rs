//! The true state. It never comes from hooks.

use crate::claude::screen::Reading;
use crate::claude::status::{self, StatusFile};
use crate::{base::child::Exit, claude::Dialog};
use hookstate::State;
use semver::Version;

pub const UNKNOWN_DIALOG: &str = "probe does not know this dialog, and will not answer it; declare its wording as `dialogs.NAME = \"…\"` under [claude]";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sight {
    pub exit: Option<Exit>,
    pub reading: Reading,
    pub status: StatusFile,
    /// Whether a prompt would arrive whole.
    pub takes_text: bool,
    /// What a host is about to send. No dialog is in the way of that.
    pub draft: Option<String>,
    /// The title stands still there, and may be the only sign that a background agent works.
    pub in_tmux: bool,
    /// Why the front end itself cannot tell the state.
    pub doubt: Option<String>,
}

/// Where a release's status file is known to say `busy` for another state. Only its number tells that from a file
/// that lags.
fn also_called_busy(reading: &Reading, release: &Version) -> Option<State> {
    match (reading, (release.major, release.minor, release.patch)) {
        // They have no word for idle with a background shell.
        (Reading::Input { working: false, .. }, (2, 1, ..=140)) => Some(State::Idle),
        (Reading::Dialog(Dialog { kind: Some(_), .. }), (2, 1, 140..=142)) => Some(State::Blocked),
        _ => None,
    }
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
            (Reading::Input { .. }, StatusFile::Says { word, .. })
                if self.in_tmux && status::meaning(word) == Some(State::Active) =>
            {
                Ok(State::Active)
            }
            (reading, StatusFile::Says { word, by }) => {
                let said = status::meaning(word);
                let in_truth = || also_called_busy(reading, by.as_ref()?).filter(|_| said == Some(State::Active));
                said.and_then(|said| reading.beside(said)).or_else(in_truth).ok_or_else(|| {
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
            _ if self.exit.is_some() => None,
            Reading::Input { text, .. } => Some(text),
            Reading::Dialog(_) => self.draft.as_deref(),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_screen_overrules_busy_only_on_the_releases_that_are_known_to_misuse_it() {
        let states = |reading: Reading| {
            ["2.1.139", "2.1.140", "2.1.141", "2.1.143"].map(|version| {
                let status = StatusFile::parse(format!(r#"{{"status":"busy","version":"{version}"}}"#).as_bytes());
                Sight { reading: reading.clone(), status, ..Sight::default() }.state().ok()
            })
        };
        let resting = Reading::Input { text: String::new(), working: false, in_a_command: false };
        let known = Dialog { kind: Some("permission".to_owned()), ..Dialog::default() };
        assert_eq!(states(resting), [Some(State::Idle), Some(State::Idle), None, None]);
        assert_eq!(states(Reading::Dialog(known)), [None, Some(State::Blocked), Some(State::Blocked), None]);
        assert_eq!(states(Reading::Dialog(Dialog::default())), [None; 4]);
    }
}
