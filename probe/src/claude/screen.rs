//! Tells the input box from a dialog and from the transcript, and what each says of the state.

use super::dialog::{Dialog, is_key_hint};
use super::rows::{comparable, is_rule};
use super::wording::Role;
use crate::scenario::Dialogs;
use expectrl::Needle;
use hookstate::State;

/// Claude's title starts with this when it is not working, and with a spinner when it is.
const RESTING_TITLE: char = '✳';
const WORKING_HINT: &str = "esc to interrupt";
/// The line above the input box starts with one of these, during a turn and after it.
const SPINNER: [char; 7] = ['·', '✢', '*', '✳', '✶', '✻', '✽'];
const STILL_GOING: &[&str] = &["…", "Waiting for"];
const RUNNING: &str = "Running…";
const PROMPT_MARKS: [char; 3] = ['❯', '>', '!'];
const TRANSCRIPT_FOOTER: &str = "Showing detailed transcript";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reading {
    Input {
        text: String,
        working: bool,
        /// A `!` command runs, and no dialog is drawn until it ends.
        in_a_command: bool,
    },
    Dialog(Dialog),
    /// The user has put a panel or the transcript in front of whatever Claude is doing.
    Covered {
        /// `None` for the transcript.
        panel: Option<Dialog>,
        /// By the title, which stands still inside tmux, or a hint that may be hidden: `false` proves nothing.
        working: bool,
    },
    #[default]
    Unrecognised,
}

impl Reading {
    pub fn dialog(&self) -> Option<&Dialog> {
        match self {
            Reading::Dialog(dialog) => Some(dialog),
            Reading::Covered { panel, .. } => panel.as_ref(),
            Reading::Input { .. } | Reading::Unrecognised => None,
        }
    }

    /// The state, where this screen and what the status file says fit together.
    pub fn beside(&self, said: State) -> Option<State> {
        match (self, said) {
            (Reading::Covered { .. }, State::Active) | (Reading::Covered { panel: None, working: false }, _) => {
                Some(said)
            }
            // Older releases say `waiting` of the panel itself, while the turn goes on behind it.
            (Reading::Covered { panel: Some(_), working: true }, State::Blocked) => Some(State::Active),
            (Reading::Input { in_a_command: true, .. }, State::Blocked) => Some(said),
            // They say `busy` of the call that waits for the answer, and `idle` once its agent has been stopped.
            (Reading::Dialog(Dialog { role: Role::Server, .. }), State::Active | State::Idle) => Some(State::Blocked),
            // The status file overlooks some panels, and speaks of the very work that the exit dialog is about.
            (Reading::Covered { working: false, .. } | Reading::Dialog(Dialog { role: Role::Exit, .. }), _) => {
                Some(State::Blocked)
            }
            _ => self.shown().filter(|shown| *shown == said),
        }
    }

    /// What the screen alone suggests.
    pub fn shown(&self) -> Option<State> {
        match self {
            Reading::Input { working: true, .. } | Reading::Covered { working: true, .. } => Some(State::Active),
            Reading::Input { .. } => Some(State::Idle),
            Reading::Dialog(_) | Reading::Covered { panel: Some(_), .. } => Some(State::Blocked),
            Reading::Covered { panel: None, .. } | Reading::Unrecognised => None,
        }
    }
}

pub fn read(screen: &str, title: &str, declared: &Dialogs) -> Reading {
    let rows: Vec<&str> = screen.lines().collect();
    let spinning = title.chars().next().is_some_and(|mark| mark != RESTING_TITLE && !mark.is_alphanumeric());
    let covered = |panel| Reading::Covered { panel, working: spinning };
    if matches!(rows[..], [.., rule, footer] if is_rule(rule) && footer.contains(TRANSCRIPT_FOOTER)) {
        return covered(None);
    }
    let Some((top, bottom)) = input_box(&rows) else {
        return match Dialog::read(&rows, declared) {
            Some(panel @ Dialog { role: Role::Panel, .. }) => covered(Some(panel)),
            dialog => dialog.map_or(Reading::Unrecognised, Reading::Dialog),
        };
    };
    let above = &rows[..top];
    if let Some(dialog) = Dialog::behind_text(above, declared).or_else(|| question_above_spinner(above, declared)) {
        return Reading::Dialog(dialog);
    }
    let hinted = rows[bottom..].iter().any(|row| row.contains(WORKING_HINT));
    match dialog_above(above, declared) {
        Some(exit @ Dialog { role: Role::Exit, .. }) => return Reading::Dialog(exit),
        Some(panel @ Dialog { role: Role::Panel, .. }) => {
            return Reading::Covered { panel: Some(panel), working: spinning || hinted };
        }
        _ => {}
    }
    Reading::Input {
        text: rows[top + 1..bottom].join("\n").replacen(PROMPT_MARKS, "", 1).trim().to_owned(),
        working: spinning || hinted || spinner_row(above).is_some(),
        in_a_command: above.windows(2).any(|pair| pair[0].starts_with('!') && pair[1].contains(RUNNING)),
    }
}

/// During a turn, older releases leave the input box standing below what the user has opened.
fn dialog_above(above_input: &[&str], declared: &Dialogs) -> Option<Dialog> {
    let is_queued = |row: &str| row.starts_with(' ') && row.trim_start().starts_with(PROMPT_MARKS);
    let last = above_input.iter().rposition(|row| !row.is_empty() && !is_queued(row))?;
    is_key_hint(above_input[last]).then(|| Dialog::read(&above_input[..=last], declared))?
}

/// Some releases leave the spinner and the input box standing below a tool's dialog. One that the transcript only
/// quotes has no rule of its own.
fn question_above_spinner(above_input: &[&str], declared: &Dialogs) -> Option<Dialog> {
    let rows = &above_input[..spinner_row(above_input)?];
    let top = rows.iter().rposition(|row| row.starts_with(|first| first != ' ')).filter(|top| is_rule(rows[*top]))?;
    Dialog::read(&rows[top..], declared).filter(|dialog| dialog.kind.is_some() && dialog.role == Role::Question)
}

/// The only sign of work inside tmux, where the title stands still, once typed
/// text or a background agent has pushed the hint out.
fn spinner_row(above_input: &[&str]) -> Option<usize> {
    let at_margin = |row: &&str| row.starts_with(|first| first != ' ' && !PROMPT_MARKS.contains(&first));
    let goes_on = |row: &str| row.starts_with(SPINNER) && STILL_GOING.iter().any(|words| row.contains(words));
    above_input.iter().rposition(at_margin).filter(|last| goes_on(above_input[*last]))
}

/// The prompt mark is also a menu's cursor; only the input box has it between the last two rules.
fn input_box(rows: &[&str]) -> Option<(usize, usize)> {
    let bottom = rows.iter().rposition(|row| is_rule(row))?;
    let top = rows[..bottom].iter().rposition(|row| is_rule(row))?;
    // Claude has lost count of the rows, and put the box's text on its edge.
    let drawn_over = rows[bottom].chars().nth(2).is_some_and(|cell| !matches!(cell, '─' | '▔' | ' '));
    (rows[top + 1].starts_with(PROMPT_MARKS) && !drawn_over).then_some((top, bottom))
}

/// Whether `text` is on the screen, however Claude wrapped it.
pub fn shows(screen: &str, text: &str) -> bool {
    comparable(text).check(comparable(screen).as_bytes(), false).is_ok_and(|found| !found.is_empty())
}
