//! `probe check --accept`.

use super::console;
use crate::base::{files, text};
use crate::verdict::{Cause, Class, Report};
use crate::{input::Source, input::bad, tracker::TrackerFile};
use anyhow::Result;
use std::{collections::BTreeMap, path::Path};

/// One entry for each cause. A miss that no hook came before is named by its place.
pub fn write(file: &Path, report: &Report) -> Result<()> {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let mut entries = BTreeMap::new();
    for case in &report.cases {
        for miss in case.judgement.misses.iter().filter(|miss| miss.fails()) {
            let (truth, why) = (miss.truth, Cause::of(miss).to_string());
            let (keys, why) = match miss.cause.first() {
                Some(event) if miss.class == Class::Late => (
                    format!("state = \"{truth}\"\nafter = {}\nlate = true", quoted(event)),
                    why + ", until a Notification",
                ),
                Some(event) => (format!("state = \"{truth}\"\nafter = {}", quoted(event)), why),
                None => (format!("scenario = {}\nstep = {}", quoted(&case.scenario), miss.step), why + "no hook"),
            };
            entries.entry(keys).or_insert(why);
        }
    }
    let list: String =
        entries.iter().map(|(keys, why)| format!("\n[[accept]]\n{keys}\nwhy = {}\n", quoted(why))).collect();
    if !list.is_empty() {
        let mut source = Source::read(file)?;
        source.text += if source.text.ends_with('\n') { "" } else { "\n" };
        source.text += &list;
        if source.parse::<TrackerFile>(&[]).is_err() {
            return Err(bad(format!("{} has its `accept` list inline, so add these by hand:\n{list}", file.display())));
        }
        files::write(file, source.text)?;
    }
    console::note(&format!("Added {} to {}", text::count(entries.len(), "accepted kind"), file.display()));
    Ok(())
}
