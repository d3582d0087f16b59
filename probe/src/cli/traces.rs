//! What a failed run leaves behind.

use super::{console, host::Host};
use crate::{base::files, report::artefacts, trace::Trace, verdict::Case};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Traces {
    /// Where a failed run leaves its trace and asciicast [default: traces in the cache]
    #[arg(long, value_name = "DIR")]
    traces: Option<PathBuf>,
}

impl Traces {
    pub fn folder(&self, host: &Host) -> PathBuf {
        self.traces.clone().unwrap_or_else(|| host.installer.cache.root.join("traces"))
    }

    /// Each scenario and version has one place, so old traces do not pile up. `script` is for a run that has no file.
    pub fn keep(&self, host: &Host, case: &Case, trace: &Trace, script: Option<&str>) -> Option<PathBuf> {
        let folder = self.folder(host).join(case.claude.to_string());
        let path = |ending: &str| folder.join(format!("{}.{ending}", case.scenario));
        let write = || -> Result<PathBuf> {
            script.into_iter().try_for_each(|script| files::write(&path("toml"), script))?;
            files::write(&path("cast"), artefacts::cast(trace))?;
            files::write(&path("trace.jsonl"), artefacts::trace(trace))?;
            Ok(path("trace.jsonl"))
        };
        write().inspect_err(|error| console::note(&format!("warning: {error:#}"))).ok()
    }
}
