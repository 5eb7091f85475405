//! `Native::Function`: a traced function, which `op` takes in place of an op's name.

use std::sync::Arc;

use magnus::{method, prelude::*, RModule, Ruby};
use tensorflow_core::tf::function;

use crate::vm::memory::ReportedMemory;

/// A rough native size, so that the garbage collector finds abandoned functions in time.
const FUNCTION_BYTES: usize = 256 << 10;

#[magnus::wrap(class = "TensorFlow::Native::Function", free_immediately)]
pub struct Function {
    pub inner: Arc<function::Function>,
    _memory: ReportedMemory,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Function>(ruby, native, "Function")?;
    class.define_method("name", method!(Function::name, 0))
}

impl Function {
    pub fn new(ruby: &Ruby, inner: Arc<function::Function>, graph_bytes: usize) -> Self {
        Self {
            inner,
            _memory: ReportedMemory::new(ruby, FUNCTION_BYTES + graph_bytes),
        }
    }

    fn name(&self) -> String {
        self.inner.signature.name.clone()
    }
}
