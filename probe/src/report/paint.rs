//! Colours. The output stream drops them where they are not wanted.

use crate::base::text;
use anstyle::{AnsiColor, Style};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

/// Text from scenarios, screens and trackers may not steer the terminal.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", text::brief(text, usize::MAX))
}
