//! A session as a scenario.

use super::moves::{Answer, Move, quoted};
use super::situation::{COMPACTION, MAIN, Situation};
use super::{calls::Call, session::Session};
use crate::base::text;
use hookstate::State;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// A reply is held only where something else could happen meanwhile.
    Plain,
    /// Every reply is held, as in the walk.
    Exact,
}

/// What each thread's requests got, in order, and whether that is held. `None` was never let go.
type Replies<'a> = BTreeMap<&'a str, Vec<(Option<&'a Answer>, bool)>>;

fn list(entries: impl IntoIterator<Item = String>) -> String {
    format!(
        "[\n{}]",
        entries.into_iter().map(|entry| text::indent(&format!("{{ {entry} }},"), "  ")).collect::<String>()
    )
}

impl Session {
    /// A scenario with all that any move needs, for a walk to start from.
    pub fn blank(&self) -> String {
        format!("steps = [{{ wait = \"idle\" }}]\n{}", self.plan.start.tables(|_| true))
    }

    /// The last move's reply and steps.
    pub(super) fn last_move(&self) -> String {
        let number = self.plan.moves.len();
        let made = &self.plan.moves[number - 1];
        let reply = match made {
            Move::Reply(thread, answer) => Some(held(answer.keys(thread, |_| String::new()), thread)),
            _ => None,
        };
        let steps = made.steps(&self.situations[number - 1], number).into_iter();
        format!("replies = {}\nsteps = {}", list(reply), list(steps.chain(made.checkpoint().map(str::to_owned))))
    }

    /// `description` is free text.
    pub fn scenario(&self, description: &str, style: Style) -> String {
        let (mut replies, mut steps, mut raced) = (Replies::new(), Vec::new(), false);
        for (index, now) in self.situations.iter().enumerate() {
            now.asked.iter().for_each(|thread| replies.entry(thread).or_default().push((None, true)));
            let next = self.plan.moves.get(index);
            let at_once = style == Style::Plain && matches!(next, Some(Move::Reply(..))) && now.only_asks_the_model();
            raced |= now.raced;
            if !at_once && (index > 0 || next.is_none()) {
                let race = if std::mem::take(&mut raced) { ", concurrent = true" } else { "" };
                steps.push(self.checkpoint(index) + race);
            }
            if let Some(Move::Reply(thread, answer)) = next {
                replies
                    .entry(thread)
                    .or_default()
                    .last_mut()
                    .into_iter()
                    .for_each(|slot| *slot = (Some(answer), !at_once));
            }
            steps.extend(next.filter(|_| !at_once).into_iter().flat_map(|next| next.steps(now, index + 1)));
        }
        if self.situations.len() <= self.plan.moves.len() {
            steps.push("quiet = \"2s\"".to_owned());
        }
        let replies = list([MAIN, COMPACTION].into_iter().flat_map(|thread| script_of(thread, &replies)));
        let script = format!("replies = {replies}\n\nsteps = {}\n", list(steps));
        let tables = self.plan.start.tables(|sign| script.contains(sign));
        format!("description = {}\n\n{script}{tables}", quoted(description))
    }

    /// It waits for all that shows the point to be reached, since the state may be the one before it.
    fn checkpoint(&self, index: usize) -> String {
        let (now, before) = (&self.situations[index], &self.situations[index.saturating_sub(1)]);
        if let Some(fixed) = index.checked_sub(1).and_then(|made| self.plan.moves[made].checkpoint()) {
            return fixed.to_owned();
        }
        let new: Vec<_> =
            now.held().filter(|name| now.asked.contains(name) || before.held().all(|old| old != *name)).collect();
        let hook = now
            .hooks
            .last()
            .filter(|_| new.is_empty() && now.state == before.state)
            .map(|label| quoted(label.trim_start_matches("sub:").split('(').next().unwrap_or_default()));
        let keeps_active =
            now.held().take(1).filter(|_| now.state == State::Active && new.is_empty() && hook.is_none());
        let held = new.iter().copied().chain(keeps_active).map(|name| format!("{{ held = \"{name}\" }}"));
        let until: Vec<_> = held.chain(hook.clone()).collect();
        match (now.state, &until[..]) {
            (State::Active, []) => "quiet = \"1s\"".to_owned(),
            (state, []) => format!("wait = \"{state}\""),
            (state, [only]) => format!("wait = \"{state}\", until = {only}"),
            (state, all) => format!("wait = \"{state}\", until = [{}]", all.join(", ")),
        }
    }
}

impl Situation {
    fn only_asks_the_model(&self) -> bool {
        self.state == State::Active && self.asked.len() == 1 && self.held().eq(&self.asked)
    }
}

fn held(keys: String, thread: &str) -> String {
    format!("{keys}, hold = \"{thread}\"")
}

fn script_of(thread: &str, replies: &Replies) -> Vec<String> {
    let replies_of = |call: Call| match call.agent().map(|agent| script_of(&agent, replies)) {
        Some(script) if !script.is_empty() => format!(", replies = {}", list(script)),
        _ => String::new(),
    };
    let reply = |(answer, is_held): &(Option<&Answer>, bool)| {
        let keys = answer.unwrap_or(&Answer::Text).keys(thread, replies_of);
        if *is_held { held(keys, thread) } else { keys }
    };
    replies.get(thread).into_iter().flatten().map(reply).collect()
}
