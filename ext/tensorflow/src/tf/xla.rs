//! XLA's compiler has one thread pool for good, so it hangs in any descendant of a process that has used it.
//! There, functions run uncompiled.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::error::{Error, Result};
use crate::lineage::generation;

pub const MUST_COMPILE: &CStr = c"_XlaMustCompile";
/// That attr as a serialised map entry, set to true.
const REQUEST: &[u8] = b"\x0a\x0f_XlaMustCompile\x12\x02\x28\x01";
/// A node of the op that JAX exports, which has no uncompiled form.
const COMPILED_MODULE: &[u8] = b"\x12\x0dXlaCallModule";

static OWNER: AtomicU32 = AtomicU32::new(0);

/// Whether this process may compile. Asking makes it the owner if there is none.
pub fn claim() -> bool {
    OWNER.compare_exchange(0, generation(), Relaxed, Relaxed).map_or_else(|owner| owner == generation(), |_| true)
}

/// Turns each request in a serialised graph or function off, if this process may not compile.
pub fn withdraw_requests(definition: &mut [u8]) -> Result<()> {
    if memchr::memmem::find(definition, COMPILED_MODULE).is_some() && !claim() {
        let message = "this model runs only through XLA, which a parent process has used; load it only after the fork";
        return Err(Error::Status(tensorflow::Code::FailedPrecondition, message.into()));
    }
    let requests: Vec<_> = memchr::memmem::find_iter(definition, REQUEST).collect();
    if !requests.is_empty() && !claim() {
        requests.into_iter().for_each(|start| definition[start + REQUEST.len() - 1] = 0);
    }
    Ok(())
}
