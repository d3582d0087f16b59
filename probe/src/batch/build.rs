use crate::{base::files, drive::inspect::Facts, install::Lease, worker::Workers};
use anyhow::{Context, Result, ensure};
use semver::Version;
use std::path::Path;

/// A Claude Code binary, and what it says of itself.
pub struct Build {
    lease: Lease,
    pub facts: Facts,
}

impl Build {
    /// Asking takes a second, so the answer stays beside the cached binary.
    pub fn from_cache(lease: Lease, version: &Version, workers: &Workers) -> Result<Build> {
        let file = lease.path.with_file_name("facts.json");
        if let Some(facts) = files::text(&file).ok().and_then(|text| serde_json::from_str(&text).ok()) {
            return Ok(Build { lease, facts });
        }
        let facts = workers.inspect(&lease.path).with_context(|| format!("cannot start Claude Code {version}"))?;
        ensure!(
            facts.version == *version,
            "{} says that it is {}; delete its folder",
            lease.path.display(),
            facts.version
        );
        // A read-only cache only costs that second again.
        let _ = files::write(&file, serde_json::to_string(&facts)?);
        Ok(Build { lease, facts })
    }

    pub fn from_path(path: &Path, workers: &Workers) -> Result<Build> {
        let context = || format!("cannot use {} as Claude Code", path.display());
        let lease = Lease::take(path).with_context(context)?;
        Ok(Build { facts: workers.inspect(&lease.path).with_context(context)?, lease })
    }

    pub fn path(&self) -> &Path {
        &self.lease.path
    }
}
