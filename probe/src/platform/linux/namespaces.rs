#![expect(unsafe_code, reason = "fork and one ioctl have no safe wrapper")]

use super::mounts::{self, ORDINARY_ID};
use crate::platform::Bind;
use anyhow::{Context, Result};
use nix::sched::{CloneFlags, unshare};
use nix::sys::{prctl, signal::Signal, wait::WaitStatus, wait::waitpid};
use nix::{errno::Errno, libc, unistd};
use std::{fs, os::fd::AsRawFd, os::unix::net::UnixDatagram, path::Path};

/// Returns in a child that is PID 1 of new user, network, PID and mount
/// namespaces; the caller's own process only waits for it. Call it before any
/// thread starts. `hidden` is covered even if it lies under a system folder.
pub fn isolate(binds: &[Bind], hidden: Option<&Path>) -> Result<()> {
    let (uid, gid) = (unistd::geteuid(), unistd::getegid());
    let namespaces = CloneFlags::CLONE_NEWUSER
        | CloneFlags::CLONE_NEWNET
        | CloneFlags::CLONE_NEWPID
        | CloneFlags::CLONE_NEWNS
        | CloneFlags::CLONE_NEWIPC
        | CloneFlags::CLONE_NEWUTS;
    unshare(namespaces).context("cannot create namespaces")?;
    let maps = [
        ("setgroups", "deny".to_owned()),
        ("uid_map", format!("{ORDINARY_ID} {uid} 1")),
        ("gid_map", format!("{ORDINARY_ID} {gid} 1")),
    ];
    for (file, text) in maps {
        fs::write(Path::new("/proc/self").join(file), text)
            .with_context(|| format!("cannot write the namespace's {file}"))?;
    }
    // SAFETY: the process has one thread; `unshare` with CLONE_NEWUSER would have failed otherwise.
    if let unistd::ForkResult::Parent { child } = unsafe { unistd::fork() }? {
        std::process::exit(if let Ok(WaitStatus::Exited(_, code)) = waitpid(child, None) { code } else { 1 });
    }
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    prctl::set_no_new_privs()?;
    unistd::sethostname("probe")?;
    raise_loopback().context("cannot bring up the loopback interface")?;
    mounts::replace_root(binds, hidden)
}

fn raise_loopback() -> Result<()> {
    let socket = UnixDatagram::unbound()?;
    let mut request = libc::ifreq {
        ifr_name: [0; libc::IFNAMSIZ],
        ifr_ifru: libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as _ },
    };
    (request.ifr_name[0], request.ifr_name[1]) = (b'l' as _, b'o' as _);
    // SAFETY: SIOCSIFFLAGS reads one `ifreq`, which outlives the call.
    Errno::result(unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) })?;
    Ok(())
}
