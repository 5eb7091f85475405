//! Runs common ops on small tensors without TensorFlow, whose dispatch would cost more than the op.
//!
//! A kernel here gives TensorFlow's result, or declines with `None`. It declines whatever is large,
//! empty, invalid or not sure to come out the same, so every error is still TensorFlow's own.
//!
//! "The same" is bit for bit, but for what depends on the order of a reduction: the rounding of a
//! float sum, matrix product or softmax, and which of two zeros or NaNs is the extreme.

mod arguments;
mod arithmetic;
mod cast;
#[cfg(test)]
mod comparison_with_kernels;
mod definition;
#[allow(unsafe_code)]
mod elementwise;
mod joining;
mod layout;
mod matmul;
mod number;
mod reductions;
mod second_thread;
mod shaping;
mod slicing;
mod softmax;
mod table;
#[allow(unsafe_code)]
mod tiled_product;
mod variables;
#[allow(unsafe_code)]
pub(crate) mod vector_units;

use bytemuck::Pod;
use smallvec::SmallVec;

pub use self::arguments::Arguments;
use self::number::by_dtype;
pub use self::second_thread::set_threads;
pub use self::variables::{VariableOp, VariableValue};
use crate::eager::EagerTensor;
use crate::host::builder::NumberBuilder;
use crate::host::HostTensor;
use crate::tf::call::Call;
use crate::tf::context::Context;
use crate::tf::dtype::DType;
use crate::tf::execute::Options;
use crate::tf::registry::Signature;

/// The most elements that a kernel here reads or writes. docs/performance.md has the measurement.
const MAX_ELEMENTS: usize = 1 << 17;
/// Above this, some of TensorFlow's kernels refuse to broadcast.
const MAX_RANK: usize = 5;

/// By how many outputs the op has.
#[derive(Clone, Copy)]
pub enum Kernel {
    One(fn(&Arguments) -> Option<HostTensor>),
    Two(fn(&Arguments) -> Option<[HostTensor; 2]>),
}

impl Kernel {
    #[inline]
    fn run(self, arguments: &Arguments) -> Option<Outcome> {
        match self {
            Self::One(kernel) => kernel(arguments).map(Outcome::Tensor),
            Self::Two(kernel) => kernel(arguments).map(|pair| Outcome::Pair(Box::new(pair))),
        }
    }
}

/// What a call that ran on the host gives.
pub enum Outcome {
    Tensor(HostTensor),
    Pair(Box<[HostTensor; 2]>),
    /// An assignment has no output.
    Nothing,
}

pub fn kernel(op: &str) -> Option<Kernel> {
    table::find(op).map(|row| row.kernel)
}

/// The same signature as the library's, for use until that is loaded.
pub fn signature(op: &str) -> Option<Signature> {
    let row = table::find(op)?;
    Signature::new(&definition::parse(row.name, row.definition)).ok()
}

/// The op's result, or `None` if TensorFlow must run it.
#[inline]
pub fn run<'a>(
    call: &Call,
    inputs: impl Iterator<Item = &'a EagerTensor>,
    options: Options,
) -> Option<Outcome> {
    let kernel = call.signature.host_kernel.filter(|_| may_run(options))?;
    let mut hosts = SmallVec::<[_; 4]>::new();
    for input in inputs {
        hosts.push(on_host(input)?);
    }
    kernel.run(&Arguments::new(call, &hosts)?)
}

/// `tensor[index]` without a call, whose binding would take longer than the copy.
#[inline]
pub fn row(tensor: &EagerTensor, index: i64) -> Option<HostTensor> {
    if !may_run(Options::default()) {
        return None;
    }
    slicing::row(on_host(tensor)?, index)
}

/// The dot product of two vectors, for which TensorFlow needs a `MatMul` between three reshapes.
#[inline]
pub fn dot(a: &EagerTensor, b: &EagerTensor) -> Option<HostTensor> {
    if !may_run(Options::default()) || a.dtype() != b.dtype() {
        return None;
    }
    let (a, b) = (on_host(a)?, on_host(b)?);
    by_dtype!(a.dtype(), T, floats => matmul::dot::<T>(a, b))
}

/// Whether TensorFlow would be sure to choose this process's CPU.
#[inline]
fn may_run(options: Options) -> bool {
    options.device.is_none() && Context::current().is_none_or(Context::has_single_device)
}

#[inline]
fn on_host(tensor: &EagerTensor) -> Option<&HostTensor> {
    let is_remote = tensor.kernel_output().is_some_and(|own| own.is_remote());
    if is_remote || !tensor.dtype().is_plain() {
        return None;
    }
    tensor.kept_host().ok()
}

/// How many elements the shape has, unless that is none or too many.
#[inline]
fn small_count(dims: &[i64]) -> Option<usize> {
    let times = |count: usize, &dim: &i64| count.checked_mul(usize::try_from(dim).ok()?);
    let count = dims.iter().try_fold(1, times)?;
    ((1..=MAX_ELEMENTS).contains(&count) && dims.len() <= MAX_RANK).then_some(count)
}

/// A builder for a result, unless that is empty or too large.
#[inline]
fn small_output<T: Pod>(dtype: DType, dims: &[i64]) -> Option<NumberBuilder<T>> {
    small_count(dims)?;
    NumberBuilder::new(dtype, dims).ok()
}
