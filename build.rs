//! Lists the scenarios and recordings for the `corpus` feature to embed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_CORPUS").is_none() {
        return Ok(());
    }
    let source = table("RECORDINGS", "recordings", "jsonl")? + &table("SCENARIOS", "scenarios", "toml")?;
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("set by cargo")).join("corpus.rs"), source)
}

/// Each entry is the name of a file's folder, its stem and its text.
fn table(name: &str, folder: &str, extension: &str) -> io::Result<String> {
    println!("cargo::rerun-if-changed={folder}");
    let mut source = format!("static {name}: &[(&str, &str, &str)] = &[\n");
    for path in files(&fs::canonicalize(folder)?)? {
        if let Some(stem) = path.file_stem().filter(|_| path.extension().is_some_and(|found| found == extension)) {
            let parent = path.parent().and_then(Path::file_name).unwrap_or_default();
            source += &format!("({parent:?}, {stem:?}, include_str!({path:?})),\n");
        }
    }
    Ok(source + "];\n")
}

fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        found.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    found.sort();
    Ok(found)
}
