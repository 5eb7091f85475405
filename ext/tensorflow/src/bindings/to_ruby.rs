//! Tensors into scalars and nested Arrays.

use magnus::{prelude::*, RString, Ruby, Value};
use ndarray::{ArrayViewD, Axis};
use tensorflow_core::host::{HostTensor, Text};
use tensorflow_core::with_element;

use super::scalar::ToRuby;
use crate::error::{invalid, Code, Error, Result};
use crate::vm::arrays::new_array;
use crate::vm::values::allocating;

/// A tensor with no elements takes no memory, so nothing else bounds the Arrays it would need.
const MAX_EMPTY_ROWS: i64 = 1 << 24;
const EXCERPT_BYTES: usize = 256;

pub fn value(ruby: &Ruby, host: &HostTensor) -> Result<Value> {
    let dims = host.dims();
    let leading_dims = dims.iter().take_while(|&&dim| dim > 0);
    if dims.contains(&0) && leading_dims.product::<i64>() > MAX_EMPTY_ROWS {
        return Err(Error::status(
            Code::ResourceExhausted,
            format!("shape {dims:?} needs too many empty Arrays"),
        ));
    }
    let make = || {
        with_element!(host.dtype(),
            T => nest(ruby, dims, host.elements::<T>(), &|element| element.to_ruby(ruby)),
            _ => nest(ruby, dims, host.strings(), &|text| string(ruby, text.bytes()).as_value())
        )
    };
    Ok(allocating(make)?)
}

fn nest<T>(ruby: &Ruby, dims: &[i64], elements: &[T], make: &impl Fn(&T) -> Value) -> Value {
    match *dims {
        [] => make(&elements[0]),
        [_] => new_array(ruby, elements.len(), |index| make(&elements[index])),
        [length, ref inner @ ..] => {
            let block = elements.len().checked_div(length as usize).unwrap_or(0);
            new_array(ruby, length as usize, |index| {
                nest(ruby, inner, &elements[index * block..][..block], make)
            })
        }
    }
}

/// Nested Arrays of just the given indices of each axis, with long strings cut short.
pub fn excerpt(ruby: &Ruby, host: &HostTensor, indices: &[Vec<usize>]) -> Result<Value> {
    let dims: Vec<_> = host.dims().iter().map(|&dim| dim as usize).collect();
    let overruns = |(axis, dim): (&Vec<usize>, &usize)| axis.iter().any(|index| index >= dim);
    if indices.len() != dims.len() || indices.iter().zip(&dims).any(overruns) {
        return Err(invalid!("the excerpt lies outside shape {dims:?}"));
    }
    let picked = with_element!(host.dtype(),
        T => ArrayViewD::from_shape(dims, host.elements::<T>())
            .map(|view| pick(ruby, view, indices, &|element| element.to_ruby(ruby))),
        _ => ArrayViewD::from_shape(dims, host.strings())
            .map(|view| pick(ruby, view, indices, &|text| string(ruby, shortened(text)).as_value()))
    );
    picked.map_err(|error| invalid!("{error}"))
}

fn pick<T>(
    ruby: &Ruby,
    view: ArrayViewD<T>,
    indices: &[Vec<usize>],
    make: &impl Fn(&T) -> Value,
) -> Value {
    match indices.split_first() {
        None => make(&view[[]]),
        Some((own, inner)) => new_array(ruby, own.len(), |at| {
            pick(ruby, view.index_axis(Axis(0), own[at]), inner, make)
        }),
    }
}

/// The start of a long string, cut between two characters.
fn shortened(text: &Text) -> &[u8] {
    let Some(bytes) = text.bytes().get(..EXCERPT_BYTES) else {
        return text.bytes();
    };
    match std::str::from_utf8(bytes) {
        Err(cut) if cut.error_len().is_none() => &bytes[..cut.valid_up_to()],
        _ => bytes,
    }
}

fn string(ruby: &Ruby, bytes: &[u8]) -> RString {
    match std::str::from_utf8(bytes) {
        Ok(text) => ruby.str_new(text),
        Err(_) => ruby.str_from_slice(bytes),
    }
}
