//! Which dialog is on the screen, and its options.

use super::menu::{self, Menu};
use super::rows::{cells, comparable, is_rule};
use super::wording::{self, Role};
use crate::{input::suggestion, scenario::Dialogs};

/// Lower-case words of the row that tells how to leave a dialog.
const KEY_HINTS: &[&str] =
    &["esc to", "esc cancel", "space to close", "enter to confirm", "enter to continue", "enter to select"];
/// A hint that starts so is of a panel whose tabs or search box have the keyboard.
const WAYS_DOWN: &[&str] = &["↓ to ", "Enter/↓ to "];
/// Options that start so want words before Enter.
const TEXT_FIELDS: &[&str] = &["Type something", "Tell Claude what to", "No, keep planning", "Type here to"];
const BEHIND_TEXT: [&str; 2] = ["Send or clear your message to answer", "It shows once you send or clear"];
/// Rows with these change by themselves while the dialog stays the same one.
const TICKING: &[&str] = &["automatically deny"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dialog {
    /// `None` for a dialog that probe does not know, and so never answers.
    pub kind: Option<String>,
    pub role: Role,
    /// What an answer changes, and what tells one dialog from the next.
    pub body: String,
    /// Each is a label, and perhaps a description after two spaces.
    pub options: Vec<String>,
    pub cursor: Option<usize>,
    /// The options stand side by side, as buttons.
    pub in_a_row: bool,
    /// The options take no key until Down has been pressed, even where a cursor is drawn.
    pub above_options: bool,
}

pub(super) fn is_key_hint(row: &str) -> bool {
    let row = row.to_lowercase().replace("esc to interrupt", "");
    KEY_HINTS.iter().any(|hint| row.contains(hint))
}

/// An option's label, without its description or tick.
fn bare(option: &str) -> String {
    comparable(cells(option).next().unwrap_or_default().trim_end_matches('✔'))
}

impl Dialog {
    pub(super) fn read(rows: &[&str], declared: &Dialogs) -> Option<Dialog> {
        let hint = rows.iter().rposition(|row| is_key_hint(row));
        let starts_it = |&index: &usize| is_rule(rows[index]) && !menu::continues(rows[index + 1]);
        // Queued prompts have the cursor's mark too, and some releases list them below the dialog's last row.
        let own = |row: &usize| !(*row..rows.len() - 1).any(|index| starts_it(&index));
        let above_hint = hint.and_then(|hint| menu::cursor_row(&rows[..hint])).filter(own);
        let cursor = above_hint.or(menu::numbered_cursor_row(rows).filter(own)).or(menu::cursor_row(rows));
        let top = (0..cursor.or(hint)?).rfind(starts_it).map_or(0, |rule| rule + 1);
        let rows = &rows[top..];
        let known = wording::identify(rows, declared);
        let role = known.map(|(_, role)| role).unwrap_or_default();
        // The oldest resume picker draws its cursor at the margin, where the transcript draws those of past prompts.
        let at_margin = || menu::marked_row(&rows[..hint?.checked_sub(top)?]).filter(|_| role == Role::Panel);
        let menu = cursor.map(|row| row - top).or_else(at_margin).map(|row| Menu::read(rows, row, role == Role::Panel));
        let cursor = menu.as_ref().map(|menu| menu.cursor);
        let menu = menu.unwrap_or(Menu { first_row: rows.len(), ..Menu::default() });
        let body = if role == Role::Panel {
            // The rest of a panel may hold a running clock, or an answer that is still coming in.
            menu.options.clone()
        } else {
            let above = rows[..menu.first_row].iter().filter(|row| !TICKING.iter().any(|words| row.contains(words)));
            above.chain(&menu.ticked).copied().collect()
        };
        let mut hints = rows.iter().flat_map(|row| row.split(" · ")).map(str::trim_start);
        Some(Dialog {
            kind: known.map(|(kind, _)| kind.to_owned()),
            role,
            body: body.join("\n"),
            options: menu.options.iter().map(|&option| option.to_owned()).collect(),
            cursor,
            in_a_row: menu.in_a_row,
            above_options: role == Role::Panel && hints.any(|hint| WAYS_DOWN.iter().any(|way| hint.starts_with(way))),
        })
    }

    /// One that came while the user was typing. It stands above the input box, and has no options until that is empty.
    pub(super) fn behind_text(above_input: &[&str], declared: &Dialogs) -> Option<Dialog> {
        let rows = above_input.rsplit(|row| is_rule(row)).next()?;
        let known = wording::identify(rows, declared);
        let is_hint = |row: &&str| BEHIND_TEXT.iter().any(|words| row.contains(words));
        // A notice can stand in between.
        let hinted = above_input.iter().rev().filter(|row| !row.is_empty()).take(2).any(is_hint);
        // The suggestions for a slash command take the hint's place. The transcript's rows would start at the margin.
        let suggests = matches!(known, Some((_, Role::Question)))
            && rows.iter().all(|row| row.is_empty() || row.starts_with([' ', '╌']))
            && rows.iter().any(|row| row.trim_start().starts_with("❯ /"));
        (hinted || suggests).then(|| Dialog { kind: known.map(|(kind, _)| kind.to_owned()), ..Dialog::default() })
    }

    /// The key that takes the cursor nearer to this option, or `None` once it is there.
    pub fn key_towards(&self, label: &str) -> Result<Option<&'static str>, String> {
        if self.above_options {
            return Ok(Some("down"));
        }
        let (back, forth) = if self.in_a_row { ("left", "right") } else { ("up", "down") };
        let target = Some(self.find(label)?);
        Ok((self.cursor != target).then_some(if self.cursor < target { forth } else { back }))
    }

    /// Whether this is still the `earlier` dialog, with its cursor elsewhere. A panel's list may have scrolled.
    pub fn has_moved_from(&self, earlier: &Dialog) -> bool {
        let place = |dialog: &Dialog| (dialog.cursor, dialog.above_options);
        let (moved, changed) = (place(self) != place(earlier), self.body != earlier.body);
        self.kind == earlier.kind && if self.role == Role::Panel { moved || changed } else { moved && !changed }
    }

    /// For each option, its first few words: as many as name it, since later ones may hold a path.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        self.options.iter().enumerate().filter_map(|(index, option)| {
            let label = bare(option);
            let words: Vec<_> = label.split(' ').collect();
            let mut starts = (words.len().min(4)..=words.len()).map(|length| words[..length].join(" "));
            starts.find(|start| self.find(start) == Ok(index))
        })
    }

    pub fn is_text_field(label: &str) -> bool {
        TEXT_FIELDS.iter().any(|words| label.starts_with(words))
    }

    /// The option with this label, or else the only one that starts with it.
    pub fn find(&self, label: &str) -> Result<usize, String> {
        let label = comparable(label);
        let wholes: Vec<_> = self.options.iter().map(|option| comparable(option)).collect();
        let labels: Vec<_> = self.options.iter().map(|option| bare(option)).collect();
        let those = |among: &[String], fits: &dyn Fn(&str) -> bool| {
            Some((0..among.len()).filter(|&index| fits(&among[index])).collect::<Vec<_>>())
                .filter(|all| !all.is_empty())
        };
        let found = (wholes.iter().position(|whole| *whole == label).map(|exact| vec![exact]))
            .or_else(|| those(&labels, &|bare| bare == label))
            .or_else(|| those(&wholes, &|whole| whole.starts_with(&label)));
        let listed = labels.iter().map(|label| format!("\"{label}\"")).collect::<Vec<_>>().join(", ");
        match found.as_deref() {
            Some(&[only]) => Ok(only),
            Some(_) => Err(format!("several options start with \"{label}\": {listed}")),
            None if labels.is_empty() => {
                Err(format!("the dialog has no option \"{label}\", nor any other; use `keys`"))
            }
            None => {
                let hint = suggestion(&label, labels.iter().map(String::as_str));
                Err(format!("the dialog has no option \"{label}\", only {listed}{hint}"))
            }
        }
    }
}
