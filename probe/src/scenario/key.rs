use crate::input::suggestion;
use expectrl::ControlCode;
use schemars::JsonSchema;
use serde::Deserialize;

const NAMED: &[(&str, &str)] = &[
    ("enter", "\r"),
    ("esc", "\x1b"),
    ("tab", "\t"),
    ("shift-tab", "\x1b[Z"),
    ("space", " "),
    ("backspace", "\x7f"),
    ("up", "\x1b[A"),
    ("down", "\x1b[B"),
    ("right", "\x1b[C"),
    ("left", "\x1b[D"),
];

/// enter, esc, tab, shift-tab, space, backspace, up, down, left, right, ctrl-a to ctrl-z, or one character.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Key {
    pub name: String,
    pub bytes: String,
}

impl Key {
    pub fn named(name: &str) -> Self {
        Key::try_from(name.to_owned()).expect("a name from the table")
    }
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let control = |letter: &str| ControlCode::try_from(format!("^{}", letter.to_uppercase()).as_str()).ok();
        let bytes = if let Some((_, bytes)) = NAMED.iter().find(|(known, _)| *known == name) {
            (*bytes).to_owned()
        } else if let Some(code) = name.strip_prefix("ctrl-").and_then(control) {
            char::from(u8::from(code)).to_string()
        } else if name.chars().count() == 1 {
            name.clone()
        } else {
            let hint = suggestion(&name, NAMED.iter().map(|(known, _)| *known).chain(["ctrl-c"]));
            return Err(format!("there is no key `{name}`{hint}"));
        };
        Ok(Key { name, bytes })
    }
}
