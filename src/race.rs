//! The orders in which a subject can meet a recording's hooks.

use crate::envelope::Envelope;
use crate::line::Line;
use std::{cmp::Ordering, iter, ops::Range};

/// Every order is checked, so a race must stay small.
const MAX_HOOKS: usize = 64;
const MAX_ORDERS: usize = 10_000;

/// A run of hooks in a concurrent stretch. Hooks never cross an action, since
/// an action waits until nothing is in flight.
struct Race<'a> {
    span: Range<usize>,
    hooks: Vec<Envelope<'a>>,
    calls: Vec<Option<&'a str>>,
    /// For each hook, the set of hooks that must come before it.
    needs: Vec<u64>,
}

fn hook(line: &Line) -> Option<Envelope<'_>> {
    line.hook().map(Envelope)
}

fn spans(lines: &[Line]) -> Vec<Range<usize>> {
    let (mut found, mut stretch, mut start) = (Vec::new(), Vec::new(), 0);
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| hook(line).is_none()) {
        if index > start + 1 {
            stretch.push(start..index);
        }
        start = index + 1;
        match line {
            Line::Checkpoint(checkpoint) if checkpoint.concurrent => found.append(&mut stretch),
            Line::Checkpoint(_) => stretch.clear(),
            _ => {}
        }
    }
    found
}

impl<'a> Race<'a> {
    fn new(lines: &'a [Line], span: Range<usize>) -> Self {
        let hooks: Vec<_> = lines[span.clone()].iter().filter_map(hook).collect();
        let calls = span.clone().map(|index| call_of(lines, index)).collect();
        let mut race = Race { span, hooks, calls, needs: Vec::new() };
        let needs = |late| (0..late).filter(|&early| race.ordered(early, late)).map(|early| 1 << early).sum();
        race.needs = (0..race.hooks.len()).map(needs).collect();
        race
    }

    /// As handlers meet it. What is known here and not in `ordered` leaves the canonical order as it was released.
    fn of_handlers(lines: &'a [Line], span: Range<usize>) -> Self {
        let mut race = Race::new(lines, span);
        for late in 0..race.hooks.len() {
            let turns = (0..late).filter(|&early| race.take_turns(early, late));
            race.needs[late] |= turns.map(|early| 1 << early).sum::<u64>();
        }
        // Claude does not wait for a subagent's `StopFailure`, so its result's prompt can end first.
        let failed = |&i: &usize| race.hooks[i].event() == "StopFailure" && race.hooks[i].agent().is_some();
        let failures: u64 = (0..race.hooks.len()).filter(failed).map(|i| 1 << i).sum();
        let prompts = race.hooks.iter().zip(&mut race.needs).filter(|(hook, _)| hook.event() == "UserPromptSubmit");
        prompts.for_each(|(_, needs)| *needs &= !failures);
        race
    }

    /// Whether two hooks, seen in this order, always come in this order.
    fn ordered(&self, early: usize, late: usize) -> bool {
        let (a, b) = (self.hooks[early], self.hooks[late]);
        let bounds_session = |hook: Envelope| matches!(hook.event(), "SessionStart" | "SessionEnd");
        let races = |a, b: Envelope| unawaited(a).is_some_and(|(_, rivals)| rivals.contains(&b.event()));
        match (a.agent(), b.agent()) {
            _ if bounds_session(a) || bounds_session(b) => true,
            _ if races(a, b) || races(b, a) => false,
            (x, y) if x == y => self.calls[early].zip(self.calls[late]).is_none_or(|(x, y)| x == y),
            (None, Some(_)) => {
                let spawns = |hook: &Envelope| hook.event() == "PreToolUse" && matches!(hook.tool(), "Agent" | "Task");
                self.hooks.iter().position(spawns) == Some(early)
            }
            (Some(agent), None) => reports_result_of(b, agent),
            _ => false,
        }
    }

    /// Whether two hooks are of one agent's earlier and later call, and one of those runs alone. A request's hooks
    /// can outlast its call.
    fn take_turns(&self, early: usize, late: usize) -> bool {
        let alone = |call| iter::zip(&self.calls, &self.hooks).any(|(of, hook)| *of == Some(call) && hook.runs_alone());
        let (a, b) = (self.hooks[early], self.hooks[late]);
        let calls = self.calls[early].zip(self.calls[late]);
        a.agent() == b.agent()
            && a.event() != "PermissionRequest"
            && calls.is_some_and(|(first, second)| first < second && (alone(first) || alone(second)))
    }

    fn ready(&self, placed: u64) -> impl Iterator<Item = usize> {
        (0..self.hooks.len()).filter(move |&i| placed & (1 << i) == 0 && self.needs[i] & !placed == 0)
    }

    /// Steps to the next allowed order, in the sequence that starts with the recorded one. Returns whether there is one.
    fn advance(&self, order: &mut Vec<usize>) -> bool {
        let placed = |order: &[usize]| order.iter().map(|i| 1 << i).sum();
        while let Some(last) = order.pop() {
            let mut next = self.ready(placed(order)).find(|later| *later > last);
            while let Some(hook) = next {
                order.push(hook);
                next = self.ready(placed(order)).next();
            }
            if order.len() == self.hooks.len() {
                return true;
            }
        }
        false
    }

    fn recorded(&self) -> Vec<usize> {
        (0..self.hooks.len()).collect()
    }

    fn has_too_many_orders(&self) -> bool {
        let mut order = self.recorded();
        (0..MAX_ORDERS).all(|_| self.advance(&mut order))
    }

    /// Main thread first, and its calls in step with each other. The key holds
    /// no agent id, because those are random.
    fn canonical(&self, lines: &'a [Line]) -> Vec<usize> {
        let key = |i: usize| {
            let agent = self.hooks[i].agent();
            let lane = |&j: &usize| self.hooks[j].agent() == agent && self.calls[j] == self.calls[i];
            let name = agent.map(|agent| stable_name(lines, agent));
            let place = unawaited(self.hooks[i]).map_or(Ordering::Equal, |(place, _)| place);
            (name, place, (0..i).filter(lane).count(), self.calls[i])
        };
        let keys: Vec<_> = (0..self.hooks.len()).map(key).collect();
        let (mut order, mut placed) = (Vec::new(), 0);
        while let Some(next) = self.ready(placed).min_by_key(|&i| keys[i]) {
            order.push(next);
            placed |= 1 << next;
        }
        order
    }

    fn rearrange<T: Clone>(&self, items: &mut [T], order: &[usize]) {
        let span = &mut items[self.span.clone()];
        let moved: Vec<_> = order.iter().map(|&from| span[from].clone()).collect();
        span.clone_from_slice(&moved);
    }
}

/// For a hook that Claude sets off and goes on from: its usual place beside the events that it races, and those.
fn unawaited(hook: Envelope) -> Option<(Ordering, &'static [&'static str])> {
    match hook.event() {
        "CwdChanged" => Some((Ordering::Greater, &["PostToolUse", "PostToolUseFailure"])),
        "MessageDisplay" => Some((Ordering::Less, &["Stop"])),
        _ => None,
    }
}

fn call_of(lines: &[Line], index: usize) -> Option<&str> {
    let this = hook(&lines[index])?;
    if this.event() != "PermissionRequest" {
        return this.call();
    }
    let mut earlier = lines[..index].iter().rev().filter_map(hook);
    let same = |pre: &Envelope| {
        (pre.event(), pre.agent(), pre.tool(), pre.input()) == ("PreToolUse", this.agent(), this.tool(), this.input())
    };
    earlier.find(same)?.call()
}

fn reports_result_of(hook: Envelope, agent: &str) -> bool {
    let response = &hook.0["tool_response"];
    let returned = response["agentId"] == agent && response["status"] == "completed";
    returned || hook.text("prompt").is_some_and(|prompt| prompt.contains(agent))
}

/// The agent's first call or its last words, both of which the script fixes.
fn stable_name<'a>(lines: &'a [Line], agent: &str) -> Option<&'a str> {
    let own = || lines.iter().filter_map(hook).filter(|hook| hook.agent() == Some(agent));
    own().filter_map(Envelope::call).min().or_else(|| own().find_map(|hook| hook.text("last_assistant_message")))
}

/// Where the first stretch that is past the limits starts, and what to do about it.
pub(crate) fn too_large(lines: &[Line]) -> Option<(usize, String)> {
    let large = |span: &Range<usize>| span.len() > MAX_HOOKS || Race::new(lines, span.clone()).has_too_many_orders();
    let cause = format!(
        "this concurrent stretch is past the limit of {MAX_HOOKS} hooks or {MAX_ORDERS} orders; hold one side of the race"
    );
    spans(lines).into_iter().find(large).map(|span| (span.start, cause))
}

pub(crate) fn canonical(lines: Vec<Line>) -> Vec<Line> {
    let mut sorted = lines.clone();
    for span in spans(&lines) {
        let race = Race::new(&lines, span);
        race.rearrange(&mut sorted, &race.canonical(&lines));
    }
    sorted
}

pub(crate) fn orders(lines: &[Line]) -> impl Iterator<Item = Vec<&Line>> {
    let races = spans(lines).into_iter().map(|span| Race::of_handlers(lines, span));
    let mut open: Vec<_> = races.map(|race| (race.recorded(), race)).collect();
    // All races move on together, so that many cost no more orders than the largest.
    let others = iter::from_fn(move || {
        open.retain_mut(|(order, race)| race.advance(order));
        let mut moved: Vec<_> = open.first().map(|_| lines.iter().collect())?;
        open.iter().for_each(|(order, race)| race.rearrange(&mut moved, order));
        Some(moved)
    });
    let late = (0..lines.len()).filter_map(|index| overtaken(lines, index));
    iter::once(lines.iter().collect()).chain(others).chain(late)
}

/// The order in which the next prompt overtakes the hook at `index`, if Claude does not wait for that hook and
/// prompt ids can show that it is late. The checkpoints that it passes are left out, because the subject has not
/// had it there. The order ends with the next one, since from there on it asks nothing new.
fn overtaken(lines: &[Line], index: usize) -> Option<Vec<&Line>> {
    let of_main = |line| hook(line).filter(|hook| hook.agent().is_none());
    let prompt_of = |line| of_main(line).filter(|hook| hook.event() == "UserPromptSubmit")?.prompt_id();
    let is_checkpoint = |line: &Line| matches!(line, Line::Checkpoint(_));
    let (before, [late, after @ ..]) = lines.split_at(index) else { return None };
    let turn = of_main(late).filter(|hook| matches!(hook.event(), "Interrupt" | "StopFailure"))?.prompt_id()?;
    before.iter().rev().find_map(prompt_of).filter(|submitted| *submitted == turn)?;
    // Any other hook of the main thread means that more has happened than one prompt.
    let leads_to_prompt = |hook: Envelope| hook.event() == "UserPromptExpansion";
    let next = after.iter().position(|line| of_main(line).is_some_and(|hook| !leads_to_prompt(hook)))?;
    prompt_of(&after[next]).filter(|submitted| *submitted != turn)?;
    let (passed, rest) = after.split_at(next + 1);
    let rest = &rest[..=rest.iter().position(is_checkpoint)?];
    Some(before.iter().chain(passed.iter().filter(|line| !is_checkpoint(line))).chain([late]).chain(rest).collect())
}
