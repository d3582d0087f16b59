//! The cache of Claude Code builds: `builds/<version>/claude`.
//!
//! A build appears and goes by one rename, so a killed probe never leaves half
//! of one. Whoever uses a build holds a shared lock on it, and pruning passes it by.

use super::seal;
use crate::base::files;
use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use semver::Version;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

#[derive(Clone)]
pub struct Cache {
    pub root: PathBuf,
}

/// A binary that stays in place while this is held.
pub struct Lease {
    pub path: PathBuf,
    _lock: File,
}

pub struct Entry {
    pub version: Version,
    pub bytes: u64,
    pub used: SystemTime,
}

impl Lease {
    pub fn take(path: &Path) -> std::io::Result<Lease> {
        let lock = files::open(path)?;
        lock.lock_shared()?;
        // This also fails if it was pruned between the two steps above.
        Ok(Lease { path: path.canonicalize()?, _lock: lock })
    }
}

impl Cache {
    pub fn locate() -> Result<Cache> {
        let root = match std::env::var_os("PROBE_CACHE").filter(|root| !root.is_empty()) {
            Some(root) => std::path::absolute(root)?,
            None => etcetera::choose_base_strategy()
                .context("cannot find a cache folder; set PROBE_CACHE")?
                .cache_dir()
                .join("probe"),
        };
        Ok(Cache { root })
    }

    fn folder(&self, version: &Version) -> PathBuf {
        self.root.join("builds").join(version.to_string())
    }

    /// Whole or not.
    pub fn has(&self, version: &Version) -> bool {
        self.folder(version).join("claude").exists()
    }

    pub fn get(&self, version: &Version) -> Option<Lease> {
        let lease = Lease::take(&self.folder(version).join("claude")).ok().filter(|lease| seal::holds(&lease.path))?;
        // Only pruning reads this time, and a cache may be read-only.
        let _ = File::open(self.folder(version)).and_then(|folder| folder.set_modified(SystemTime::now()));
        Some(lease)
    }

    /// Runs `change` with an empty scratch folder, one probe at a time. What a
    /// killed probe left there goes first.
    fn exclusively<T>(&self, change: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let opened = fs::create_dir_all(self.root.join("builds")).and_then(|()| files::lock(&self.root.join("lock")));
        let lock = opened.with_context(|| format!("cannot write the cache at {}", self.root.display()))?;
        while let Err(refusal) = lock.try_lock() {
            if let fs::TryLockError::Error(error) = refusal {
                return Err(error).context("cannot lock the cache");
            }
            crate::base::interrupt::check()?;
            std::thread::sleep(Duration::from_millis(100));
        }
        let scratch = self.root.join("partial");
        let _ = fs::remove_dir_all(&scratch);
        // A killed probe's npm may write here for a moment yet, so each takes a folder of its own.
        fs::create_dir_all(&scratch)?;
        let result = change(tempfile::tempdir_in(&scratch)?.path());
        let _ = fs::remove_dir(&scratch);
        result
    }

    /// `fetch` gets a scratch folder and the path to write the binary to.
    pub fn add(&self, version: &Version, fetch: impl FnOnce(&Path, &Path) -> Result<()>) -> Result<Lease> {
        self.exclusively(|scratch| {
            if let Some(lease) = self.get(version) {
                return Ok(lease);
            }
            let build = scratch.join("build");
            fs::create_dir(&build)?;
            fetch(scratch, &build.join("claude"))?;
            seal::write(&build.join("claude"))?;
            // The folder may be there with its binary deleted or damaged.
            let _ = fs::remove_dir_all(self.folder(version));
            fs::rename(build, self.folder(version))?;
            Ok(Lease::take(&self.folder(version).join("claude"))?)
        })
    }

    /// Most recently used first.
    pub fn list(&self) -> Vec<Entry> {
        let entry = |folder: fs::DirEntry| {
            let bytes = fs::metadata(folder.path().join("claude")).ok()?.len();
            Some(Entry {
                version: folder.file_name().to_str()?.parse().ok()?,
                bytes,
                used: folder.metadata().ok()?.modified().ok()?,
            })
        };
        let mut entries: Vec<_> =
            fs::read_dir(self.root.join("builds")).into_iter().flatten().flatten().filter_map(entry).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        entries
    }

    /// Removes all but the `keep` most recently used builds and those in use.
    pub fn prune(&self, keep: usize) -> Result<Vec<Entry>> {
        self.exclusively(|scratch| {
            let mut removed = Vec::new();
            for entry in self.list().into_iter().skip(keep) {
                let binary = files::open(&self.folder(&entry.version).join("claude"))?;
                if binary.try_lock().is_ok() {
                    fs::rename(self.folder(&entry.version), scratch.join(entry.version.to_string()))?;
                    removed.push(entry);
                }
            }
            Ok(removed)
        })
    }
}
