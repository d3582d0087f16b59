//! What the readers of the input box and of dialogs share.

/// A line across the screen. It may carry a label.
pub(super) fn is_rule(row: &str) -> bool {
    row.starts_with(['─', '▔']) && row.chars().filter(|c| matches!(c, '─' | '▔')).count() >= 40
}

/// One space between words, and plain apostrophes.
pub(super) fn comparable(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('’', "'")
}
