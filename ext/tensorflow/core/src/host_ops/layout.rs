//! Moves elements about without looking at them: broadcasts, transposes and strided slices.

use std::borrow::Cow;

use ndarray::{ArrayViewD, ArrayViewMutD, IxDyn, Slice};
use smallvec::SmallVec;

use super::{small_count, small_output};
use crate::host::HostTensor;
use crate::tf::shape::Dims;

pub enum Rearrangement<'a> {
    Broadcast,
    /// For each axis of the result, the axis that it was.
    Transpose(&'a [usize]),
    /// One for each axis.
    Slices(&'a [Slice]),
}

/// A copy in the new order, with the shape `dims`. That may differ by axes of size 1.
pub fn rearrange(source: &HostTensor, how: Rearrangement, dims: &[i64]) -> Option<HostTensor> {
    match source.dtype().size() {
        1 => copy::<1>(source, how, dims),
        2 => copy::<2>(source, how, dims),
        4 => copy::<4>(source, how, dims),
        8 => copy::<8>(source, how, dims),
        16 => copy::<16>(source, how, dims),
        _ => None,
    }
}

fn copy<const SIZE: usize>(
    source: &HostTensor,
    how: Rearrangement,
    dims: &[i64],
) -> Option<HostTensor> {
    let mut output = small_output::<u8>(source.dtype(), dims)?;
    let (elements, _) = source.bytes().as_chunks::<SIZE>();
    let whole = ArrayViewD::from_shape(shape(source.dims()), elements).ok()?;
    let arranged = match how {
        Rearrangement::Broadcast => whole.broadcast(shape(dims))?,
        Rearrangement::Transpose(order) => whole.view().permuted_axes(order),
        Rearrangement::Slices(slices) => whole.slice_each_axis(|axis| slices[axis.axis.index()]),
    };
    let (places, _) = output.rest_as_zeros().as_chunks_mut::<SIZE>();
    let mut target = ArrayViewMutD::from_shape(arranged.raw_dim(), places).ok()?;
    target.assign(&arranged);
    Some(output.finish())
}

fn shape(dims: &[i64]) -> IxDyn {
    let sizes: SmallVec<[_; 8]> = dims.iter().map(|&dim| dim as usize).collect();
    IxDyn(&sizes)
}

/// The shape that two shapes broadcast to.
#[inline]
pub fn common_shape(a: &[i64], b: &[i64]) -> Option<Dims> {
    let (longer, shorter) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut dims = Dims::from_slice(longer);
    for (dim, &other) in dims.iter_mut().rev().zip(shorter.iter().rev()) {
        if *dim == 1 {
            *dim = other;
        } else if other != 1 && other != *dim {
            return None;
        }
    }
    Some(dims)
}

/// The elements of `source` broadcast to `dims`, which its own shape must suit.
pub fn broadcast<'a>(source: &'a HostTensor, dims: &[i64]) -> Option<Cow<'a, HostTensor>> {
    broadcast_start(source, dims, usize::MAX)
}

/// As `broadcast`, but where the result only repeats the source, it stops after as many whole
/// repeats as fit in `length` elements, or after one.
#[inline]
pub fn broadcast_start<'a>(
    source: &'a HostTensor,
    dims: &[i64],
    length: usize,
) -> Option<Cow<'a, HostTensor>> {
    let (period, total) = (source.element_count(), small_count(dims)?);
    if period == total {
        return Some(Cow::Borrowed(source));
    }
    let leading_ones = source.dims().iter().take_while(|&&dim| dim == 1).count();
    if !dims.ends_with(&source.dims()[leading_ones..]) {
        return rearrange(source, Rearrangement::Broadcast, dims).map(Cow::Owned);
    }
    match total.min(length) / period {
        0 | 1 => Some(Cow::Borrowed(source)),
        repeats => repeat(source, &[(repeats * period) as i64]).map(Cow::Owned),
    }
}

/// Fills the shape `dims` with the source's elements, over and over.
pub fn repeat(source: &HostTensor, dims: &[i64]) -> Option<HostTensor> {
    let mut output = small_output::<u8>(source.dtype(), dims)?;
    let bytes = output.rest_as_zeros();
    let mut filled = source.bytes().len();
    bytes[..filled].copy_from_slice(source.bytes());
    while filled < bytes.len() {
        let count = filled.min(bytes.len() - filled);
        bytes.copy_within(..count, filled);
        filled += count;
    }
    Some(output.finish())
}
