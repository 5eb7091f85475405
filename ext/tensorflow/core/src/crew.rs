//! Threads that help a caller with short pieces of work.
//!
//! A piece may take a tenth of a millisecond, and waking a thread half of that. So helpers stay
//! awake for a while, and no one waits for a helper that is late.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, RwLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// It gets the number of its thread.
type Work<'a> = &'a (dyn Fn(usize) + Sync);

pub struct Crew {
    /// With the caller's.
    threads: usize,
    /// Started for the first piece of work.
    helpers: OnceLock<Vec<JoinHandle<()>>>,
    board: Arc<Board>,
}

#[derive(Default)]
struct Board {
    /// A helper holds the lock while it works.
    work: RwLock<Option<Work<'static>>>,
    /// Goes up with each piece of news.
    round: AtomicUsize,
    is_dismissed: AtomicBool,
    /// How long a helper waits for more work before it sleeps.
    stay_awake: Duration,
}

/// Tasks that no thread has taken yet. It has cache lines of its own.
#[repr(align(128))]
struct Stretch {
    next: AtomicUsize,
    end: usize,
}

/// Takes the work off the board when it is dropped, even in a panic.
struct Posted<'a>(&'a Board);

impl Crew {
    pub fn new(threads: usize, stay_awake: Duration) -> Self {
        Self {
            threads,
            helpers: OnceLock::new(),
            board: Arc::new(Board {
                stay_awake,
                ..Board::default()
            }),
        }
    }

    /// Calls `task` once with each number below `count`.
    ///
    /// Neighbouring tasks use neighbouring memory. So each thread first goes through a stretch of its
    /// own, and only then helps with the others'.
    pub fn share(&self, count: usize, task: impl Fn(usize) + Sync) {
        let threads = 1 + self.helpers.get_or_init(|| self.start()).len();
        if threads == 1 {
            return (0..count).for_each(task);
        }
        let stretches = Vec::from_iter(
            (0..threads).map(|stretch| Stretch::new(even_part(0..count, threads, stretch))),
        );
        self.all_call(&|thread| {
            for stretch in stretches[thread..].iter().chain(&stretches[..thread]) {
                while let Some(number) = stretch.take() {
                    task(number);
                }
            }
        });
    }

    /// Calls `work` here, and on each helper that comes in time. Returns once all those calls have.
    fn all_call(&self, work: Work) {
        let _posted = Posted(&self.board);
        // SAFETY: `Posted` takes it back before we return, when no helper is in it any more.
        let lent = unsafe { std::mem::transmute::<Work, Work<'static>>(work) };
        self.board.set_work(Some(lent));
        self.announce();
        work(0);
    }

    /// Where the system has no more threads to give, fewer do the work.
    fn start(&self) -> Vec<JoinHandle<()>> {
        let start_one = |number| {
            let board = Arc::clone(&self.board);
            thread::Builder::new()
                .spawn(move || board.help(number))
                .ok()
        };
        (1..self.threads).map_while(start_one).collect()
    }

    fn announce(&self) {
        self.board.round.fetch_add(1, SeqCst);
        for helper in self.helpers.get().into_iter().flatten() {
            helper.thread().unpark();
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.board.is_dismissed.store(true, SeqCst);
        self.announce();
        for helper in self.helpers.take().into_iter().flatten() {
            let _ = helper.join();
        }
    }
}

/// One of `parts` pieces, whose lengths differ by at most 1.
pub fn even_part(whole: Range<usize>, parts: usize, index: usize) -> Range<usize> {
    let edge = |index| whole.start + whole.len() * index / parts;
    edge(index)..edge(index + 1)
}

impl Stretch {
    fn new(tasks: Range<usize>) -> Self {
        Self {
            next: tasks.start.into(),
            end: tasks.end,
        }
    }

    fn take(&self) -> Option<usize> {
        Some(self.next.fetch_add(1, SeqCst)).filter(|&number| number < self.end)
    }
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        self.0.set_work(None);
    }
}

impl Board {
    /// Does not sleep on the lock, as the helpers are then within a task of their end.
    fn set_work(&self, work: Option<Work<'static>>) {
        loop {
            if let Ok(mut place) = self.work.try_write() {
                return *place = work;
            }
            thread::yield_now();
        }
    }

    fn help(&self, number: usize) {
        let mut seen = 0;
        while !self.is_dismissed.load(SeqCst) {
            seen = self.wait_for_round_after(seen);
            if let Ok(Some(work)) = self.work.read().as_deref() {
                work(number);
            }
        }
    }

    /// Yields, so that other threads can have the core for the work in between.
    fn wait_for_round_after(&self, seen: usize) -> usize {
        let started = Instant::now();
        loop {
            let round = self.round.load(SeqCst);
            if round != seen {
                return round;
            }
            match started.elapsed() < self.stay_awake {
                true => thread::yield_now(),
                false => thread::park(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::testing::for_each_seed;

    const STAY_AWAKE: Duration = Duration::from_micros(200);

    #[test]
    fn each_task_runs_once_and_is_over_when_share_returns() {
        let crews = [1, 2, 5].map(|threads| Crew::new(threads, STAY_AWAKE));
        for_each_seed(|random| {
            let calls = Vec::from_iter((0..random.usize(..40)).map(|_| AtomicUsize::new(0)));
            crews[random.usize(..3)].share(calls.len(), |number| {
                thread::yield_now();
                calls[number].fetch_add(1, SeqCst);
            });
            assert!(calls.iter().all(|count| count.load(SeqCst) == 1));
        });
    }

    #[test]
    fn helpers_that_have_gone_to_sleep_come_back() {
        let crew = Crew::new(3, STAY_AWAKE);
        let all_three = Barrier::new(3);
        for _ in 0..3 {
            let leaders = AtomicUsize::new(0);
            crew.share(3, |_| {
                leaders.fetch_add(all_three.wait().is_leader().into(), SeqCst);
            });
            assert_eq!(leaders.into_inner(), 1);
            thread::sleep(10 * STAY_AWAKE);
        }
    }
}
