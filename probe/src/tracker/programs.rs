//! What a program needs beside itself: its interpreter, and its packages.

use crate::base::files;
use crate::{base::shell, platform::Bind};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::{process::Command, time::Duration};

/// The sandbox has these anyway.
const SYSTEM: &[&str] = &["/usr", "/bin", "/lib", "/nix/store"];

#[derive(Default)]
pub struct Programs {
    /// For the sandbox's PATH.
    pub named: BTreeMap<String, PathBuf>,
    /// For its PATH too. Python finds its venv by the folder that it was started from.
    pub folders: Vec<PathBuf>,
    pub visible: BTreeSet<PathBuf>,
    pub variables: BTreeMap<String, String>,
    followed: BTreeSet<PathBuf>,
}

/// A name on PATH. A version manager's shim gives way to the program that it would run.
pub fn find(name: &str) -> Option<PathBuf> {
    let path = which::which(name).ok()?;
    let manager = path.parent().filter(|folder| folder.ends_with("shims")).and_then(Path::parent);
    let Some(pyenv) = manager.map(|root| root.join("bin/pyenv")).filter(|pyenv| pyenv.exists()) else {
        return Some(path);
    };
    let ran = shell::run(Command::new(pyenv).args(["which", name]), "", Duration::from_secs(30)).ok()?;
    (ran.code() == Some(0)).then(|| ran.stdout.trim().into())
}

fn venv_of(program: &Path) -> Option<&Path> {
    program.parent()?.parent().filter(|folder| folder.join("pyvenv.cfg").is_file())
}

fn matches(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    glob::glob(&pattern).into_iter().flatten().flatten().collect()
}

impl Programs {
    /// `path` is absolute, and may be a link.
    pub fn add(&mut self, name: &str, path: &Path) {
        let real = path.canonicalize().unwrap_or(path.to_owned());
        match venv_of(path).filter(|venv| !real.starts_with(venv)) {
            Some(venv) => self.folders.push(venv.join("bin")),
            None => _ = self.named.insert(name.to_owned(), real),
        }
        self.follow(path);
    }

    pub fn binds(&self) -> impl Iterator<Item = Bind> {
        self.visible.iter().filter_map(|path| Some(Bind { from: path.canonicalize().ok()?, to: path.clone() }))
    }

    fn follow(&mut self, path: &Path) {
        let Some(real) = path.canonicalize().ok().filter(|_| self.followed.insert(path.to_owned())) else { return };
        for program in [path, &real] {
            venv_of(program).into_iter().for_each(|venv| self.follow_venv(venv));
        }
        real.ancestors()
            .filter(|folder| folder.ends_with("node_modules"))
            .last()
            .into_iter()
            .for_each(|it| self.show(it));
        let prefix = real.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
        let is_python = real.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"));
        match prefix.filter(|prefix| venv_of(&real).is_none() && !matches(prefix, "lib/python*").is_empty()) {
            Some(prefix) if is_python => ["bin", "lib"].into_iter().for_each(|part| self.show(&prefix.join(part))),
            // It came from `pip install --user`.
            Some(prefix) if prefix.ends_with(".local") => {
                matches(prefix, "lib/python*").iter().for_each(|packages| self.show(packages));
                self.variables.insert("PYTHONUSERBASE".to_owned(), prefix.to_string_lossy().into_owned());
            }
            _ => {}
        }
        let mut line = String::new();
        let _ = files::open(&real).and_then(|file| BufReader::new(file.take(1024)).read_line(&mut line));
        let mut words = line.strip_prefix("#!").unwrap_or_default().split_whitespace();
        match words.next().map(Path::new) {
            Some(env) if env.ends_with("env") => {
                let name = words.find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or_default();
                find(name).filter(|path| !is_system(path)).into_iter().for_each(|path| self.add(name, &path));
            }
            Some(interpreter) => {
                self.follow(interpreter);
                self.show(interpreter);
            }
            None => {}
        }
    }

    fn follow_venv(&mut self, venv: &Path) {
        self.show(venv);
        let python = venv.join("bin/python");
        // The link may go through a folder that is a link too, as uv's do.
        let config = files::text(&venv.join("pyvenv.cfg")).unwrap_or_default();
        let home = config.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "home");
        if let Some(prefix) = home.and_then(|(_, bin)| Path::new(bin.trim()).parent()).filter(|it| it.is_symlink()) {
            self.show(prefix);
        }
        self.follow(&python);
        // An editable install names the folder of its source.
        for list in matches(venv, "lib/python*/site-packages/*.pth").iter().flat_map(|list| files::text(list)) {
            list.lines().map(Path::new).filter(|path| path.is_absolute() && path.is_dir()).for_each(|it| self.show(it));
        }
    }

    /// Never the operator's HOME as a whole.
    fn show(&mut self, path: &Path) {
        let holds_home = std::env::home_dir().is_some_and(|home| home.starts_with(path));
        if !is_system(path) && !holds_home && self.visible.iter().all(|shown| !path.starts_with(shown)) {
            self.visible.retain(|shown| !shown.starts_with(path));
            self.visible.insert(path.to_owned());
        }
    }
}

fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder))
}
