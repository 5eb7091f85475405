//! Releases the GVL around a call into a library, which a fork then waits for.

use std::ffi::c_void;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::ptr::null_mut;

use magnus::{Error, Ruby};
use tensorflow_core::process::fork_gate::{fork_is_waiting, RunningCall};

/// Runs `work` while other Ruby threads run.
///
/// `Send` keeps Ruby's values out of it, and whatever relies on the GVL as its lock.
/// While a fork is waiting, the GVL is kept instead, so that the running calls can only get fewer.
pub fn without_gvl<T: Send>(ruby: &Ruby, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let mut work = Some(work);
    loop {
        if let Some(work) = work.take_if(|_| fork_is_waiting()) {
            return Ok(work());
        }
        // It starts under the GVL, so no fork slips in. It ends before the wait to get the GVL
        // back.
        let running = RunningCall::start();
        let mut outcome = None;
        release_around(|| {
            outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
            drop(running);
        });
        match outcome {
            Some(Ok(result)) => return Ok(result),
            Some(Err(panic)) => resume_unwind(panic),
            // A pending interrupt kept the work from starting.
            None => ruby.thread_check_ints()?,
        }
    }
}

/// Drops `work` without running it if an interrupt is pending.
fn release_around<F: FnOnce() + Send>(work: F) {
    /// # Safety
    /// `work` must point to an `Option<F>` that nothing else is using.
    unsafe extern "C" fn call<F: FnOnce()>(work: *mut c_void) -> *mut c_void {
        if let Some(work) = (*work.cast::<Option<F>>()).take() {
            work();
        }
        null_mut()
    }
    let mut work = Some(work);
    let argument = (&raw mut work).cast();
    // SAFETY: `work` outlives the call. The `gvl2` form never raises, so it skips no Rust frame.
    unsafe { rb_sys::rb_thread_call_without_gvl2(Some(call::<F>), argument, None, null_mut()) };
}
