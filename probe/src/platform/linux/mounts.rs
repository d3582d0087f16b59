//! The strict sandbox's file system: empty, but for what is listed here.

use crate::platform::Bind;
use anyhow::{Context, Result};
use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::{NixPath, errno::Errno, libc, unistd};
use std::path::{Path, PathBuf};
use std::{fs, os::unix::fs::symlink};

/// Claude refuses bypass mode as root, and its users are not root.
pub const ORDINARY_ID: u32 = 1000;

/// /etc is listed piece by piece: a probe run by root could read all of it, and
/// it holds Claude's managed settings.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/os-release",
    "/etc/ssl/certs",
    "/etc/terminfo",
];
const DEVICES: &[&str] = &["null", "zero", "full", "random", "urandom", "tty"];
/// The kernel lets the host's root write these even from a user namespace.
const KERNEL_KNOBS: &[&str] = &["sys", "sysrq-trigger", "irq", "bus", "fs", "acpi"];
/// Files live in memory, so a command that fills the disk is stopped here.
const SCRATCH: &str = "mode=1777,size=1g";

const NONE: Option<&str> = None;

pub fn replace_root(binds: &[Bind], hidden: Option<&Path>) -> Result<()> {
    let system = SYSTEM.iter().filter_map(|path| Some(Bind { from: fs::canonicalize(path).ok()?, to: path.into() }));
    let system: Vec<_> = system.collect();
    // Two pivots: the first frees the host's /tmp again, where a bind may come from.
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE).context("cannot make the mounts private")?;
    fresh("tmpfs", "/tmp".as_ref(), "mode=755")?;
    fs::create_dir("/tmp/old")?;
    unistd::pivot_root("/tmp", "/tmp/old").context("cannot change the root")?;
    fresh("tmpfs", &new("/"), "mode=755")?;
    fresh("tmpfs", &new("/tmp"), SCRATCH)?;
    system.iter().try_for_each(show)?;
    if let Some(home) =
        hidden.filter(|home| home.components().count() > 2 && !home.starts_with("/tmp") && new(home).exists())
    {
        fresh("tmpfs", &new(home), "mode=755,size=1m")?;
    }
    binds.iter().try_for_each(show)?;
    devices()?;
    processes()?;
    accounts()?;
    read_only(&new("/"), 0)?;
    unistd::chdir("/new")?;
    unistd::pivot_root(".", ".")?;
    umount2(".", MntFlags::MNT_DETACH)?;
    Ok(unistd::chdir("/")?)
}

fn under(root: &str, path: &Path) -> PathBuf {
    Path::new(root).join(path.strip_prefix("/").unwrap_or(path))
}

fn new(path: impl AsRef<Path>) -> PathBuf {
    under("/new", path.as_ref())
}

fn fresh(kind: &str, at: &Path, options: &str) -> Result<()> {
    fs::create_dir_all(at)?;
    mount(Some(kind), at, Some(kind), MsFlags::MS_NOSUID, Some(options)).with_context(|| format!("cannot mount {kind}"))
}

fn bind(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
    } else if !to.exists() {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        fs::write(to, "")?;
    }
    Ok(mount(Some(from), to, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE)?)
}

fn show(Bind { from, to }: &Bind) -> Result<()> {
    let shown = bind(&under("/old", from), &new(to)).and_then(|()| read_only(&new(to), libc::AT_RECURSIVE));
    shown.with_context(|| format!("cannot show {} in the sandbox", from.display()))
}

#[expect(unsafe_code, reason = "mount_setattr has no safe wrapper, and only it reaches nested mounts")]
fn read_only(path: &Path, flags: libc::c_int) -> Result<()> {
    let attributes = libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: the path and the attributes outlive the call, and the size is theirs.
    let result = path.with_nix_path(|path| unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &attributes,
            size_of_val(&attributes),
        )
    })?;
    Errno::result(result).map(drop).context("cannot make a mount read-only (this needs Linux 5.12)")
}

fn devices() -> Result<()> {
    for name in DEVICES {
        let path = Path::new("/dev").join(name);
        show(&Bind { from: path.clone(), to: path })?;
    }
    fresh("devpts", &new("/dev/pts"), "newinstance,ptmxmode=0666,mode=620")?;
    fresh("tmpfs", &new("/dev/shm"), SCRATCH)?;
    let links =
        [("ptmx", "pts/ptmx"), ("fd", "/proc/self/fd"), ("stdin", "fd/0"), ("stdout", "fd/1"), ("stderr", "fd/2")];
    Ok(links.iter().try_for_each(|(name, target)| symlink(target, new("/dev").join(name)))?)
}

fn processes() -> Result<()> {
    fresh("proc", &new("/proc"), "")?;
    for knob in KERNEL_KNOBS.iter().map(|name| new("/proc").join(name)).filter(|knob| knob.exists()) {
        bind(&knob, &knob)?;
        read_only(&knob, libc::AT_RECURSIVE)?;
    }
    Ok(())
}

fn accounts() -> Result<()> {
    fs::create_dir_all(new("/etc"))?;
    let files = [
        ("passwd", format!("probe:x:{ORDINARY_ID}:{ORDINARY_ID}::/tmp:/bin/sh\n")),
        ("group", format!("probe:x:{ORDINARY_ID}:\n")),
        ("hosts", "127.0.0.1 localhost probe\n::1 localhost\n".to_owned()),
    ];
    // A tracker may have asked for the host's own.
    let missing =
        files.into_iter().map(|(name, text)| (new("/etc").join(name), text)).filter(|(path, _)| !path.exists());
    Ok(missing.into_iter().try_for_each(|(path, text)| fs::write(path, text))?)
}
