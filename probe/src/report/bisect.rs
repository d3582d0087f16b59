//! The end of a bisect: Markdown for a bug report.

use super::{changes, markdown};
use crate::verdict::Change;
use semver::Version;

pub struct Found<'a> {
    pub old: &'a Version,
    pub new: &'a Version,
    pub changes: Vec<Change>,
    pub diff: String,
}

pub struct Bisection<'a> {
    pub scenario: &'a crate::scenario::Scenario,
    pub from: &'a Version,
    pub to: &'a Version,
    pub only: Option<&'a str>,
    pub found: Vec<Found<'a>>,
    pub driven: usize,
    pub skipped: &'a [(Version, String)],
    pub sandbox: crate::sandbox::Strength,
}

impl Bisection<'_> {
    pub fn render(&self) -> String {
        let Bisection { scenario, from, to, driven, sandbox, .. } = self;
        let about = self.only.map(|only| format!(" to {only}")).unwrap_or_default();
        let mut text = format!(
            "## {}\n\n",
            markdown::escape(&format!("Changes{about} in {} from Claude Code {from} to {to}", scenario.name))
        );
        if self.found.is_empty() {
            text += "None: both ends record the same.\n\n";
        }
        text.extend(self.found.iter().map(|found| self.boundary(found)));
        text.extend(
            self.skipped.iter().map(|(version, why)| format!("Skipped {version}: {}\n\n", markdown::escape(why))),
        );
        let script = markdown::block(&scenario.source.text, 0);
        text + &format!("Ran {driven} releases, each twice. Sandbox: {sandbox}.\n\n### The scenario\n\n{script}")
    }

    fn boundary(&self, Found { old, new, changes, diff }: &Found) -> String {
        let unseen = self.skipped.iter().any(|(version, _)| *old < version && version < *new);
        let mut text = format!("### {} {new} (last unchanged: {old})\n\n", if unseen { "In or before" } else { "In" });
        text.extend(
            changes
                .iter()
                .map(|change| format!("- {}\n", markdown::escape(&changes::line(change)).replace("\\_", "_"))),
        );
        if !diff.is_empty() {
            text += &format!("\nThe order of events:\n\n{}", markdown::block(diff, 0));
        }
        let only = self.only.map(|only| format!(" --only {}", crate::base::text::quote(only))).unwrap_or_default();
        let command = format!(
            "probe bisect {} --from {old} --to {new}{only}",
            crate::base::text::quote(&self.scenario.source.path)
        );
        text + &format!("\nTo reproduce:\n\n{}\n", markdown::block(&command, 0))
    }
}
