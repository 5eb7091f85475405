//! Holds `fork` back until the threads that Ruby does not know of are asleep.
//!
//! A pool's threads start after the call that made the pool has returned, and take a global lock as they do.
//! Forking just then left that lock held in the child for good.

use std::fs;
use std::time::{Duration, Instant};

use super::gvl::fork_is_waiting;

/// Some other library's thread may simply be busy.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn watch() {
    // SAFETY: the handler runs in the parent before the fork, where anything goes.
    unsafe { libc::pthread_atfork(Some(wait_for_quiet), None, None) };
}

extern "C" fn wait_for_quiet() {
    let started = Instant::now();
    // Twice, as one thread may wake another behind the scan.
    while fork_is_waiting() && (others_are_busy() || others_are_busy()) && started.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// False where there is no /proc.
fn others_are_busy() -> bool {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let states = threads.filter_map(|thread| {
        let stat = fs::read(thread.path().join("stat")).ok()?;
        stat.get(stat.iter().rposition(|&byte| byte == b')')? + 2).copied()
    });
    states.filter(|state| matches!(state, b'R' | b'D')).count() > 1
}
