//! Reads requests on loopback and hands over the bare connection, which is what
//! it takes to hold, stall or drop a response.

use crate::base::{limits, threads};
use crate::claude::request::Sender;
use std::io::{self, BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

const MAX_HEAD: u64 = 64 * 1024;
/// A stopped Claude must not stop the run.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Request {
    pub id: usize,
    pub method: String,
    pub path: String,
    pub sender: Sender,
    pub body: Vec<u8>,
    pub connection: TcpStream,
}

pub enum Incoming {
    Request(Request),
    HungUp(usize),
    Unreadable(io::Error),
}

/// Returns the base URL.
pub fn listen(deliver: impl Fn(Incoming) + Clone + Send + 'static) -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    let refused = deliver.clone();
    let serve = move |id, connection: TcpStream| match read(id, &connection) {
        Ok(Some(request)) => {
            deliver(Incoming::Request(request));
            let _ = io::copy(&mut &connection, &mut io::sink());
            deliver(Incoming::HungUp(id));
        }
        // Claude may connect ahead of need, or be killed halfway through a request.
        Ok(None) => {}
        Err(error) if matches!(error.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset) => {}
        Err(error) => deliver(Incoming::Unreadable(error)),
    };
    threads::accept(move || Ok(listener.accept()?.0), serve, move |error| refused(Incoming::Unreadable(error)))?;
    Ok(url)
}

fn read(id: usize, connection: &TcpStream) -> io::Result<Option<Request>> {
    let mut reader = BufReader::new(connection).take(MAX_HEAD);
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return if reader.limit() == 0 { Err(io::Error::other("its headers are too long")) } else { Ok(None) };
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 128];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let header = |name: &str| {
        let header = parsed.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(header.value).into_owned())
    };
    let length = header("content-length").map_or(Ok(0), |length| length.parse()).map_err(io::Error::other)?;
    limits::REQUEST_BODY.check(length)?;
    let mut body = vec![0; length];
    reader.into_inner().read_exact(&mut body)?;
    connection.set_nodelay(true)?;
    connection.set_write_timeout(Some(WRITE_TIMEOUT))?;
    Ok(Some(Request {
        id,
        method: parsed.method.unwrap_or_default().to_owned(),
        path: parsed.path.unwrap_or_default().split('?').next().unwrap_or_default().to_owned(),
        sender: Sender::read(header),
        body,
        connection: connection.try_clone()?,
    }))
}
