//! The loops of the elementwise ops. A rule gives one element's result, or `None` to decline.

use super::arithmetic::float;
use super::layout::{broadcast, broadcast_start, common_shape};
use super::number::{Float, Number, Truth};
use super::vector_units::with_vector_units;
use super::{small_count, small_output, Arguments};
use crate::host::HostTensor;

/// A repeated operand, such as a scalar, is spelt out to this length, so one loop serves all shapes.
const REPEATED_ELEMENTS: usize = 512;

pub fn unary<T: Number, U: Number>(
    arguments: &Arguments,
    rule: impl Fn(T) -> Option<U>,
) -> Option<HostTensor> {
    let x = arguments.inputs[0];
    let mut output = small_output::<U>(U::DTYPE, x.dims())?;
    let is_sure = with_vector_units(
        #[inline(always)]
        || {
            let mut headroom = u32::MAX;
            output.extend(x.elements::<T>().iter().map(|&x| {
                let (result, own) = with_headroom(rule(x));
                headroom = headroom.min(own.min(x.headroom()));
                result
            }));
            headroom > 0
        },
    );
    is_sure.then(|| output.finish())
}

pub fn binary<T: Number, U: Number>(
    arguments: &Arguments,
    rule: impl Fn(T, T) -> Option<U>,
) -> Option<HostTensor> {
    let &[x, y] = arguments.inputs else {
        return None;
    };
    let dims = common_shape(x.dims(), y.dims())?;
    let count = small_count(&dims)?;
    let x = broadcast_start(x, &dims, REPEATED_ELEMENTS)?;
    let y = broadcast_start(y, &dims, REPEATED_ELEMENTS)?;
    let (x, y) = (x.elements::<T>(), y.elements::<T>());
    let mut output = small_output::<U>(U::DTYPE, &dims)?;
    let is_sure = with_vector_units(
        #[inline(always)]
        || {
            let mut headroom = u32::MAX;
            // At most one operand is shorter than the result, and that one starts again each time.
            for start in (0..count).step_by(x.len().min(y.len())) {
                let x = if x.len() == count { &x[start..] } else { x };
                let y = if y.len() == count { &y[start..] } else { y };
                output.extend(x.iter().zip(y).map(|(&x, &y)| {
                    let (result, own) = with_headroom(rule(x, y));
                    headroom = headroom.min(own.min(x.headroom()).min(y.headroom()));
                    result
                }));
            }
            headroom > 0
        },
    );
    is_sure.then(|| output.finish())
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
