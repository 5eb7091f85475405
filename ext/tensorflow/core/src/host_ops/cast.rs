//! `Cast` between bools, integers, floats and doubles.

use num_traits::{AsPrimitive, NumCast};

use super::elementwise::unary;
use super::number::{by_dtype, Float, Number};
use super::Arguments;
use crate::host::HostTensor;

pub fn cast(arguments: &Arguments) -> Option<HostTensor> {
    if arguments.flag("Truncate")? {
        return None;
    }
    let target = arguments.dtype("DstT")?;
    by_dtype!(arguments.inputs[0].dtype(), Source,
        floats => by_dtype!(target, Target,
            floats => unary(arguments, float_to_float::<Source, Target>),
            // Out of range, C++ leaves the result undefined.
            integers => unary(arguments, <Target as NumCast>::from::<Source>),
            bool => unary(arguments, |x: Source| Some(Target::from(x != 0.0))),
        ),
        integers => by_dtype!(target, Target,
            numbers => unary(arguments, wrap_or_round::<Source, Target>),
            bool => unary(arguments, |x: Source| Some(Target::from(x != 0))),
        ),
        bool => by_dtype!(target, Target,
            numbers => unary(arguments, |x: Source| wrap_or_round::<u8, Target>(x.holds().into())),
        ),
    )
}

/// Rust does not promise to keep a NaN's bits.
#[inline(always)]
fn float_to_float<Source: Float + AsPrimitive<Target>, Target: Float>(x: Source) -> Option<Target> {
    (!x.is_nan()).then_some(AsPrimitive::<Target>::as_(x))
}

#[inline(always)]
fn wrap_or_round<Source: AsPrimitive<Target>, Target: Number>(x: Source) -> Option<Target> {
    Some(x.as_())
}
