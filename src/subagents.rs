use crate::calls::{Call, Calls, fingerprint, is_zero};
use crate::{envelope::Envelope, release::Release};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::{mem, ops::Not};

/// A session can have thousands.
const RESTING_KEPT: usize = 16;
/// What the user has queued goes before a result. Yet one that Claude never announces must not keep the state active.
const STOPS_A_RESULT_WAITS: u8 = 2;

/// The agents beside the main thread, and the work that outlasts its turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Subagents {
    /// Of each agent that has unfinished calls.
    #[serde(rename = "subagents")]
    pub calls: BTreeMap<String, Calls>,
    /// The subagents and workflows that were launched in the background, or that `Stop` listed.
    background: BTreeSet<String>,
    /// A hash of the description that each of those was launched with.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    described: BTreeMap<String, String>,
    /// The agent that launched each of those and each foreground agent, unless the main thread did.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    parents: BTreeMap<String, String>,
    /// Every agent between its start and its stop. No list names a workflow's agents, or the teammates that work.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    started: BTreeSet<String>,
    /// Background agents whose result has not come yet. A hook, or Claude, may have sent them back to work.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    stopped: BTreeSet<String>,
    /// The latest background agents to stop, newest first. The end of a shell that one left running starts it again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resting: Vec<String>,
    /// The main thread's background shells whose end it has not heard of, on the releases that fire a prompt for each.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    shells: BTreeSet<String>,
    /// There are teammates, at work or not.
    #[serde(skip_serializing_if = "Not::not")]
    team: bool,
    /// On the releases that have `TeamCreate`, a teammate that stops does not wake the lead.
    #[serde(skip_serializing_if = "Not::not")]
    lead_sleeps: bool,
    /// Something that an agent said, or a shell's end, will start a turn.
    #[serde(skip_serializing_if = "Not::not")]
    pub result_due: bool,
    /// A result was queued at a `Stop`, and is given up after this many more.
    #[serde(skip_serializing_if = "is_zero")]
    pub result_waits: u8,
    /// In this turn or the last, a list left out an agent that had not stopped, and no prompt has said why.
    #[serde(rename = "agent_vanished", skip_serializing_if = "Not::not")]
    vanished: bool,
}

impl Subagents {
    pub fn working(&self) -> bool {
        let result_comes = !self.stopped.is_empty() || self.result_due || self.result_waits > 0;
        !self.background.is_empty() || !self.started.is_empty() || result_comes
    }

    pub fn is_in_background(&self, agent: &str) -> bool {
        self.background.contains(agent)
    }

    /// Takes one of `agent`'s own hooks. A call that it starts gets `rank`.
    pub fn apply(&mut self, agent: &str, hook: Envelope, rank: u64, release: Release) {
        if matches!(hook.event(), "SubagentStart" | "PreToolUse") {
            self.background.extend(self.resting.extract_if(.., |resting| resting == agent));
            self.stopped.remove(agent);
        }
        match hook.event() {
            "SubagentStart" => _ = self.started.insert(agent.to_owned()),
            "SubagentStop" | "StopFailure" => {
                self.result_due |= self.team && !self.lead_sleeps && self.started.contains(agent);
                self.result_due |= self.shells.iter().any(|shell| hook.leaves_out_shell(shell));
                let listed = hook.background_tasks("subagent").any(|listed| listed == agent);
                let in_background = listed || (!hook.lists_background_tasks() && self.background.contains(agent));
                self.forget(agent);
                self.forget_unlisted(hook);
                if in_background {
                    self.stopped.insert(agent.to_owned());
                    self.resting.insert(0, agent.to_owned());
                    self.resting.truncate(RESTING_KEPT);
                }
            }
            _ => {
                if self.calls.entry(agent.to_owned()).or_default().apply(hook, rank) {
                    self.follow_call(hook, release);
                    // One that its own background work wakes can go on with no second SubagentStart.
                    self.started.extend((hook.event() == "PreToolUse" && !hook.is_aside()).then(|| agent.to_owned()));
                }
                self.calls.retain(|_, calls| calls.iter().next().is_some());
            }
        }
    }

    /// Learns from a call's response, because only `Stop` lists the work and a turn can end in other ways.
    pub fn follow_call(&mut self, hook: Envelope, release: Release) {
        if let Some(task) = hook.launched_task() {
            self.background.insert(task.to_owned());
            self.described.extend(hook.launched_as().map(|words| (task.to_owned(), fingerprint(&words.into()))));
            self.parents.remove(task);
            self.parents.extend(hook.agent().map(|parent| (task.to_owned(), parent.to_owned())));
        }
        self.shells.retain(|shell| hook.input()["task_id"] != **shell);
        self.shells.extend(
            hook.launched_shell().filter(|_| hook.agent().is_none() && hook.reports_context()).map(str::to_owned),
        );
        self.team |= hook.spawned_teammate();
        self.lead_sleeps |= hook.tool() == "TeamCreate";
        // An agent that its parent stops fires no SubagentStop.
        if let Some(task) = hook.ended_task() {
            self.take_result(task, release);
        }
    }

    /// No hook names a foreground agent's parent. It is taken to be the one whose call for an agent is the latest.
    pub fn adopt(&mut self, agent: &str, main: &Calls) {
        let latest = |calls: &Calls| calls.iter().filter(|call| call.may_run_an_agent()).map(|call| call.rank).max();
        let parent = self.calls.iter().max_by_key(|(_, calls)| latest(calls));
        let parent = parent.filter(|(_, calls)| latest(calls) > latest(main) && !self.background.contains(agent));
        if let Some((parent, _)) = parent {
            self.parents.entry(agent.to_owned()).or_insert_with(|| parent.clone());
        }
    }

    /// Esc at an MCP call's dialog ends its foreground agent alone. Only the caller's hook shows that, and it names no
    /// agent. So this is the one whose dialog was in front.
    pub fn interrupted(&self, hook: Envelope, release: Release) -> Option<String> {
        if !(hook.interrupts_its_call() && Call::new(hook, 0).may_run_an_agent()) {
            return None;
        }
        let of_caller = |agent: &str| self.parents.get(agent).map(String::as_str) == hook.agent();
        let agents = self.calls.iter().filter(|(agent, _)| of_caller(agent) && !self.is_in_background(agent));
        let calls = agents.flat_map(|(agent, calls)| calls.iter().map(move |call| (agent, call)));
        let front = |call: &Call| if release.keeps_dialogs_in_order() { u64::MAX - call.rank } else { call.rank };
        let dialogs = calls.filter(|(_, call)| call.may_be_asking());
        dialogs.max_by_key(|(_, call)| (call.is_mcp(), call.asking, front(call))).map(|(agent, _)| agent.clone())
    }

    /// Whether this prompt brings the main thread a result that an agent at work should have had.
    pub fn is_orphan(&self, hook: Envelope) -> bool {
        hook.reported_task().and_then(|task| self.parents.get(task)).is_some_and(|parent| self.started.contains(parent))
    }

    /// The results that wait have joined the turn, with no prompt.
    pub fn join_results(&mut self) {
        self.stopped.clear();
        self.result_waits = 0;
    }

    /// The prompt that says which agents the human stopped waits behind `/compact`. It is not awaited at a `Stop`,
    /// where it comes at once if it comes at all.
    pub fn await_notice(&mut self) {
        if mem::take(&mut self.vanished) {
            self.result_waits = STOPS_A_RESULT_WAITS;
        }
    }

    /// A background result comes as a prompt. It can wait so long that its agent is at work again.
    pub fn follow_prompt(&mut self, hook: Envelope, release: Release) {
        if hook.is_claude_s_prompt() || hook.reported_stopped().is_some() {
            (self.result_waits, self.vanished) = (0, false);
        }
        let restarted = |task: &str| hook.reports_completion() && self.started.contains(task);
        if let Some(task) = hook.reported_task().filter(|task| !restarted(task)) {
            self.take_result(task, release);
        } else if let Some(named) = hook.reported_stopped() {
            // Others may have been launched while it waited in the queue.
            let named: Vec<_> = named.map(|words| fingerprint(&words.into())).collect();
            let is_named = |agent: &&String| self.described.get(*agent).is_none_or(|words| named.contains(words));
            let ended: Vec<_> = self.background.iter().filter(is_named).cloned().collect();
            ended.iter().for_each(|agent| self.forget(agent));
        } else if hook.is_claude_s_prompt() {
            self.stopped.clear();
        }
    }

    /// `Stop`'s list overrules what was known, since work can end with no hook.
    pub fn follow_list(&mut self, hook: Envelope) {
        let mut stopped = mem::take(&mut self.stopped);
        self.vanished = false;
        if hook.lists_background_tasks() {
            stopped.extend(self.shells.iter().filter(|shell| hook.leaves_out_shell(shell)).cloned());
            self.shells.retain(|shell| !stopped.contains(shell));
            self.forget_unlisted(hook);
            self.background.extend(hook.background_agents().map(str::to_owned));
            self.team = hook.background_tasks("teammate").next().is_some();
            if self.background.is_empty() && !self.team {
                (self.calls, self.started, self.parents) = Default::default();
            }
        }
        let waits = !stopped.is_subset(&self.background);
        self.result_waits = if waits { STOPS_A_RESULT_WAITS } else { self.result_waits.saturating_sub(1) };
    }

    fn forget_unlisted(&mut self, hook: Envelope) {
        let unlisted =
            |known: &&String| hook.lists_background_tasks() && hook.background_agents().all(|it| it != *known);
        let ended: Vec<_> = self.background.iter().filter(unlisted).cloned().collect();
        self.vanished |= ended.iter().any(|agent| self.started.contains(agent) && !self.parents.contains_key(agent));
        ended.iter().for_each(|agent| self.forget(agent));
    }

    /// Foreground agents end with a turn that is cut short, and fire no `SubagentStop`. The others' dialogs stay.
    /// An agent on no list is one of the others, if something can have started it and the turn was not `delegating`.
    pub fn forget_foreground(&mut self, delegating: bool) {
        if delegating || (self.background.is_empty() && !self.team) {
            self.started.retain(|agent| self.background.contains(agent));
        }
        self.calls.retain(|agent, _| self.background.contains(agent) || self.started.contains(agent));
    }

    /// No hook says that an agent has had the results of those that it started, but by now it has. Where results come
    /// singly, the main thread's other agents have a prompt to come, and may be back at work until then.
    fn take_result(&mut self, task: &str, release: Release) {
        let singly = release.prompts_for_each_result();
        if self.stopped.contains(task) || self.background.contains(task) {
            self.stopped.retain(|agent| singly && agent != task && !self.parents.contains_key(agent));
        }
        self.shells.remove(task);
        self.forget(task);
    }

    /// Its foreground agents end with it, and fire no `SubagentStop`.
    pub fn forget(&mut self, agent: &str) {
        self.calls.remove(agent);
        self.background.remove(agent);
        self.described.remove(agent);
        self.started.remove(agent);
        let children = self.parents.iter().filter(|(_, parent)| *parent == agent).map(|(child, _)| child.clone());
        for child in Vec::from_iter(children) {
            if self.started.contains(&child) && !self.background.contains(&child) {
                self.forget(&child);
            }
        }
    }
}
