//! Attr values, to and from Ruby.

use std::sync::Arc;

use magnus::{prelude::*, RArray, Ruby, Value};
use tensorflow_core::host::element::Number;
use tensorflow_core::tf::attr::Attr;
use tensorflow_core::tf::registry::{Arg, AttrKind, AttrSpec};

use super::from_ruby::{convert, Target};
use super::function::Function;
use super::scalar::Scalar;
use super::tensor::Tensor;
use super::types::{self, dtype_symbol, shape_array};
use crate::error::{invalid, quote, Result};
use crate::vm::arrays::items;
use crate::vm::values::wrapped;

/// nil leaves the default, except for a shape, where it means an unknown rank.
pub fn from_ruby(ruby: &Ruby, spec: &AttrSpec, value: Value) -> Result<Option<Attr>> {
    if value.is_nil() && (spec.is_list || spec.kind != AttrKind::Shape) {
        return Ok(None);
    }
    if !spec.is_list {
        return single(ruby, spec, value).map(Some);
    }
    let array = RArray::from_value(value)
        .ok_or_else(|| invalid!("expected an Array, got {}", quote(value)))?;
    let list = items(array).map(|value| single(ruby, spec, value));
    Ok(Some(Attr::List(list.collect::<Result<_>>()?)))
}

fn single(ruby: &Ruby, spec: &AttrSpec, value: Value) -> Result<Attr> {
    let expected = |what: &str| invalid!("expected {what}, got {}", quote(value));
    Ok(match spec.kind {
        AttrKind::Text => choose(
            spec,
            types::text(value).ok_or_else(|| expected("a String or a Symbol"))?,
        )?,
        AttrKind::Int => Attr::Int(types::integer(value)?),
        AttrKind::Float => match Scalar::of(value)? {
            Scalar::Number(Number::Int(int)) => Attr::Float(int as f32),
            Scalar::Number(Number::Real { value, .. }) => Attr::Float(value as f32),
            _ => return Err(expected("a number")),
        },
        AttrKind::Bool => match Scalar::of(value)? {
            Scalar::Number(Number::Bool(flag)) => Attr::Bool(flag),
            _ => return Err(expected("true or false")),
        },
        AttrKind::Type => Attr::Type(types::dtype(value)?),
        AttrKind::Shape => Attr::Shape(types::partial_shape(value)?),
        AttrKind::Tensor => constant(ruby, value)?,
        AttrKind::Func => {
            let function = if value.respond_to("native_function", true)? {
                value.funcall("native_function", ())?
            } else {
                value
            };
            let function = wrapped::<Function>(&function)
                .ok_or_else(|| expected("a concrete function of Tf.function"))?;
            Attr::Func(Arc::clone(&function.inner))
        }
    })
}

fn constant(ruby: &Ruby, mut value: Value) -> Result<Attr> {
    if wrapped::<Tensor>(&value).is_none() {
        value = convert(ruby, value, Target::Inferred)?;
    }
    let host = <&Tensor>::try_convert(value)?.host(ruby);
    // Reading it may let the garbage collector run, and only the stack keeps a new tensor alive.
    std::hint::black_box(&value);
    Ok(Attr::tensor(&host?)?)
}

/// Options match in either case, so that `:same` is "SAME".
fn choose(spec: &AttrSpec, text: Vec<u8>) -> Result<Attr> {
    if spec.allowed.is_empty() {
        return Ok(Attr::Text(text));
    }
    let options = spec.allowed.iter().filter_map(Attr::as_text);
    if let Some(option) = options
        .clone()
        .find(|option| option.eq_ignore_ascii_case(&text))
    {
        return Ok(Attr::Text(option.to_vec()));
    }
    let options: Vec<_> = options.map(String::from_utf8_lossy).collect();
    Err(invalid!(
        "expected one of {options:?}, got {:?}",
        String::from_utf8_lossy(&text)
    ))
}

/// A tensor comes back as nil, and a function as its input and output dtypes.
pub fn to_ruby(ruby: &Ruby, attr: &Attr) -> Value {
    match attr {
        Attr::Text(text) => ruby.into_value(String::from_utf8_lossy(text).as_ref()),
        Attr::Int(int) => ruby.into_value(*int),
        // By way of its shortest decimal form, so that 0.2 reads as 0.2.
        Attr::Float(float) => ruby.into_value(float.to_string().parse().unwrap_or(f64::NAN)),
        Attr::Bool(flag) => ruby.into_value(*flag),
        Attr::Type(dtype) => dtype_symbol(ruby, *dtype).as_value(),
        Attr::Shape(shape) => ruby.into_value(shape_array(ruby, shape)),
        Attr::Tensor(_) => ruby.qnil().as_value(),
        Attr::Func(function) => {
            let dtypes = |args: &[Arg]| {
                ruby.ary_from_iter(
                    args.iter()
                        .filter_map(Arg::fixed_dtype)
                        .map(|dtype| dtype_symbol(ruby, dtype)),
                )
            };
            ruby.into_value((
                dtypes(&function.signature.inputs),
                dtypes(&function.signature.outputs),
            ))
        }
        Attr::List(items) => ruby
            .ary_from_iter(items.iter().map(|item| to_ruby(ruby, item)))
            .as_value(),
    }
}
