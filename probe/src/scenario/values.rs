//! The small value types of a scenario. Each refuses a bad value while TOML
//! still knows its place.

use crate::input::{At, Source};
use hookstate::State;
use schemars::JsonSchema;
use semver::{Op, Version, VersionReq};
use serde::{Deserialize, Deserializer, Serialize, de::IntoDeserializer};
use serde_untagged::UntaggedEnumVisitor;
use std::path::{Component, Path};
use std::{collections::BTreeMap, fmt, time::Duration};

/// A range of Claude Code versions, such as ">=2.1.237", ">=2.1.200, <2.1.300" or "<2.1.200 || >2.1.300".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Versions(#[schemars(with = "String")] Vec<VersionReq>);

impl Versions {
    pub fn admit(versions: &Option<Versions>, version: &Version) -> bool {
        versions.as_ref().is_none_or(|versions| versions.admits(version))
    }

    pub fn admits(&self, version: &Version) -> bool {
        self.0.iter().any(|range| range.matches(version))
    }
}

impl TryFrom<String> for Versions {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let ranges: Result<Vec<_>, _> = text.split("||").map(VersionReq::parse).collect();
        let ranges = ranges.map_err(|error| format!("`{text}` is not a version range: {error}"))?;
        if ranges.iter().flat_map(|range| &range.comparators).any(|comparator| comparator.op == Op::Caret) {
            return Err(format!("`{text}` needs an operator: `=` for one version, `>=` for it and later ones"));
        }
        Ok(Versions(ranges))
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join(" || "))
    }
}

/// A length of time, such as "2s" or "500ms", of at most an hour.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Length(#[schemars(with = "String")] pub Duration);

impl TryFrom<String> for Length {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match humantime::parse_duration(&text) {
            Ok(length) if length <= Duration::from_secs(3600) => Ok(Length(length)),
            Ok(_) => Err(format!("`{text}` is past the limit of one hour")),
            Err(error) => Err(format!("`{text}` is not a length of time: {error}")),
        }
    }
}

/// A relative path that stays inside its folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct InnerPath(String);

impl TryFrom<String> for InnerPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let path = Path::new(&text);
        if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(format!("the path `{text}` escapes its folder; write a relative path without `..`"));
        }
        if path.file_name().is_none() || text.contains('\0') {
            return Err(format!("the path `{}` names no file", text.escape_debug()));
        }
        Ok(InnerPath(text))
    }
}

impl AsRef<Path> for InnerPath {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

impl fmt::Display for InnerPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Each key of a `links` table is a place in the sandbox.
pub fn check_links(links: &BTreeMap<String, At<String>>, source: &Source) -> anyhow::Result<()> {
    let inside = |at: &str| {
        let rest = at.strip_prefix("~/").or(at.strip_prefix("{{work}}/"));
        rest.is_some_and(|rest| InnerPath::try_from(rest.to_owned()).is_ok())
    };
    match links.iter().find(|(at, _)| !inside(at)) {
        Some((at, name)) => {
            Err(source
                .error(name.span(), format!("the link `{at}` must start with ~/ or {{{{work}}}}/ and stay there")))
        }
        None => Ok(()),
    }
}

/// `true`, or a name when several things are held at once.
#[derive(Clone, Debug, JsonSchema)]
#[serde(untagged)]
pub enum HoldEntry {
    Flag(bool),
    Named(String),
}

impl<'de> Deserialize<'de> for HoldEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = UntaggedEnumVisitor::new().bool(|flag| Ok(HoldEntry::Flag(flag)));
        visitor.string(|name| Ok(HoldEntry::Named(name.to_owned()))).deserialize(deserializer)
    }
}

impl HoldEntry {
    pub fn into_hold(self) -> Option<Hold> {
        match self {
            HoldEntry::Flag(flag) => flag.then(Hold::default),
            HoldEntry::Named(name) => Some(Hold(name)),
        }
    }
}

/// What a `release` step lets go. The name is empty for `hold = true`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hold(pub String);

/// One value, or a list of them.
#[derive(Clone, Debug, JsonSchema)]
#[serde(untagged)]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .string(|text| T::deserialize(text.into_deserializer()).map(OneOrMany::One))
            .map(|map| map.deserialize().map(OneOrMany::One))
            .seq(|seq| seq.deserialize().map(OneOrMany::Many))
            .deserialize(deserializer)
    }
}

impl<T> OneOrMany<T> {
    pub fn into_vec(self) -> Vec<T> {
        match self {
            OneOrMany::One(one) => vec![one],
            OneOrMany::Many(many) => many,
        }
    }
}

/// idle, active, blocked or ended.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(extend("enum" = State::ALL))]
pub struct StateWord(#[schemars(with = "String")] pub State);

/// The one key of several that an entry has. Each is its name and what it gives.
pub fn exactly_one<T, const N: usize>(what: &str, keys: [(&str, Option<T>); N]) -> Result<T, String> {
    let all = keys.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let mut given = keys.into_iter().filter_map(|(name, value)| Some((name, value?)));
    match (given.next(), given.next()) {
        (Some((_, value)), None) => Ok(value),
        (Some((first, _)), Some((second, _))) => {
            Err(format!("{what} has both `{first}` and `{second}`; split it in two"))
        }
        (None, _) => Err(format!("{what} needs one of: {all}")),
    }
}

/// Refuses the first of `keys` that is given, since it would do nothing here.
pub fn only_with(owner: &str, keys: &[(&str, bool)]) -> Result<(), String> {
    match keys.iter().find(|(_, given)| *given) {
        Some((key, _)) => Err(format!("`{key}` only goes with {owner}")),
        None => Ok(()),
    }
}

#[test]
fn a_range_may_leave_out_a_release() {
    let range = Some(Versions::try_from(">=2.1.2, <2.1.4 || >2.1.4".to_owned()).unwrap());
    assert_eq!(
        [1, 3, 4, 5].map(|patch| Versions::admit(&range, &Version::new(2, 1, patch))),
        [false, true, false, true]
    );
}
