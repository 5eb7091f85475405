//! Kernels use up to 240 KB of stack and the compilers more, which a Fiber may not have left.

use std::cell::RefCell;

use corosensei::stack::DefaultStack;
use tensorflow::Code;

use crate::error::{Error, Result};

/// Only the pages that get touched are resident.
const STACK_BYTES: usize = 8 << 20;

thread_local! {
    static STACK: RefCell<Option<DefaultStack>> = const { RefCell::new(None) };
}

/// Runs `work`, which must not touch Ruby or come here again, on this thread's spare stack.
#[inline]
pub fn on_large_stack<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let exhausted = |error: std::io::Error| Error::Status(Code::ResourceExhausted, error.to_string());
    STACK.with_borrow_mut(|stack| match stack {
        Some(stack) => corosensei::on_stack(stack, work),
        empty => corosensei::on_stack(empty.insert(DefaultStack::new(STACK_BYTES).map_err(exhausted)?), work),
    })
}
