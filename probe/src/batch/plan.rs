use super::build::Build;
use crate::{scenario::Scenario, verdict::Shard};
use anyhow::Result;

#[derive(Clone, Copy)]
pub struct Planned<'a> {
    pub scenario: &'a Scenario,
    pub build: &'a Build,
}

/// What a shard runs, in the order to start it, and what it skips.
pub fn plan<'a>(
    scenarios: &'a [Scenario],
    builds: &'a [Build],
    shard: Option<Shard>,
) -> Result<(Vec<Planned<'a>>, Vec<Planned<'a>>)> {
    let pairs = builds.iter().flat_map(|build| scenarios.iter().map(move |scenario| Planned { scenario, build }));
    let mut all: Vec<_> = pairs.collect();
    // By name, so that every shard sees the same order whatever its shell's locale.
    all.sort_by_key(|plan| (&plan.build.facts.version, &plan.scenario.name));
    let Shard { index, of } = shard.unwrap_or(Shard { index: 1, of: 1 });
    let (mut planned, mut skipped) = (Vec::new(), Vec::new());
    for plan in all.into_iter().skip(index - 1).step_by(of) {
        let applies = plan.scenario.for_version(&plan.build.facts.version)?.is_some();
        if applies { &mut planned } else { &mut skipped }.push(plan);
    }
    Ok((overlapping(planned), skipped))
}

/// Longest first, so that none is left for last. The longest mostly wait, so
/// each is followed by shorter ones that keep the cores busy meanwhile.
pub fn overlapping(mut planned: Vec<Planned>) -> Vec<Planned> {
    const SPACING: usize = 4;
    planned.sort_by_key(|plan| std::cmp::Reverse(plan.scenario.waiting()));
    let mut shorter = planned.split_off(planned.len() / (2 * SPACING)).into_iter();
    let mut order = Vec::new();
    for long in planned {
        order.push(long);
        order.extend(shorter.by_ref().take(SPACING));
    }
    order.extend(shorter);
    order
}
