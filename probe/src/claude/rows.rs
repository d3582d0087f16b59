//! What the readers of the input box, of dialogs and of menus share.

/// A line across the screen. It may carry a label.
pub(super) fn is_rule(row: &str) -> bool {
    row.starts_with(['─', '▔']) && row.chars().filter(|c| matches!(c, '─' | '▔')).count() >= 40
}

/// One space between words, and plain apostrophes.
pub(super) fn comparable(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('’', "'")
}

/// The parts of a row that two or more spaces divide.
pub(super) fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.split("  ").map(str::trim).filter(|cell| !cell.is_empty())
}
