//! Whether a cached binary is still the one that was fetched. A damaged one can start and then crash.

use crate::base::files;
use std::fs;
use std::io::{self, BufReader};
use std::{os::unix::fs::FileExt, path::Path};

const FILE: &str = "checksum";

fn checksum(binary: &Path) -> io::Result<String> {
    let mut reader = flate2::CrcReader::new(files::open(binary)?);
    let length = io::copy(&mut BufReader::with_capacity(1 << 18, &mut reader), &mut io::sink())?;
    Ok(format!("{length} bytes, CRC-32 {:08x}\n", reader.crc().sum()))
}

pub fn write(binary: &Path) -> io::Result<()> {
    fs::write(binary.with_file_name(FILE), checksum(binary)?)
}

pub fn holds(binary: &Path) -> bool {
    match files::text(&binary.with_file_name(FILE)) {
        Ok(sealed) => checksum(binary).is_ok_and(|now| now == sealed),
        Err(_) => is_complete(binary).unwrap_or(false),
    }
}

/// For a build that was cached with no checksum: an ELF file ends with its table of sections.
fn is_complete(binary: &Path) -> io::Result<bool> {
    let (file, mut header) = (files::open(binary)?, [0; 64]);
    file.read_exact_at(&mut header, 0)?;
    let number =
        |range: std::ops::Range<usize>| header[range].iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(*byte));
    let end = number(40..48).saturating_add(number(58..60) * number(60..62));
    Ok(!header.starts_with(b"\x7fELF") || end <= file.metadata()?.len())
}
