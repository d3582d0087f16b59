//! The one definition of "nothing is in flight".
//!
//! Time counts only while Claude and its children are asleep. A process that
//! waits for a CPU has work left, so a loaded machine makes a run slower but
//! does not change it.

use crate::platform::{Life, Process};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(25);
/// How long nothing may change. Claude's status can blink for 80 ms, and a
/// fresh dialog ignores or undoes keys for 150 ms.
const WINDOW: Duration = Duration::from_millis(250);
/// A state that holds for this long once it has settled is no blink on the way to another.
const LASTING: Duration = Duration::from_millis(750);
/// A child that computes for longer is a tool at work, and no sign of a change to come.
const CHILD_ALLOWANCE: Duration = Duration::from_secs(5);

pub struct Calm {
    clock: fn() -> Instant,
    asleep: Duration,
    children_busy: Duration,
    disturbed: Instant,
    sampled: Instant,
    settled: Option<Instant>,
    lasted: bool,
}

impl Calm {
    pub fn new(clock: fn() -> Instant) -> Self {
        let (now, none) = (clock(), Duration::ZERO);
        Calm { clock, asleep: none, children_busy: none, disturbed: now, sampled: now, settled: None, lasted: false }
    }

    pub fn disturb(&mut self) {
        *self = Calm::new(self.clock);
    }

    /// Looking is most of probe's own CPU time, so it slows down as time passes that does not count: once Claude has
    /// settled, and while it works or waits for a CPU.
    pub fn next_sample(&self) -> Instant {
        let uncounted = (self.sampled - self.disturbed).saturating_sub(self.asleep);
        self.sampled + (uncounted / 2).clamp(if self.rested() { 2 * TICK } else { TICK }, 6 * TICK)
    }

    /// Each question costs more than the one before it, so it is asked only when it matters.
    /// `finishing` says whether another thread of Claude's, or a hook command, is still at work.
    pub fn sample(
        &mut self,
        claude_runnable: impl FnOnce() -> bool,
        processes: impl FnOnce() -> Vec<Process>,
        finishing: impl FnOnce(&[Process]) -> bool,
    ) {
        let now = (self.clock)();
        // A late sample says nothing of the time that it skipped.
        let elapsed = (now - std::mem::replace(&mut self.sampled, now)).min(2 * TICK);
        if self.settled.is_some() || claude_runnable() {
            return;
        }
        let processes = processes();
        if self.children_busy < CHILD_ALLOWANCE && processes.iter().any(|process| process.life == Life::Runnable) {
            self.children_busy += elapsed;
            return;
        }
        self.asleep += elapsed;
        if self.asleep >= WINDOW && !finishing(&processes) {
            self.settled = Some(now);
        }
    }

    /// Whether Claude has gone back to sleep since the last change, and so has read its input.
    pub fn rested(&self) -> bool {
        self.asleep >= 2 * TICK
    }

    pub fn settled_for(&self) -> Option<Duration> {
        self.settled.map(|since| (self.clock)() - since)
    }

    pub fn lasts(&self) -> bool {
        self.settled_for().is_some_and(|rest| rest >= LASTING)
    }

    /// True once for each calm that lasts.
    pub fn has_just_lasted(&mut self) -> bool {
        self.lasts() && !std::mem::replace(&mut self.lasted, true)
    }

    pub fn settled(&self) -> bool {
        self.settled.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    thread_local!(static NOW: Cell<Instant> = Cell::new(Instant::now()));

    #[derive(Clone, Copy, PartialEq)]
    enum AtWork {
        Nobody,
        Claude,
        Child,
        Hook,
    }

    fn calm() -> Calm {
        Calm::new(|| NOW.get())
    }

    /// Returns whether it has settled after that many samples, each `apart` milliseconds after the last.
    fn pass(calm: &mut Calm, samples: usize, apart: u64, at_work: AtWork) -> bool {
        let life = if at_work == AtWork::Child { Life::Runnable } else { Life::Asleep };
        let child = Process { pid: 2, parent: 1, name: "tool".to_owned(), life, started: String::new() };
        for _ in 0..samples {
            NOW.set(NOW.get() + Duration::from_millis(apart));
            calm.sample(|| at_work == AtWork::Claude, || vec![child.clone()], |_| at_work == AtWork::Hook);
        }
        calm.settled()
    }

    #[test]
    fn it_rests_after_50_ms_asleep_settles_after_250_and_starts_over_when_disturbed() {
        let mut calm = calm();
        for _ in 0..2 {
            assert!(!pass(&mut calm, 1, 25, AtWork::Nobody) && !calm.rested());
            assert!(!pass(&mut calm, 1, 25, AtWork::Nobody) && calm.rested());
            assert!(!pass(&mut calm, 7, 25, AtWork::Nobody));
            assert!(pass(&mut calm, 1, 25, AtWork::Nobody));
            assert!(pass(&mut calm, 3, 100, AtWork::Claude));
            assert_eq!(calm.settled_for(), Some(Duration::from_millis(300)));
            assert!(!calm.has_just_lasted());
            pass(&mut calm, 1, 450, AtWork::Nobody);
            assert_eq!([calm.has_just_lasted(), calm.has_just_lasted()], [true, false]);
            calm.disturb();
        }
    }

    #[test]
    fn time_that_claude_spends_waiting_for_a_cpu_never_counts() {
        let mut calm = calm();
        assert!(!pass(&mut calm, 1000, 25, AtWork::Claude) && !calm.rested());
        assert!(!pass(&mut calm, 9, 25, AtWork::Nobody));
    }

    #[test]
    fn a_late_sample_counts_for_50_ms_at_most() {
        let mut calm = calm();
        assert!(!pass(&mut calm, 4, 10_000, AtWork::Nobody));
        assert!(pass(&mut calm, 1, 10_000, AtWork::Nobody));
    }

    #[test]
    fn a_child_that_computes_holds_it_up_for_5_s() {
        let mut calm = calm();
        assert!(!pass(&mut calm, 200 + 9, 25, AtWork::Child));
        assert!(pass(&mut calm, 1, 25, AtWork::Child));
    }

    #[test]
    fn a_hook_holds_it_up_until_it_ends() {
        let mut calm = calm();
        assert!(!pass(&mut calm, 1000, 25, AtWork::Hook));
        assert!(pass(&mut calm, 1, 25, AtWork::Nobody));
    }

    #[test]
    fn looking_when_it_says_so_wastes_none_of_the_window() {
        let (mut calm, start) = (calm(), NOW.get());
        while !calm.settled() {
            let apart = (calm.next_sample() - NOW.get()).as_millis();
            pass(&mut calm, 1, apart.try_into().unwrap(), AtWork::Nobody);
        }
        assert_eq!(NOW.get() - start, WINDOW);
    }

    #[test]
    fn looking_slows_down_while_nothing_changes() {
        let mut calm = calm();
        assert_eq!(calm.next_sample() - NOW.get(), Duration::from_millis(25));
        pass(&mut calm, 1, 10_000, AtWork::Nobody);
        assert_eq!(calm.next_sample() - NOW.get(), Duration::from_millis(150));
    }
}
