//! Our delegate's part in a compilation for the GPU: one turn before the GPU's, and one after.

use super::fixed_sizes::FixedSizes;
use super::{not_for_gpu, Task};
use crate::error::Error;
use crate::lite::outline::Outline;
use crate::lite::schema::builtin::DELEGATE;
use crate::lite::tflite::Context;

pub struct Setup {
    task: Task,
    /// From the first turn on.
    fixed_sizes: Option<FixedSizes>,
    has_ops: bool,
}

impl Setup {
    pub fn new(task: Task) -> Self {
        Self {
            task,
            fixed_sizes: None,
            has_ops: false,
        }
    }

    /// Takes a turn, if this subgraph is the task's. Gives whether it worked.
    ///
    /// # Safety
    /// `context` must be that subgraph's, and lent to our delegate. The CPU must have accepted the
    /// task's shapes.
    pub unsafe fn visit(
        &mut self,
        outline: &Outline,
        subgraph: usize,
        context: *mut Context,
    ) -> bool {
        let signature = &outline.signatures[self.task.signature];
        if signature.subgraph != subgraph {
            return true;
        }
        if self.fixed_sizes.is_some() {
            let mut kernels = Context::plan(context).into_iter().map(|(_, kernel)| kernel);
            self.has_ops = kernels.any(|kernel| (*kernel).builtin_code == DELEGATE);
            return true;
        }
        self.fixed_sizes = Some(FixedSizes::install(context));
        let mut inputs = signature.inputs.iter().zip(&self.task.shapes);
        inputs.all(|(slot, shape)| {
            Context::tensors(context)[slot.tensor].has_shape(shape)
                || Context::resize(context, slot.tensor, shape)
        })
    }

    /// Whether the GPU has taken any op.
    pub fn has_ops(&self) -> bool {
        self.has_ops
    }

    pub fn explain_failure(&mut self) -> Error {
        let obstacle = self.fixed_sizes.as_mut().and_then(FixedSizes::obstacle);
        obstacle.unwrap_or_else(|| not_for_gpu("the accelerator cannot compile it"))
    }
}
