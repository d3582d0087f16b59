//! What every format is made of.

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Bad,
    Doubt,
    Note,
}

pub struct Section {
    pub title: String,
    pub tone: Tone,
    pub items: Vec<Item>,
}

pub struct Item {
    pub line: String,
    /// Preformatted.
    pub detail: String,
}

#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// Cut nothing short.
    pub verbose: bool,
    pub blind_spots: bool,
}

impl Item {
    pub fn line(line: String) -> Self {
        Item { line, detail: String::new() }
    }
}

impl Section {
    pub fn new(title: impl Into<String>, tone: Tone, items: impl IntoIterator<Item = Item>) -> Self {
        Section { title: title.into(), tone, items: items.into_iter().collect() }
    }
}
