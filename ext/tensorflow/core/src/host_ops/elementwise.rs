//! The loops of the elementwise ops. A rule gives one element's result, or `None` to decline.

use super::layout::{broadcast, broadcast_start, common_shape};
use super::number::{Number, Truth};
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
            let mut is_sure = true;
            output.extend(x.elements::<T>().iter().map(|&x| {
                is_sure &= !x.may_be_flushed();
                checked(rule(x), &mut is_sure)
            }));
            is_sure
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
            let mut is_sure = true;
            // At most one operand is shorter than the result, and that one starts again each time.
            for start in (0..count).step_by(x.len().min(y.len())) {
                let x = if x.len() == count { &x[start..] } else { x };
                let y = if y.len() == count { &y[start..] } else { y };
                output.extend(x.iter().zip(y).map(|(&x, &y)| {
                    is_sure &= !x.may_be_flushed() & !y.may_be_flushed();
                    checked(rule(x, y), &mut is_sure)
                }));
            }
            is_sure
        },
    );
    is_sure.then(|| output.finish())
}

/// A loop that left early could not be vectorised, so a doubt is only noted.
#[inline(always)]
fn checked<U: Number>(result: Option<U>, is_sure: &mut bool) -> U {
    let value = result.unwrap_or(U::zeroed());
    *is_sure &= result.is_some() & !value.may_be_flushed();
    value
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
