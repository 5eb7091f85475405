//! The first compilation in a process prints an INFO line that no setting turns off.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::Result;

static PRINTED: AtomicBool = AtomicBool::new(false);

/// Runs a trivial compilation with stderr sent to /dev/null, once. The caller should keep its other
/// threads from writing meanwhile.
pub fn silence(compile: impl FnOnce() -> Result<()>) -> Result<()> {
    if PRINTED.swap(true, Relaxed) {
        return Ok(());
    }
    let Ok(stderr) = std::io::stderr().as_fd().try_clone_to_owned() else {
        return Ok(());
    };
    let Ok(nowhere) = File::create("/dev/null") else {
        return Ok(());
    };
    // SAFETY: both descriptors are open.
    let redirect = |to: i32| unsafe { libc::dup2(to, libc::STDERR_FILENO) };
    redirect(nowhere.as_raw_fd());
    let result = compile();
    redirect(stderr.as_raw_fd());
    result
}
