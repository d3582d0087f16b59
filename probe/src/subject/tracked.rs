use super::interface::Subject;
use crate::tracker::{Adapter, Replayed};
use crate::verdict::{Indistinct, Report};
use crate::{base::text, input::bad, worker::Workers};
use anyhow::{Result, bail};
use hookstate::{State, recording::Recording};

/// Somebody else's tracker, in a sandbox.
pub struct Tracked {
    adapter: Adapter,
    workers: Workers,
}

impl Tracked {
    pub fn new(mut adapter: Adapter, mut workers: Workers) -> Result<Self> {
        workers.tracker = Some(adapter.tracker.clone());
        if adapter.tracker.install.is_some() {
            adapter.tracker.settings = workers.install()?;
            workers.tracker = Some(adapter.tracker.clone());
        }
        Ok(Tracked { adapter, workers })
    }
}

impl Subject for Tracked {
    fn name(&self) -> String {
        format!("the tracker {}", self.adapter.name)
    }

    fn replay(&self, recording: &Recording) -> Result<Replayed> {
        let Some(doubt) = self.adapter.tracker.beyond_replay() else { return self.workers.replay(recording) };
        let all = recording.checkpoints().count();
        Ok(Replayed { words: vec![String::new(); all], doubts: vec![[doubt].into(); all], printed: None })
    }

    fn tracker(&self) -> Option<(&Adapter, &Workers)> {
        Some((&self.adapter, &self.workers))
    }
}

/// Adds what the tracker's file says, and refuses a report that could not have held a miss.
pub fn complete(report: &mut Report, adapter: &Adapter) -> Result<()> {
    let judged = || report.cases.iter().filter(|case| !case.judgement.words.is_empty());
    let words = || judged().flat_map(|case| &case.judgement.words).filter(|word| !word.is_empty());
    let had_hooks = judged()
        .filter(|case| case.judgement.doubts.is_empty() || !case.runs.is_empty())
        .any(|case| case.judgement.words.len() > case.judgement.blind_spots.len());
    // Hooks hide their errors, so silence from a tracker means a wrong set-up, and is no verdict.
    if had_hooks && words().next().is_none() {
        let printed = judged().find_map(|case| case.judgement.printed.as_deref());
        bail!(
            "{} never wrote a state in {}. Check `state`, and what its hooks need in `env`, `setup` and `paths`.\n{}",
            report.subject,
            text::count(judged().count(), "recording"),
            printed.unwrap_or("No hook was seen to print anything.")
        );
    }
    let means_all = |word: &String| adapter.tracker.map.meaning(word).len() == State::ALL.len();
    if had_hooks
        && words().all(means_all)
        && report.cases.iter().all(|case| !case.judgement.misses.iter().any(|miss| miss.fails()))
    {
        let subject = &report.subject;
        return Err(bad(format!(
            "{subject} cannot be wrong: [map] lets every word that it showed mean all four states"
        )));
    }
    let apply = adapter.accepted.iter().filter(|entry| judged().any(|case| entry.covers(&case.scenario, &case.claude)));
    report.accepted = apply.map(|entry| entry.why.clone()).collect();
    let vague = adapter.tracker.map.0.iter().filter(|(_, states)| states.len() > 1);
    report.indistinct =
        vague.map(|(word, states)| Indistinct { word: word.clone(), states: states.clone(), checkpoints: 0 }).collect();
    Ok(())
}
