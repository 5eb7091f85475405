//! Ops that put several tensors together.

use super::arguments::axis_in;
use super::{small_output, Arguments};
use crate::host::HostTensor;
use crate::tf::shape::Dims;

pub fn pack(arguments: &Arguments) -> Option<HostTensor> {
    let parts = arguments.inputs;
    let mut dims = Dims::from_slice(parts.first()?.dims());
    if parts.iter().any(|part| part.dims() != &dims[..]) {
        return None;
    }
    let axis = axis_in(arguments.int("axis")?, dims.len() + 1)?;
    dims.insert(axis, parts.len() as i64);
    interleave(parts, &dims, axis)
}

pub fn concat(arguments: &Arguments) -> Option<HostTensor> {
    let (_, parts) = arguments.inputs.split_last()?;
    let mut dims = Dims::from_slice(parts.first()?.dims());
    let axis = axis_in(arguments.scalar(parts.len())?, dims.len())?;
    for part in &parts[1..] {
        let own = part.dims();
        let suits = own.len() == dims.len()
            && own[..axis] == dims[..axis]
            && own[axis + 1..] == dims[axis + 1..];
        if !suits {
            return None;
        }
        dims[axis] = dims[axis].checked_add(own[axis])?;
    }
    interleave(parts, &dims, axis)
}

/// For each position before `axis`, takes what each part has there.
fn interleave(parts: &[&HostTensor], dims: &[i64], axis: usize) -> Option<HostTensor> {
    let mut output = small_output::<u8>(parts[0].dtype(), dims)?;
    let positions = dims[..axis].iter().product::<i64>() as usize;
    for position in 0..positions {
        for part in parts {
            let length = part.bytes().len() / positions;
            output.extend_from_slice(&part.bytes()[position * length..][..length]);
        }
    }
    Some(output.finish())
}
