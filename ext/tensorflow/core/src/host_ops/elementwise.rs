//! The loops of the elementwise ops. A rule gives one element's result, or `None` to decline.

use std::mem::MaybeUninit;

use super::arithmetic::float;
use super::layout::{broadcast, broadcast_start, common_shape};
use super::number::{Float, Number, Truth};
use super::second_thread::{with_both, MIN_SHARED_ELEMENTS};
use super::vector_units::with_vector_units;
use super::{small_count, small_output, Arguments};
use crate::host::HostTensor;

/// A repeated operand, such as a scalar, is spelt out to this length, so one loop serves all shapes.
const REPEATED_ELEMENTS: usize = 512;

/// Writes results to all the places, the first of which has that index. Returns the least headroom.
type Writer<'a, U> = &'a (dyn Fn(usize, &mut [MaybeUninit<U>]) -> u32 + Sync);

pub fn unary<T: Number, U: Number>(
    arguments: &Arguments,
    rule: impl Fn(T) -> Option<U> + Sync,
) -> Option<HostTensor> {
    let x = arguments.inputs[0];
    let write = |first: usize, places: &mut [MaybeUninit<U>]| {
        let x = &x.elements::<T>()[first..][..places.len()];
        with_vector_units(
            #[inline(always)]
            || {
                let mut headroom = u32::MAX;
                for (place, &x) in places.iter_mut().zip(x) {
                    let (result, own) = with_headroom(rule(x));
                    headroom = headroom.min(own.min(x.headroom()));
                    place.write(result);
                }
                headroom
            },
        )
    };
    // SAFETY: there is an element for each place.
    unsafe { written_by(&write, x.dims(), 1) }
}

pub fn binary<T: Number, U: Number>(
    arguments: &Arguments,
    rule: impl Fn(T, T) -> Option<U> + Sync,
) -> Option<HostTensor> {
    let &[x, y] = arguments.inputs else {
        return None;
    };
    let dims = common_shape(x.dims(), y.dims())?;
    let count = small_count(&dims)?;
    let x = broadcast_start(x, &dims, REPEATED_ELEMENTS)?;
    let y = broadcast_start(y, &dims, REPEATED_ELEMENTS)?;
    let (x, y) = (x.elements::<T>(), y.elements::<T>());
    // At most one operand is shorter than the result, and that one starts again after each period.
    let period = x.len().min(y.len());
    let write = |first: usize, places: &mut [MaybeUninit<U>]| {
        with_vector_units(
            #[inline(always)]
            || {
                let mut headroom = u32::MAX;
                for (round, places) in places.chunks_mut(period).enumerate() {
                    let start = first + round * period;
                    let x = if x.len() == count { &x[start..] } else { x };
                    let y = if y.len() == count { &y[start..] } else { y };
                    let pairs = x[..places.len()].iter().zip(&y[..places.len()]);
                    for (place, (&x, &y)) in places.iter_mut().zip(pairs) {
                        let (result, own) = with_headroom(rule(x, y));
                        headroom = headroom.min(own.min(x.headroom()).min(y.headroom()));
                        place.write(result);
                    }
                }
                headroom
            },
        )
    };
    // SAFETY: there is a pair for each place.
    unsafe { written_by(&write, &dims, if period == count { 1 } else { period }) }
}

/// A result of that shape, unless `write` leaves no headroom. A large one is written in halves,
/// which meet at a multiple of `unit`.
///
/// # Safety
/// `write` must write to every place that it gets.
#[inline]
unsafe fn written_by<U: Number>(write: Writer<U>, dims: &[i64], unit: usize) -> Option<HostTensor> {
    let mut output = small_output::<U>(U::DTYPE, dims)?;
    let write_all = |places: &mut [MaybeUninit<U>]| {
        if places.len() < MIN_SHARED_ELEMENTS {
            return write(0, places);
        }
        let middle = places.len() / 2 / unit * unit;
        let (front, back) = places.split_at_mut(middle);
        let halves = [(0, front), (middle, back)];
        let [one, other] = with_both(halves, &|(first, places)| write(first, places));
        one.min(other)
    };
    // SAFETY: `write` gets all the places.
    let headroom = unsafe { output.fill_rest(write_all) };
    (headroom > 0).then(|| output.finish())
}

/// An addition that broadcasts only a vector, along the last axis.
pub fn bias_add<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let is_channels_last = arguments.attr("data_format")?.as_text()? == b"NHWC";
    match (arguments.inputs[0].dims(), arguments.inputs[1].dims()) {
        ([_, .., channels], [length]) if is_channels_last && channels == length => {
            binary::<T, _>(arguments, float::add)
        }
        _ => None,
    }
}

/// A loop with a branch could not be vectorised, so a rule that declines only leaves no headroom.
#[inline(always)]
fn with_headroom<U: Number>(result: Option<U>) -> (U, u32) {
    let value = result.unwrap_or(U::zeroed());
    (value, value.headroom().min(result.is_some().into()))
}

/// `SelectV2`. It only moves elements, so their values raise no doubt.
pub fn select<T: Number>(arguments: &Arguments) -> Option<HostTensor> {
    let &[condition, yes, no] = arguments.inputs else {
        return None;
    };
    let dims = common_shape(condition.dims(), &common_shape(yes.dims(), no.dims())?)?;
    let mut output = small_output::<T>(T::DTYPE, &dims)?;
    let condition = broadcast(condition, &dims)?;
    let (yes, no) = (broadcast(yes, &dims)?, broadcast(no, &dims)?);
    let choices = yes.elements::<T>().iter().zip(no.elements::<T>());
    let conditions = condition.elements::<Truth>().iter();
    output.extend(
        conditions
            .zip(choices)
            .map(|(truth, (&yes, &no))| if truth.holds() { yes } else { no }),
    );
    Some(output.finish())
}
