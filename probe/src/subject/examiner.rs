//! Gets a subject's words, has the library's judge decide each, and has each miss explained.

use super::{interface::Subject, tracked};
use crate::base::{interrupt, limits::ALL_ORDERS};
use crate::store::{Store, version_of};
use crate::tracker::{Accepted, Adapter, Doubt, Replayed};
use crate::verdict::{Case, Class, Diagnosis, Judgement, Notifications, Report, Sheet};
use crate::{claude::events, input::bad, platform, sandbox::Strength, worker::Workers};
use anyhow::{Context, Result};
use hookstate::recording::{Checkpoint, Line, Recording};
use hookstate::{Judge, Outcome, Point, State};
use semver::Version;
use serde_json::Value;
use std::{cell::LazyCell, collections::BTreeSet, sync::OnceLock};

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

    /// The history may lack a release's twins, and a miss must not count for that. Offline, the reference versions
    /// on either side stand in.
    pub fn with_lent_twins(mut self, store: &Store, versions: &BTreeSet<Version>) -> Self {
        let (built_in, mut lenders) = (Store::built_in(), BTreeSet::new());
        let references = built_in.versions();
        for version in versions.iter().filter(|it| store.is_from_history(it) && !references.contains(it)) {
            let older = references.range::<&Version, _>(..version).next_back();
            for reference in older.into_iter().chain(references.range::<&Version, _>(version..).next()) {
                self.judge.lend(&reference.to_string(), &version.to_string());
                lenders.insert(*reference);
            }
        }
        self.with_twins(store, versions.iter().chain(lenders).collect::<BTreeSet<_>>())
    }

    /// Besides the recording, all that a verdict on this release depends on.
    pub fn circumstances(&self, scenario: &str, version: &Version) -> impl PartialEq + use<> {
        self.adapter().map(|adapter| {
            let accepted: Vec<_> = adapter.accepted.iter().map(|entry| entry.covers(scenario, version)).collect();
            (adapter.tracker.release(version), accepted)
        })
    }

    /// Replays every order that the recording allows.
    pub fn examine(&self, recording: &Recording) -> Result<Judgement> {
        self.examine_with(&self.judge, recording, &[])
    }

    /// `live` holds the words that an installed tracker showed in each run. Without any, it replays.
    pub fn examine_with(&self, judge: &Judge, recording: &Recording, live: &[Vec<String>]) -> Result<Judgement> {
        self.judgement(judge, recording, live).with_context(|| self.place(recording))
    }

    /// Claude hides a hook's errors, and a crash must not pass for a miss. So live runs that fail are replayed.
    pub fn rule_out_a_crash(
        &self,
        judgement: &mut Judgement,
        recording: &Recording,
        live: &[Vec<String>],
    ) -> Result<()> {
        if !live.is_empty() && judgement.misses.iter().any(Diagnosis::fails) {
            judgement.printed = self.subject.replay(recording).with_context(|| self.place(recording))?.printed;
        }
        Ok(())
    }

    fn place(&self, Recording { header, .. }: &Recording) -> String {
        format!("{}, in {} on {}", self.subject.name(), header.scenario, header.claude)
    }

    /// `sandbox` is that of the live runs, if there were any.
    pub fn report(&self, cases: Vec<Case>, sandbox: Option<Strength>) -> Result<Report> {
        self.check_words(cases.iter().map(|case| &case.judgement))?;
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
    pub fn meaning(&self, word: &str) -> Vec<State> {
        let own = || State::ALL.into_iter().filter(|state| state.as_str() == word).collect();
        self.adapter().map_or_else(own, |adapter| adapter.tracker.map.meaning(word).to_vec())
    }

    /// Refuses a tracker's words that its map does not list, all at once.
    pub fn check_words<'a>(&self, judgements: impl IntoIterator<Item = &'a Judgement>) -> Result<()> {
        let words = judgements.into_iter().flat_map(|judgement| {
            let settled = judgement.words.iter().filter(|_| judgement.unsettled.is_empty());
            settled.chain(judgement.misses.iter().map(|miss| &miss.shown))
        });
        self.adapter().map_or(Ok(()), |adapter| adapter.tracker.map.lists(words)).context(self.subject.name())
    }

    /// One that reads the screen has nothing to read in a headless session.
    pub fn needs_a_terminal(&self) -> bool {
        self.adapter().is_some_and(|adapter| adapter.tracker.screen.is_some())
    }

    /// Whether blind spots and twins excuse its misses.
    pub fn goes_by_hooks(&self) -> bool {
        self.adapter().is_none_or(|adapter| !adapter.blind_spots_count)
    }

    fn outlasts_a_timer(&self) -> bool {
        self.adapter().is_some_and(|adapter| adapter.tracker.outlasts_a_timer())
    }

    fn takes(&self, hook: &Value, recording: &Recording) -> bool {
        self.adapter().is_none_or(|adapter| adapter.tracker.subscribes_to(hook, &version_of(recording)))
    }

    fn judgement(&self, judge: &Judge, recording: &Recording, live: &[Vec<String>]) -> Result<Judgement> {
        let (points, mut sheet, mut first) = (judge.points(recording), Sheet::new(recording), None);
        let seen = live.iter().map(|words| {
            Ok((recording.lines.iter().collect(), Replayed { words: words.clone(), ..Replayed::default() }))
        });
        if live.is_empty() {
            check_cost(recording)?;
        }
        let mut reordered = recording.clone();
        let replayed = recording.orders().take_while(|_| live.is_empty()).map(|order| {
            interrupt::check()?;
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
            for (number, ((index, point), word)) in checkpoints.zip(&shown.words).enumerate() {
                let (meant, follows) = (self.meaning(word), previous.take());
                let outcome = match point.outcome(&meant) {
                    Outcome::Blind | Outcome::Ambiguous if !self.goes_by_hooks() => Outcome::Wrong,
                    outcome => outcome,
                };
                if live.is_empty() || point.checkpoint.concurrent {
                    sheet.note_order(point, outcome);
                }
                if !sheet.is_worsened_by(point, outcome) {
                    continue;
                } else if outcome == Outcome::Ambiguous {
                    sheet.excuse(point, word, &meant);
                } else {
                    let mut miss = self.diagnose(recording, point, &order[..index], word, follows);
                    let rests_on = shown.doubts.get(number).filter(|doubts| !doubts.is_empty());
                    let late = match outcome == Outcome::Wrong && rests_on.is_none() && self.goes_by_hooks() {
                        true if live.is_empty() => self.is_late(recording, &order[..index], point.checkpoint)?,
                        true => self.was_late(&order[index..], &shown.words[number..]),
                        false => false,
                    };
                    miss.class = if late { Class::Late } else { miss.class };
                    miss.accepted = self.acceptance(recording, &miss);
                    let in_time = (late && live.is_empty() && self.outlasts_a_timer()).then(|| [Doubt::Timer].into());
                    match rests_on.cloned().or(in_time).filter(|_| miss.fails()) {
                        Some(doubts) => sheet.leave_unsettled(point, word, doubts),
                        None => sheet.miss(point, previous.insert(miss).clone()),
                    }
                }
                if !live.is_empty() {
                    reported[point.number].clone_from(word);
                }
            }
        }
        let Replayed { words, printed, doubts } = first.unwrap_or_default();
        let doubts = doubts.into_iter().flatten().collect();
        Ok(Judgement { printed, doubts, ..sheet.finish(recording, &points, words) })
    }

    fn diagnose(
        &self,
        recording: &Recording,
        point: &Point,
        before: &[&Line],
        word: &str,
        follows: Option<Diagnosis>,
    ) -> Diagnosis {
        let mut miss = Diagnosis::new(point, before, word, &self.meaning(word), |hook| self.takes(hook, recording));
        follows.iter().for_each(|previous| miss.follow(previous));
        if self.goes_by_hooks() { miss } else { miss.whatever_the_hooks() }
    }

    fn acceptance(&self, recording: &Recording, miss: &Diagnosis) -> Option<String> {
        let mut accepted = self.adapter().filter(|_| miss.class != Class::Blind)?.accepted.iter();
        accepted.find(|entry| accepts(entry, recording, miss)).map(|entry| entry.why.clone())
    }

    /// In a live run: the scenario goes on to wait for a Notification, and that put it right.
    fn was_late(&self, from_here: &[&Line], words: &[String]) -> bool {
        let [Line::Checkpoint(here), Line::Hook(hook), Line::Checkpoint(next), ..] = from_here else { return false };
        events::from_a_timer(hook) && here.state == next.state && self.meaning(&words[1]).contains(&here.state)
    }

    fn is_late(&self, recording: &Recording, before: &[&Line], checkpoint: &Checkpoint) -> Result<bool> {
        let notifications = self.notifications.get_or_init(|| {
            let mut notifications = Notifications::default();
            hookstate::corpus::recordings().for_each(|recording| notifications.learn(&recording));
            notifications
        });
        let before: Vec<_> = before.iter().copied().cloned().collect();
        let heard = |extended: &Recording| extended.hooks().last().is_some_and(|hook| self.takes(hook, recording));
        let Some(extended) = notifications.left_alone(recording, &before, checkpoint).filter(heard) else {
            return Ok(false);
        };
        let word = self.subject.replay(&extended)?.words.pop().unwrap_or_default();
        Ok(self.meaning(&word).contains(&checkpoint.state))
    }
}

fn check_cost(recording: &Recording) -> Result<()> {
    // Most have one order, and so need not be measured.
    let size = LazyCell::new(|| recording.to_string().len());
    let checked = (1..).zip(recording.orders()).skip(1).try_for_each(|(orders, _)| ALL_ORDERS.check(orders * *size));
    checked.map_err(|error| bad(error.to_string()))
}

fn accepts(entry: &Accepted, recording: &Recording, miss: &Diagnosis) -> bool {
    entry.covers(&recording.header.scenario, &version_of(recording))
        && entry.step.is_none_or(|step| step == miss.step)
        && entry.state.is_none_or(|state| state.0 == miss.truth)
        && entry.late.is_none_or(|late| late == (miss.class == Class::Late))
        && entry.after.as_ref().is_none_or(|event| miss.cause.first() == Some(event))
}
