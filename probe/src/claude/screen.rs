//! Tells the input box from a dialog.

use super::dialog::Dialog;
use super::rows::{comparable, is_rule};
use expectrl::Needle;
use std::collections::BTreeMap;

/// Claude's title starts with this when it is not working, and with a spinner when it is.
const RESTING_TITLE: char = '✳';
const WORKING_HINT: &str = "esc to interrupt";
/// The line above the input box starts with one of these, during a turn and after it.
const SPINNER: [char; 7] = ['·', '✢', '*', '✳', '✶', '✻', '✽'];
const STILL_GOING: &[&str] = &["…", "Waiting for"];
const PROMPT_MARKS: [char; 3] = ['❯', '>', '!'];

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reading {
    Input {
        text: String,
        working: bool,
    },
    Dialog(Dialog),
    #[default]
    Unrecognised,
}

/// `declared` is the scenario's own dialogs: each one's name, and its wording.
pub fn read(screen: &str, title: &str, declared: &BTreeMap<String, String>) -> Reading {
    let rows: Vec<&str> = screen.lines().collect();
    if let Some((top, bottom)) = input_box(&rows) {
        let text = rows[top + 1..bottom].join("\n");
        let spinning = title.chars().next().is_some_and(|mark| mark != RESTING_TITLE && !mark.is_alphanumeric());
        let hinted = rows[bottom..].iter().any(|row| row.contains(WORKING_HINT));
        return Reading::Input {
            text: text.replacen(PROMPT_MARKS, "", 1).trim().to_owned(),
            working: spinning || hinted || spinner_shows(&rows[..top]),
        };
    }
    Dialog::read(&rows, declared).map_or(Reading::Unrecognised, Reading::Dialog)
}

/// The only sign of work inside tmux, where the title stands still, once typed
/// text or a background agent has pushed the hint out.
fn spinner_shows(above_input: &[&str]) -> bool {
    let last = above_input.iter().rfind(|row| row.starts_with(|first| first != ' ' && !PROMPT_MARKS.contains(&first)));
    last.is_some_and(|row| row.starts_with(SPINNER) && STILL_GOING.iter().any(|words| row.contains(words)))
}

/// The prompt mark is also a menu's cursor; only the input box has it between the last two rules.
fn input_box(rows: &[&str]) -> Option<(usize, usize)> {
    let bottom = rows.iter().rposition(|row| is_rule(row))?;
    let top = rows[..bottom].iter().rposition(|row| is_rule(row))?;
    rows[top + 1].starts_with(PROMPT_MARKS).then_some((top, bottom))
}

/// Whether `text` is on the screen, however Claude wrapped it.
pub fn shows(screen: &str, text: &str) -> bool {
    comparable(text).check(comparable(screen).as_bytes(), false).is_ok_and(|found| !found.is_empty())
}
