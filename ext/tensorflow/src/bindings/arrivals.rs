//! `Native::Arrivals`: the gradients that have reached each tensor so far in a backward pass.

use std::cell::RefCell;

use magnus::value::Opaque;
use magnus::{
    function, gc, method, prelude::*, DataTypeFunctions, RArray, RModule, Ruby, TypedData, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tensor::Tensor;
use crate::error::{invalid, Result};
use crate::vm::arrays::{item, items, short_array};
use crate::vm::values::{wrapped, Wrapped};

/// By the tensors' serials. Marking borrows it, so nothing may call Ruby while it is being changed.
#[derive(TypedData)]
#[magnus(class = "TensorFlow::Native::Arrivals", free_immediately, mark)]
pub struct Arrivals(RefCell<FxHashMap<u64, Arrived>>);

#[derive(Default)]
struct Arrived {
    role: Role,
    gradients: SmallVec<[Opaque<Value>; 1]>,
}

/// What becomes of a tensor's gradient when the pass reaches the op that made the tensor.
#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    /// It flows on, and is dropped so that its memory can go.
    #[default]
    Between,
    /// It flows on, and stays.
    Source,
    /// It only stays.
    Stop,
}

impl DataTypeFunctions for Arrivals {
    fn mark(&self, marker: &gc::Marker) {
        for arrived in self.0.borrow().values() {
            arrived.gradients.iter().for_each(|&own| marker.mark(own));
        }
    }
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Arrivals>(ruby, native, "Arrivals")?;
    class.define_singleton_method("new", function!(Arrivals::new, 2))?;
    class.define_method("add", method!(Arrivals::add, 3))?;
    class.define_method("take", method!(Arrivals::take, 1))?;
    class.define_method("totals", method!(Arrivals::totals, 1))
}

impl Arrivals {
    fn new(sources: RArray, stops: RArray) -> Result<Self> {
        let mut all = FxHashMap::<u64, Arrived>::default();
        for (tensors, role) in [(sources, Role::Source), (stops, Role::Stop)] {
            for tensor in items(tensors) {
                all.entry(serial(tensor)?).or_default().role = role;
            }
        }
        Ok(Self(RefCell::new(all)))
    }

    /// Gives each wanted tensor the gradient at its index, if there is one.
    fn add(this: Wrapped<Self>, tensors: RArray, gradients: RArray, wanted: RArray) -> Result<()> {
        for (index, tensor) in items(tensors).enumerate() {
            let truthy = |list| item(list, index).filter(|value| value.to_bool());
            if let Some(gradient) = truthy(wanted).and(truthy(gradients)) {
                let mut all = this.0.borrow_mut();
                let arrived = all.entry(serial(tensor)?).or_default();
                arrived.gradients.push(gradient.into());
            }
        }
        Ok(())
    }

    /// What flows on from each of an op's outputs, or nil if nothing does from any. The block sums
    /// an Array of several gradients.
    fn take(ruby: &Ruby, this: Wrapped<Self>, outputs: RArray) -> Result<Option<RArray>> {
        let gradients = ruby.ary_new();
        for output in items(outputs) {
            gradients.push(this.take_one(ruby, serial(output)?)?)?;
        }
        let has_any = items(gradients).any(|gradient| !gradient.is_nil());
        Ok(has_any.then_some(gradients))
    }

    /// The gradient of each tensor, or nil where none has come. The block is as for `take`.
    fn totals(ruby: &Ruby, this: Wrapped<Self>, tensors: RArray) -> Result<RArray> {
        let gradients = ruby.ary_new();
        for tensor in items(tensors) {
            gradients.push(this.total(ruby, serial(tensor)?)?)?;
        }
        Ok(gradients)
    }

    fn take_one(&self, ruby: &Ruby, serial: u64) -> Result<Option<Value>> {
        let role = self.0.borrow().get(&serial).map(|arrived| arrived.role);
        if role == Some(Role::Stop) {
            return Ok(None);
        }
        let total = self.total(ruby, serial)?;
        if role == Some(Role::Between) {
            self.0.borrow_mut().remove(&serial);
        }
        Ok(total)
    }

    /// A sum takes the place of its parts.
    fn total(&self, ruby: &Ruby, serial: u64) -> Result<Option<Value>> {
        let parts = match self.0.borrow().get(&serial).map(|own| &own.gradients[..]) {
            None | Some([]) => return Ok(None),
            Some(&[only]) => return Ok(Some(ruby.get_inner(only))),
            Some(parts) => short_array(ruby, parts.iter().map(|&part| ruby.get_inner(part))),
        };
        let sum: Value = ruby.yield_value(parts)?;
        self.0.borrow_mut().entry(serial).or_default().gradients = [sum.into()].into();
        Ok(Some(sum))
    }
}

fn serial(tensor: Value) -> Result<u64> {
    let serial = wrapped(&tensor).map(Tensor::serial);
    serial.ok_or_else(|| invalid!("expected a tensor"))
}
