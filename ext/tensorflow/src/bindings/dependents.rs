//! `Native::Dependents`: some tensors, and all that has been computed from them.
//!
//! A tape asks it about every op, and backprop asks again. It knows tensors by their serials, so it
//! keeps none alive.

use std::cell::RefCell;

use magnus::{function, method, prelude::*, RArray, RModule, Ruby, Value};
use rustc_hash::FxHashSet;
use tensorflow_core::tf::dtype::DType;

use super::tensor::Tensor;
use super::types::dtype_symbol;
use crate::vm::arrays::{items, short_array};
use crate::vm::values::{wrapped, Wrapped};

#[derive(Default)]
#[magnus::wrap(
    class = "TensorFlow::Native::Dependents",
    free_immediately,
    wb_protected
)]
pub struct Dependents(RefCell<FxHashSet<u64>>);

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Dependents>(ruby, native, "Dependents")?;
    class.define_singleton_method("new", function!(Dependents::default, 0))?;
    class.define_singleton_method("dtypes", function!(dtypes, 0))?;
    class.define_method("add", method!(add, 1))?;
    class.define_method("include?", method!(includes, 1))?;
    class.define_method("follow", method!(follow, 2))?;
    class.define_method("clear", method!(clear, 0))?;
    class.define_method("among", method!(among, 1))
}

/// Those that a tensor must have to be held.
fn dtypes(ruby: &Ruby) -> RArray {
    let differentiable = DType::all().filter(|dtype| dtype.is_differentiable());
    ruby.ary_from_iter(differentiable.map(|dtype| dtype_symbol(ruby, dtype)))
}

impl Dependents {
    /// Leaves out a tensor that can have no gradient.
    fn add(&self, value: Value) {
        let tensor = wrapped::<Tensor>(&value);
        if let Some(tensor) = tensor.filter(|own| own.dtype().is_differentiable()) {
            self.0.borrow_mut().insert(tensor.serial());
        }
    }

    fn includes(&self, value: Value) -> bool {
        wrapped::<Tensor>(&value).is_some_and(|own| self.0.borrow().contains(&own.serial()))
    }

    /// Adds an op's outputs if one of its inputs is here. Returns whether one is.
    pub fn follow(&self, inputs: RArray, outputs: RArray) -> bool {
        let depends = items(inputs).any(|input| self.includes(input));
        if depends {
            items(outputs).for_each(|output| self.add(output));
        }
        depends
    }
}

fn add(dependents: Wrapped<Dependents>, tensor: Value) {
    dependents.add(tensor);
}

fn includes(dependents: Wrapped<Dependents>, tensor: Value) -> bool {
    dependents.includes(tensor)
}

fn follow(dependents: Wrapped<Dependents>, inputs: RArray, outputs: RArray) -> bool {
    dependents.follow(inputs, outputs)
}

fn clear(dependents: &Dependents) {
    dependents.0.borrow_mut().clear();
}

/// For each tensor, whether it is here.
fn among(ruby: &Ruby, dependents: Wrapped<Dependents>, tensors: RArray) -> RArray {
    let answer = |tensor| ruby.into_value(dependents.includes(tensor));
    short_array(ruby, items(tensors).map(answer))
}
