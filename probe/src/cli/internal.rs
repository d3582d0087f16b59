//! The commands that Claude or probe itself starts. They skip the argument
//! parser: a hook must be quick, and must never exit 2, which blocks Claude.

use crate::inside::{gate, hook, mcp, turn};
use crate::{tracker, worker};
use clap::Parser;
use std::{env, path::Path, process::ExitCode};

pub fn dispatch() -> Option<ExitCode> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let (command, rest) = arguments.split_first()?;
    // Errors have nowhere to go: a hook's output would reach Claude.
    match (command.to_str()?, rest) {
        ("record", [root]) => drop(hook::forward(Path::new(root))),
        ("gate", [name]) => drop(gate::wait(&name.to_string_lossy())),
        ("record" | "gate", _) => {}
        ("turn", handler) => return Some(u8::from(turn::wait(handler).unwrap_or_default()).into()),
        ("mcp", []) => drop(mcp::serve()),
        ("worker", []) => worker::serve(),
        ("standin", []) => drop(tracker::standin::serve()),
        ("observe", _) if !rest.iter().any(|argument| argument == "--help" || argument == "-h") => {
            drop(super::sessions::Observe::try_parse_from(&arguments).map(super::sessions::Observe::execute));
        }
        _ => return None,
    }
    Some(ExitCode::SUCCESS)
}
