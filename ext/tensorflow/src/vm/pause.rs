//! Holds back calls of traced functions, so that a save or a restore falls between training steps.
//!
//! A lock in Ruby would not do: a `trap` handler could start a save while its own thread held it.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use magnus::{Error, Ruby};
use tensorflow_core::process::ProcessLocal;

use super::gvl::without_gvl;

const POLL: Duration = Duration::from_micros(200);

#[derive(Default)]
struct Calls {
    paused: AtomicBool,
    running: AtomicUsize,
}

static CALLS: ProcessLocal<Calls> = ProcessLocal::empty();

thread_local! {
    /// The thread that has paused the others may still call functions itself.
    static HAS_PAUSED_OTHERS: Cell<bool> = const { Cell::new(false) };
}

fn calls() -> &'static Calls {
    CALLS.get_or_init(Calls::default)
}

/// As `without_gvl`, once no other thread has paused such calls. The wait can be interrupted.
pub fn when_not_paused<T: Send>(
    ruby: &Ruby,
    mut work: impl FnMut() -> T + Send,
) -> Result<T, Error> {
    loop {
        let result = without_gvl(ruby, || {
            let calls = calls();
            // Count first and then look, so that `pause` either sees this call or is seen by it.
            calls.running.fetch_add(1, SeqCst);
            let may_run = !calls.paused.load(SeqCst) || HAS_PAUSED_OTHERS.get();
            let result = may_run.then(&mut work);
            calls.running.fetch_sub(1, SeqCst);
            result
        })?;
        match result {
            Some(result) => return Ok(result),
            None => ruby.thread_sleep(POLL)?,
        }
    }
}

/// For a caller that then reads its variables without letting go of the GVL.
pub fn wait_while_paused(ruby: &Ruby) -> Result<(), Error> {
    while calls().paused.load(SeqCst) && !HAS_PAUSED_OTHERS.get() {
        ruby.thread_sleep(POLL)?;
    }
    Ok(())
}

/// Returns once the running calls have ended. One thread at a time may pause, and must `resume`.
pub fn pause(ruby: &Ruby) -> Result<(), Error> {
    calls().paused.store(true, SeqCst);
    HAS_PAUSED_OTHERS.set(true);
    while calls().running.load(SeqCst) > 0 {
        ruby.thread_sleep(POLL)?;
    }
    Ok(())
}

pub fn resume() {
    HAS_PAUSED_OTHERS.set(false);
    calls().paused.store(false, SeqCst);
}
