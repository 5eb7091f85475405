//! Lets a second thread do half of a large op, in a loop that spends much of its time on them.
//!
//! Waking a thread takes about as long as one of these ops. So it pays only in a loop, where the
//! thread can stay awake, and an op that comes by itself is not shared. An op has the same halves
//! either way, so its result never depends on who computed them.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::crew::Crew;
use crate::locking::lock;
use crate::process::ProcessLocal;
use crate::tf::context::{pool_sizes, usable_cores};

/// A loop over fewer elements is over before half of it could be handed on.
pub const MIN_SHARED_ELEMENTS: usize = 1 << 15;
const STAY_AWAKE: Duration = Duration::from_millis(1);
/// Staying awake keeps a core busy. An op is worth gaps of this many times its own length.
const GAP_PER_WORK: u32 = 5;
/// It takes several ops to earn this.
const CREDIT_FOR_SHARING: Duration = Duration::from_millis(2);
const MAX_CREDIT: Duration = Duration::from_millis(4);

/// As `pool_sizes` takes it.
static THREADS: AtomicI32 = AtomicI32::new(0);
static SHARER: ProcessLocal<Mutex<Sharer>> = ProcessLocal::empty();

struct Sharer {
    /// What the recent ops were worth, less the gaps between them.
    credit: Duration,
    last_end: Instant,
    crew: Crew,
}

/// How many threads the user lets an op have. These ops use two at most.
pub fn set_threads(threads: i32) {
    THREADS.store(threads, Relaxed);
    if let Some(sharer) = SHARER.get() {
        *lock(sharer) = Sharer::new(allowed_threads());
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
    let sharer = SHARER.get_or_init(|| Mutex::new(Sharer::new(allowed_threads())));
    match sharer.try_lock() {
        Ok(mut sharer) => sharer.run_both(task),
        // Another thread's op has the crew.
        Err(_) => (0..2).for_each(task),
    }
}

impl Sharer {
    fn new(threads: usize) -> Self {
        Self {
            credit: Duration::ZERO,
            last_end: Instant::now(),
            crew: Crew::new(threads, STAY_AWAKE),
        }
    }

    fn run_both(&mut self, task: &(dyn Fn(usize) + Sync)) {
        let start = Instant::now();
        match self.spend(start - self.last_end) {
            true => self.crew.share(2, task),
            false => (0..2).for_each(task),
        }
        self.last_end = Instant::now();
        self.earn(self.last_end - start);
    }

    /// Returns whether enough is left to share the op after that gap.
    fn spend(&mut self, gap: Duration) -> bool {
        self.credit = self.credit.saturating_sub(gap);
        self.credit >= CREDIT_FOR_SHARING
    }

    fn earn(&mut self, work: Duration) {
        self.credit = MAX_CREDIT.min(self.credit + work * GAP_PER_WORK);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::thread;

    use super::*;

    /// Each half is slow enough for a thread that is woken to come in time.
    fn is_shared(sharer: &mut Sharer) -> bool {
        let caller = thread::current().id();
        let was_helped = AtomicBool::new(false);
        sharer.run_both(&|_| {
            was_helped.fetch_or(thread::current().id() != caller, Relaxed);
            thread::sleep(STAY_AWAKE);
        });
        was_helped.into_inner()
    }

    /// Whether each op of a loop is shared. The times are in microseconds.
    fn shared_in_loop(sharer: &mut Sharer, work: u64, gap: u64) -> [bool; 100] {
        [(); 100].map(|()| {
            let is_shared = sharer.spend(Duration::from_micros(gap));
            sharer.earn(Duration::from_micros(work));
            is_shared
        })
    }

    #[test]
    fn a_busy_loop_is_shared_after_a_while_and_one_that_mostly_waits_never() {
        let sharer = &mut Sharer::new(2);
        assert_eq!(shared_in_loop(sharer, 30, 500), [false; 100]);
        let busy = shared_in_loop(sharer, 30, 50);
        assert!(!busy[..10].contains(&true) && !busy[30..].contains(&false));
        assert!(!shared_in_loop(sharer, 30, 500)[10..].contains(&true));
    }

    #[test]
    fn the_second_thread_takes_part_only_if_there_may_be_one() {
        let (one, two) = (&mut Sharer::new(1), &mut Sharer::new(2));
        assert!(!(0..20).any(|_| is_shared(one)));
        assert!((0..10_000).any(|_| is_shared(two)));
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
