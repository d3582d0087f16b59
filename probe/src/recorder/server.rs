use crate::limits;
use serde_json::Value;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::net::{UnixListener, UnixStream};
use std::{path::Path, thread, time::Duration};

pub enum Report {
    Hook {
        pid: i32,
        cpu: Duration,
        bytes: usize,
        payload: Value,
    },
    /// Shutting the connection down lets the gate go.
    GateReached {
        id: usize,
        name: String,
        connection: UnixStream,
    },
    GateLeft(usize),
    Unreadable(io::Error),
}

pub fn listen(root: &Path, deliver: impl Fn(Report) + Clone + Send + 'static) -> io::Result<()> {
    let listener = UnixListener::bind(root.join(super::SOCKET))?;
    thread::spawn(move || {
        for (id, connection) in listener.incoming().flatten().enumerate() {
            let deliver = deliver.clone();
            thread::spawn(move || {
                serve(id, &connection, &deliver).unwrap_or_else(|error| deliver(Report::Unreadable(error)))
            });
        }
    });
    Ok(())
}

fn serve(id: usize, connection: &UnixStream, deliver: &impl Fn(Report)) -> io::Result<()> {
    let mut reader = BufReader::new(connection);
    let mut header = String::new();
    reader.by_ref().take(1024).read_line(&mut header)?;
    match header.trim_end().split_once(' ') {
        Some(("gate", name)) => {
            deliver(Report::GateReached { id, name: name.to_owned(), connection: connection.try_clone()? });
            let _ = io::copy(&mut reader, &mut io::sink());
            deliver(Report::GateLeft(id));
        }
        Some(("hook", numbers)) => {
            let (pid, cpu) = numbers.split_once(' ').unwrap_or_default();
            let (pid, cpu) = (pid.parse().map_err(io::Error::other)?, cpu.parse().map_err(io::Error::other)?);
            let bytes = limits::HOOK_PAYLOAD.read(reader)?;
            let payload = Value::Object(serde_json::from_slice(&bytes)?);
            deliver(Report::Hook { pid, cpu: Duration::from_micros(cpu), bytes: bytes.len(), payload });
        }
        _ => return Err(io::Error::other("the recorder was cut off before it reported")),
    }
    Ok(())
}
