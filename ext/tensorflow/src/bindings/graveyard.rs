//! Frees small tensors one at a time, as new ones are made.
//!
//! Ruby sweeps thousands at once, which overflows malloc's per-thread cache and costs a fifth of a small op.

use std::sync::Mutex;

use crate::tf::handle::Handle;

const CAPACITY: usize = 4096;
const SMALL_BYTES: usize = 256;

// Only a thread that holds the GVL takes it.
static WAITING: Mutex<Vec<Handle>> = Mutex::new(Vec::new());

pub fn bury(handle: Handle) {
    if handle.dtype().is_plain() && handle.byte_size() <= SMALL_BYTES {
        if let Some(mut waiting) = WAITING.try_lock().ok().filter(|waiting| waiting.len() < CAPACITY) {
            waiting.push(handle);
        }
    }
}

#[inline]
pub fn free_one() {
    drop(WAITING.try_lock().map(|mut waiting| waiting.pop()));
}
