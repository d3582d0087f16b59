//! Where the commands that Claude runs report to the run.
//!
//! A client sends one line, `hook PID CALLER MICROSECONDS`, `gate NAME` or `turn PID`. A hook adds its payload, and a
//! turn the opening of that. It ends when the run closes the connection, so a hook that Claude waits for is in the trace
//! before Claude goes on.

use crate::base::{limits, threads};
use serde_json::Value;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::net::{UnixListener, UnixStream};
use std::{path::Path, time::Duration};

/// Tells `probe gate` and `probe turn` where the run listens.
pub const ROOT_VARIABLE: &str = "PROBE_SANDBOX";
/// Relative to the sandbox's root.
const SOCKET: &str = "hooks.sock";
/// So many bytes of a payload tell its event from the others in flight.
pub const OPENING: usize = 4096;
/// Tells `probe turn` that its handler is not to run.
pub const SKIP: &[u8] = b"skip";

/// A process that Claude started for an event. Dropping this lets it go.
pub struct Waiting {
    pub pid: i32,
    pub opening: Vec<u8>,
    pub connection: UnixStream,
}

pub struct Hook {
    pub pid: i32,
    /// The process that ran it.
    pub caller: i32,
    pub cpu: Duration,
    pub bytes: usize,
    pub payload: Value,
}

pub enum Letter {
    Hook(Hook, Waiting),
    Turn(Waiting),
    /// Shutting the connection down lets the gate go.
    GateReached {
        id: usize,
        name: String,
        connection: UnixStream,
    },
    GateLeft(usize),
    Unreadable(io::Error),
}

/// Relative, because a socket's path may only be about 100 bytes long.
pub fn connect(root: &Path) -> io::Result<UnixStream> {
    std::env::set_current_dir(root)?;
    UnixStream::connect(SOCKET)
}

pub fn connect_from_inside() -> io::Result<UnixStream> {
    connect(Path::new(&std::env::var_os(ROOT_VARIABLE).ok_or(io::ErrorKind::NotFound)?))
}

/// Returns what the run said first.
pub fn wait_for_close(mut run: UnixStream) -> io::Result<Vec<u8>> {
    let mut said = Vec::new();
    run.read_to_end(&mut said).map(|_| said)
}

pub fn listen(root: &Path, deliver: impl Fn(Letter) + Clone + Send + 'static) -> io::Result<()> {
    let listener = UnixListener::bind(root.join(SOCKET))?;
    let refused = deliver.clone();
    threads::accept(
        move || Ok(listener.accept()?.0),
        move |id, connection| {
            serve(id, &connection, &deliver).unwrap_or_else(|error| deliver(Letter::Unreadable(error)))
        },
        move |error| refused(Letter::Unreadable(error)),
    )
}

fn serve(id: usize, connection: &UnixStream, deliver: &impl Fn(Letter)) -> io::Result<()> {
    let mut reader = BufReader::new(connection);
    let mut header = String::new();
    reader.by_ref().take(1024).read_line(&mut header)?;
    let waiting = |pid, payload: &[u8]| {
        let opening = payload[..payload.len().min(OPENING)].to_vec();
        connection.try_clone().map(|connection| Waiting { pid, opening, connection })
    };
    match header.trim_end().split_once(' ') {
        Some(("turn", pid)) => {
            let pid = pid.parse().map_err(io::Error::other)?;
            deliver(Letter::Turn(waiting(pid, &limits::HOOK_PAYLOAD.read(reader)?)?));
        }
        Some(("gate", name)) => {
            deliver(Letter::GateReached { id, name: name.to_owned(), connection: connection.try_clone()? });
            let _ = io::copy(&mut reader, &mut io::sink());
            deliver(Letter::GateLeft(id));
        }
        Some(("hook", numbers)) => {
            let numbers =
                numbers.split(' ').map(str::parse).collect::<Result<Vec<i32>, _>>().map_err(io::Error::other)?;
            let [pid, caller, cpu] = numbers[..] else {
                return Err(io::Error::other("the recorder's report is garbled"));
            };
            let cpu = Duration::from_micros(cpu.unsigned_abs().into());
            let bytes = limits::HOOK_PAYLOAD.read(reader)?;
            limits::check_values(&bytes)?;
            let payload = Value::Object(serde_json::from_slice(&bytes)?);
            deliver(Letter::Hook(Hook { pid, caller, cpu, bytes: bytes.len(), payload }, waiting(pid, &bytes)?));
        }
        // As it exits, Claude kills the hooks that it does not wait for. Whether one had connected by then is chance.
        _ if header.is_empty() => {}
        _ => return Err(io::Error::other("the recorder's report is garbled")),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    fn hear(report: &str) -> io::Result<()> {
        let (mut client, run) = UnixStream::pair()?;
        client.write_all(report.as_bytes())?;
        drop(client);
        serve(0, &run, &|_| panic!("{report:?} is no letter"))
    }

    #[test]
    fn a_client_that_says_nothing_never_came_but_half_a_report_is_a_fault() {
        assert!(hear("").is_ok());
        for half in ["ho", "hook 1 2", "hook 1 2 3\n", "hook 1 2 3\n{\"hook_event_name\""] {
            assert!(hear(half).is_err(), "{half:?}");
        }
    }
}
