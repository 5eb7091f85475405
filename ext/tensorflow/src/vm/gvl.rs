//! Releases the GVL around a call into a library, which a fork then waits for.

use std::ffi::c_void;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use magnus::{Error, Ruby};
use tensorflow_core::process::fork_gate::{fork_is_waiting, RunningCall};

/// Runs `work` while other Ruby threads run.
///
/// `Send` keeps Ruby's values out of it, and whatever relies on the GVL as its lock.
/// While a fork is waiting, the GVL is kept instead, so that the running calls can only get fewer.
pub fn without_gvl<T: Send>(ruby: &Ruby, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    run_released(ruby, None, work)
}

/// As `without_gvl`, for work that can stop early. Its flag is set once this thread has an
/// interrupt to handle, which need not raise: a `trap` handler or `Thread#wakeup` sets it too.
pub fn until_interrupted<T: Send>(
    ruby: &Ruby,
    work: impl FnOnce(&AtomicBool) -> T + Send,
) -> Result<T, Error> {
    let interrupted = AtomicBool::new(false);
    run_released(ruby, Some(&interrupted), || work(&interrupted))
}

fn run_released<T: Send>(
    ruby: &Ruby,
    interrupted: Option<&AtomicBool>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Error> {
    let mut work = Some(work);
    loop {
        if let Some(work) = work.take_if(|_| fork_is_waiting()) {
            // Work that keeps the GVL must soon give the forking thread its turn.
            interrupted.inspect(|flag| flag.store(true, Relaxed));
            return Ok(work());
        }
        // It starts under the GVL, so no fork slips in. It ends before the wait to get the GVL
        // back.
        let running = RunningCall::start();
        let mut outcome = None;
        release_around(interrupted, || {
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
fn release_around<F: FnOnce() + Send>(interrupted: Option<&AtomicBool>, work: F) {
    /// # Safety
    /// `work` must point to an `Option<F>` that nothing else is using.
    unsafe extern "C" fn call<F: FnOnce()>(work: *mut c_void) -> *mut c_void {
        if let Some(work) = (*work.cast::<Option<F>>()).take() {
            work();
        }
        null_mut()
    }
    /// # Safety
    /// `flag` must point to an `AtomicBool`.
    unsafe extern "C" fn set(flag: *mut c_void) {
        (*flag.cast::<AtomicBool>()).store(true, Relaxed);
    }
    let (on_interrupt, flag): (rb_sys::rb_unblock_function_t, _) = match interrupted {
        Some(flag) => (Some(set), std::ptr::from_ref(flag).cast_mut().cast()),
        None => (None, null_mut()),
    };
    // `set` may run in a signal handler, which spares Ruby starting a thread to call it.
    let options = match interrupted {
        Some(_) => rb_sys::RB_NOGVL_INTR_FAIL | rb_sys::RB_NOGVL_UBF_ASYNC_SAFE,
        None => rb_sys::RB_NOGVL_INTR_FAIL,
    };
    let mut work = Some(work);
    let argument = (&raw mut work).cast();
    // SAFETY: `work` and the flag outlive the call. With `INTR_FAIL` it never raises, so it skips no
    // Rust frame.
    unsafe { rb_sys::rb_nogvl(Some(call::<F>), argument, on_interrupt, flag, options as _) };
}
