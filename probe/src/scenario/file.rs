use super::own::Own;
use super::{
    Checkpoint, Condition, Goal, InnerPath, Kind, OneOrMany, Place, Reply, Setup, Step, StepKind, Versions, reply,
    sequence, step,
};
use crate::input::{At, Source, suggestion};
use anyhow::{Context, Result};
use schemars::JsonSchema;
use semver::Version;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// An experiment on Claude Code.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "probe scenario")]
pub struct ScenarioFile {
    /// The question that this scenario answers.
    #[serde(default)]
    description: String,
    /// The Claude Code versions that it applies to.
    versions: Option<Versions>,
    /// What the model answers, in order.
    #[serde(default)]
    replies: Vec<At<reply::ReplyEntry>>,
    /// What the user does, and what is awaited.
    steps: Option<At<Vec<At<step::StepEntry>>>>,
    #[serde(default)]
    claude: Setup,
    /// Files of the work folder.
    #[serde(default)]
    files: BTreeMap<InnerPath, String>,
    /// Files of the sandbox's HOME.
    #[serde(default)]
    home: BTreeMap<InnerPath, String>,
    /// Further values that differ from run to run, by the name of their placeholder.
    #[serde(default)]
    placeholders: BTreeMap<Kind, OneOrMany<Place>>,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    pub description: String,
    pub digest: String,
    pub source: Source,
    pub versions: Option<Versions>,
    pub setup: Setup,
    pub own: Own,
    pub files: BTreeMap<InnerPath, String>,
    pub home: BTreeMap<InnerPath, String>,
    pub placeholders: Vec<(Kind, Place)>,
    pub replies: Vec<Reply>,
    pub steps: Vec<Step>,
}

const TOP_LEVEL: &[&str] = &["description", "versions", "replies", "steps", "placeholders"];

impl Scenario {
    pub fn parse(source: Source) -> Result<Self> {
        Scenario::parse_with(source, Own::find)
    }

    /// For a worker, which cannot look for the user's own files from inside its sandbox.
    pub fn parse_with(source: Source, find: impl FnOnce(&Setup, &Source) -> Result<Own>) -> Result<Self> {
        let mut script: toml::Table = source.parse(&[])?;
        reject_misplaced_keys(&source, &script)?;
        let file: ScenarioFile = source.parse(TOP_LEVEL)?;
        let steps = match file.steps {
            Some(steps) if !steps.is_empty() => steps.into_inner(),
            steps => {
                return Err(source.error(
                    steps.map_or(0..0, |steps| steps.span()),
                    "a scenario needs `steps`, with at least one step",
                ));
            }
        };
        script.remove("description");
        let own = find(&file.claude, &source)?;
        // A recording of another guard says nothing of this one.
        if !own.digest.is_empty() {
            script.insert("own".to_owned(), own.digest.clone().into());
        }
        let scenario = Scenario {
            name: source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            description: file.description,
            digest: digest(&script)?,
            versions: file.versions,
            setup: file.claude,
            own,
            files: file.files,
            home: file.home,
            placeholders: file
                .placeholders
                .into_iter()
                .flat_map(|(kind, places)| std::iter::repeat(kind).zip(places.into_vec()))
                .collect(),
            replies: reply::check(file.replies, &source, &mut 0)?,
            steps: (1..)
                .zip(steps)
                .map(|(number, entry)| step::check(number, entry, &source))
                .collect::<Result<_>>()?,
            source,
        };
        // Otherwise which step follows which depends on the version; see `for_version`.
        if scenario.steps.iter().all(|step| step.versions.is_none()) {
            scenario.check_steps()?;
        }
        Ok(scenario)
    }

    /// The script that `version` runs, or `None` when the scenario skips it.
    pub fn for_version(&self, version: &Version) -> Result<Option<Scenario>> {
        if !Versions::admit(&self.versions, version) {
            return Ok(None);
        }
        let mut scenario = self.clone();
        reply::keep(&mut scenario.replies, version);
        step::keep(&mut scenario.steps, version);
        scenario.check_steps().with_context(|| format!("on Claude Code {version}"))?;
        Ok(Some(scenario))
    }

    fn check_steps(&self) -> Result<()> {
        super::front::check(&self.setup, &self.steps, &self.source)?;
        sequence::check(&self.replies, &self.steps, &self.source)
    }

    /// Refuses an event name that no known version has: it could never come,
    /// and forbidding it would prove nothing.
    pub fn check_event_names(&self, known: &BTreeSet<String>) -> Result<()> {
        let named = self.steps.iter().flat_map(|step| {
            step.conditions().into_iter().filter_map(Condition::event).map(|event| (event, step.span.clone()))
        });
        let opted_in = self.setup.record.iter().map(|name| (name.as_str(), name.span()));
        let hooked = self.own.events.iter().map(|(event, span)| (event.as_str(), span.clone()));
        match named.chain(opted_in).chain(hooked).find(|(name, _)| !known.contains(*name)) {
            None => Ok(()),
            Some((name, span)) => {
                let hint = suggestion(name, known.iter().map(String::as_str));
                Err(self.source.error(span, format!("no known version has a hook event `{name}`{hint}")))
            }
        }
    }

    /// Roughly how long the scenario only waits, so that long ones can start first.
    pub fn waiting(&self) -> Duration {
        let wait = |step: &Step| match &step.kind {
            StepKind::Checkpoint(Checkpoint { goal: Goal::Quiet(length), .. }) => *length,
            _ => step.timeout.unwrap_or(Duration::from_millis(300)),
        };
        self.steps.iter().map(wait).sum()
    }
}

/// A key below a free-form table belongs to that table, where serde would
/// accept it or call it a wrong type.
fn reject_misplaced_keys(source: &Source, script: &toml::Table) -> Result<()> {
    fn holds(value: &toml::Value, key: &str) -> bool {
        value.as_table().is_some_and(|table| {
            table.get(key).is_some_and(toml::Value::is_array) || table.values().any(|inner| holds(inner, key))
        })
    }
    for key in ["replies", "steps"].into_iter().filter(|key| !script.contains_key(*key)) {
        if let Some((table, _)) = script.iter().find(|(_, value)| holds(value, key)) {
            let start = source.text.find(&format!("\n{key}")).map_or(0, |newline| newline + 1);
            let cause = format!("`{key}` is inside [{table}] here; move it above the first [table] line");
            return Err(source.error(start..start, cause));
        }
    }
    Ok(())
}

/// Of the parsed script with sorted keys, so layout and comments play no part.
fn digest(script: &toml::Table) -> Result<String> {
    let mut value = serde_json::to_value(script)?;
    value.sort_all_objects();
    Ok(Sha256::digest(value.to_string())[..8].iter().map(|byte| format!("{byte:02x}")).collect())
}
