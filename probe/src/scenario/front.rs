//! Whether Claude has a terminal, and which steps mean something without one.

use super::step::{Action, Checkpoint, Goal, Step, StepKind};
use super::{key::Key, setup::Setup};
use crate::input::Source;
use hookstate::State;

/// How Claude is talked to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrontEnd {
    Terminal,
    /// `claude -p PROMPT`, which takes no input.
    OneShot,
    /// JSON both ways, with probe as the host.
    Stream,
}

impl FrontEnd {
    /// `further` are the arguments of a `restart`.
    pub fn of(setup: &Setup, further: &[String]) -> Self {
        let options: Vec<_> = setup.args.iter().chain(further).take_while(|word| *word != "--").collect();
        let words: Vec<_> = options.iter().flat_map(|option| option.splitn(2, '=')).collect();
        // Short options may stand together, as in `-cp`.
        let prints = |word: &&str| matches!(*word, "--print" | "-p" | "-cp" | "-pc");
        if setup.headless || words.windows(2).any(|pair| pair == ["--input-format", "stream-json"]) {
            FrontEnd::Stream
        } else if words.iter().any(prints) {
            FrontEnd::OneShot
        } else {
            FrontEnd::Terminal
        }
    }
}

/// Refuses the first step that has no meaning where it stands.
pub fn check(setup: &Setup, steps: &[Step], source: &Source) -> anyhow::Result<()> {
    let (mut front, mut closed) = (FrontEnd::of(setup, &[]), false);
    for step in steps {
        let cause = match (&step.kind, front) {
            (StepKind::Action(Action::Restart(further)), _) => {
                (front, closed) = (FrontEnd::of(setup, further), false);
                None
            }
            (_, FrontEnd::Terminal) => None,
            (StepKind::Action(Action::Signal(_) | Action::Release(_) | Action::Write(_)), _) => None,
            (StepKind::Action(_), FrontEnd::OneShot) => Some(
                "`claude -p` takes no input once it runs; put the prompt in `args`, or talk to it over the JSON stream \
                 with `headless = true` under [claude]",
            ),
            (StepKind::Action(action), FrontEnd::Stream) => over_the_stream(action, &mut closed),
            (StepKind::Checkpoint(checkpoint), FrontEnd::OneShot) => never_reached(checkpoint),
            (StepKind::Checkpoint(_), FrontEnd::Stream) => None,
        };
        cause.map_or(Ok(()), |cause| Err(source.error(step.span.clone(), cause)))?;
    }
    Ok(())
}

fn over_the_stream(action: &Action, closed: &mut bool) -> Option<&'static str> {
    const CLOSED: &str = "`ctrl-d` has closed Claude's input, so nothing more can be sent";
    let mut press = |key: &Key| match key.name.as_str() {
        _ if *closed => Some(CLOSED),
        "esc" | "tab" => None,
        "ctrl-d" => {
            *closed = true;
            None
        }
        _ => Some(
            "a headless session has no keyboard; its only keys are `esc`, to interrupt, `tab`, to put a question off, \
             and `ctrl-d`, to end input",
        ),
    };
    match action {
        Action::Keys(keys) => keys.iter().find_map(&mut press),
        Action::Prompt(_) | Action::Choose(_) => closed.then_some(CLOSED),
        _ => Some("a headless session has no input box and no cursor; use `prompt` or `choose`"),
    }
}

fn never_reached(checkpoint: &Checkpoint) -> Option<&'static str> {
    match checkpoint.goal {
        Goal::State(State::Blocked) => Some(
            "`claude -p` has nobody to ask, so it is never blocked; to answer it, write `headless = true` under [claude]",
        ),
        // With `until`, something such as a gate in a SessionEnd hook may keep it there.
        Goal::State(State::Idle) if checkpoint.until.is_empty() => {
            Some("`claude -p` ends with its turn, so it does not rest idle; wait for \"ended\"")
        }
        _ => None,
    }
}
