//! Kernels use up to 240 KB of stack and the compilers more, which a Fiber may not have left.

use std::cell::RefCell;

use corosensei::stack::DefaultStack;

use crate::error::{Code, Error, Result};

/// Only the pages that get touched are resident.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static STACK: RefCell<Option<DefaultStack>> = const { RefCell::new(None) };
}

/// Runs `work` on this thread's spare stack. It panics if `work` comes here again.
///
/// It is private to this crate, because Ruby must not run there: its garbage collector scans only
/// the stacks that it knows.
#[inline]
pub(crate) fn on_large_stack<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    STACK.with_borrow_mut(|slot| {
        let stack = match slot {
            Some(stack) => stack,
            None => slot.insert(new_stack()?),
        };
        corosensei::on_stack(stack, work)
    })
}

/// Takes the spare stack away, for work that may pause on it. Meanwhile the thread gets another.
pub(crate) fn take() -> Result<DefaultStack> {
    STACK.take().map_or_else(new_stack, Ok)
}

pub(crate) fn put_back(stack: DefaultStack) {
    STACK.set(Some(stack));
}

fn new_stack() -> Result<DefaultStack> {
    DefaultStack::new(STACK_BYTES)
        .map_err(|error| Error::Status(Code::ResourceExhausted, error.to_string()))
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::panic::catch_unwind;
    use std::thread;

    use super::*;

    #[test]
    fn work_gets_more_stack_than_its_thread_has() {
        let use_a_megabyte = || Ok(black_box([1_u8; 1 << 20]).len());
        let small = thread::Builder::new().stack_size(64 << 10);
        let worker = small.spawn(move || on_large_stack(use_a_megabyte));
        assert_eq!(worker.unwrap().join().unwrap().unwrap(), 1 << 20);
    }

    #[test]
    fn the_stack_outlives_a_panic() {
        assert!(catch_unwind(|| on_large_stack::<()>(|| panic!("on purpose"))).is_err());
        assert_eq!(on_large_stack(|| Ok(1)).unwrap(), 1);
    }
}
