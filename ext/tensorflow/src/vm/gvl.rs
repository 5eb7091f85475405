//! Releases the GVL, and keeps count of the calls running without it so that `fork` can wait for them.

use std::ffi::c_void;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use magnus::{Error, Ruby};

static RUNNING: AtomicUsize = AtomicUsize::new(0);
static FORKS_WAITING: AtomicUsize = AtomicUsize::new(0);

/// Runs `work`, which must not touch Ruby, while other Ruby threads run.
///
/// While a fork is waiting, the GVL is kept instead, so that the count can only fall.
pub fn without_gvl<T>(ruby: &Ruby, work: impl FnOnce() -> T) -> Result<T, Error> {
    let (mut work, mut result) = (Some(work), None);
    loop {
        if let Some(work) = work.take_if(|_| fork_is_waiting()) {
            return Ok(work());
        }
        RUNNING.fetch_add(1, SeqCst);
        release_around(|| {
            result = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
            RUNNING.fetch_sub(1, SeqCst);
        });
        if let Some(result) = result {
            return Ok(result.unwrap_or_else(|panic| resume_unwind(panic)));
        }
        // A pending interrupt kept the work from starting.
        RUNNING.fetch_sub(1, SeqCst);
        ruby.thread_check_ints()?;
    }
}

fn release_around<F: FnMut()>(mut work: F) {
    unsafe extern "C" fn call<F: FnMut()>(work: *mut c_void) -> *mut c_void {
        (*work.cast::<F>())();
        null_mut()
    }
    // SAFETY: `work` outlives the call, and the `gvl2` form never raises, so no Rust frame is jumped over.
    unsafe { rb_sys::rb_thread_call_without_gvl2(Some(call::<F>), (&raw mut work).cast(), None, null_mut()) };
}

pub fn fork_is_waiting() -> bool {
    FORKS_WAITING.load(SeqCst) > 0
}

pub fn is_idle() -> bool {
    RUNNING.load(SeqCst) == 0
}

pub fn begin_fork() {
    FORKS_WAITING.fetch_add(1, SeqCst);
}

pub fn end_fork(in_child: bool) {
    if in_child {
        RUNNING.store(0, SeqCst);
        super::pause::forget_running();
        FORKS_WAITING.store(0, SeqCst);
    } else {
        FORKS_WAITING.fetch_sub(1, SeqCst);
    }
}
