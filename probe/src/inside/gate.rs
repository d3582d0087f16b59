//! `probe gate NAME`: a tool or hook that runs until a `release` step names it.

use crate::inbox;
use std::io::{self, Write};
use std::{env, path::Path};

pub fn wait(name: &str) -> io::Result<()> {
    let mut run = inbox::connect(Path::new(&env::var_os(inbox::ROOT_VARIABLE).ok_or(io::ErrorKind::NotFound)?))?;
    run.write_all(format!("gate {name}\n").as_bytes())?;
    inbox::wait_for_close(run)
}
