//! Reads and assigns a small variable in host memory.
//!
//! That lasts until any other op gets the variable's handle. From then on a function or a dataset
//! may use it at any time, so the value moves into TensorFlow for good.

use std::cell::RefCell;

use super::arithmetic::float;
use super::elementwise::binary;
use super::number::by_dtype;
use super::{may_run, on_host, small_count, Arguments, Outcome};
use crate::eager::EagerTensor;
use crate::host::HostTensor;
use crate::tf::call::Call;
use crate::tf::dtype::DType;
use crate::tf::execute::Options;

#[derive(Clone, Copy)]
pub enum VariableOp {
    Read,
    Assign,
    Add,
    Subtract,
}

impl VariableOp {
    pub fn named(op: &str) -> Option<Self> {
        match op {
            "ReadVariableOp" => Some(Self::Read),
            "AssignVariableOp" => Some(Self::Assign),
            "AssignAddVariableOp" => Some(Self::Add),
            "AssignSubVariableOp" => Some(Self::Subtract),
            _ => None,
        }
    }
}

/// Where a variable's value is.
pub struct VariableValue(RefCell<Place>);

enum Place {
    /// It will have this dtype.
    Unassigned(DType),
    Host(HostTensor),
    TensorFlow,
}

impl VariableValue {
    pub fn unassigned(dtype: DType) -> Self {
        Self(RefCell::new(Place::Unassigned(dtype)))
    }

    pub fn in_tensorflow() -> Self {
        Self(RefCell::new(Place::TensorFlow))
    }

    /// `None` if TensorFlow must run it. `operand` is the input after the handle.
    pub fn run(
        &self,
        call: &Call,
        operand: Option<&EagerTensor>,
        options: Options,
    ) -> Option<Outcome> {
        let op = call.signature.variable_op.filter(|_| may_run(options))?;
        let wanted = call.attr(call.signature.attr_index("dtype")?)?.as_type()?;
        let mut place = self.0.borrow_mut();
        let assigned = match (op, &*place) {
            (VariableOp::Read, Place::Host(value)) if value.dtype() == wanted => {
                return Some(Outcome::Tensor(value.clone()));
            }
            (VariableOp::Assign, Place::Unassigned(dtype)) if *dtype == wanted => {
                small(operand?)?.clone()
            }
            (_, Place::Host(value)) if are_alike(value, operand?) => {
                updated(op, call, value, small(operand?)?)?
            }
            _ => return None,
        };
        *place = Place::Host(assigned);
        Some(Outcome::Nothing)
    }

    /// Whether the value is on the host, and has the dtype and the shape of `other`.
    pub fn is_like(&self, other: &EagerTensor) -> bool {
        matches!(&*self.0.borrow(), Place::Host(value) if are_alike(value, other))
    }

    /// Gives a value on the host to `assign`. If that fails, the value stays.
    #[inline]
    pub fn hand_over<E>(&self, assign: impl FnOnce(&HostTensor) -> Result<(), E>) -> Result<(), E> {
        let mut place = self.0.borrow_mut();
        if let Place::Host(value) = &*place {
            assign(value)?;
        }
        *place = Place::TensorFlow;
        Ok(())
    }
}

fn are_alike(value: &HostTensor, other: &EagerTensor) -> bool {
    value.dtype() == other.dtype() && value.dims() == other.dims()
}

fn small(tensor: &EagerTensor) -> Option<&HostTensor> {
    small_count(tensor.dims())?;
    on_host(tensor).filter(|host| !host.dtype().is_quantized())
}

fn updated(
    op: VariableOp,
    call: &Call,
    value: &HostTensor,
    operand: &HostTensor,
) -> Option<HostTensor> {
    let inputs = [value, operand];
    let arguments = &Arguments::new(call, &inputs)?;
    match op {
        VariableOp::Read => None,
        VariableOp::Assign => Some(operand.clone()),
        VariableOp::Add => by_dtype!(value.dtype(), T,
            floats => binary::<T, _>(arguments, float::add),
            signed => binary::<T, _>(arguments, |x, y| Some(x.wrapping_add(y)))),
        VariableOp::Subtract => by_dtype!(value.dtype(), T,
            floats => binary::<T, _>(arguments, float::subtract),
            signed => binary::<T, _>(arguments, |x, y| Some(x.wrapping_sub(y)))),
    }
}
