//! Tells a forked child from its ancestors, without a system call.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static GENERATION: AtomicU32 = AtomicU32::new(1);

pub fn watch() {
    extern "C" fn advance() {
        GENERATION.fetch_add(1, Relaxed);
    }
    // SAFETY: the handler only stores to an atomic, which is safe in a forked child.
    unsafe { libc::pthread_atfork(None, None, Some(advance)) };
}

/// Differs between a process and each of its ancestors. What an ancestor made must be leaked here,
/// because deleting it waits for threads that did not survive the fork.
pub fn generation() -> u32 {
    GENERATION.load(Relaxed)
}
