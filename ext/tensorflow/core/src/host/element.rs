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
