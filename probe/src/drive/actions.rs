//! What the user does. An action starts with nothing in flight, so its place
//! among the hooks is the same in every run, and ends once Claude has taken it.

use super::{front::Gesture, truth::UNKNOWN_DIALOG, wait::Awaiting, world::World};
use crate::scenario::{Action, Key};
use crate::trace::{Event, Fault};
use crate::{base::text, claude::Dialog, claude::chords};
use hookstate::recording;

/// Recordings hold this, so it must not change.
fn line(action: &Action) -> recording::Action {
    let (name, detail) = match action {
        Action::Prompt(text) => ("prompt", text.text()),
        Action::Type(text) => ("type", text.text()),
        Action::Paste(text) => ("paste", text.text()),
        Action::Choose(label) => ("choose", label.clone()),
        Action::Select(label) => ("select", label.clone()),
        Action::Keys(keys) => ("keys", keys.iter().map(|key| key.name.as_str()).collect::<Vec<_>>().join(" ")),
        Action::Signal(signal) => ("signal", signal.to_string()),
        Action::Release(hold) => ("release", hold.0.clone()),
        Action::Restart(arguments) => ("restart", arguments.join(" ")),
        Action::Write(files) => ("write", files.keys().map(ToString::to_string).collect::<Vec<_>>().join(" ")),
    };
    let long = detail.chars().count() > 200;
    recording::Action::new(
        name,
        if long { format!("{} ({} bytes)", text::brief(&detail, 40), detail.len()) } else { detail },
    )
}

impl World<'_> {
    pub fn act(&mut self, action: &Action) -> Result<(), Fault> {
        self.wait_until_ready(action)?;
        self.sight.state().into_iter().map(Event::Rested).for_each(self.log);
        (self.log)(Event::Action(line(action)));
        self.hooks.after_action();
        self.model.new_turn();
        self.calm.disturb();
        self.typing = match action {
            Action::Type(_) | Action::Paste(_) => true,
            Action::Prompt(_) | Action::Choose(_) => false,
            _ => self.typing,
        };
        match action {
            Action::Prompt(text) => self.prompt(&self.sandbox.values.fill(&text.text()))?,
            Action::Type(text) => self.give(Gesture::Type(&self.sandbox.values.fill(&text.text()))),
            Action::Paste(text) => self.give(Gesture::Paste(&self.sandbox.values.fill(&text.text()))),
            Action::Choose(label) => self.select(label).and_then(|dialog| self.confirm(&dialog))?,
            Action::Select(label) => drop(self.select(label)?),
            Action::Keys(keys) => {
                let mut strokes = keys.chunk_by(|key, next| chords::hurries(&key.name, &next.name));
                strokes.try_for_each(|stroke| self.press(stroke))?;
            }
            Action::Signal(signal) => {
                self.signalled = true;
                self.front.claude().signal(*signal);
            }
            Action::Release(hold) => self.release(hold),
            Action::Write(files) => self.sandbox.write_all(&self.sandbox.work(), files)?,
            Action::Restart(arguments) => {
                let mut values = self.sandbox.values.clone();
                values.set("session", self.hooks.session.clone().unwrap_or_default());
                self.hooks.before_restart();
                self.relaunch(&arguments.iter().map(|argument| values.fill(argument)).collect::<Vec<_>>())?;
                self.finish_launch()?;
            }
        }
        Ok(())
    }

    fn wait_until_ready(&mut self, action: &Action) -> Result<(), Fault> {
        let (what, ready): (&str, &dyn Fn(&Self) -> bool) = match action {
            Action::Prompt(_) => ("the input box", &|world| {
                world.sight.input().is_some() && world.sight.state().is_ok() && world.sight.takes_text
            }),
            Action::Choose(_) | Action::Select(_) => {
                // Some dialogs draw their cursor only once they take keys. An unknown one is refused below.
                let open = |dialog: &Dialog| dialog.cursor.is_some() || dialog.above_options || dialog.kind.is_none();
                // Some releases refuse keys for longer at a dialog that cuts into typing, and show no sign of it.
                let armed = |world: &Self| !world.typing || world.calm.lasts();
                ("a dialog with options", &move |world| {
                    world.sight.dialog().is_some_and(open) && world.sight.state().is_ok() && armed(world)
                })
            }
            Action::Release(hold) => ("something to release", &move |world| world.held().any(|held| held == hold)),
            Action::Restart(_) => ("Claude to end", &|world| world.sight.exit.is_some()),
            Action::Write(_) => ("Claude to come to rest", &|_| true),
            Action::Type(_) | Action::Paste(_) | Action::Keys(_) | Action::Signal(_) => {
                ("a running Claude", &|world| world.sight.exit.is_none())
            }
        };
        self.wait(what, Awaiting::Script, |world| world.calm.settled() && ready(world))?;
        match (action, self.sight.dialog()) {
            (Action::Choose(_) | Action::Select(_), Some(Dialog { kind: None, .. })) => {
                Err(Fault::unsure(UNKNOWN_DIALOG))
            }
            _ => Ok(()),
        }
    }

    /// A paste, because Enter straight after long typed text gets lost.
    fn prompt(&mut self, text: &str) -> Result<(), Fault> {
        let before = self.sight.input().map(str::to_owned);
        self.give(Gesture::Paste(text));
        // Enter on a slash command takes the suggestion, so the list of them must be current.
        let taken = |world: &Self| if text.starts_with('/') { world.calm.settled() } else { world.calm.rested() };
        self.wait("the text to reach the input box", Awaiting::Uptake, |world| {
            world.sight.input().is_some_and(|now| Some(now) != before.as_deref()) && taken(world)
        })?;
        let entered = self.sight.input().map(str::to_owned);
        self.give(Gesture::Press(&Key::named("enter")));
        self.wait("the prompt to leave the input box", Awaiting::Uptake, |world| {
            world.sight.input() != entered.as_deref()
        })
    }

    fn press(&mut self, stroke: &[Key]) -> Result<(), Fault> {
        stroke.iter().for_each(|key| self.give(Gesture::Press(key)));
        // Claude holds Esc back for a moment, in case it starts a longer sequence.
        let escape = stroke.iter().any(|key| key.name == "esc");
        let taken = |world: &Self| if escape { world.calm.settled() } else { world.calm.rested() };
        self.wait("Claude to read the key", Awaiting::Uptake, taken)
    }

    /// Moves one option at a time, and sees the cursor arrive and stay.
    fn select(&mut self, label: &str) -> Result<Dialog, Fault> {
        let mut heading = None;
        loop {
            let dialog = self.sight.dialog().cloned().ok_or_else(|| Fault::unsure("the dialog closed by itself"))?;
            let Some(key) = dialog.key_towards(label).map_err(Fault::finding)? else { return Ok(dialog) };
            if !dialog.above_options && *heading.get_or_insert(key) != key {
                return Err(Fault::finding(format!("the cursor passes over \"{label}\", so it is no option")));
            }
            self.give(Gesture::Press(&Key::named(key)));
            self.wait("the dialog's cursor to move", Awaiting::Uptake, |world| {
                world.calm.rested() && world.sight.dialog().is_some_and(|now| now.has_moved_from(&dialog))
            })?;
        }
    }

    /// One Enter, never repeated: a second could answer the next dialog.
    fn confirm(&mut self, dialog: &Dialog) -> Result<(), Fault> {
        let signs = self.hooks.signs;
        self.give(Gesture::Press(&Key::named("enter")));
        // The next dialog may read just the same, and then only its cursor or a hook tells them apart.
        self.wait("the dialog to close", Awaiting::Uptake, |world| {
            world.sight.dialog().is_none_or(|now| (&now.body, now.cursor) != (&dialog.body, dialog.cursor))
                || world.hooks.signs > signs
        })
    }
}
