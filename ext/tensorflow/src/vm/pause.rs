//! Holds back the calls of traced functions, so that a save or a restore comes between two training steps.
//!
//! A lock in Ruby would not do: a `trap` handler could start a save while its own thread held it.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use magnus::{Error, Ruby};

use super::gvl::without_gvl;

const POLL: Duration = Duration::from_micros(200);

static PAUSED: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IS_PAUSER: Cell<bool> = const { Cell::new(false) };
}

/// As `without_gvl`, once no other thread has paused such calls. The wait can be interrupted.
pub fn unless_paused<T>(ruby: &Ruby, mut work: impl FnMut() -> T) -> Result<T, Error> {
    loop {
        let result = without_gvl(ruby, || {
            RUNNING.fetch_add(1, SeqCst);
            let result = (!PAUSED.load(SeqCst) || IS_PAUSER.get()).then(&mut work);
            RUNNING.fetch_sub(1, SeqCst);
            result
        })?;
        match result {
            Some(result) => return Ok(result),
            None => ruby.thread_sleep(POLL)?,
        }
    }
}

/// Returns once the running calls have ended. One thread at a time may pause, and must then `resume`.
pub fn pause(ruby: &Ruby) -> Result<(), Error> {
    PAUSED.store(true, SeqCst);
    IS_PAUSER.set(true);
    while RUNNING.load(SeqCst) > 0 {
        ruby.thread_sleep(POLL)?;
    }
    Ok(())
}

pub fn resume() {
    IS_PAUSER.set(false);
    PAUSED.store(false, SeqCst);
}

/// The threads that were running them are gone in a forked child.
pub fn forget_running() {
    RUNNING.store(0, SeqCst);
}
