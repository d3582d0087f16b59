//! Releases as `--claude` names them where a range will do.

use crate::{base::text, input::bad, scenario::Versions};
use anyhow::Result;
use semver::Version;
use std::{collections::BTreeSet, str::FromStr};

#[derive(Clone)]
pub enum Releases {
    Listed(Vec<Version>),
    Range(Versions),
}

impl FromStr for Releases {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim_start().starts_with(['<', '>', '=']) {
            return Versions::try_from(text.to_owned()).map(Releases::Range);
        }
        let version = |word: &str| {
            word.parse().map_err(|_| format!("`{word}` is not a version such as 2.1.259, or a range such as >=2.1.200"))
        };
        text.split(',').map(version).collect::<Result<_, _>>().map(Releases::Listed)
    }
}

impl Releases {
    pub fn is_range(&self) -> bool {
        matches!(self, Releases::Range(_))
    }

    /// Those of `known` that any names, or all of them for an empty list. Each must name one.
    pub fn among<'a>(asked: &[Releases], known: impl IntoIterator<Item = &'a Version>) -> Result<BTreeSet<Version>> {
        let known: BTreeSet<_> = known.into_iter().cloned().collect();
        let mut chosen = BTreeSet::new();
        for asked in asked {
            match asked {
                Releases::Listed(versions) => {
                    versions.iter().try_for_each(|version| require(version, &known))?;
                    chosen.extend(versions.iter().cloned());
                }
                Releases::Range(range) if known.iter().all(|version| !range.admits(version)) => {
                    return Err(bad(format!("no known release is in the range {range}")));
                }
                Releases::Range(range) => chosen.extend(known.iter().filter(|it| range.admits(it)).cloned()),
            }
        }
        Ok(if asked.is_empty() { known } else { chosen })
    }
}

fn require(version: &Version, known: &BTreeSet<Version>) -> Result<()> {
    if known.contains(version) {
        return Ok(());
    }
    let near = known.range(..version).next_back().into_iter().chain(known.range(version..).next());
    Err(bad(format!(
        "there is no recording of {version}; the nearest are of {}. Make them with `probe run --claude {version} --update`",
        text::some_of(near.map(Version::to_string), 2)
    )))
}
