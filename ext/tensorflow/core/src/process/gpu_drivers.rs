//! Keeps a GPU driver's exit handlers from running in a forked child, where they would wait for
//! threads that are gone, or crash.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static USED_SINCE_LAST_FORK: AtomicBool = AtomicBool::new(false);

/// Says that a driver has run, and so may have added handlers.
pub(crate) fn note_use() {
    USED_SINCE_LAST_FORK.store(true, Relaxed);
}

/// The handler that is added last runs first, so ours is added as late as can be.
pub(super) fn before_fork() {
    if USED_SINCE_LAST_FORK.swap(false, Relaxed) {
        add_exit_handler();
    }
}

#[cfg(target_os = "linux")]
fn add_exit_handler() {
    use std::ffi::c_int;

    use super::Generation;

    extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, usize), argument: usize) -> c_int;
    }

    /// Ruby has run its own `at_exit` blocks and finalizers by now.
    extern "C" fn end_a_child(status: c_int, parent: usize) {
        if Generation::current().number() as usize != parent {
            // SAFETY: these are the last steps of `exit` itself.
            unsafe {
                libc::fflush(std::ptr::null_mut());
                libc::_exit(status);
            }
        }
    }

    // SAFETY: Ruby never unloads an extension, and glibc only hands the argument back.
    unsafe { on_exit(end_a_child, Generation::current().number() as usize) };
}

/// No GPU is used elsewhere.
#[cfg(not(target_os = "linux"))]
fn add_exit_handler() {}
