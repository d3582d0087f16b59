//! Size limits, far above real use. docs/limits.md lists them.

use std::fmt;
use std::io::{self, Read};

const MIB: usize = 1 << 20;

pub const TOML_FILE: Limit = Limit { what: "a scenario, tracker or config file", bytes: MIB };
pub const SCRIPTED_TEXT: Limit = Limit { what: "a step's text", bytes: MIB };
pub const OWN_SETUP: Limit = Limit { what: "a plugin or a linked folder", bytes: 256 * MIB };
pub const RECORDING: Limit = Limit { what: "a recording", bytes: 64 * MIB };
pub const REPORT: Limit = Limit { what: "a report", bytes: 256 * MIB };
pub const ALL_ORDERS: Limit = Limit { what: "a recording in all the orders of its races", bytes: 1024 * MIB };
pub const OBSERVED: Limit = Limit { what: "a payload that `probe observe` reads", bytes: 64 * MIB };
pub const HOOK_PAYLOAD: Limit = Limit { what: "a hook payload", bytes: 8 * MIB };
pub const HOOKS_OF_A_RUN: Limit = Limit { what: "the hooks of one run", bytes: 32 * MIB };
pub const REQUEST_BODY: Limit = Limit { what: "a request body", bytes: 16 * MIB };
pub const TERMINAL_OUTPUT: Limit = Limit { what: "the terminal output of one run", bytes: 8 * MIB };
pub const COMMAND_OUTPUT: Limit = Limit { what: "the output of a tracker or reducer", bytes: MIB };

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    what: &'static str,
    pub bytes: usize,
}

impl Limit {
    pub fn check(self, bytes: usize) -> io::Result<()> {
        if bytes > self.bytes { Err(io::Error::other(self.to_string())) } else { Ok(()) }
    }

    pub fn read(self, reader: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take(self.bytes as u64 + 1).read_to_end(&mut bytes)?;
        self.check(bytes.len()).map(|()| bytes)
    }
}

/// Parsed, an object takes 600 bytes however short it is, so a text's length does not bound its memory.
pub fn check_values(json: &[u8]) -> io::Result<()> {
    const OBJECTS: usize = 100_000;
    const VALUES: usize = 1_000_000;
    let (mut objects, mut values, mut quoted, mut bytes) = (0, 0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match (byte, quoted) {
            (b'"', _) => quoted = !quoted,
            (b'\\', true) => _ = bytes.next(),
            (b'{', false) => objects += 1,
            (b',' | b'[', false) => values += 1,
            _ => {}
        }
    }
    let cause = || io::Error::other(format!("past the limit of {OBJECTS} JSON objects or {VALUES} values"));
    (objects <= OBJECTS && values <= VALUES).then_some(()).ok_or_else(cause)
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "past the limit of {} MiB for {}", self.bytes / MIB, self.what)
    }
}
