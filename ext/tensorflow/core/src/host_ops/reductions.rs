//! Sums, extremes and their positions, along some of the axes.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::arguments::axis_in;
use super::layout::{rearrange, Rearrangement};
use super::number::{any_may_be_flushed, Float, Integer, Number, Truth};
use super::shaping::index_tensor;
use super::vector_units::with_vector_units;
use super::{small_count, small_output, Arguments};
use crate::host::HostTensor;
use crate::tf::shape::Dims;

/// Independent partial results, which fill several vector registers.
const LANES: usize = 16;

/// A tensor seen as `[outer, reduced, inner]`.
struct Blocks<'a> {
    tensor: Cow<'a, HostTensor>,
    reduced: usize,
    inner: usize,
    result_dims: Dims,
}

impl<'a> Blocks<'a> {
    fn new(tensor: &'a HostTensor, axes: &[i64], keep_dims: bool) -> Option<Self> {
        let dims = tensor.dims();
        small_count(dims)?;
        let mut reduced = SmallVec::<[usize; 8]>::new();
        for &axis in axes {
            reduced.push(axis_in(axis, dims.len()).filter(|axis| !reduced.contains(axis))?);
        }
        reduced.sort_unstable();

        let mut result_dims = Dims::new();
        for (axis, &dim) in dims.iter().enumerate() {
            if !reduced.contains(&axis) {
                result_dims.push(dim);
            } else if keep_dims {
                result_dims.push(1);
            }
        }

        let are_neighbours = reduced.windows(2).all(|pair| pair[1] == pair[0] + 1);
        let (tensor, inner) = match reduced.last() {
            None => (Cow::Borrowed(tensor), 1),
            Some(last) if are_neighbours => (Cow::Borrowed(tensor), product(&dims[last + 1..])),
            Some(_) => (Cow::Owned(with_axes_last(tensor, &reduced)?), 1),
        };
        Some(Self {
            tensor,
            reduced: reduced.iter().map(|&axis| dims[axis] as usize).product(),
            inner,
            result_dims,
        })
    }
}

fn product(dims: &[i64]) -> usize {
    dims.iter().product::<i64>() as usize
}

fn with_axes_last(tensor: &HostTensor, axes: &[usize]) -> Option<HostTensor> {
    let others = (0..tensor.dims().len()).filter(|axis| !axes.contains(axis));
    let order = Vec::from_iter(others.chain(axes.iter().copied()));
    let flat = [tensor.element_count() as i64];
    rearrange(tensor, Rearrangement::Transpose(&order), &flat)
}

/// Partial results have the type `A`, and `finish` also gets how many elements went into one.
fn reduce<T: Number, A: Copy>(
    arguments: &Arguments,
    start: A,
    widen: impl Fn(T) -> A,
    combine: impl Fn(A, A) -> A,
    finish: impl Fn(A, usize) -> T,
) -> Option<HostTensor> {
    let axes = arguments.integers(1)?;
    let blocks = Blocks::new(arguments.inputs[0], &axes, arguments.flag("keep_dims")?)?;
    let Blocks { reduced, inner, .. } = blocks;
    if reduced == 1 {
        // TensorFlow only copies then, which keeps the sign of a zero.
        return blocks.tensor.view(0, &blocks.result_dims).ok();
    }
    let elements = blocks.tensor.elements::<T>();
    let mut output = small_output::<T>(T::DTYPE, &blocks.result_dims)?;
    with_vector_units(
        #[inline(always)]
        || {
            let mut partials = SmallVec::<[A; LANES]>::new();
            for block in elements.chunks_exact(reduced * inner) {
                if inner == 1 {
                    output.push(finish(fold_row(block, start, &widen, &combine), reduced));
                    continue;
                }
                partials.clear();
                partials.resize(inner, start);
                for row in block.chunks_exact(inner) {
                    for (partial, &element) in partials.iter_mut().zip(row) {
                        *partial = combine(*partial, widen(element));
                    }
                }
                output.extend(partials.iter().map(|&partial| finish(partial, reduced)));
            }
            let result = output.finish();
            let in_doubt =
                any_may_be_flushed(elements) | any_may_be_flushed::<T>(result.elements());
            (!in_doubt).then_some(result)
        },
    )
}

#[inline(always)]
fn fold_row<T: Copy, A: Copy>(
    row: &[T],
    start: A,
    widen: impl Fn(T) -> A,
    combine: impl Fn(A, A) -> A,
) -> A {
    let (groups, rest) = row.as_chunks::<LANES>();
    let mut result = start;
    if !groups.is_empty() {
        let mut lanes = [start; LANES];
        for group in groups {
            for (lane, &element) in lanes.iter_mut().zip(group) {
                *lane = combine(*lane, widen(element));
            }
        }
        result = lanes.into_iter().fold(result, &combine);
    }
    rest.iter()
        .fold(result, |result, &element| combine(result, widen(element)))
}

/// For a reduction whose partial results are elements.
fn fold<T: Number>(
    arguments: &Arguments,
    start: T,
    combine: impl Fn(T, T) -> T,
) -> Option<HostTensor> {
    reduce(arguments, start, |x| x, combine, |result, _| result)
}

/// Floats are added as doubles, so that a long sum is at least as exact as TensorFlow's.
pub fn float_sum<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let finish = |sum, _| T::nearest_to(sum);
    reduce(arguments, 0.0, T::as_, |a, b| a + b, finish)
}

pub fn float_mean<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let finish = |sum, count| T::nearest_to(sum) / T::nearest_to(count as f64);
    reduce(arguments, 0.0, T::as_, |a, b| a + b, finish)
}

/// A NaN wins, as it does in TensorFlow.
pub fn float_max<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let larger = |a: T, b: T| if (a > b) | a.is_nan() { a } else { b };
    fold(arguments, T::neg_infinity(), larger)
}

pub fn float_min<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let smaller = |a: T, b: T| if (a < b) | a.is_nan() { a } else { b };
    fold(arguments, T::infinity(), smaller)
}

pub fn integer_sum<T: Integer>(arguments: &Arguments) -> Option<HostTensor> {
    fold(arguments, T::zero(), |a, b| a.wrapping_add(&b))
}

pub fn integer_product<T: Integer>(arguments: &Arguments) -> Option<HostTensor> {
    fold(arguments, T::one(), |a, b| a.wrapping_mul(&b))
}

pub fn integer_max<T: Integer>(arguments: &Arguments) -> Option<HostTensor> {
    fold(arguments, T::min_value(), T::max)
}

pub fn integer_min<T: Integer>(arguments: &Arguments) -> Option<HostTensor> {
    fold(arguments, T::max_value(), T::min)
}

pub fn all(arguments: &Arguments) -> Option<HostTensor> {
    reduce(
        arguments,
        true,
        Truth::holds,
        |a, b| a & b,
        |all, _| all.into(),
    )
}

pub fn any(arguments: &Arguments) -> Option<HostTensor> {
    reduce(
        arguments,
        false,
        Truth::holds,
        |a, b| a | b,
        |any, _| any.into(),
    )
}

pub fn argmax<T: Number>(arguments: &Arguments) -> Option<HostTensor> {
    best_positions(arguments, T::min_value(), |a, b| a > b)
}

pub fn argmin<T: Number>(arguments: &Arguments) -> Option<HostTensor> {
    best_positions(arguments, T::max_value(), |a, b| a < b)
}

/// The first position of the best element. As in TensorFlow, the search starts from `worst` at
/// position 0, so a NaN never wins.
fn best_positions<T: Number>(
    arguments: &Arguments,
    worst: T,
    beats: impl Fn(T, T) -> bool,
) -> Option<HostTensor> {
    let blocks = Blocks::new(arguments.inputs[0], &[arguments.scalar(1)?], false)?;
    let elements = blocks.tensor.elements::<T>();
    if any_may_be_flushed(elements) {
        return None;
    }
    let mut positions = Dims::new();
    for block in elements.chunks_exact(blocks.reduced * blocks.inner) {
        for first in 0..blocks.inner {
            let (mut best, mut best_position) = (worst, 0);
            for (position, &element) in block[first..].iter().step_by(blocks.inner).enumerate() {
                if beats(element, best) {
                    (best, best_position) = (element, position as i64);
                }
            }
            positions.push(best_position);
        }
    }
    index_tensor(
        &positions,
        arguments.dtype("output_type")?,
        &blocks.result_dims,
    )
}
