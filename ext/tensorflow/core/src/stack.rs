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

fn new_stack() -> Result<DefaultStack> {
    DefaultStack::new(STACK_BYTES)
        .map_err(|error| Error::Status(Code::ResourceExhausted, error.to_string()))
}
