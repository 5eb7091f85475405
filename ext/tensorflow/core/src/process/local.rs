//! A global that is empty again in a forked child.

use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use super::Generation;

/// It takes no lock, which a fork could leave held. No stored value is ever dropped.
pub struct ProcessLocal<T> {
    /// Null, or a leaked box.
    entry: AtomicPtr<(Generation, T)>,
}

impl<T: Send + Sync + 'static> ProcessLocal<T> {
    pub const fn empty() -> Self {
        Self {
            entry: AtomicPtr::new(null_mut()),
        }
    }

    /// What this process has stored.
    #[inline]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: the pointer is null or a leaked box, which nothing writes to.
        let (generation, value) = unsafe { self.entry.load(Acquire).as_ref()? };
        (!generation.is_inherited()).then_some(value)
    }

    pub fn set(&self, value: T) {
        self.entry.store(Self::leak(value), Release);
    }

    /// Threads that race here may each call `make`, but all get the same value.
    #[inline]
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &'static T {
        match self.get() {
            Some(value) => value,
            None => self.init(make()),
        }
    }

    #[cold]
    fn init(&self, value: T) -> &'static T {
        let own = Self::leak(value);
        loop {
            let seen = self.entry.load(Acquire);
            if let Some(stored) = self.get() {
                return stored;
            }
            // If this fails, another thread came first, and the next round returns its value.
            let _ = self.entry.compare_exchange(seen, own, AcqRel, Acquire);
        }
    }

    fn leak(value: T) -> *mut (Generation, T) {
        Box::into_raw(Box::new((Generation::current(), value)))
    }
}
