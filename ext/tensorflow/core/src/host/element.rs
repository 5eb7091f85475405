//! The Rust type of each dtype's elements, and which numbers fit in it.

use bytemuck::Pod;
pub use half::{bf16, f16};

use crate::tf::dtype::DType;

/// A number or a bool as the caller gave it, before it has a dtype.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Int(i64),
    /// An integer beyond int64. It is known exactly if it fits uint64.
    BigInt {
        exact: Option<u64>,
        rounded: f64,
    },
    /// `exact` is false where rounding to a float may have hidden a fraction.
    Real {
        value: f64,
        exact: bool,
    },
    Complex(f64, f64),
    Bool(bool),
}

impl Number {
    #[inline]
    pub fn float(value: f64) -> Self {
        Self::Real { value, exact: true }
    }

    /// What it becomes when no dtype is given.
    #[inline]
    pub fn natural_dtype(self) -> DType {
        match self {
            Self::Int(int) if i32::try_from(int).is_ok() => DType::INT32,
            Self::Int(_) | Self::BigInt { .. } => DType::INT64,
            Self::Real { .. } => DType::FLOAT,
            Self::Complex(..) => DType::COMPLEX128,
            Self::Bool(_) => DType::BOOL,
        }
    }
}

/// The wider of two natural dtypes, or `None` if neither holds the other's values.
pub fn common_dtype(a: DType, b: DType) -> Option<DType> {
    const NARROWEST_FIRST: [DType; 4] =
        [DType::INT32, DType::INT64, DType::FLOAT, DType::COMPLEX128];
    if a == b {
        return Some(a);
    }
    let width = |dtype| NARROWEST_FIRST.iter().position(|&listed| listed == dtype);
    Some(if width(a)? < width(b)? { b } else { a })
}

/// A bool's byte. Rust's own `bool` would be undefined for a byte other than 0 or 1.
pub type BoolByte = [u8; 1];
/// The real part, and then the imaginary one.
pub type Complex<T> = [T; 2];

mod private {
    pub trait Sealed {}
}

/// Only this crate can implement it, so a caller knows that converting never runs Ruby code.
pub trait Element: Pod + PartialEq + private::Sealed {
    /// `None` if the value would change by more than a float's rounding.
    /// Only in a dtype that the user `requested` may 2.0 become an integer, or 1 a bool.
    fn from_number(number: Number, requested: bool) -> Option<Self>;
}

macro_rules! integers {
    ($($int:ty)*) => { $(
        impl private::Sealed for $int {}

        impl Element for $int {
            #[inline]
            fn from_number(number: Number, requested: bool) -> Option<Self> {
                match number {
                    Number::Int(int) => int.try_into().ok(),
                    Number::BigInt { exact, .. } => exact?.try_into().ok(),
                    Number::Real { value, exact: true } if requested && value.fract() == 0.0 => {
                        (value as i128).try_into().ok()
                    }
                    _ => None,
                }
            }
        }
    )* };
}
integers!(i8 i16 i32 i64 u8 u16 u32 u64);

macro_rules! floats {
    ($($float:ty: $narrow:expr;)*) => { $(
        impl private::Sealed for $float {}

        impl Element for $float {
            #[inline]
            fn from_number(number: Number, _requested: bool) -> Option<Self> {
                let (wide, finite) = match number {
                    Number::Real { value, .. } => (value, value.is_finite()),
                    Number::Int(int) => (int as f64, true),
                    Number::BigInt { rounded, .. } => (rounded, true),
                    _ => return None,
                };
                let narrow: Self = $narrow(wide);
                (narrow.is_finite() == finite).then_some(narrow)
            }
        }
    )* };
}
floats! {
    f16: f16::from_f64;
    bf16: bf16::from_f64;
    f32: |wide| wide as f32;
    f64: std::convert::identity;
}

impl<T: Element> private::Sealed for Complex<T> {}

impl<T: Element> Element for Complex<T> {
    fn from_number(number: Number, _requested: bool) -> Option<Self> {
        let (real, imaginary) = match number {
            Number::Complex(real, imaginary) => (Number::float(real), Number::float(imaginary)),
            real => (real, Number::Int(0)),
        };
        Some([
            T::from_number(real, true)?,
            T::from_number(imaginary, true)?,
        ])
    }
}

impl private::Sealed for BoolByte {}

impl Element for BoolByte {
    #[inline]
    fn from_number(number: Number, requested: bool) -> Option<Self> {
        match number {
            Number::Bool(flag) => Some([flag.into()]),
            Number::Int(bit @ (0 | 1)) if requested => Some([bit as u8]),
            _ => None,
        }
    }
}

/// Evaluates `$plain` with `$T` as the dtype's `Element`, or `$other` if it has none.
#[macro_export]
macro_rules! with_element {
    ($dtype:expr, $T:ident => $plain:expr, _ => $other:expr) => {
        $crate::with_element!(@match $dtype, $T, $plain, $other,
            FLOAT: f32,
            DOUBLE: f64,
            HALF: $crate::host::element::f16,
            BFLOAT16: $crate::host::element::bf16,
            BOOL: $crate::host::element::BoolByte,
            INT8 QINT8: i8,
            INT16 QINT16: i16,
            INT32 QINT32: i32,
            INT64: i64,
            UINT8 QUINT8: u8,
            UINT16 QUINT16: u16,
            UINT32: u32,
            UINT64: u64,
            COMPLEX64: $crate::host::element::Complex<f32>,
            COMPLEX128: $crate::host::element::Complex<f64>
        )
    };
    (@match $dtype:expr, $T:ident, $plain:expr, $other:expr, $($($name:ident)+: $type:ty),*) => {
        match $dtype {
            $($($crate::tf::dtype::DType::$name)|+ => { type $T = $type; $plain })*
            _ => $other,
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_each_seed;

    fn requested<T: Element>(number: Number) -> Option<T> {
        T::from_number(number, true)
    }

    fn matched<T: Element>(number: Number) -> Option<T> {
        T::from_number(number, false)
    }

    fn big(exact: Option<u64>, rounded: f64) -> Number {
        Number::BigInt { exact, rounded }
    }

    #[test]
    fn an_integer_is_kept_exactly_or_refused() {
        fn check<T: Element + Into<i128>>(int: i64, least: T, most: T) {
            let exact = i128::from(int);
            let fits = (least.into()..=most.into()).contains(&exact);
            assert_eq!(
                matched::<T>(Number::Int(int)).map(T::into),
                fits.then_some(exact)
            );
        }
        for_each_seed(|random| {
            let near_a_limit = (1_i64 << random.u32(..63)) + random.i64(-1..=1);
            for int in [near_a_limit, -near_a_limit] {
                check(int, i8::MIN, i8::MAX);
                check(int, i16::MIN, i16::MAX);
                check(int, i32::MIN, i32::MAX);
                check(int, i64::MIN, i64::MAX);
                check(int, u8::MIN, u8::MAX);
                check(int, u16::MIN, u16::MAX);
                check(int, u32::MIN, u32::MAX);
                check(int, u64::MIN, u64::MAX);
            }
        });
    }

    #[test]
    fn a_big_integer_fits_only_uint64_and_the_floats() {
        let largest = big(Some(u64::MAX), u64::MAX as f64);
        assert_eq!(matched(largest), Some(u64::MAX));
        assert_eq!(requested::<i64>(largest), None);
        assert_eq!(requested::<u64>(big(None, 1e30)), None);
        assert_eq!(matched(big(None, 1e30)), Some(1e30_f32));
        assert_eq!(requested::<f64>(big(None, f64::INFINITY)), None);
    }

    #[test]
    fn a_float_becomes_an_integer_only_if_it_is_whole_and_that_was_requested() {
        assert_eq!(requested(Number::float(2.0)), Some(2_i32));
        assert_eq!(matched::<i32>(Number::float(2.0)), None);
        for value in [2.5, f64::NAN, f64::INFINITY, 2_f64.powi(63), 1e300] {
            assert_eq!(requested::<i64>(Number::float(value)), None, "{value}");
        }
        let rounded = Number::Real {
            value: 2.0,
            exact: false,
        };
        assert_eq!(requested::<i32>(rounded), None);
    }

    #[test]
    fn a_float_may_round_but_not_overflow() {
        assert_eq!(matched(Number::float(0.1)), Some(0.1_f32));
        assert_eq!(matched(Number::float(1e-60)), Some(0_f32));
        assert_eq!(requested::<f32>(Number::float(1e39)), None);
        assert_eq!(requested::<bf16>(Number::float(1e39)), None);
        assert_eq!(matched(Number::Int(65_519)), Some(f16::MAX));
        assert_eq!(requested::<f16>(Number::Int(65_520)), None);
        assert_eq!(matched(Number::float(f64::INFINITY)), Some(f16::INFINITY));
        assert!(matched::<f32>(Number::float(f64::NAN)).unwrap().is_nan());
    }

    #[test]
    fn a_real_number_is_a_complex_one_but_not_the_reverse() {
        assert_eq!(matched(Number::Int(3)), Some([3_f32, 0.0]));
        assert_eq!(matched(Number::Complex(1.0, -2.0)), Some([1_f64, -2.0]));
        assert_eq!(requested::<Complex<f32>>(Number::Complex(0.0, 1e39)), None);
        assert_eq!(requested::<f64>(Number::Complex(1.0, 0.0)), None);
    }

    #[test]
    fn bools_and_numbers_mix_only_as_requested_bits() {
        assert_eq!(matched(Number::Bool(true)), Some([1_u8]));
        assert_eq!(requested(Number::Int(1)), Some([1_u8]));
        assert_eq!(matched::<BoolByte>(Number::Int(1)), None);
        assert_eq!(requested::<BoolByte>(Number::Int(2)), None);
        assert_eq!(requested::<u8>(Number::Bool(true)), None);
        assert_eq!(requested::<f32>(Number::Bool(true)), None);
    }

    #[test]
    fn the_natural_dtype_of_an_integer_is_the_narrowest_that_holds_it() {
        let edge = i64::from(i32::MIN);
        assert_eq!(Number::Int(edge).natural_dtype(), DType::INT32);
        assert_eq!(Number::Int(edge - 1).natural_dtype(), DType::INT64);
    }

    #[test]
    fn the_common_dtype_is_the_wider_in_either_order() {
        assert_eq!(common_dtype(DType::INT32, DType::INT64), Some(DType::INT64));
        assert_eq!(common_dtype(DType::INT64, DType::FLOAT), Some(DType::FLOAT));
        assert_eq!(common_dtype(DType::BOOL, DType::INT32), None);
        for a in DType::all() {
            assert_eq!(common_dtype(a, a), Some(a));
            for b in DType::all() {
                assert_eq!(common_dtype(a, b), common_dtype(b, a));
            }
        }
    }

    #[test]
    fn each_plain_dtype_has_an_element_of_its_size() {
        for dtype in DType::all() {
            let size = with_element!(dtype, T => Some(size_of::<T>()), _ => None);
            assert_eq!(size, dtype.is_plain().then(|| dtype.size()), "{dtype}");
        }
    }
}
