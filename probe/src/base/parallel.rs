use anyhow::Result;
use std::sync::Mutex;
use std::{num::NonZero, thread};

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Maps items on `jobs` threads, starting them in order. The first error stops further starts.
pub fn map<T: Send, R: Send>(
    jobs: usize,
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let items = items.into_iter().enumerate();
    let threads = items.size_hint().1.map_or(jobs, |most| most.min(jobs));
    let (queue, done) = (Mutex::new(Some(items)), Mutex::new(Vec::new()));
    let queue = || queue.lock().expect("no panic while it is held");
    let next = || queue().as_mut()?.next();
    let drain = || {
        while let Some((index, item)) = next() {
            let result = work(item).inspect_err(|_| *queue() = None);
            done.lock().expect("no panic while it is held").push((index, result));
        }
    };
    thread::scope(|scope| {
        // This thread is one of them, so a machine that gives no more only makes it slower.
        (1..threads).map_while(|_| thread::Builder::new().spawn_scoped(scope, drain).ok()).for_each(drop);
        drain();
    });
    let mut done = done.into_inner().expect("no panic while it is held");
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
