//! `probe gate NAME`: a tool or hook that runs until a `release` step names it.

use crate::inbox;
use std::io::{self, Write};

pub fn wait(name: &str) -> io::Result<()> {
    let mut run = inbox::connect_from_inside()?;
    run.write_all(format!("gate {name}\n").as_bytes())?;
    inbox::wait_for_close(run).map(drop)
}
