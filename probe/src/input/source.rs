use super::{bad, suggestion};
use crate::base::{files, limits, limits::Limit};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A TOML file's text, kept so that any later error can point into it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// Line ends become LF, so that a checkout with CRLF has the same digest.
pub fn read_text(path: &Path, limit: Limit) -> Result<String> {
    let bytes = files::open(path).and_then(|file| limit.read(file));
    let bytes = bytes.map_err(|error| bad(format!("cannot read {}: {error}", path.display())))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
        return Err(bad(format!("{}:{line}: this is not UTF-8; save the file as UTF-8", path.display())));
    }
    Ok(text.replace("\r\n", "\n"))
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Source { path: path.to_owned(), text: read_text(path, limits::TOML_FILE)? })
    }

    /// `top_level` lists the keys that people write below a table by mistake.
    pub fn parse<T: DeserializeOwned>(&self, top_level: &[&str]) -> Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| self.error(error.span().unwrap_or(0..0), explain(error.message(), top_level)))
    }

    pub fn line_of(&self, offset: usize) -> usize {
        1 + self.text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count()
    }

    pub fn error(&self, span: Range<usize>, cause: impl AsRef<str>) -> anyhow::Error {
        let path = self.path.to_string_lossy();
        let snippet = Snippet::source(&self.text).path(&path).annotation(AnnotationKind::Primary.span(span));
        let report = [Level::ERROR.no_name().primary_title(cause.as_ref()).element(snippet)];
        bad(Renderer::plain().render(&report))
    }
}

/// serde lists the valid names in backticks, after the one that it refused.
fn explain(message: &str, top_level: &[&str]) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(key) if message.starts_with("unknown field") && top_level.contains(&key) => {
            format!("`{key}` is inside a table here; move it above the first [table] line")
        }
        Some(word) if message.starts_with("unknown ") => match suggestion(word, names).as_str() {
            "" => message.to_owned(),
            hint => format!("{}{hint}", message.split(", expected").next().unwrap_or(message)),
        },
        _ => message.to_owned(),
    }
}
