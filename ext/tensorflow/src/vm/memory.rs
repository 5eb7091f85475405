//! Tells Ruby's garbage collector about memory that it did not allocate.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use magnus::Ruby;

/// Less than the object that holds them takes anyway.
const NEGLIGIBLE_BYTES: usize = 32;
const CHECK_EVERY_BYTES: usize = 1 << 20;

static UNCHECKED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Bytes that count towards the next collection until this is dropped. Keep it inside a Ruby
/// object.
#[derive(Default)]
pub struct ReportedMemory(AtomicUsize);

impl ReportedMemory {
    pub fn new(ruby: &Ruby, bytes: usize) -> Self {
        let memory = Self::default();
        memory.add(ruby, bytes);
        memory
    }

    /// May run the garbage collector.
    pub fn add(&self, ruby: &Ruby, bytes: usize) {
        if bytes <= NEGLIGIBLE_BYTES {
            return;
        }
        // The GVL orders all of these, so plain loads and stores do.
        self.0.store(self.bytes() + bytes, Relaxed);
        ruby.gc_adjust_memory_usage(bytes as isize);
        let unchecked = UNCHECKED_BYTES.load(Relaxed) + bytes;
        if unchecked < CHECK_EVERY_BYTES {
            UNCHECKED_BYTES.store(unchecked, Relaxed);
        } else {
            UNCHECKED_BYTES.store(0, Relaxed);
            // SAFETY: we hold the GVL. Ruby weighs reported bytes only in its own malloc, which a
            // loop that makes nothing but tensors never calls.
            unsafe { rb_sys::ruby_xfree(rb_sys::ruby_xmalloc(1)) }
        }
    }

    pub fn bytes(&self) -> usize {
        self.0.load(Relaxed)
    }
}

impl Drop for ReportedMemory {
    fn drop(&mut self) {
        if self.bytes() > 0 {
            // SAFETY: a decrease is an atomic subtraction, and never starts a collection.
            unsafe { rb_sys::rb_gc_adjust_memory_usage(-(self.bytes() as isize) as _) }
        }
    }
}
