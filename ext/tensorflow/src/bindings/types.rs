//! Dtypes, shapes and other small values, to and from Ruby.

use std::borrow::Cow;
use std::sync::OnceLock;

use magnus::r_hash::ForEach;
use magnus::value::{Opaque, StaticSymbol};
use magnus::{function, prelude::*, Integer, RArray, RHash, RModule, RString, Ruby, Symbol, Value};
use tensorflow_core::tf::dtype::DType;
use tensorflow_core::tf::shape::{self, Dims, PartialShape};

use crate::error::{invalid, quote, Result};
use crate::vm::arrays::items;
use crate::vm::strings;
use crate::vm::values::as_fixnum;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    fn canonical_dtype(ruby: &Ruby, value: Value) -> Result<StaticSymbol> {
        Ok(dtype_symbol(ruby, dtype(value)?))
    }
    fn canonical_shape(ruby: &Ruby, value: Value) -> Result<Option<RArray>> {
        Ok(shape_array(ruby, &partial_shape(value)?))
    }
    native.define_singleton_method("dtype", function!(canonical_dtype, 1))?;
    native.define_singleton_method("shape", function!(canonical_shape, 1))
}

fn symbols(ruby: &Ruby) -> &'static [Opaque<StaticSymbol>] {
    static SYMBOLS: OnceLock<Vec<Opaque<StaticSymbol>>> = OnceLock::new();
    SYMBOLS.get_or_init(|| {
        DType::all()
            .map(|dtype| ruby.sym_new(dtype.to_string().as_str()).into())
            .collect()
    })
}

pub fn dtype_symbol(ruby: &Ruby, dtype: DType) -> StaticSymbol {
    match symbols(ruby).get((dtype.0 as usize).wrapping_sub(1)) {
        Some(&symbol) => ruby.get_inner(symbol),
        None => ruby.sym_new(dtype.to_string().as_str()),
    }
}

/// From a Symbol, a String or the C enum's Integer.
pub fn dtype(value: Value) -> Result<DType> {
    let found = match as_fixnum(value) {
        Some(code) => i32::try_from(code)
            .ok()
            .map(DType)
            .filter(|dtype| dtype.is_known()),
        None => name(value).and_then(|name| {
            DType::from_name(&name).or_else(|| DType::from_name(&name.to_ascii_lowercase()))
        }),
    };
    found.ok_or_else(|| {
        let known: Vec<_> = DType::all().map(|dtype| dtype.to_string()).collect();
        invalid!(
            "{} is not a dtype; use one of {}",
            quote(value),
            known.join(", ")
        )
    })
}

pub fn optional_dtype(value: Value) -> Result<Option<DType>> {
    (!value.is_nil()).then(|| dtype(value)).transpose()
}

/// The bytes of a String or a Symbol.
pub fn text(value: Value) -> Option<Vec<u8>> {
    match Symbol::from_value(value) {
        // Unlike `to_s`, this calls no Ruby method, in which an interrupt could arrive and be lost.
        Some(symbol) => Some(symbol.name().ok()?.as_bytes().to_vec()),
        None => RString::from_value(value).map(strings::to_vec),
    }
}

/// As `text`, if that is UTF-8. A Symbol that is written in the source is not copied.
pub fn name(value: Value) -> Option<Cow<'static, str>> {
    match Symbol::from_value(value) {
        Some(symbol) => symbol.name().ok(),
        None => String::from_utf8(text(value)?).ok().map(Cow::Owned),
    }
}

pub fn integer(value: Value) -> Result<i64> {
    as_fixnum(value)
        .or_else(|| Integer::from_value(value)?.to_i64().ok())
        .ok_or_else(|| {
            invalid!(
                "expected an Integer of at most 64 bits, got {}",
                quote(value)
            )
        })
}

/// An Array with nil or -1 for each unknown dimension, or nil for an unknown rank.
pub fn partial_shape(value: Value) -> Result<PartialShape> {
    if value.is_nil() {
        return Ok(shape::from_c(None));
    }
    let dims = each_dim(
        value,
        |dim| if dim.is_nil() { Ok(-1) } else { integer(dim) },
    )?;
    // Even its smallest form must be a shape that TensorFlow can hold.
    let smallest: Dims = dims
        .iter()
        .map(|&dim| if dim == -1 { 1 } else { dim })
        .collect();
    shape::element_count(&smallest)?;
    Ok(shape::from_c(Some(dims.to_vec())))
}

pub fn dims(value: Value) -> Result<Dims> {
    each_dim(value, integer)
}

fn each_dim(value: Value, read: impl Fn(Value) -> Result<i64>) -> Result<Dims> {
    let array = RArray::from_value(value)
        .ok_or_else(|| invalid!("a shape is an Array, not {}", quote(value)))?;
    shape::check_rank(array.len())?;
    items(array).map(read).collect()
}

/// Stops at the first error.
pub fn each_pair(hash: RHash, mut visit: impl FnMut(Value, Value) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    hash.foreach(|key, value| {
        outcome = visit(key, value);
        Ok(if outcome.is_ok() {
            ForEach::Continue
        } else {
            ForEach::Stop
        })
    })?;
    outcome
}

pub fn shape_array(ruby: &Ruby, shape: &PartialShape) -> Option<RArray> {
    shape
        .dims()
        .map(|rank| ruby.ary_from_iter((0..rank).map(|axis| shape[axis])))
}
