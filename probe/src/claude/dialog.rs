//! Which dialog is on the screen, and its options.

use super::rows::{comparable, is_rule};
use crate::input::suggestion;
use std::collections::BTreeMap;

const CURSOR: char = '❯';
const KEY_HINTS: &[&str] = &["esc to cancel", "enter to confirm", "enter to select"];

/// Each dialog that probe may answer, and lower-case wording that identifies
/// it. The first match wins. A new dialog needs one line here.
const KNOWN: &[(&str, &str)] = &[
    ("settings-warning", "settings warning"),
    ("settings-warning", "settings error"),
    ("bypass-consent", "running in bypass permissions mode"),
    ("folder-trust", "yes, i trust this folder"),
    ("auto-mode-consent", "enable auto mode?"),
    ("auto-mode-unavailable", "auto mode can't check actions"),
    ("auto-mode-offer", "make auto mode your default"),
    ("question", "chat about this"),
    ("question", "type something else"),
    ("plan", "would you like to proceed?"),
    ("plan", "exit plan mode?"),
    ("elicitation", "requests your input"),
    ("usage-limit", "stop and wait for limit to reset"),
    ("permission", "do you want to proceed?"),
    ("permission", "do you want to make this edit"),
    ("permission", "do you want to create"),
    ("permission", "do you want to overwrite"),
    ("permission", "do you want to allow"),
];

/// Rows with these change by themselves while the dialog stays the same one.
const TICKING: &[&str] = &["automatically deny"];

#[derive(Clone, Debug, PartialEq)]
pub struct Dialog {
    /// `None` for a dialog that probe does not know, and so never answers.
    pub kind: Option<String>,
    /// The text above the options. It tells one dialog from the next.
    pub body: String,
    pub options: Vec<String>,
    pub cursor: Option<usize>,
    /// The options stand side by side, as buttons.
    pub in_a_row: bool,
}

/// A row that may be an option.
struct Row<'a> {
    column: usize,
    number: Option<u32>,
    label: &'a str,
}

impl<'a> Row<'a> {
    fn parse(row: &'a str) -> Self {
        let text = row.trim_start_matches([' ', CURSOR, '↓', '↑']);
        let numbered = text.split_once(". ").and_then(|(number, label)| Some((number.parse().ok()?, label)));
        let column = row.chars().count() - text.chars().count();
        Row {
            column,
            number: numbered.map(|(number, _)| number),
            label: numbered.map_or(text, |(_, label)| label).trim(),
        }
    }
}

impl Dialog {
    pub(super) fn read(rows: &[&str], declared: &BTreeMap<String, String>) -> Option<Dialog> {
        // The transcript marks past prompts with the cursor too, but at the margin and unnumbered.
        let has_cursor = |row: &&str| {
            (row.starts_with(' ') && cells(row).any(|cell| cell.starts_with(CURSOR)))
                || (row.starts_with(CURSOR) && Row::parse(row).number.is_some())
        };
        let cursor = rows.iter().rposition(has_cursor);
        let hint = rows.iter().rposition(|row| KEY_HINTS.iter().any(|hint| row.to_lowercase().contains(hint)));
        let top = rows[..cursor.or(hint)?].iter().rposition(|row| is_rule(row)).unwrap_or(0);
        let rows = &rows[top..];
        let cursor = cursor.map(|row| row - top);
        let options = cursor.map(|cursor| option_rows(rows, cursor)).unwrap_or_default();
        let body = rows[..options.first().copied().unwrap_or(rows.len())].iter();
        let body = body.filter(|row| !TICKING.iter().any(|words| row.contains(words)));
        let wording = comparable(&rows.join(" ")).to_lowercase();
        let buttons =
            cursor.map(|row| rows[row]).filter(|row| Row::parse(row).number.is_none() && cells(row).count() > 1);
        let labels: Vec<_> =
            buttons.map_or_else(|| options.iter().map(|&row| rows[row]).collect(), |row| cells(row).collect());
        let mut named = declared.iter().map(|(kind, words)| (&**kind, &**words)).chain(KNOWN.iter().copied());
        Some(Dialog {
            kind: named
                .find(|(_, words)| wording.contains(&comparable(words).to_lowercase()))
                .map(|(kind, _)| kind.to_owned()),
            body: body.copied().collect::<Vec<_>>().join("\n"),
            cursor: labels.iter().position(|label| label.trim_start().starts_with(CURSOR)),
            options: labels.iter().map(|label| comparable(Row::parse(label).label)).collect(),
            in_a_row: buttons.is_some(),
        })
    }

    /// The option with this label, or else the only one that starts with it.
    pub fn find(&self, label: &str) -> Result<usize, String> {
        let label = comparable(label);
        if let Some(exact) = self.options.iter().position(|option| *option == label) {
            return Ok(exact);
        }
        let options = self.options.iter().map(|option| format!("\"{option}\"")).collect::<Vec<_>>().join(", ");
        let mut starts = (0..self.options.len()).filter(|&index| self.options[index].starts_with(&label));
        match (starts.next(), starts.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => Err(format!("several options start with \"{label}\": {options}")),
            (None, _) => {
                let hint = suggestion(&label, self.options.iter().map(String::as_str));
                Err(format!("the dialog has no option \"{label}\", only {options}{hint}"))
            }
        }
    }
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.split("  ").map(str::trim).filter(|cell| !cell.is_empty())
}

fn option_rows(rows: &[&str], cursor: usize) -> Vec<usize> {
    let at_cursor = Row::parse(rows[cursor]);
    let aligned = |&index: &usize| {
        let row = Row::parse(rows[index]);
        row.column == at_cursor.column && !row.label.is_empty() && row.number.is_some() == at_cursor.number.is_some()
    };
    let (start, end) = if at_cursor.number.is_some() {
        // A numbered list in the body, such as a plan's, ends where the menu's own "1." is.
        (
            (0..=cursor)
                .rev()
                .filter(aligned)
                .find(|&index| Row::parse(rows[index]).number == Some(1))
                .unwrap_or(cursor),
            rows.len(),
        )
    } else {
        let outside =
            |&index: &usize| rows[index].trim().is_empty() || Row::parse(rows[index]).column < at_cursor.column;
        (
            (0..cursor).rev().find(outside).map_or(0, |above| above + 1),
            (cursor..rows.len()).find(outside).unwrap_or(rows.len()),
        )
    };
    (start..end).filter(aligned).collect()
}
