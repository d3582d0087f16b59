//! Ctrl-C and SIGTERM. Work stops at the next check, so that clean-up runs.

use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::{fmt, io, process, thread, time::Duration};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

pub fn catch_signals() -> io::Result<()> {
    [SIGINT, SIGTERM]
        .into_iter()
        .try_for_each(|signal| signal_hook::flag::register(signal, REQUESTED.clone()).map(drop))
}

/// For work that has no checks in it, or waits where none can see the signal. Workers and groups end by themselves.
pub fn exit_soon_after(code: u8) {
    const GRACE: Duration = Duration::from_millis(700);
    // Where no thread can be had, the checks are still there.
    let _ = super::threads::spawn(move || {
        while check().is_ok() {
            thread::sleep(Duration::from_millis(100));
        }
        thread::sleep(GRACE);
        process::exit(code.into());
    });
}

pub fn request() {
    REQUESTED.store(true, Ordering::Relaxed);
}

pub fn check() -> anyhow::Result<()> {
    if REQUESTED.load(Ordering::Relaxed) { Err(Interrupted.into()) } else { Ok(()) }
}
