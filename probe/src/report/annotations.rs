//! GitHub's workflow commands, which put each kind of finding on a pull request.

use super::{section::Detail, section::Tone, summary};
use crate::{base::text, verdict::Report};
use std::path::Path;

fn message(text: &str) -> String {
    text::printable(text.trim_end()).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn render(report: &Report, file: Option<&Path>) -> String {
    let place = file.map(|file| format!("file={},", property(&file.to_string_lossy()))).unwrap_or_default();
    let mut commands = String::new();
    for section in summary::sections(report, Detail::default()) {
        let level = match section.tone {
            Tone::Bad => "error",
            Tone::Doubt => "warning",
            Tone::Note => continue,
        };
        for item in section.items {
            let (title, text) = (property(&section.title), message(&format!("{}\n{}", item.line, item.detail)));
            commands += &format!("::{level} {place}title={title}::{text}\n");
        }
    }
    commands
}
