use crate::calls::is_zero;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The open questions of MCP servers, one entry each, by server.
///
/// Their hooks name neither an agent nor a call. One that a hook answers, or
/// whose call is cancelled, has no `ElicitationResult`, so a question lasts no
/// longer than the calls that could have raised it, unless `TaskStop` ended those.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Elicitations {
    /// Those that came with no call to their server in sight. They count as the main thread's.
    #[serde(rename = "elicitations")]
    loose: Vec<String>,
    #[serde(rename = "call_elicitations", skip_serializing_if = "Vec::is_empty")]
    of_calls: Vec<String>,
    /// Those whose agent was stopped. Older releases leave them on the screen.
    #[serde(rename = "stranded_elicitations", skip_serializing_if = "Vec::is_empty")]
    stranded: Vec<String>,
    /// The answers whose Notification has yet to come.
    #[serde(rename = "elicitation_answers", skip_serializing_if = "is_zero")]
    answers: u64,
    /// Of each server that has asked in a call that is still open.
    #[serde(rename = "elicitation_tallies", skip_serializing_if = "BTreeMap::is_empty")]
    tallies: BTreeMap<String, Tally>,
}

/// A server's open calls, and how many of those have raised a question. A call is taken to raise no more than one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Tally {
    calls: usize,
    askers: usize,
}

impl Elicitations {
    pub fn open(&mut self, server: &str, in_a_call: bool) {
        if in_a_call { &mut self.of_calls } else { &mut self.loose }.push(server.to_owned());
        let tally = self.tallies.entry(server.to_owned()).or_default();
        tally.askers = tally.askers.saturating_add(1);
    }

    /// Takes how many calls each server has now. One that has gone may have been an asker, unless it was `refused`.
    /// Returns the servers whose calls have all asked.
    pub fn tally(&mut self, calls_to: impl Fn(&str) -> usize, refused: bool) -> Vec<String> {
        self.tallies.retain(|server, tally| {
            let calls = calls_to(server);
            let gone = if refused { 0 } else { tally.calls.saturating_sub(calls) };
            *tally = Tally { calls, askers: tally.askers.saturating_sub(gone).min(calls) };
            tally.askers > 0
        });
        self.tallies.iter().filter(|(_, it)| it.askers == it.calls).map(|(server, _)| server.clone()).collect()
    }

    /// Returns whether that server had one open.
    pub fn answer(&mut self, server: &str) -> bool {
        self.answers = self.answers.saturating_add(1);
        for open in [&mut self.stranded, &mut self.of_calls, &mut self.loose] {
            if let Some(index) = open.iter().position(|asker| asker == server) {
                open.remove(index);
                return true;
            }
        }
        false
    }

    /// Takes the Notification of a question's end. Returns whether it ends an open one that had no answer, and whose
    /// agent has not been stopped. It can overtake the end of the `TaskStop`, so that may be `stopping` still.
    pub fn is_withdrawn(&mut self, stopping: bool) -> bool {
        let unanswered = self.answers == 0;
        self.answers = self.answers.saturating_sub(1);
        let stopped = unanswered && self.stranded.pop().or_else(|| self.of_calls.pop_if(|_| stopping)).is_some();
        unanswered && !stopped && self.any()
    }

    /// No dialog is on the screen, so a hook must have answered those.
    pub fn forget_stranded(&mut self) {
        self.stranded.clear();
    }

    /// The turn is over, so only a subagent's call can still hold a question.
    pub fn end_turn(&mut self) {
        self.of_calls.append(&mut self.loose);
    }

    /// Calls have ended, or were `stopped`: keeps a question for each call that its server has left.
    pub fn keep_for(&mut self, calls_to: impl Fn(&str) -> usize, stopped: bool) {
        for server in std::mem::take(&mut self.of_calls) {
            if self.of_calls.iter().filter(|kept| **kept == server).count() < calls_to(&server) {
                self.of_calls.push(server);
            } else if stopped {
                self.stranded.push(server);
            }
        }
    }

    pub fn servers(&self) -> impl Iterator<Item = &String> {
        self.loose.iter().chain(&self.of_calls).chain(&self.stranded)
    }

    pub fn any(&self) -> bool {
        self.servers().next().is_some()
    }

    pub fn any_of_main(&self, main_calls: impl Fn(&str) -> bool) -> bool {
        !self.loose.is_empty() || self.of_calls.iter().any(|server| main_calls(server))
    }
}
