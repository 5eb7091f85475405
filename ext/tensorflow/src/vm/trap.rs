//! Tells a `trap` handler from the code that it cut into.

use magnus::rb_sys::{protect, AsRawValue};
use magnus::value::Lazy;
use magnus::{Error, Mutex, Ruby};
use rb_sys::VALUE;

static PROBE: Lazy<Mutex> = Lazy::new(|ruby| ruby.mutex_new());

/// Whether the caller is inside a handler. Ruby shows this only by refusing to lock.
pub fn is_running(ruby: &Ruby) -> Result<bool, Error> {
    extern "C" fn do_nothing(nil: VALUE) -> VALUE {
        nil
    }

    if ruby.thread_current().as_raw() != ruby.thread_main().as_raw() {
        return Ok(false);
    }
    let (probe, nil) = (ruby.get_inner(&PROBE).as_raw(), ruby.qnil().as_raw());
    // SAFETY: we hold the GVL, `probe` is a Mutex, and the call is protected.
    match protect(|| unsafe { rb_sys::rb_mutex_synchronize(probe, Some(do_nothing), nil) }) {
        Ok(_) => Ok(false),
        Err(refusal) if refusal.is_kind_of(ruby.exception_thread_error()) => Ok(true),
        Err(other) => Err(other),
    }
}
