//! Frees small tensors one at a time, as new ones are made.
//!
//! Ruby sweeps thousands at once, which overflows malloc's per-thread cache and costs a fifth of a
//! small op.

use std::sync::Mutex;

use tensorflow_core::tf::handle::Handle;

const CAPACITY: usize = 4096;
const SMALL_BYTES: usize = 256;

// Only a thread that holds the GVL takes the lock.
static WAITING: Mutex<Vec<Handle>> = Mutex::new(Vec::new());

/// Frees it at once, unless it is small and there is room to keep it.
pub fn free_later(handle: Handle) {
    if !handle.dtype().is_plain() || handle.byte_size() > SMALL_BYTES {
        return;
    }
    let Ok(mut waiting) = WAITING.try_lock() else {
        return;
    };
    if waiting.len() < CAPACITY {
        waiting.push(handle);
    }
}

#[inline]
pub fn free_one() {
    if let Ok(mut waiting) = WAITING.try_lock() {
        waiting.pop();
    }
}
