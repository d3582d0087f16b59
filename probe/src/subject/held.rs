//! The recordings that a subject is held to.

use super::examiner::Examiner;
use crate::store::Store;
use anyhow::Result;
use hookstate::recording::Recording;
use semver::Version;
use std::{collections::BTreeMap, sync::Arc};

pub struct Held {
    pub recording: Recording,
    /// In a range: all that it stands for.
    pub releases: Vec<Version>,
    pub inferred: Vec<Version>,
}

impl Held {
    /// With an examiner, a scenario's releases that it could not tell apart are held once.
    pub fn all(store: &Store, chosen: &[&(Version, String)], once: Option<&Examiner>) -> Result<Vec<Held>> {
        let mut groups: BTreeMap<_, Vec<(_, Vec<&Version>)>> = BTreeMap::new();
        for (version, name) in chosen {
            let shared = once.and(store.past(version, name)).map(|past| Arc::as_ptr(&past.recording)).ok_or(version);
            let circumstances = once.map(|examiner| examiner.circumstances(name, version));
            let alike = groups.entry((name, shared)).or_default();
            match alike.iter_mut().find(|(known, _)| *known == circumstances) {
                Some((_, versions)) => versions.push(version),
                None => alike.push((circumstances, vec![version])),
            }
        }
        let groups = groups.into_iter().flat_map(|((name, _), alike)| alike.into_iter().map(move |it| (name, it.1)));
        let hold = |(name, versions): (&String, Vec<&Version>)| {
            let (inferred, measured): (Vec<&Version>, Vec<_>) =
                versions.iter().partition(|it| store.is_inferred(it, name));
            Ok(Held {
                recording: store.load(measured.first().unwrap_or(&versions[0]), name)?,
                inferred: inferred.into_iter().cloned().collect(),
                releases: versions.into_iter().filter(|_| once.is_some()).cloned().collect(),
            })
        };
        groups.map(hold).collect()
    }
}
