use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use std::io::{self, Read, Write};
use std::{net::Shutdown, os::unix::net::UnixStream, path::Path};

/// Relative, because a socket's path may only be about 100 bytes long.
fn connect(root: &Path) -> io::Result<UnixStream> {
    std::env::set_current_dir(root)?;
    UnixStream::connect(super::SOCKET)
}

fn wait_for_close(mut run: UnixStream) -> io::Result<()> {
    run.read_to_end(&mut Vec::new()).map(drop)
}

/// `probe record`: the hook.
pub fn record(root: &Path) -> io::Result<()> {
    let mut run = connect(root)?;
    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    let header =
        format!("hook {} {}\n", std::process::id(), (usage.user_time() + usage.system_time()).num_microseconds());
    run.write_all(header.as_bytes())?;
    io::copy(&mut io::stdin(), &mut run)?;
    run.shutdown(Shutdown::Write)?;
    wait_for_close(run)
}

/// `probe gate NAME`: a tool or hook that runs until a `release` step names it.
pub fn gate(name: &str) -> io::Result<()> {
    let mut run = connect(Path::new(&std::env::var_os(super::ROOT_VARIABLE).ok_or(io::ErrorKind::NotFound)?))?;
    run.write_all(format!("gate {name}\n").as_bytes())?;
    wait_for_close(run)
}
