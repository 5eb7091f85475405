//! The element types that the kernels compute with. Halves and complex numbers are TensorFlow's.

use bytemuck::Pod;
use num_traits::{
    AsPrimitive, Bounded, PrimInt, WrappingAdd, WrappingMul, WrappingNeg, WrappingSub,
};

use crate::tf::dtype::DType;

pub trait Number: Pod + PartialOrd + Bounded + Send + Sync {
    const DTYPE: DType;

    /// How many powers of two it is above the subnormal floats, which TensorFlow's kernels take for
    /// zero. The least normal float has none either, since a result can round up to it from below.
    /// A loop finds the least of these much quicker than it compares floats.
    #[inline(always)]
    fn headroom(self) -> u32 {
        u32::MAX
    }

    #[inline(always)]
    fn may_be_flushed(self) -> bool {
        self.headroom() == 0
    }
}

#[inline(always)]
pub fn least_headroom<T: Number>(elements: &[T]) -> u32 {
    elements
        .iter()
        .map(|x| x.headroom())
        .fold(u32::MAX, u32::min)
}

#[inline(always)]
pub fn any_may_be_flushed<T: Number>(elements: &[T]) -> bool {
    least_headroom(elements) == 0
}

pub trait Float: Number + num_traits::Float + AsPrimitive<f64> {
    const MANTISSA_DIGITS: u32;

    /// Unlike `==`, it tells the two zeros apart, and one NaN from another.
    fn has_same_bits(self, other: Self) -> bool;

    fn nearest_to(wide: f64) -> Self;
    fn round_ties_even(self) -> Self;
}

pub trait Integer:
    Number + PrimInt + WrappingAdd + WrappingSub + WrappingMul + WrappingNeg
{
}

/// A bool's byte. A raw op can leave any value in it.
#[derive(Clone, Copy, PartialEq, PartialOrd, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Truth(u8);

impl From<bool> for Truth {
    #[inline(always)]
    fn from(flag: bool) -> Self {
        Self(flag.into())
    }
}

impl Truth {
    #[inline(always)]
    pub fn holds(self) -> bool {
        self.0 != 0
    }
}

impl Bounded for Truth {
    fn min_value() -> Self {
        false.into()
    }

    fn max_value() -> Self {
        true.into()
    }
}

impl Number for Truth {
    const DTYPE: DType = DType::BOOL;
}

macro_rules! floats {
    ($($float:ty: $dtype:ident),*) => { $(
        impl Number for $float {
            const DTYPE: DType = DType::$dtype;

            #[inline(always)]
            fn headroom(self) -> u32 {
                // Zero itself wraps round to the top.
                let next_smaller = self.abs().to_bits().wrapping_sub(1);
                (next_smaller >> (Self::MANTISSA_DIGITS - 1)) as u32
            }
        }

        impl Float for $float {
            const MANTISSA_DIGITS: u32 = <$float>::MANTISSA_DIGITS;

            #[inline(always)]
            fn has_same_bits(self, other: Self) -> bool {
                self.to_bits() == other.to_bits()
            }

            #[inline(always)]
            fn nearest_to(wide: f64) -> Self {
                wide as Self
            }

            #[inline(always)]
            fn round_ties_even(self) -> Self {
                <$float>::round_ties_even(self)
            }
        }
    )* };
}
floats!(f32: FLOAT, f64: DOUBLE);

macro_rules! integers {
    ($($int:ty: $dtype:ident),*) => { $(
        impl Number for $int {
            const DTYPE: DType = DType::$dtype;
        }

        impl Integer for $int {}
    )* };
}
integers!(i8: INT8, i16: INT16, i32: INT32, i64: INT64);
integers!(u8: UINT8, u16: UINT16, u32: UINT32, u64: UINT64);

/// Evaluates the arm of the group that has the dtype, with `$T` as its `Number`. Gives `None` if no
/// group has it.
macro_rules! by_dtype {
    ($dtype:expr, $T:ident, $($group:ident => $arm:expr),+ $(,)?) => {
        'chosen: {
            let dtype = $dtype;
            $($crate::host_ops::number::by_dtype!(@$group 'chosen dtype $T $arm);)+
            None
        }
    };
    (@floats $($rest:tt)*) => {
        $crate::host_ops::number::by_dtype!(@each [f32, f64] $($rest)*)
    };
    (@signed $($rest:tt)*) => {
        $crate::host_ops::number::by_dtype!(@each [i32, i64, i8, i16] $($rest)*)
    };
    (@integers $($rest:tt)*) => {
        $crate::host_ops::number::by_dtype!(@each [i32, i64, i8, i16, u8, u16, u32, u64] $($rest)*)
    };
    (@numbers $($rest:tt)*) => {{
        $crate::host_ops::number::by_dtype!(@floats $($rest)*);
        $crate::host_ops::number::by_dtype!(@integers $($rest)*);
    }};
    (@bool $($rest:tt)*) => {
        $crate::host_ops::number::by_dtype!(@each [$crate::host_ops::number::Truth] $($rest)*)
    };
    (@each [$($type:ty),*] $label:lifetime $dtype:ident $T:ident $arm:expr) => {{ $(
        if $dtype == <$type as $crate::host_ops::number::Number>::DTYPE {
            type $T = $type;
            break $label $arm;
        }
    )* }};
}
pub(super) use by_dtype;
