//! The jobs that run no session of a search, shared among those who judge or shrink a miss.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Jobs {
    free: AtomicUsize,
    shares: AtomicUsize,
}

/// It grows as sessions end and as other shares are dropped.
pub struct Share<'a>(&'a Jobs);

impl Jobs {
    pub fn new(jobs: usize) -> Jobs {
        Jobs { free: jobs.into(), shares: 0.into() }
    }

    pub fn hold_one<R>(&self, work: impl FnOnce() -> R) -> R {
        self.free.fetch_sub(1, Relaxed);
        let result = work();
        self.free.fetch_add(1, Relaxed);
        result
    }

    pub fn share(&self) -> Share<'_> {
        self.shares.fetch_add(1, Relaxed);
        Share(self)
    }
}

impl Share<'_> {
    /// How many runs it may have at once, for now.
    pub fn jobs(&self) -> usize {
        (self.0.free.load(Relaxed) / self.0.shares.load(Relaxed)).max(1)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.0.shares.fetch_sub(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_of_the_jobs_that_no_session_holds_and_at_least_one() {
        let jobs = Jobs::new(4);
        let (first, second) = (jobs.share(), jobs.share());
        assert_eq!(first.jobs(), 2);
        assert_eq!(jobs.hold_one(|| jobs.hold_one(|| jobs.hold_one(|| first.jobs()))), 1);
        drop(second);
        assert_eq!((jobs.hold_one(|| first.jobs()), first.jobs()), (3, 4));
    }
}
