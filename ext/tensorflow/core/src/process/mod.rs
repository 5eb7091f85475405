//! How native state survives a fork.
//!
//! A child inherits all memory but only one thread. So whatever owns threads, or counts on them, is
//! of no use there, and must be leaked: deleting it would wait for threads that are gone.
//!
//! - An object that is tied to its process notes the `Generation` that made it.
//! - A global that each process needs afresh is a `ProcessLocal`.
//! - `fork_gate` holds a fork back until no thread is inside a library.
//! - `gpu_drivers` lets a child exit after its parent has used a GPU.

pub mod fork_gate;
pub(crate) mod gpu_drivers;
mod local;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::Once;

pub use self::local::ProcessLocal;

static GENERATION: AtomicU32 = AtomicU32::new(1);

/// Installs the extension's only fork handlers. Call it before anything else in this crate.
pub fn watch_forks() {
    static INSTALLED: Once = Once::new();

    extern "C" fn before_fork() {
        fork_gate::wait_for_other_threads();
        gpu_drivers::before_fork();
    }

    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Relaxed);
    }

    INSTALLED.call_once(|| {
        // SAFETY: the first handler runs in the parent, where anything is allowed. The other only
        // changes an atomic, which is safe in a forked child.
        unsafe { libc::pthread_atfork(Some(before_fork), None, Some(in_child)) };
    });
}

/// Tells a process from each of its ancestors, without a system call. Siblings share a generation,
/// but never see each other's memory.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Generation(u32);

impl Generation {
    #[inline]
    pub fn current() -> Self {
        Self(GENERATION.load(Relaxed))
    }

    /// Whether it is an ancestor's.
    #[inline]
    pub fn is_inherited(self) -> bool {
        self != Self::current()
    }

    /// 1 in the process that loaded the extension, and one more after each fork.
    pub fn number(self) -> u32 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::in_child;

    #[test]
    fn each_fork_counts_once_however_often_the_handlers_were_asked_for() {
        watch_forks();
        watch_forks();
        let parent = Generation::current();
        let describe = || [Generation::current().number(), parent.is_inherited().into()];
        // SAFETY: the children only read an atomic.
        let descendants = unsafe { in_child(|| [describe(), in_child(describe)]) };
        assert_eq!(descendants, [[2, 1], [3, 1]]);
        assert_eq!(describe(), [1, 0]);
    }
}
