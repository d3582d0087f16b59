use super::console;
use crate::history::{History as Files, Index};
use crate::input::{self, bad};
use crate::report::{grid, history::Answer};
use crate::verdict::Grade;
use crate::{base::files, scenario};
use anyhow::Result;
use std::path::PathBuf;

/// Say since which release Claude Code has an event or a field, offline
#[derive(clap::Args)]
#[command(after_help = "Examples:
  probe history                                  every change of state, hooks or fields
  probe history Interrupt
  probe history Stop.background_tasks
  probe history permission-denied --json")]
pub struct History {
    /// An event, a field, Event.field or a scenario
    word: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// List changes of a value or wording too, and every scenario
    #[arg(long, short)]
    verbose: bool,
    /// Write the page "What changed in which release"
    #[arg(long, value_name = "FILE", conflicts_with_all = ["word", "json"])]
    markdown: Option<PathBuf>,
    /// Write one HTML file with the scenarios against the releases
    #[arg(long, value_name = "FILE", conflicts_with_all = ["word", "json"])]
    html: Option<PathBuf>,
    /// Read the history that `probe collect` keeps in this folder [default: the one built in]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
}

impl History {
    pub fn execute(self) -> Result<()> {
        let history = Files::open(self.from.clone())?;
        if history.releases.is_empty() {
            return Err(bad(format!("{} holds no history", self.from.unwrap_or_default().display())));
        }
        let Index { mut changes, names, mut coverage } = history.index()?;
        let word = self.word.as_deref();
        let row =
            word.filter(|word| scenario::is_built_in(word)).map(|name| history.row(scenario::built_in_named(name)?));
        let (row, seen) = (row.transpose()?, names.iter().find(|seen| Some(seen.name.as_str()) == word));
        let line = row.as_ref().map(|row| row.along(&history.releases));
        match (word, &line) {
            (_, Some(line)) => (changes, coverage) = (line.changes(), [line].into_iter().collect()),
            (Some(word), _) if seen.is_none() => {
                let mut known: Vec<_> = hookstate::corpus::scenarios().map(|(name, _)| name).collect();
                known.extend(names.iter().map(|seen| seen.name.as_str()));
                let hint = input::suggestion(word, known);
                return Err(bad(format!("the history has no event, field or scenario `{word}`{hint}")));
            }
            _ => changes.retain(|dated| word.is_none_or(|word| dated.change.concerns(word))),
        }
        let is_an_event = |word: &str| history.releases.iter().flat_map(|it| &it.events).flatten().any(|it| it == word);
        let of_a_field = line.is_none() && word.is_some_and(|word| !is_an_event(word));
        changes.retain(|dated| self.verbose || of_a_field || dated.change.grade() != Grade::Value);
        let cells = line.iter().flat_map(|line| line.stretches()).collect();
        let answer = Answer { word, seen, changes, cells, releases: &history.releases, coverage };

        self.markdown.iter().try_for_each(|file| files::write(file, answer.markdown()))?;
        if let Some(file) = &self.html {
            let rows = history.rows(scenario::built_in()?)?;
            files::write(file, grid::render(&history.releases, &history.lines(&rows))?)?;
        }
        match (self.markdown.or(self.html), self.json) {
            (Some(_), _) => Ok(()),
            (_, true) => console::print(&(serde_json::to_string(&answer)? + "\n")),
            _ => console::print(&answer.text(self.verbose)),
        }
    }
}
