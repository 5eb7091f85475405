//! Ops that change a tensor's shape, or make a tensor of a given one.

use super::arguments::axis_in;
use super::layout::{common_shape, rearrange, repeat, Rearrangement};
use super::{small_count, small_output, Arguments};
use crate::host::HostTensor;
use crate::tf::dtype::DType;
use crate::tf::shape::Dims;

fn with_shape(tensor: &HostTensor, dims: &[i64]) -> Option<HostTensor> {
    let fits = small_count(dims)? == tensor.element_count();
    fits.then(|| tensor.view(0, dims).ok())?
}

pub fn reshape(arguments: &Arguments) -> Option<HostTensor> {
    let tensor = arguments.inputs[0];
    let mut dims = arguments.vector(1)?;
    if let Some(open) = dims.iter().position(|&dim| dim == -1) {
        dims[open] = 1;
        dims[open] = (tensor.element_count() / small_count(&dims)?) as i64;
    }
    with_shape(tensor, &dims)
}

pub fn expand_dims(arguments: &Arguments) -> Option<HostTensor> {
    let tensor = arguments.inputs[0];
    let mut dims = Dims::from_slice(tensor.dims());
    dims.insert(axis_in(arguments.scalar(1)?, dims.len() + 1)?, 1);
    with_shape(tensor, &dims)
}

pub fn squeeze(arguments: &Arguments) -> Option<HostTensor> {
    let tensor = arguments.inputs[0];
    let named = arguments.attr("squeeze_dims")?.items().iter();
    let named = named.map(|axis| axis_in(axis.as_int()?, tensor.dims().len()));
    let named: Vec<_> = named.collect::<Option<_>>()?;
    let mut dims = Dims::new();
    for (axis, &dim) in tensor.dims().iter().enumerate() {
        let is_dropped = named.contains(&axis) || (named.is_empty() && dim == 1);
        if !is_dropped {
            dims.push(dim);
        }
    }
    // Dropping an axis of another size than 1 loses elements, so the shape does not fit.
    with_shape(tensor, &dims)
}

pub fn transpose(arguments: &Arguments) -> Option<HostTensor> {
    let tensor = arguments.inputs[0];
    let rank = tensor.dims().len();
    let order = arguments.vector(1)?;
    let is_permutation = order.len() == rank && (0..rank as i64).all(|axis| order.contains(&axis));
    if !is_permutation {
        return None;
    }
    let order = Vec::from_iter(order.iter().map(|&axis| axis as usize));
    let dims: Dims = order.iter().map(|&axis| tensor.dims()[axis]).collect();
    rearrange(tensor, Rearrangement::Transpose(&order), &dims)
}

pub fn broadcast_to(arguments: &Arguments) -> Option<HostTensor> {
    let tensor = arguments.inputs[0];
    let dims = arguments.vector(1)?;
    if common_shape(tensor.dims(), &dims)? != dims {
        return None;
    }
    rearrange(tensor, Rearrangement::Broadcast, &dims)
}

pub fn fill(arguments: &Arguments) -> Option<HostTensor> {
    let value = arguments.inputs[1];
    let dims = arguments.vector(0)?;
    value.dims().is_empty().then(|| repeat(value, &dims))?
}

pub fn shape(arguments: &Arguments) -> Option<HostTensor> {
    let dims = arguments.inputs[0].dims();
    index_tensor(dims, arguments.dtype("out_type")?, &[dims.len() as i64])
}

/// Of int32 or int64. The rounding of a range of floats is TensorFlow's own.
pub fn range(arguments: &Arguments) -> Option<HostTensor> {
    let start = arguments.scalar(0)?;
    let step = arguments.scalar(2)?;
    // The kernel would overflow on a longer span.
    let span = i32::try_from(arguments.scalar(1)?.checked_sub(start)?).ok()?;
    if i64::from(span.signum()) != step.signum() || step == 0 {
        return None;
    }
    let count = u64::from(span.unsigned_abs()).div_ceil(step.unsigned_abs()) as i64;
    small_count(&[count])?;
    let values = Vec::from_iter((0..count).map(|index| start + index * step));
    index_tensor(&values, arguments.inputs[0].dtype(), &[count])
}

/// An int32 or an int64 tensor of these values, if they fit.
pub fn index_tensor(values: &[i64], dtype: DType, dims: &[i64]) -> Option<HostTensor> {
    match dtype {
        DType::INT64 => {
            let mut output = small_output(dtype, dims)?;
            output.extend_from_slice(values);
            Some(output.finish())
        }
        DType::INT32 => {
            let mut output = small_output(dtype, dims)?;
            let count = output.extend_while(values, |value| i32::try_from(value).ok());
            (count == values.len()).then(|| output.finish())
        }
        _ => None,
    }
}
