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

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;
    use crate::testing::in_child;

    #[test]
    fn it_keeps_the_first_value_until_another_is_set() {
        let local = ProcessLocal::empty();
        assert_eq!(local.get(), None);
        let first = local.get_or_init(|| 1);
        assert_eq!(local.get_or_init(|| 2), &1);
        local.set(3);
        assert_eq!((first, local.get()), (&1, Some(&3)));
    }

    #[test]
    fn threads_that_race_all_get_one_value() {
        const THREADS: usize = 4;
        let (local, barrier) = (&ProcessLocal::empty(), &Barrier::new(THREADS));
        let race = |own| {
            // No thread stores its value before all have found it empty.
            *local.get_or_init(|| {
                barrier.wait();
                own
            })
        };
        let seen = thread::scope(|scope| {
            let threads = [1, 2, 3, 4].map(|own| scope.spawn(move || race(own)));
            threads.map(|thread| thread.join().unwrap())
        });
        assert_eq!(seen, [*local.get().unwrap(); THREADS]);
    }

    #[test]
    fn each_descendant_starts_empty_and_the_parent_keeps_its_value() {
        let local = ProcessLocal::empty();
        local.set(1);
        // SAFETY: the cell takes no lock.
        let seen = unsafe {
            in_child(|| {
                let child = *local.get_or_init(|| 2);
                let grandchild = in_child(|| *local.get_or_init(|| 3));
                [child, grandchild]
            })
        };
        assert_eq!(seen, [2, 3]);
        assert_eq!(local.get(), Some(&1));
    }
}
