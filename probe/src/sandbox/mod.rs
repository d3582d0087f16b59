//! A run's folders and environment, and the promise that nothing outlives it.

mod proxy;
mod tree;

use crate::platform::{self, Bind};
use crate::{base::template::Values, scenario::InnerPath};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fmt, fs, process::Command};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    Light,
    Strict,
}

impl fmt::Display for Strength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Strength::Strict => "strict (own user, network, PID and mount namespaces)",
            Strength::Light => {
                "light (own HOME and environment, refusing proxy, process clean-up). Not enforced: a scripted command \
                 can read and write your files, see your processes, share /tmp and connect past the proxy, and managed \
                 settings apply"
            }
        })
    }
}

/// This system forbids the strict sandbox, which is not the same as being short of something for now.
#[derive(Debug, Serialize, Deserialize)]
pub struct NoNamespaces(String);

impl fmt::Display for NoNamespaces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NoNamespaces {}

/// What a sandbox is given from outside.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub strength: Strength,
    /// Programs to put on its PATH, by name.
    pub programs: BTreeMap<String, PathBuf>,
    /// Further paths to show, read-only.
    pub paths: Vec<Bind>,
    pub operator_home: Option<PathBuf>,
}

pub struct Sandbox {
    folder: tempfile::TempDir,
    pub variables: BTreeMap<String, String>,
    pub values: Values,
    descendants: RefCell<platform::Descendants>,
}

impl Sandbox {
    /// Call it first thing in a worker: it may move the process into namespaces.
    pub fn enter(spec: &Spec) -> Result<Self> {
        let mut programs = spec.programs.clone();
        match spec.strength {
            Strength::Light => platform::adopt_orphans()?,
            Strength::Strict => {
                let mut binds = spec.paths.clone();
                // One inside a shown folder stays there, beside the files that it may need.
                for (name, path) in
                    programs.iter_mut().filter(|(_, path)| !spec.paths.iter().any(|bind| path.starts_with(&bind.to)))
                {
                    let inside = Path::new("/opt/probe").join(name);
                    binds.push(Bind { from: std::mem::replace(path, inside.clone()), to: inside });
                }
                platform::isolate(&binds, spec.operator_home.as_deref()).map_err(|error| {
                    if platform::is_shortage(&error) { error } else { NoNamespaces(format!("{error:#}")).into() }
                })?;
            }
        }
        // Not TMPDIR: Claude reads CLAUDE.md and .claude/ from every parent of its
        // work folder, and paths of one length wrap alike in both sandboxes.
        let mut builder = tempfile::Builder::new();
        let folder = builder
            .prefix("probe-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(fs::canonicalize("/tmp")?);
        let folder = folder.context("cannot make the sandbox's folder")?;
        let mut sandbox =
            Sandbox { folder, variables: BTreeMap::new(), values: Values::default(), descendants: RefCell::default() };
        sandbox.furnish(programs).context("cannot furnish the sandbox")?;
        Ok(sandbox)
    }

    fn furnish(&mut self, programs: BTreeMap<String, PathBuf>) -> Result<()> {
        let root = self.root().to_string_lossy().into_owned();
        for name in ["home", "work", "tmp", "bin"] {
            fs::create_dir(self.root().join(name))?;
            self.values.set(name, format!("{root}/{name}"));
        }
        let shadows = platform::SHADOWED.iter().map(|name| ((*name).to_owned(), PathBuf::from("/usr/bin/false")));
        programs.into_iter().chain(shadows).try_for_each(|(name, path)| symlink(path, self.program(&name)))?;
        let fixed = [
            ("HOME", "{{home}}"),
            ("TMPDIR", "{{tmp}}"),
            ("PATH", "{{bin}}:/usr/local/bin:/usr/bin:/bin"),
            ("SHELL", "/bin/bash"),
            ("TERM", "xterm-256color"),
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
            ("USER", "probe"),
        ];
        self.variables.extend(fixed.map(|(name, value)| (name.to_owned(), self.values.fill(value))));
        self.variables.extend(proxy::start()?);
        Ok(())
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    pub fn work(&self) -> PathBuf {
        self.root().join("work")
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.root().join("bin").join(name)
    }

    /// With its environment alone, in its work folder.
    pub fn inside(&self, mut command: Command) -> Command {
        command.env_clear().envs(&self.variables).current_dir(self.work());
        command
    }

    /// Every process that the run started and that is still there.
    pub fn processes(&self) -> Vec<platform::Process> {
        self.descendants.borrow_mut().list()
    }

    /// `~/…` is in HOME, and any other relative path in the work folder.
    pub fn place(&self, filled: &str) -> PathBuf {
        filled.strip_prefix("~/").map_or_else(|| self.work().join(filled), |rest| self.home().join(rest))
    }

    pub fn link_all(&self, links: &BTreeMap<String, PathBuf>) -> Result<()> {
        links.iter().try_for_each(|(at, target)| {
            let link = self.place(&self.values.fill(at));
            let linked = fs::create_dir_all(link.parent().unwrap_or(&link)).and_then(|()| symlink(target, &link));
            linked.with_context(|| format!("cannot link {at}"))
        })
    }

    pub fn write_all(&self, folder: &Path, files: &BTreeMap<InnerPath, String>) -> Result<()> {
        files.iter().try_for_each(|(path, text)| write(&folder.join(path), &self.values.fill(text)))
    }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    let written = fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        tree::end(self.descendants.get_mut());
        // A scripted command may have left a folder that cannot be emptied as it is.
        if fs::remove_dir_all(self.root()).is_err() {
            let _ = Command::new("/bin/chmod").args(["-R", "u+rwx"]).arg(self.root()).status();
        }
    }
}
