//! Gets Claude Code builds. A `claude` on PATH is never picked up.

mod cache;
mod npm;
mod seal;

pub use cache::{Cache, Lease};

use crate::input::{bad, suggestion};
use anyhow::{Context, Result, anyhow, bail};
use semver::Version;
use std::sync::OnceLock;
use std::{fmt, path::PathBuf, str::FromStr};

/// What `--claude` names.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Wanted {
    Version(Version),
    Tag(String),
    Path(PathBuf),
}

impl FromStr for Wanted {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains('/') {
            Ok(Wanted::Path(text.into()))
        } else if let Ok(version) = text.trim().trim_start_matches('v').parse() {
            Ok(Wanted::Version(version))
        } else if text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            Ok(Wanted::Tag(text.to_owned()))
        } else {
            Err(format!(
                "`{text}` is not a version such as 2.1.259, a tag such as latest, or a path with a slash in it"
            ))
        }
    }
}

impl TryFrom<String> for Wanted {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Wanted::Version(version) => version.fmt(f),
            Wanted::Tag(tag) => tag.fmt(f),
            Wanted::Path(path) => path.display().fmt(f),
        }
    }
}

pub struct Installer {
    pub cache: Cache,
    /// How many builds the cache may keep.
    keep: usize,
    releases: OnceLock<npm::Releases>,
}

impl Installer {
    pub fn new(keep: usize) -> Result<Self> {
        Ok(Installer { cache: Cache::locate()?, keep, releases: OnceLock::new() })
    }

    fn releases(&self) -> Result<&npm::Releases> {
        match self.releases.get() {
            Some(releases) => Ok(releases),
            None => npm::releases().map(|releases| self.releases.get_or_init(|| releases)),
        }
    }

    /// Oldest first.
    pub fn published(&self) -> Result<&[Version]> {
        Ok(&self.releases()?.versions)
    }

    /// Only a tag needs the network.
    pub fn resolve(&self, wanted: &Wanted) -> Result<Version> {
        match wanted {
            Wanted::Version(version) => Ok(version.clone()),
            Wanted::Path(path) => Err(bad(format!("{} is a path; give a version or a tag here", path.display()))),
            Wanted::Tag(tag) => {
                let tags = &self.releases()?.tags;
                let hint = suggestion(tag, tags.keys().map(String::as_str));
                tags.get(tag).cloned().ok_or_else(|| {
                    bad(format!("Claude Code has no npm tag `{tag}` (a path needs a slash in it){hint}"))
                })
            }
        }
    }

    pub fn require_published(&self, version: &Version) -> Result<()> {
        if *version < npm::FIRST_NATIVE {
            bail!("Claude Code {version} has no native binary; those start at {}", npm::FIRST_NATIVE);
        }
        let published = self.published()?;
        published.binary_search(version).map(drop).map_err(|place| {
            let near = &published[place.saturating_sub(1)..published.len().min(place + 1)];
            anyhow!(
                "Claude Code {version} is not a published version; nearest: {}",
                crate::base::text::some_of(near.iter().map(Version::to_string), 2)
            )
        })
    }

    /// Calls `on_download` first if the cache lacks the version, or has it damaged.
    pub fn install(&self, version: &Version, on_download: impl FnOnce()) -> Result<Lease> {
        if let Some(lease) = self.cache.get(version) {
            return Ok(lease);
        }
        match self.require_published(version) {
            Err(error) if self.cache.has(version) => {
                return Err(error.context(format!("the cached build of Claude Code {version} is damaged")));
            }
            published => published?,
        }
        on_download();
        let added = self.cache.add(version, |scratch, to| npm::download(version, scratch, to));
        let lease = added.with_context(|| format!("cannot install Claude Code {version}"))?;
        self.cache.prune(self.keep)?;
        Ok(lease)
    }
}
