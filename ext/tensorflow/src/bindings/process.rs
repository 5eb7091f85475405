//! Tells processes apart, and a `trap` handler from other code. Lets Ruby's `fork` wait for the
//! calls that other threads are making. None of it needs the library.

use magnus::{function, prelude::*, RModule};
use tensorflow_core::process::{fork_gate, Generation};

use crate::vm::trap;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("process_generation", function!(generation, 0))?;
    native.define_singleton_method("in_trap?", function!(trap::is_running, 0))?;
    native.define_singleton_method("begin_fork", function!(fork_gate::begin_fork, 0))?;
    native.define_singleton_method("end_fork", function!(fork_gate::end_fork, 0))?;
    native.define_singleton_method("fork_waiting?", function!(fork_gate::fork_is_waiting, 0))?;
    native.define_singleton_method("idle?", function!(fork_gate::is_idle, 0))
}

fn generation() -> u32 {
    Generation::current().number()
}
