//! Plays a scenario's steps against Claude, inside the sandbox.

mod actions;
mod calm;
mod checkpoint;
mod ending;
mod front;
mod headless;
mod hooks;
pub mod inspect;
mod interactive;
mod launcher;
mod truth;
mod turns;
mod wait;
mod walking;
mod watch;
mod world;

use crate::sandbox::Sandbox;
use crate::scenario::{Scenario, StepKind};
use crate::trace::{Event, Fault, Usage};
use crate::{tracker::Installed, walk::Guide};
use world::World;

/// Logs the whole run, failures included. With a guide, the scenario only gives the set-up.
pub fn run(
    scenario: &Scenario,
    guide: Option<&mut Guide>,
    available: &[String],
    sandbox: &Sandbox,
    tracker: Option<&Installed>,
    log: &dyn Fn(Event),
) -> anyhow::Result<Usage> {
    let mut world = World::start(scenario, available, sandbox, tracker, log)?;
    let played = match guide {
        Some(guide) => world.walk(guide).map_err(|fault| Fault { span: None, ..fault }),
        None => play(&mut world, scenario),
    };
    match played {
        Ok(()) => log(Event::Finished),
        Err(fault) => world.fail(fault),
    }
    Ok(world.hooks.usage)
}

fn play<'a>(world: &mut World<'a>, scenario: &'a Scenario) -> Result<(), Fault> {
    world.step = scenario.steps.first();
    world.finish_launch()?;
    for step in &scenario.steps {
        world.step = Some(step);
        match &step.kind {
            StepKind::Action(action) => world.act(action)?,
            StepKind::Checkpoint(checkpoint) => {
                world.arrive(checkpoint)?;
                world.take_stock(checkpoint, step.number)?;
            }
        }
    }
    world.wait_for_calm()?;
    world.model.check_all_used()
}
