//! One element, between Ruby's number types and each dtype's.

use bytemuck::Pod;
use half::{bf16, f16};
use magnus::{prelude::*, Error, Integer, RComplex, RString, Ruby, Value};

use crate::tf::dtype::DType;
use crate::vm::values::{as_fixnum, as_float, new_complex, new_float, new_integer};

#[derive(Clone, Copy)]
pub enum Scalar {
    Int(i64),
    /// An Integer beyond int64: exactly if it fits uint64, and as a Float.
    Wide(Option<u64>, f64),
    /// The flag is false where rounding to a Float hid a fraction.
    Real(f64, bool),
    Complex(f64, f64),
    Bool(bool),
    Text(RString),
    Other,
}

impl Scalar {
    /// Reading an uncommon number calls Ruby, where a Timeout or a kill may arrive. That is the error.
    #[inline]
    pub fn of(value: Value) -> Result<Self, Error> {
        match as_fixnum(value) {
            Some(int) => Ok(Self::Int(int)),
            None => as_float(value).map_or_else(|| Self::uncommon(value), |float| Ok(Self::Real(float, true))),
        }
    }

    fn uncommon(value: Value) -> Result<Self, Error> {
        let ruby = Ruby::get_with(value);
        Ok(if let Some(string) = RString::from_value(value) {
            Self::Text(string)
        } else if value.is_kind_of(ruby.class_true_class()) || value.is_kind_of(ruby.class_false_class()) {
            Self::Bool(value.to_bool())
        } else if let Some(int) = Integer::from_value(value) {
            match if_in_range(&ruby, int.to_i64())? {
                Some(narrow) => Self::Int(narrow),
                None => Self::Wide(if_in_range(&ruby, int.to_u64())?, value.funcall("to_f", ())?),
            }
        } else if let Some(complex) = RComplex::from_value(value) {
            Self::Complex(complex.real()?, complex.imag()?)
        } else if value.is_kind_of(ruby.class_numeric()) && value.respond_to("to_f", false)? {
            let float: f64 = value.funcall("to_f", ())?;
            Self::Real(float, float.fract() == 0.0 && value.equal(ruby.integer_from_i64(float as i64))?)
        } else {
            Self::Other
        })
    }

    /// What it becomes when no dtype is given.
    pub fn natural_dtype(self) -> Option<DType> {
        Some(match self {
            Self::Int(int) if i32::try_from(int).is_ok() => DType::INT32,
            Self::Int(_) | Self::Wide(..) => DType::INT64,
            Self::Real(..) => DType::FLOAT,
            Self::Complex(..) => DType::COMPLEX128,
            Self::Bool(_) => DType::BOOL,
            Self::Text(_) => DType::STRING,
            Self::Other => return None,
        })
    }
}

fn if_in_range<T>(ruby: &Ruby, conversion: Result<T, Error>) -> Result<Option<T>, Error> {
    match conversion {
        Err(error) if error.is_kind_of(ruby.exception_range_error()) => Ok(None),
        other => other.map(Some),
    }
}

/// The natural dtype that holds both, unless they are of different kinds.
pub fn common_dtype(a: DType, b: DType) -> Option<DType> {
    let width =
        |dtype| [DType::INT32, DType::INT64, DType::FLOAT, DType::COMPLEX128].iter().position(|&it| it == dtype);
    if a == b {
        return Some(a);
    }
    Some(if width(a)? < width(b)? { b } else { a })
}

pub trait Element: Pod + PartialEq {
    /// `None` if the value would change by more than a float's rounding.
    /// Only in a `requested` dtype may 2.0 become an integer, or 1 a bool.
    fn from_scalar(scalar: Scalar, requested: bool) -> Option<Self>;
    fn to_ruby(self, ruby: &Ruby) -> Value;
}

macro_rules! integers {
    ($($int:ty)*) => { $(
        impl Element for $int {
            #[inline]
            fn from_scalar(scalar: Scalar, requested: bool) -> Option<Self> {
                match scalar {
                    Scalar::Int(int) => int.try_into().ok(),
                    Scalar::Wide(unsigned, _) => unsigned?.try_into().ok(),
                    Scalar::Real(float, true) if requested && float.fract() == 0.0 => (float as i128).try_into().ok(),
                    _ => None,
                }
            }

            #[inline]
            fn to_ruby(self, ruby: &Ruby) -> Value {
                let wide = |_| ruby.integer_from_u64(self as u64).as_value();
                i64::try_from(self).map_or_else(wide, |int| new_integer(ruby, int))
            }
        }
    )* };
}
integers!(i8 i16 i32 i64 u8 u16 u32 u64);

macro_rules! floats {
    ($($float:ty: $narrow:expr;)*) => { $(
        impl Element for $float {
            #[inline]
            fn from_scalar(scalar: Scalar, _: bool) -> Option<Self> {
                let (wide, finite) = match scalar {
                    Scalar::Real(float, _) => (float, float.is_finite()),
                    Scalar::Int(int) => (int as f64, true),
                    Scalar::Wide(_, float) => (float, true),
                    _ => return None,
                };
                let narrow: Self = $narrow(wide);
                (narrow.is_finite() == finite).then_some(narrow)
            }

            #[inline]
            fn to_ruby(self, ruby: &Ruby) -> Value {
                new_float(ruby, self.into())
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

/// A complex number.
impl<T: Element + Into<f64>> Element for [T; 2] {
    fn from_scalar(scalar: Scalar, _: bool) -> Option<Self> {
        let (real, imaginary) = match scalar {
            Scalar::Complex(real, imaginary) => (Scalar::Real(real, true), Scalar::Real(imaginary, true)),
            real => (real, Scalar::Int(0)),
        };
        Some([T::from_scalar(real, true)?, T::from_scalar(imaginary, true)?])
    }

    fn to_ruby(self, ruby: &Ruby) -> Value {
        new_complex(ruby, self[0].into(), self[1].into())
    }
}

/// A bool. Rust's own would be undefined for a byte other than 0 or 1.
impl Element for [u8; 1] {
    fn from_scalar(scalar: Scalar, requested: bool) -> Option<Self> {
        match scalar {
            Scalar::Bool(flag) => Some([flag.into()]),
            Scalar::Int(bit @ (0 | 1)) if requested => Some([bit as u8]),
            _ => None,
        }
    }

    fn to_ruby(self, ruby: &Ruby) -> Value {
        ruby.into_value(self != [0])
    }
}

/// Evaluates `$plain` with `$T` as the dtype's `Element`, or `$other` if it has none.
macro_rules! with_element {
    ($dtype:expr, $T:ident => $plain:expr, _ => $other:expr) => {
        with_element!(@ $dtype, $T, $plain, $other,
            FLOAT: f32, DOUBLE: f64, HALF: half::f16, BFLOAT16: half::bf16, BOOL: [u8; 1],
            INT8 QINT8: i8, INT16 QINT16: i16, INT32 QINT32: i32, INT64: i64,
            UINT8 QUINT8: u8, UINT16 QUINT16: u16, UINT32: u32, UINT64: u64,
            COMPLEX64: [f32; 2], COMPLEX128: [f64; 2])
    };
    (@ $dtype:expr, $T:ident, $plain:expr, $other:expr, $($($name:ident)+: $element:ty),*) => {
        match $dtype {
            $($($crate::tf::dtype::DType::$name)|+ => { type $T = $element; $plain })*
            _ => $other,
        }
    };
}
pub(super) use with_element;
