//! Lets a second thread do half of a large op, while such ops follow one another closely.
//!
//! Waking a thread takes about as long as one of these ops. So it pays only in a loop, where the
//! thread can stay awake, and an op that comes by itself is not shared. An op has the same halves
//! either way, so its result never depends on who computed them.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::crew::Crew;
use crate::process::ProcessLocal;
use crate::tf::context::{pool_sizes, usable_cores};

/// A loop over fewer elements is over before half of it could be handed on.
pub const MIN_SHARED_ELEMENTS: usize = 1 << 15;
/// A longer gap ends a streak of ops, and sends the thread to sleep.
const LONGEST_GAP: Duration = Duration::from_millis(1);
const STREAK_BEFORE_SHARING: usize = 16;

/// As `pool_sizes` takes it.
static THREADS: AtomicI32 = AtomicI32::new(0);
static STREAK: ProcessLocal<Mutex<Streak>> = ProcessLocal::empty();

/// The ops that have come since the last long gap.
struct Streak {
    ops: usize,
    last_end: Instant,
    crew: Crew,
}

/// How many threads the user lets an op have. These ops use two at most.
pub fn set_threads(threads: i32) {
    THREADS.store(threads, Relaxed);
    if let Some(streak) = STREAK.get() {
        *lock(streak) = Streak::new(allowed_threads());
    }
}

fn allowed_threads() -> usize {
    let (within_ops, _) = pool_sizes(THREADS.load(Relaxed));
    within_ops.min(usable_cores()).clamp(1, 2) as usize
}

/// Calls `task` with each half, and returns its results in their order.
pub fn with_both<Half: Send, Answer: Send>(
    halves: [Half; 2],
    task: &(dyn Fn(Half) -> Answer + Sync),
) -> [Answer; 2] {
    let halves = halves.map(|half| Mutex::new(Some(half)));
    let answers = [Mutex::new(None), Mutex::new(None)];
    run_both(&|index| {
        let half = lock(&halves[index]).take();
        *lock(&answers[index]) = half.map(task);
    });
    answers.map(|answer| lock(&answer).take().expect("the task did not panic"))
}

fn run_both(task: &(dyn Fn(usize) + Sync)) {
    let streak = STREAK.get_or_init(|| Mutex::new(Streak::new(allowed_threads())));
    match streak.try_lock() {
        Ok(mut streak) => streak.run_both(task),
        // Another thread's op has the crew.
        Err(_) => (0..2).for_each(task),
    }
}

impl Streak {
    fn new(threads: usize) -> Self {
        Self {
            ops: 0,
            last_end: Instant::now(),
            crew: Crew::new(threads, LONGEST_GAP),
        }
    }

    fn run_both(&mut self, task: &(dyn Fn(usize) + Sync)) {
        if self.last_end.elapsed() > LONGEST_GAP {
            self.ops = 0;
        }
        if self.ops < STREAK_BEFORE_SHARING {
            self.ops += 1;
            (0..2).for_each(task);
        } else {
            self.crew.share(2, task);
        }
        self.last_end = Instant::now();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::thread;

    use super::*;

    /// Each half is slow enough for a thread that is woken to come in time.
    fn is_shared(streak: &mut Streak) -> bool {
        let caller = thread::current().id();
        let was_helped = AtomicBool::new(false);
        streak.run_both(&|_| {
            was_helped.fetch_or(thread::current().id() != caller, Relaxed);
            thread::sleep(LONGEST_GAP);
        });
        was_helped.into_inner()
    }

    #[test]
    fn only_a_streak_is_shared_and_a_gap_ends_it() {
        let mut streak = Streak::new(2);
        for _ in 0..2 {
            assert!(!(0..STREAK_BEFORE_SHARING).any(|_| is_shared(&mut streak)));
            assert!((0..10_000).any(|_| is_shared(&mut streak)));
            thread::sleep(2 * LONGEST_GAP);
        }
    }

    #[test]
    fn one_thread_shares_nothing() {
        let mut streak = Streak::new(1);
        assert!(!(0..3 * STREAK_BEFORE_SHARING).any(|_| is_shared(&mut streak)));
    }

    #[test]
    fn callers_on_several_threads_each_get_their_own_answers_in_order() {
        let call_often = |caller: usize| {
            for round in 0..1000 {
                let answers = with_both([caller, round], &|half| half + 1);
                assert_eq!(answers, [caller + 1, round + 1]);
            }
        };
        thread::scope(|scope| {
            for caller in 0..3 {
                scope.spawn(move || call_often(caller));
            }
        });
    }
}
