//! The report for a job summary or an issue.

use super::{section::Detail, summary, tally};
use crate::base::text::{indent, printable};
use crate::verdict::{Report, Status};

/// GitHub refuses an issue's body past 65,536 characters.
const MAX_BYTES: usize = 60_000;

pub fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '&' | '~' | '$' => format!("\\{c}"),
        // No backslash stops a mention.
        '@' => "@\u{200b}".to_owned(),
        c if c.is_control() => " ".to_owned(),
        c => c.to_string(),
    };
    printable(&text.chars().map(escaped).collect::<String>())
}

/// An indented block has no fence that its text could close.
pub fn block(text: &str, depth: usize) -> String {
    indent(&printable(&text.replace('\r', " ")), &" ".repeat(depth + 4))
}

pub fn title(report: &Report) -> String {
    let outcome = match report.status() {
        Status::Failed => "Drift or a finding",
        Status::CouldNotTell => "Could not tell",
        _ => "No finding",
    };
    let worst = report.grades.keys().next().filter(|_| report.is_graded());
    let worst = worst.map(|grade| format!(" (worst grade: {})", grade.word())).unwrap_or_default();
    format!("{outcome}{worst}: {}", summary::headline(report))
}

pub fn render(report: &Report, detail: Detail) -> String {
    let mut text = format!("## {}\n\n", escape(&title(report)));
    text.extend(tally::lines(report).iter().rev().map(|line| format!("{}\n\n", escape(line))));
    for section in summary::sections(report, detail) {
        text += &format!("### {}\n\n", escape(&section.title));
        for item in section.items {
            let detail = if item.detail.is_empty() { String::new() } else { format!("\n{}\n", block(&item.detail, 2)) };
            let entry = format!("- {}\n{detail}", escape(&item.line));
            if text.len() + entry.len() > MAX_BYTES {
                return text + "\nThe rest is in the JSON and HTML reports.\n";
            }
            text += &entry;
        }
        text.push('\n');
    }
    text
}
