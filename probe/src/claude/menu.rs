//! A dialog's options, and where its cursor is.

use super::rows::cells;

const CURSOR: char = '❯';
/// What may stand before a label: a list's scroll marks, and the tick of the current value.
const MARKS: [char; 5] = [' ', CURSOR, '↓', '↑', '✔'];
const TICKED: &str = "[✔] ";
const UNTICKED: &str = "[ ] ";
/// The unnumbered row that ends a list of tick boxes.
const FINISHERS: &[&str] = &["Next", "Submit"];

#[derive(Default)]
pub(super) struct Menu<'a> {
    pub first_row: usize,
    pub options: Vec<&'a str>,
    pub ticked: Vec<&'a str>,
    pub cursor: usize,
    pub in_a_row: bool,
}

/// A row that may be an option.
struct Row<'a> {
    column: usize,
    number: Option<u32>,
    /// `None` without a tick box.
    ticked: Option<bool>,
    label: &'a str,
}

impl<'a> Row<'a> {
    fn parse(row: &'a str) -> Self {
        let text = row.trim_start_matches(MARKS);
        let numbered = text.split_once(". ").and_then(|(number, label)| Some((number.parse().ok()?, label)));
        let label = numbered.map_or(text, |(_, label)| label).trim();
        let boxed = [(true, TICKED), (false, UNTICKED)]
            .into_iter()
            .find_map(|(ticked, mark)| Some((ticked, label.strip_prefix(mark)?)));
        Row {
            column: row.chars().count() - text.chars().count(),
            number: numbered.map(|(number, _)| number),
            ticked: boxed.map(|(ticked, _)| ticked),
            label: boxed.map_or(label, |(_, label)| label),
        }
    }
}

fn is_finisher(rows: &[&str], index: usize) -> bool {
    index > 0 && FINISHERS.contains(&Row::parse(rows[index]).label) && Row::parse(rows[index - 1]).ticked.is_some()
}

/// The transcript marks past prompts with the cursor too, but at the margin and unnumbered.
pub(super) fn cursor_row(rows: &[&str]) -> Option<usize> {
    (0..rows.len()).rfind(|&index| match rows[index] {
        row if row.starts_with(CURSOR) => Row::parse(row).number.is_some() || is_finisher(rows, index),
        row => row.starts_with(' ') && cells(row).any(|cell| cell.starts_with(CURSOR)),
    })
}

pub(super) fn numbered_cursor_row(rows: &[&str]) -> Option<usize> {
    rows.iter().rposition(|row| row.trim_start().starts_with(CURSOR) && Row::parse(row).number.is_some())
}

pub(super) fn marked_row(rows: &[&str]) -> Option<usize> {
    rows.iter().rposition(|row| row.starts_with(CURSOR))
}

/// Whether this row goes on with a numbered menu that began further up.
pub(super) fn continues(row: &str) -> bool {
    Row::parse(row).number.is_some_and(|number| number > 1)
}

impl<'a> Menu<'a> {
    /// In a `loose` list, blank rows may part the options.
    pub fn read(rows: &[&'a str], cursor: usize, loose: bool) -> Self {
        let anchor = if is_finisher(rows, cursor) { cursor - 1 } else { cursor };
        let mut found = match Row::parse(rows[anchor]).number {
            Some(number) => numbered(rows, anchor, number),
            None => unnumbered(rows, anchor, loose),
        };
        if !found.contains(&cursor) {
            found = vec![cursor];
        }
        let alone = found == [cursor] && Row::parse(rows[cursor]).number.is_none();
        let in_a_row = alone && !loose && cells(rows[cursor]).count() > 1;
        let (options, at): (Vec<_>, _) = if in_a_row {
            (cells(rows[cursor]).collect(), cells(rows[cursor]).position(|cell| cell.starts_with(CURSOR)))
        } else {
            (found.iter().map(|&index| rows[index]).collect(), found.iter().position(|&index| index == cursor))
        };
        let options = options.into_iter().map(Row::parse);
        Menu {
            first_row: found[0],
            ticked: options.clone().filter(|row| row.ticked == Some(true)).map(|row| row.label).collect(),
            options: options.map(|row| row.label).collect(),
            cursor: at.unwrap_or_default(),
            in_a_row,
        }
    }
}

fn numbered(rows: &[&str], anchor: usize, number: u32) -> Vec<usize> {
    let column = Row::parse(rows[anchor]).column;
    let number_of = |index: usize| Some(Row::parse(rows[index])).filter(|row| row.column == column)?.number;
    // A numbered list in the body, such as a plan's, ends where the menu's own numbers stop counting down.
    let above = (0..anchor).rev().filter_map(|index| Some((index, number_of(index)?)));
    let counted = above.zip((1..number).rev()).take_while(|((_, found), wanted)| found == wanted);
    let start = counted.last().map_or(anchor, |((index, _), _)| index);
    (start..rows.len()).filter(|&index| number_of(index).is_some() || is_finisher(rows, index)).collect()
}

fn unnumbered(rows: &[&str], anchor: usize, loose: bool) -> Vec<usize> {
    let column = Row::parse(rows[anchor]).column;
    let outside =
        |&index: &usize| if rows[index].trim().is_empty() { !loose } else { Row::parse(rows[index]).column < column };
    let start = (0..anchor).rev().find(outside).map_or(0, |above| above + 1);
    let end = (anchor..rows.len()).find(outside).unwrap_or(rows.len());
    let is_option = |row: Row| row.column == column && row.number.is_none() && !row.label.is_empty();
    (start..end).filter(|&index| is_option(Row::parse(rows[index]))).collect()
}
