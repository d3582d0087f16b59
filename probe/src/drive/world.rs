//! Everything that a run can see. Claude's output, hooks and model requests
//! come through one channel, and `tick` takes them in.

use super::calm::Calm;
use super::front::{Front, Gesture};
use super::{hooks::Hooks, launcher::Launcher, truth::Sight, turns::Due, turns::Turns, watch::Watch};
use crate::base::{interrupt, json, limits, text};
use crate::claude::events;
use crate::inbox::{self, Letter};
use crate::model::{Model, http};
use crate::platform::{self, Life, Process};
use crate::scenario::{Answer, Checkpoint, Hold, Reply, Scenario, Step, StepKind};
use crate::trace::{Event, Failure, Fault};
use crate::{sandbox::Sandbox, tracker::Installed};
use hookstate::{State, recording::Action};
use serde_json::Value;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::{net::Shutdown, os::unix::net::UnixStream, time::Instant};

/// Senders wait when this many inputs are queued, which bounds memory in a flood.
const QUEUE: usize = 64;

enum Input {
    Output(String),
    Model(http::Incoming),
    Inbox(Letter),
}

pub struct World<'a> {
    pub sandbox: &'a Sandbox,
    pub watch: Option<Watch<'a>>,
    pub log: &'a dyn Fn(Event),
    pub step: Option<&'a Step>,
    pub front: Box<dyn Front + 'a>,
    pub model: Model<'a>,
    pub hooks: Hooks,
    pub sight: Sight,
    pub calm: Calm,
    /// Whether a step has signalled this process.
    pub signalled: bool,
    /// Whether a step has typed since the last prompt or answer.
    pub typing: bool,
    scenario: &'a Scenario,
    launcher: Launcher<'a>,
    sender: SyncSender<Input>,
    inputs: Receiver<Input>,
    gates: Vec<(usize, Hold, UnixStream)>,
    output_bytes: usize,
}

fn feed<T>(sender: &SyncSender<Input>, wrap: fn(T) -> Input) -> impl Fn(T) + Clone + Send + use<T> {
    let sender = sender.clone();
    move |input| drop(sender.send(wrap(input)))
}

fn is_hook(process: &Process, watch: Option<&Watch>, claude: i32) -> bool {
    platform::command_line(process.pid).contains("/probe record ")
        || watch.is_some_and(|watch| watch.holds_up(process, claude))
}

impl<'a> World<'a> {
    pub fn start(
        scenario: &'a Scenario,
        available: &[String],
        sandbox: &'a Sandbox,
        tracker: Option<&'a Installed>,
        log: &'a dyn Fn(Event),
    ) -> anyhow::Result<Self> {
        let (sender, inputs) = mpsc::sync_channel(QUEUE);
        inbox::listen(sandbox.root(), feed(&sender, Input::Inbox))?;
        let model_url = http::listen(feed(&sender, Input::Model))?;
        sandbox.write_all(&sandbox.work(), &scenario.files)?;
        sandbox.write_all(&sandbox.home(), &scenario.home)?;

        events::check_heard(scenario)?;
        let registered = events::to_register(available, &scenario.setup);
        let recorder = format!("exec {} record {}", text::quote(sandbox.program("probe")), text::quote(sandbox.root()));
        let mut settings = events::settings(registered.iter().map(String::as_str), &recorder);
        if let Some(tracker) = tracker {
            json::merge(&mut settings, tracker.settings(available));
        }
        let retries = Reply::all(&scenario.replies)
            .iter()
            .filter(|reply| matches!(reply.answer, Answer::Error { retry: true, .. }))
            .count();
        let mut launcher = Launcher::prepare(sandbox, &scenario.setup, settings, &model_url, retries)?;
        launcher.options.extend(tracker.iter().flat_map(|tracker| tracker.arguments()));

        // After all that probe writes, which could otherwise go through a link.
        sandbox.link_all(&scenario.own.links)?;

        log(Event::Started { root: sandbox.root().to_string_lossy().into_owned(), events: registered });
        log(Event::Action(Action::new("launch", "")));
        let mut values = sandbox.values.clone();
        values.set("in_an_hour", (std::time::UNIX_EPOCH.elapsed()?.as_secs() + 3600).to_string());
        Ok(World {
            sandbox,
            watch: tracker.map(Watch::new),
            log,
            step: None,
            front: launcher.spawn(&[], feed(&sender, Input::Output))?,
            model: Model::new(scenario, values),
            hooks: Hooks::default(),
            sight: Sight::default(),
            calm: Calm::new(Instant::now),
            signalled: false,
            typing: false,
            scenario,
            launcher,
            sender,
            inputs,
            gates: Vec::new(),
            output_bytes: 0,
        })
    }

    pub fn relaunch(&mut self, arguments: &[String]) -> Result<(), Fault> {
        // The new front end has a blank screen, and a replay of the trace must too.
        self.show("\x1bc".to_owned());
        self.front = self.launcher.spawn(arguments, feed(&self.sender, Input::Output))?;
        (self.sight, self.signalled) = Default::default();
        Ok(())
    }

    /// Takes in what comes for one tick, and then looks.
    pub fn tick(&mut self) -> Result<(), Fault> {
        interrupt::check()?;
        let mut end = self.calm.next_sample();
        while let Some(input) =
            end.checked_duration_since(Instant::now()).and_then(|left| self.inputs.recv_timeout(left).ok())
        {
            self.take(input)?;
            end = end.min(self.calm.next_sample());
        }
        // What came while this thread waited for a CPU must count before it judges.
        for input in self.inputs.try_iter().take(QUEUE).collect::<Vec<_>>() {
            self.take(input)?;
        }
        self.give_a_turn()?;
        if self.calm.rested() && self.model.caught_up() {
            self.calm.disturb();
        }
        self.model.advance();
        self.look();
        if let Some((watch, state)) = self.watch.as_mut().zip(self.sight.state().ok()) {
            watch.glance(state, self.hooks.session.as_deref());
        }
        self.sight.exit.filter(|_| !self.signalled).map_or(Ok(()), super::ending::is_claude_s_own)
    }

    fn take(&mut self, input: Input) -> Result<(), Fault> {
        match input {
            Input::Output(output) => {
                self.output_bytes += output.len();
                limits::TERMINAL_OUTPUT
                    .check(self.output_bytes)
                    .map_err(|error| Fault::unsure(format!("Claude floods the terminal: {error}")))?;
                let drawing = self.front.take(output);
                self.show(drawing);
                // A spinner redraws without end; `look` decides whether anything changed.
                return Ok(());
            }
            Input::Model(incoming) => self.model.receive(incoming)?.into_iter().for_each(self.log),
            Input::Inbox(Letter::Hook(hook, recorder)) => {
                let due = self.due(&hook.payload);
                if let Some(turns) = self.turns() {
                    turns.hold_event(recorder, &hook.payload, due);
                }
                (self.log)(self.hooks.receive(hook)?);
            }
            Input::Inbox(Letter::Turn(handler)) => self.turns().map_or((), |turns| turns.hold_handler(handler)),
            Input::Inbox(Letter::GateReached { id, name, connection }) => self.gates.push((id, Hold(name), connection)),
            Input::Inbox(Letter::GateLeft(id)) => self.gates.retain(|(gate, ..)| *gate != id),
            Input::Inbox(Letter::Unreadable(error)) => {
                return Err(Fault::unsure(format!("cannot read a hook: {error}")));
            }
        }
        self.calm.disturb();
        Ok(())
    }

    /// A tracker gets a timer's Notification where the recording has it, if anywhere.
    fn due(&self, hook: &Value) -> Due {
        let follows_the_recording = self.watch.iter().any(|watch| watch.installed.tracker.gets_timers_as_recorded());
        if !follows_the_recording || !events::from_a_timer(hook) || self.hooks.timers_wanted {
            return Due::Now;
        }
        let is_current = |step: &&Step| self.step.is_some_and(|current| std::ptr::eq(current, *step));
        let later = self.scenario.steps.iter().skip_while(|step| !is_current(step)).skip(1);
        let mut before_an_action = later.map_while(|step| match &step.kind {
            StepKind::Checkpoint(checkpoint) => Some(checkpoint),
            StepKind::Action(_) => None,
        });
        if before_an_action.any(Checkpoint::wants_timers) { Due::Later } else { Due::Never }
    }

    pub fn want_timers(&mut self) {
        self.hooks.want_timers().into_iter().for_each(self.log);
        if self.turns().is_some_and(Turns::want_timers) {
            self.calm.disturb();
        }
    }

    fn turns(&mut self) -> Option<&mut Turns> {
        self.watch.as_mut()?.turns.as_mut()
    }

    fn give_a_turn(&mut self) -> Result<(), Fault> {
        let claude = self.front.claude().pid;
        let is_due = |watch: &&mut Watch| {
            self.calm.rested()
                && watch.turns.iter().any(Turns::can_advance)
                && !platform::threads_runnable(claude)
                && !self.sandbox.processes().iter().any(|process| watch.holds_up(process, claude))
        };
        if let Some(turns) = self.watch.as_mut().filter(is_due).and_then(|watch| watch.turns.as_mut()) {
            turns.advance()?;
            self.calm.disturb();
        }
        Ok(())
    }

    fn look(&mut self) {
        let sight = self.front.look();
        if sight != self.sight {
            if sight.state().ok() != self.sight.state().ok() {
                (self.log)(Event::Truth(sight.state().ok()));
                self.watch.iter_mut().for_each(Watch::state_changed);
            }
            self.sight = sight;
            return self.calm.disturb();
        }
        let (sandbox, watch, claude) = (self.sandbox, &mut self.watch, self.front.claude().pid);
        let (running, blocked) = (self.sight.exit.is_none(), self.sight.state() == Ok(State::Blocked));
        self.calm.sample(
            || running && matches!(platform::process(claude), Ok(Some(Process { life: Life::Runnable, .. }))),
            || sandbox.processes(),
            |processes| {
                watch.iter_mut().filter(|_| blocked).for_each(|watch| watch.note_waiting(processes, claude));
                (running && platform::threads_runnable(claude))
                    || processes.iter().any(|process| is_hook(process, watch.as_ref(), claude))
            },
        );
        if self.calm.has_just_lasted() {
            self.sight.state().into_iter().map(Event::Rested).for_each(self.log);
        }
    }

    /// The command line of a hook that has not ended.
    pub fn hook_running(&self) -> Option<String> {
        let hook = self
            .sandbox
            .processes()
            .into_iter()
            .find(|process| is_hook(process, self.watch.as_ref(), self.front.claude().pid))?;
        Some(platform::command_line(hook.pid))
    }

    pub fn give(&mut self, gesture: Gesture) {
        let drawing = self.front.give(gesture);
        self.show(drawing);
        self.calm.disturb();
    }

    fn show(&self, drawing: String) {
        if !drawing.is_empty() {
            self.watch.iter().for_each(|watch| watch.draw(&drawing));
            (self.log)(Event::Output(drawing));
        }
    }

    pub fn held(&self) -> impl Iterator<Item = &Hold> {
        self.model.held().chain(self.gates.iter().map(|(_, name, _)| name))
    }

    pub fn release(&mut self, hold: &Hold) {
        match self.gates.iter().position(|(_, name, _)| name == hold) {
            Some(index) => drop(self.gates.remove(index).2.shutdown(Shutdown::Both)),
            None => self.model.release(hold),
        }
    }

    pub fn fail(&self, fault: Fault) {
        let source = &self.scenario.source;
        let number = fault.span.as_ref().or(self.step.map(|step| &step.span)).map(|span| source.line_of(span.start));
        let line =
            number.map(|number| (number, source.text.lines().nth(number - 1).unwrap_or_default().trim().to_owned()));
        (self.log)(Event::Failure(Failure { fault, line, screen: self.front.screen().text() }));
    }
}
