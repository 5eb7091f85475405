//! One element, between Ruby's types and each dtype's.

use magnus::{prelude::*, Error, Integer, RComplex, RString, Ruby, Value};
use tensorflow_core::host::element::{bf16, f16, BoolByte, Complex, Number};
use tensorflow_core::tf::dtype::DType;

use crate::vm::values::{as_fixnum, as_float, new_complex, new_float, new_integer};

#[derive(Clone, Copy)]
pub enum Scalar {
    Number(Number),
    Text(RString),
    Other,
}

impl Scalar {
    /// Reading an uncommon number calls Ruby. The error is a Timeout or a kill that arrived there.
    #[inline]
    pub fn of(value: Value) -> Result<Self, Error> {
        if let Some(int) = as_fixnum(value) {
            Ok(Self::Number(Number::Int(int)))
        } else if let Some(float) = as_float(value) {
            Ok(Self::Number(Number::float(float)))
        } else if let Some(string) = RString::from_value(value) {
            Ok(Self::Text(string))
        } else {
            Ok(uncommon_number(value)?.map_or(Self::Other, Self::Number))
        }
    }

    /// What it becomes when no dtype is given.
    pub fn natural_dtype(self) -> Option<DType> {
        match self {
            Self::Number(number) => Some(number.natural_dtype()),
            Self::Text(_) => Some(DType::STRING),
            Self::Other => None,
        }
    }
}

fn uncommon_number(value: Value) -> Result<Option<Number>, Error> {
    let ruby = Ruby::get_with(value);
    let number = if value.is_kind_of(ruby.class_true_class())
        || value.is_kind_of(ruby.class_false_class())
    {
        Number::Bool(value.to_bool())
    } else if let Some(int) = Integer::from_value(value) {
        big_integer(&ruby, int)?
    } else if let Some(complex) = RComplex::from_value(value) {
        Number::Complex(complex.real()?, complex.imag()?)
    } else if value.is_kind_of(ruby.class_numeric()) && value.respond_to("to_f", false)? {
        let float: f64 = value.funcall("to_f", ())?;
        let exact = float.fract() == 0.0 && value.equal(ruby.integer_from_i64(float as i64))?;
        Number::Real {
            value: float,
            exact,
        }
    } else {
        return Ok(None);
    };
    Ok(Some(number))
}

fn big_integer(ruby: &Ruby, int: Integer) -> Result<Number, Error> {
    if let Some(narrow) = if_in_range(ruby, int.to_i64())? {
        return Ok(Number::Int(narrow));
    }
    Ok(Number::BigInt {
        exact: if_in_range(ruby, int.to_u64())?,
        rounded: int.funcall("to_f", ())?,
    })
}

fn if_in_range<T>(ruby: &Ruby, conversion: Result<T, Error>) -> Result<Option<T>, Error> {
    match conversion {
        Err(error) if error.is_kind_of(ruby.exception_range_error()) => Ok(None),
        other => other.map(Some),
    }
}

/// An element that Ruby has a value for.
pub trait ToRuby: Copy {
    fn to_ruby(self, ruby: &Ruby) -> Value;
}

macro_rules! integers {
    ($($int:ty)*) => { $(
        impl ToRuby for $int {
            #[inline]
            fn to_ruby(self, ruby: &Ruby) -> Value {
                new_integer(ruby, self.into())
            }
        }
    )* };
}
integers!(i8 i16 i32 i64 u8 u16 u32);

impl ToRuby for u64 {
    #[inline]
    fn to_ruby(self, ruby: &Ruby) -> Value {
        match i64::try_from(self) {
            Ok(int) => new_integer(ruby, int),
            Err(_) => ruby.integer_from_u64(self).as_value(),
        }
    }
}

macro_rules! floats {
    ($($float:ty)*) => { $(
        impl ToRuby for $float {
            #[inline]
            fn to_ruby(self, ruby: &Ruby) -> Value {
                new_float(ruby, self.into())
            }
        }
    )* };
}
floats!(f16 bf16 f32 f64);

impl<T: Copy + Into<f64>> ToRuby for Complex<T> {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        let [real, imaginary] = self;
        new_complex(ruby, real.into(), imaginary.into())
    }
}

impl ToRuby for BoolByte {
    fn to_ruby(self, ruby: &Ruby) -> Value {
        ruby.into_value(self != [0])
    }
}
