//! The first compilation in a process prints an INFO line that no setting turns off, so it runs with stderr shut.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static PRINTED: AtomicBool = AtomicBool::new(false);

/// While this holds, callers should keep their other threads from writing to stderr.
pub fn is_pending() -> bool {
    !PRINTED.load(Relaxed)
}

pub(super) fn without<T, E>(compile: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let streams = is_pending().then(|| (std::io::stderr().as_fd().try_clone_to_owned(), File::create("/dev/null")));
    let Some((Ok(stderr), Ok(nowhere))) = streams else { return compile() };
    // SAFETY: both descriptors are open.
    let redirect = |to: i32| unsafe { libc::dup2(to, libc::STDERR_FILENO) };
    redirect(nowhere.as_raw_fd());
    let result = compile();
    redirect(stderr.as_raw_fd());
    PRINTED.store(result.is_ok(), Relaxed);
    result
}
