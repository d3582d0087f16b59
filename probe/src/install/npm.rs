//! The `npm` client does all the networking, so the user's mirror, proxy and
//! integrity checks apply.

use crate::base::{files, group::Group};
use crate::base::{interrupt, json, text};
use crate::platform;
use anyhow::{Context, Result, bail};
use semver::Version;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

const PACKAGE: &str = "@anthropic-ai/claude-code";
/// Earlier releases are JavaScript, with no native binary.
pub const FIRST_NATIVE: Version = Version::new(2, 1, 113);

/// From the main package: the platform packages also hold builds that were never released.
#[derive(Deserialize)]
pub struct Releases {
    pub versions: Vec<Version>,
    #[serde(rename = "dist-tags")]
    pub tags: BTreeMap<String, Version>,
}

fn npm(command: &mut Command) -> Result<String> {
    let (mut output, mut errors) = (files::scratch()?, files::scratch()?);
    let group = Group::new()?;
    group
        .admit(command)
        .args(["--loglevel=error", "--no-update-notifier"])
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?);
    let mut child = command
        .spawn()
        .context("cannot run `npm`, which probe needs to get Claude Code; install Node.js, or pass --claude PATH")?;
    let status = loop {
        if let Err(interrupted) = interrupt::check() {
            child.kill()?;
            child.wait()?;
            return Err(interrupted);
        }
        match child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(50)),
        }
    };
    interrupt::check()?;
    let read = |file: &mut File| file.rewind().and_then(|()| io::read_to_string(file));
    if !status.success() {
        bail!("npm failed ({status}):\n{}", text::indent(&read(&mut errors)?, "  "));
    }
    Ok(read(&mut output)?)
}

pub fn releases() -> Result<Releases> {
    let listed = npm(Command::new("npm").args(["view", PACKAGE, "versions", "dist-tags", "--json"]))?;
    // npm 12 gives an array, with an entry for each version that matches.
    let entry = |listed: Value| Releases::deserialize(json::items(&listed).last().unwrap_or(&listed));
    let mut releases = serde_json::from_str(&listed).and_then(entry).context("cannot read npm's list of releases")?;
    releases.versions.retain(|version| *version >= FIRST_NATIVE);
    releases.versions.sort();
    Ok(releases)
}

/// Writes the binary to `to`. What else it needs goes in `scratch`, npm's own
/// cache included, which would otherwise keep 100 MB of every version for good.
pub fn download(version: &Version, scratch: &Path, to: &Path) -> Result<()> {
    let package = format!("{PACKAGE}-{}@{version}", platform::npm_platform());
    // The user's config decides what npm prints, so the folder says what it wrote.
    npm(Command::new("npm")
        .args(["pack", &package, "--pack-destination"])
        .arg(scratch)
        .arg("--cache")
        .arg(scratch.join("npm"))
        .arg("--dry-run=false"))?;
    let mut files = fs::read_dir(scratch)?.flatten().map(|entry| entry.path());
    let packed = files.find(|path| path.extension().is_some_and(|extension| extension == "tgz"));
    let tarball = File::open(packed.context("npm left no package")?)?;
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(tarball));
    for entry in archive.entries()? {
        let mut entry = entry?;
        if entry.path()? == Path::new("package/claude") {
            let mut binary = fs::OpenOptions::new().write(true).create_new(true).mode(0o755).open(to)?;
            if io::copy(&mut entry, &mut binary)? != entry.size() {
                bail!("{package} is truncated");
            }
            return Ok(binary.sync_all()?);
        }
    }
    bail!("{package} holds no `claude` binary")
}
