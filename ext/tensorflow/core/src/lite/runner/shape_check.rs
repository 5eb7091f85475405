//! Has LiteRT's built-in kernels judge a set of input shapes, before the fast ones get it.
//!
//! The fast kernels (XNNPACK) take shapes on trust. Given an image that is smaller than a window,
//! or two matrices that do not fit, they read outside their tensors. The built-in ones work out
//! each size as they are prepared, which costs no weights and no run. They cannot see past an op
//! that sizes its result while it runs.

use std::collections::HashSet;
use std::sync::Arc;

use super::Runner;
use crate::error::{invalid, Result};
use crate::lite::model::Model;
use crate::lite::outline::Slot;

const MAX_REMEMBERED: usize = 4096;

pub(super) type Shapes = Vec<Vec<i64>>;

pub(super) struct ShapeCheck {
    model: Arc<Model>,
    /// Each has a signature's index.
    passed: HashSet<(usize, Shapes)>,
}

impl ShapeCheck {
    /// `None` for a model with a custom op, which only the fast kernels may know.
    pub fn of(model: &Arc<Model>) -> Option<Self> {
        model.outline.custom_ops.is_empty().then(|| Self {
            model: Arc::clone(model),
            passed: HashSet::new(),
        })
    }

    pub fn check(&mut self, index: usize, shapes: Shapes) -> Result<()> {
        let outline = &self.model.outline;
        let signature = &outline.signatures[index];
        let products = &outline.subgraphs[signature.subgraph].trusting_outputs;
        let mut inputs = signature.inputs.iter().zip(&shapes);
        if products.is_empty() || inputs.all(|(slot, shape)| is_fixed_at(slot, shape)) {
            return Ok(());
        }
        let key = (index, shapes);
        if self.passed.contains(&key) {
            return Ok(());
        }

        let mut judge = Runner::around(self.model.compile_built_in()?, &self.model, None);
        judge.resize_inputs(index, key.1.iter().map(Vec::as_slice))?;
        let tensors = judge.tensors(signature.subgraph)?;
        let is_empty = |&tensor: &usize| tensors[tensor].dims().iter().any(|&size| size < 1);
        if products.iter().any(is_empty) {
            return Err(invalid!(
                "inputs of shapes {:?} are too small for the model's convolutions or pools",
                key.1
            ));
        }

        if self.passed.len() == MAX_REMEMBERED {
            self.passed.clear();
        }
        self.passed.insert(key);
        Ok(())
    }
}

/// Whether the model was made for this shape alone.
fn is_fixed_at(slot: &Slot, shape: &[i64]) -> bool {
    let declared = slot.shape_signature.as_ref().unwrap_or(&slot.shape);
    let declared = declared.iter().map(|&size| i64::from(size));
    declared.eq(shape.iter().copied())
}
