use super::console;
use super::options::{self, Judged, Recorded};
use crate::{base::threads, input::bad};
use anyhow::{Context, Result};
use hookstate::recording::Line;
use semver::Version;
use std::{io, io::Read, net::Shutdown, os::unix::net::UnixStream, thread};

/// Replay a scenario to a tracker as far as a checkpoint, and open a shell in its sandbox there
#[derive(clap::Args)]
#[command(
    mut_arg("tracker", |tracker| tracker.required(true)),
    mut_arg("reducer", |reducer| reducer.hide(true)),
    after_help = "$SESSION is Claude's session id. The shell reads lines, and has no terminal of its own.

Example:
  probe shell permission-denied --step 4 --tracker tracker.toml"
)]
pub struct Shell {
    /// The scenario's name
    scenario: String,
    /// The checkpoint's step [default: that of the first miss, else the last]
    #[arg(long, value_name = "N")]
    step: Option<usize>,
    /// The version of the recording [default: the newest]
    #[arg(long, value_name = "V")]
    claude: Option<Version>,
    #[command(flatten)]
    recorded: Recorded,
    #[command(flatten)]
    judged: Judged,
}

impl Shell {
    pub fn execute(self) -> Result<()> {
        let store = self.recorded.open(self.claude.as_slice())?;
        let mut all = options::select(&store, self.claude.as_slice(), &[self.scenario])?;
        let mut recording = all.pop().context("there is no such recording")?;
        let examiner = self.judged.offline_examiner(&store)?;
        let examiner = examiner.with_lent_twins(&store, &[crate::store::version_of(&recording)].into());
        let first_miss = || Some(examiner.examine(&recording).ok()?.misses.iter().find(|miss| miss.fails())?.step);
        let steps: Vec<_> = recording.checkpoints().map(|checkpoint| checkpoint.step).collect();
        let step = self.step.or_else(first_miss).or(steps.last().copied()).unwrap_or_default();
        let found = recording.lines.iter().enumerate().find_map(|(index, line)| match line {
            Line::Checkpoint(checkpoint) if checkpoint.step == step => Some((index, checkpoint.state)),
            _ => None,
        });
        let (end, state) = found.ok_or_else(|| bad(format!("step {step} is no checkpoint; those are {steps:?}")))?;
        recording.lines.truncate(end + 1);
        console::note(&format!("At step {step} on {}, Claude is {state}. Leave with `exit`", recording.header.claude));

        // A socket keeps the operator's terminal out of the sandbox.
        let (mut ours, its) = UnixStream::pair()?;
        let mut input = ours.try_clone()?;
        threads::spawn(move || io::copy(&mut io::stdin(), &mut input).and_then(|_| input.shutdown(Shutdown::Write)))?;
        thread::scope(|scope| {
            let show = move || {
                let mut bytes = [0; 4096];
                while let Ok(length @ 1..) = ours.read(&mut bytes) {
                    console::draw(&String::from_utf8_lossy(&bytes[..length]));
                }
            };
            thread::Builder::new().spawn_scoped(scope, show).map_err(threads::refused)?;
            examiner.workers().context("only a tracker has a sandbox")?.shell(&recording, its)
        })
    }
}
