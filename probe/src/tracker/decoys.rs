//! Claude's files, as far as replay has them. Reading one moves its access time, which shows that it matters.

use super::doubt::Doubt;
use crate::{claude::status, sandbox, sandbox::Sandbox};
use anyhow::Result;
use hookstate::Envelope;
use serde_json::{Value, json};
use std::fs::{self, File, FileTimes};
use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, time::UNIX_EPOCH};

#[derive(Default)]
pub struct Decoys(BTreeMap<PathBuf, Doubt>);

impl Decoys {
    /// Makes what a payload names. `pid` is that of the process that stands in for Claude.
    pub fn lay(&mut self, sandbox: &Sandbox, hook: &Value, pid: u32) -> Result<()> {
        let hook = Envelope::new(hook);
        let inside = |field: &str| {
            let path = hook.text(field).filter(|path| !path.contains("..")).map(Path::new);
            path.filter(|path| path.starts_with(sandbox.root()))
        };
        inside("cwd").into_iter().try_for_each(fs::create_dir_all)?;
        // With no line at all, a tracker that looks at the size first would never read it.
        let line = json!({"type": "system", "subtype": "informational", "sessionId": hook.session()});
        for path in ["transcript_path", "agent_transcript_path"].into_iter().filter_map(inside) {
            self.add(path, &line, Doubt::Transcript)?;
        }
        let entry = json!({"pid": pid, "sessionId": hook.session(), "cwd": hook.text("cwd")});
        self.add(&status::path(&sandbox.home(), pid.cast_signed()), &entry, Doubt::Sessions)
    }

    fn add(&mut self, path: &Path, line: &Value, doubt: Doubt) -> Result<()> {
        if self.0.insert(path.to_owned(), doubt).is_none() {
            sandbox::write(path, &format!("{line}\n"))?;
            File::open(path)?.set_times(FileTimes::new().set_accessed(UNIX_EPOCH))?;
        }
        Ok(())
    }

    pub fn read(&self) -> impl Iterator<Item = Doubt> {
        let untouched = |path: &Path| path.metadata().and_then(|file| file.accessed()).is_ok_and(|at| at == UNIX_EPOCH);
        self.0.iter().filter(move |(path, _)| !untouched(path)).map(|(_, doubt)| doubt.clone())
    }
}
