//! Files that are either whole or untouched, and that cannot keep probe waiting.

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use std::fs::{self, File};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::{io, io::Write, path::Path};

/// Such as `/dev/stdout`, or what a shell makes of `<(…)`. Whoever names one has put something at its other end.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
}

pub fn open(path: &Path) -> io::Result<File> {
    if !is_descriptor(path) && fs::metadata(path)?.file_type().is_fifo() {
        return Err(io::Error::other("it is a named pipe, and not a file"));
    }
    File::open(path)
}

/// For a small file that may be absent.
pub fn text(path: &Path) -> io::Result<String> {
    io::read_to_string(open(path)?)
}

/// One to take locks on. Opened for reading too, not even a named pipe waits.
pub fn lock(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

pub fn scratch() -> Result<File> {
    tempfile::tempfile().with_context(|| format!("cannot make a file in TMPDIR, {}", std::env::temp_dir().display()))
}

/// Makes the folder if need be, and replaces the file, or the one that a link leads to, in one step.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> io::Result<()> {
        let existing = fs::metadata(path);
        if is_descriptor(path) || existing.as_ref().map_or(path.is_symlink(), |existing| !existing.is_file()) {
            // A named pipe that nobody reads is then an error.
            let mut file =
                File::options().append(true).create(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path)?;
            fcntl(&file, FcntlArg::F_SETFL(OFlag::O_APPEND))?;
            return file.write_all(content.as_ref());
        }
        let path = if existing.is_ok() { path.canonicalize()? } else { std::path::absolute(path)? };
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(content.as_ref())?;
        file.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
