//! Threads, where a limit on processes is an error. The standard `spawn` panics.

use std::{io, thread};

pub fn refused(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot start a thread: {error}"))
}

pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
    thread::Builder::new().spawn(work).map(drop).map_err(refused)
}

/// Serves each connection on a thread of its own, with its number, until one cannot be taken.
pub fn accept<C: Send + 'static>(
    next: impl Fn() -> io::Result<C> + Send + 'static,
    serve: impl Fn(usize, C) + Clone + Send + 'static,
    failed: impl FnOnce(io::Error) + Send + 'static,
) -> io::Result<()> {
    let take = move |id| {
        let (connection, serve) = (next()?, serve.clone());
        spawn(move || serve(id, connection))
    };
    spawn(move || (0..).try_for_each(take).map_err(failed))
}
