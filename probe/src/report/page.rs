//! What the HTML pages share. Each is one file that loads nothing.

use anyhow::Result;
use serde::Serialize;

/// JSON for a `<script>` element, which only a `<` could end.
pub fn embed(data: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(data)?.replace('<', "\\u003c"))
}

/// The text of these files of `templates`, one after the other.
macro_rules! assets {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $file))),+)
    };
}
pub(super) use assets;
