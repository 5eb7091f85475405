//! Holds a fork back while other threads are inside a library. A lock that one of them held would
//! stay held in the child for good.
//!
//! The forking thread calls `begin_fork`, waits until `is_idle`, forks, and calls `end_fork`.

use std::fs;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::ProcessLocal;

/// Some other library's thread may simply be busy.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_micros(200);

#[derive(Default)]
struct Counts {
    running_calls: AtomicUsize,
    waiting_forks: AtomicUsize,
}

static COUNTS: ProcessLocal<Counts> = ProcessLocal::empty();
static HAS_LIBRARY_THREADS: AtomicBool = AtomicBool::new(false);

fn counts() -> &'static Counts {
    COUNTS.get_or_init(Counts::default)
}

/// A call into a library, which a fork waits for until this is dropped.
pub struct RunningCall(&'static Counts);

impl RunningCall {
    pub fn start() -> Self {
        let counts = counts();
        counts.running_calls.fetch_add(1, SeqCst);
        Self(counts)
    }
}

impl Drop for RunningCall {
    fn drop(&mut self) {
        self.0.running_calls.fetch_sub(1, SeqCst);
    }
}

pub fn is_idle() -> bool {
    counts().running_calls.load(SeqCst) == 0
}

pub fn fork_is_waiting() -> bool {
    COUNTS
        .get()
        .is_some_and(|counts| counts.waiting_forks.load(SeqCst) > 0)
}

pub fn begin_fork() {
    counts().waiting_forks.fetch_add(1, SeqCst);
}

/// Does nothing in the child, whose count starts at 0.
pub fn end_fork() {
    let _ = counts()
        .waiting_forks
        .fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
}

/// Says that a library with thread pools of its own is loaded.
pub(crate) fn expect_library_threads() {
    HAS_LIBRARY_THREADS.store(true, SeqCst);
}

/// Runs just before the fork. A pool's threads start after the call that made the pool has
/// returned, and take a global lock as they do. So an idle gate is not enough: they must be asleep.
pub(super) fn wait_for_other_threads() {
    if !HAS_LIBRARY_THREADS.load(SeqCst) || !fork_is_waiting() {
        return;
    }
    let started = Instant::now();
    while started.elapsed() < LONGEST_WAIT {
        // Look twice, as one thread may wake another that the first look has passed.
        if (0..2).all(|_| busy_threads() <= 1) {
            return;
        }
        std::thread::sleep(POLL);
    }
}

/// Counts the calling thread too. 0 where there is no /proc.
fn busy_threads() -> usize {
    let Ok(threads) = fs::read_dir("/proc/self/task") else {
        return 0;
    };
    threads
        .flatten()
        .filter_map(|thread| fs::read(thread.path().join("stat")).ok())
        .filter(|stat| is_busy(stat))
        .count()
}

/// A stat line reads "ID (NAME) STATE ...", and the name may hold anything.
fn is_busy(stat: &[u8]) -> bool {
    const RUNNING: u8 = b'R';
    const WAITING_FOR_DISK: u8 = b'D';
    let Some(name_end) = stat.iter().rposition(|&byte| byte == b')') else {
        return false;
    };
    matches!(stat.get(name_end + 2), Some(&(RUNNING | WAITING_FOR_DISK)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::in_child;

    /// The tests' threads share the counts, so each test takes a process of its own.
    fn alone<const N: usize>(work: impl FnOnce() -> [bool; N]) -> [bool; N]
    where
        [u8; N]: bytemuck::Pod,
    {
        // SAFETY: the gate takes no lock.
        unsafe { in_child(|| work().map(u8::from)) }.map(|byte| byte == 1)
    }

    #[test]
    fn it_is_idle_once_the_last_call_has_ended() {
        let idle = alone(|| {
            let at_first = is_idle();
            let (first, second) = (RunningCall::start(), RunningCall::start());
            drop(first);
            let with_one_left = is_idle();
            drop(second);
            [at_first, with_one_left, is_idle()]
        });
        assert_eq!(idle, [true, false, true]);
    }

    #[test]
    fn a_fork_is_waiting_until_the_last_one_has_ended() {
        let waiting = alone(|| {
            let at_first = fork_is_waiting();
            begin_fork();
            begin_fork();
            end_fork();
            let with_one_left = fork_is_waiting();
            end_fork();
            [at_first, with_one_left, fork_is_waiting()]
        });
        assert_eq!(waiting, [false, true, false]);
    }

    #[test]
    fn a_child_inherits_neither_calls_nor_forks() {
        let is_clear = || is_idle() && !fork_is_waiting();
        let clear = alone(|| {
            let inherited_call = RunningCall::start();
            begin_fork();
            alone(|| {
                let at_first = is_clear();
                // Ending the parent's must not take the child's counts below 0.
                drop(inherited_call);
                end_fork();
                [at_first, is_clear()]
            })
        });
        assert_eq!(clear, [true, true]);
    }

    #[test]
    fn a_threads_name_cannot_pass_for_its_state() {
        assert!(is_busy(b"7 (ruby) R 1 2"));
        assert!(is_busy(b"7 (a) S (b) D 1 2"));
        assert!(!is_busy(b"7 (a) R (b) S 1 2"));
        assert!(!is_busy(b"7 (cut short)"));
        assert!(!is_busy(b""));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn the_calling_thread_counts_as_busy() {
        assert_eq!(alone(|| [busy_threads() == 1]), [true]);
    }
}
