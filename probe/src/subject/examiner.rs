//! Gets a subject's words, has the library's judge decide each, and has each miss explained.

use super::{interface::Subject, tracked};
use crate::store::{Store, version_of};
use crate::tracker::{Accepted, Adapter, Replayed};
use crate::verdict::{Case, Class, Diagnosis, Judgement, Notifications, Report, Sheet};
use crate::{platform, sandbox::Strength, worker::Workers};
use anyhow::{Context, Result};
use hookstate::recording::{Checkpoint, Line, Recording};
use hookstate::{Judge, Outcome, Point, State};
use semver::Version;
use serde_json::Value;
use std::sync::OnceLock;

pub struct Examiner {
    subject: Box<dyn Subject>,
    pub judge: Judge,
    notifications: OnceLock<Notifications>,
}

impl Examiner {
    pub fn new(subject: Box<dyn Subject>) -> Self {
        Examiner { subject, judge: Judge::default(), notifications: OnceLock::new() }
    }

    /// Twins come from the store and from the built-in recordings.
    pub fn with_twins<'a>(mut self, store: &Store, versions: impl IntoIterator<Item = &'a Version>) -> Self {
        let store = store.clone().or_built_in(|_| true);
        versions.into_iter().flat_map(|version| store.readable(version)).for_each(|twin| self.judge.learn(&twin));
        self
    }

    /// Replays every order that the recording allows.
    pub fn examine(&self, recording: &Recording) -> Result<Judgement> {
        self.examine_with(&self.judge, recording, &[])
    }

    /// `live` holds the words that an installed tracker showed in each run. Without any, it replays.
    pub fn examine_with(&self, judge: &Judge, recording: &Recording, live: &[Vec<String>]) -> Result<Judgement> {
        let header = &recording.header;
        self.judgement(judge, recording, live)
            .with_context(|| format!("{}, in {} on {}", self.subject.name(), header.scenario, header.claude))
    }

    /// `sandbox` is that of the live runs, if there were any.
    pub fn report(&self, cases: Vec<Case>, sandbox: Option<Strength>) -> Result<Report> {
        let mut report = Report::new(self.subject.name(), cases);
        report.sandbox = sandbox.or(self.workers().map(|workers| workers.strength));
        report.memory = platform::peak_memory();
        self.adapter().into_iter().try_for_each(|adapter| tracked::complete(&mut report, adapter))?;
        Ok(report.counted())
    }

    /// Those that have the tracker installed.
    pub fn workers(&self) -> Option<&Workers> {
        self.subject.tracker().map(|(_, workers)| workers)
    }

    fn adapter(&self) -> Option<&Adapter> {
        self.subject.tracker().map(|(adapter, _)| adapter)
    }

    /// The states that a word of the subject's may stand for.
    pub fn meaning(&self, word: &str) -> Result<Vec<State>> {
        let own = || State::ALL.into_iter().filter(|state| state.as_str() == word).collect();
        self.adapter().map_or_else(|| Ok(own()), |adapter| adapter.meaning(word))
    }

    fn takes(&self, hook: &Value) -> bool {
        self.adapter().is_none_or(|adapter| adapter.tracker.subscribes_to(hook))
    }

    fn judgement(&self, judge: &Judge, recording: &Recording, live: &[Vec<String>]) -> Result<Judgement> {
        let (points, mut sheet, mut first) = (judge.points(recording), Sheet::new(recording), None);
        let seen = live
            .iter()
            .map(|words| Ok((recording.lines.iter().collect(), Replayed { words: words.clone(), printed: None })));
        let replayed = recording.orders().take_while(|_| live.is_empty()).map(|order| {
            let mut reordered = recording.clone();
            reordered.lines = order.iter().copied().cloned().collect();
            self.subject.replay(&reordered).map(|replayed| (order, replayed))
        });
        for attempt in seen.chain(replayed) {
            let (order, shown): (Vec<&Line>, Replayed) = attempt?;
            let reported = &mut first.get_or_insert_with(|| shown.clone()).words;
            let checkpoints = (0..).zip(&order).filter_map(|(index, line)| match line {
                Line::Checkpoint(checkpoint) => Some((index, points.of(checkpoint))),
                _ => None,
            });
            let mut previous: Option<Diagnosis> = None;
            for ((index, point), word) in checkpoints.zip(&shown.words) {
                let meant = self.meaning(word)?;
                let (outcome, follows) = (point.outcome(&meant), previous.take());
                if !sheet.is_worsened_by(point, outcome) {
                    continue;
                } else if outcome == Outcome::Ambiguous {
                    sheet.excuse(point, word, &meant);
                } else {
                    let miss = self.diagnose(recording, point, &order[..index], word, follows)?;
                    sheet.miss(point, previous.insert(miss).clone());
                }
                if !live.is_empty() {
                    reported[point.number].clone_from(word);
                }
            }
        }
        let Replayed { words, printed } = first.unwrap_or_default();
        let mut judgement = Judgement { printed, ..sheet.finish(recording, &points, words) };
        // Claude hides a hook's errors, and a crash must not pass for a miss.
        if !live.is_empty() && judgement.misses.iter().any(Diagnosis::fails) {
            judgement.printed = self.subject.replay(recording)?.printed;
        }
        Ok(judgement)
    }

    fn diagnose(
        &self,
        recording: &Recording,
        point: &Point,
        before: &[&Line],
        word: &str,
        follows: Option<Diagnosis>,
    ) -> Result<Diagnosis> {
        let mut miss = Diagnosis::new(point, before, word, &self.meaning(word)?, |hook| self.takes(hook));
        follows.iter().for_each(|previous| miss.follow(previous));
        if !point.blind {
            if self.is_late(recording, before, point.checkpoint)? {
                miss.class = Class::Late;
            }
            let mut accepted = self.adapter().into_iter().flat_map(|adapter| &adapter.accepted);
            miss.accepted = accepted.find(|entry| accepts(entry, recording, &miss)).map(|entry| entry.why.clone());
        }
        Ok(miss)
    }

    fn is_late(&self, recording: &Recording, before: &[&Line], checkpoint: &Checkpoint) -> Result<bool> {
        let notifications = self.notifications.get_or_init(|| {
            let mut notifications = Notifications::default();
            hookstate::corpus::recordings().for_each(|recording| notifications.learn(&recording));
            notifications
        });
        let before: Vec<_> = before.iter().copied().cloned().collect();
        let heard = |extended: &Recording| extended.hooks().last().is_some_and(|hook| self.takes(hook));
        let Some(extended) = notifications.left_alone(recording, &before, checkpoint).filter(heard) else {
            return Ok(false);
        };
        let word = self.subject.replay(&extended)?.words.pop().unwrap_or_default();
        Ok(self.meaning(&word)?.contains(&checkpoint.state))
    }
}

fn accepts(entry: &Accepted, recording: &Recording, miss: &Diagnosis) -> bool {
    entry.covers(&recording.header.scenario, &version_of(recording))
        && entry.step.is_none_or(|step| step == miss.step)
        && entry.state.is_none_or(|state| state.0 == miss.truth)
        && entry.after.as_ref().is_none_or(|event| miss.cause.first() == Some(event))
}
