//! Scalars and nested Arrays into tensors, in one pass and without losing anything silently.

use std::collections::HashSet;
use std::ops::Range;

use magnus::rb_sys::AsRawValue;
use magnus::{prelude::*, RArray, Ruby, Value};
use tensorflow_core::host::builder::{require_buildable, NumberBuilder, StringBuilder};
use tensorflow_core::host::element::{common_dtype, Element};
use tensorflow_core::host::HostTensor;
use tensorflow_core::tf::dtype::DType;
use tensorflow_core::tf::shape::{Dims, MAX_RANK};
use tensorflow_core::with_element;

use super::scalar::Scalar;
use super::tensor::Tensor;
use super::types::dtype_symbol;
use crate::error::{invalid, quote, Error, Result};
use crate::hooks;
use crate::vm::arrays::{append_numbers, item, items};
use crate::vm::strings;

#[derive(Clone, Copy)]
pub enum Target {
    Inferred,
    /// Asked for by name, so 2.0 may become an integer.
    Requested(DType),
    /// Taken from another operand. No Float becomes an integer, or `ones / 2.0` would quietly be 0.
    Matched(DType),
}

/// Where reading stopped, and at what.
struct Stop {
    /// Innermost index first.
    position: Vec<usize>,
    found: Value,
    /// The length of the Array that belonged there, if it was not a scalar's place.
    row_length: Option<i64>,
    /// What Ruby raised while it was read.
    raised: Option<magnus::Error>,
}

/// Returns a `Tensor`. What is neither a scalar nor an Array of them is left to Ruby.
pub fn convert(ruby: &Ruby, value: Value, target: Target) -> Result<Value> {
    let (dims, first) = measure(value)?;
    let asked = match target {
        Target::Inferred => None,
        Target::Requested(dtype) | Target::Matched(dtype) => Some(dtype),
    };
    let natural = first
        .map(Scalar::of)
        .transpose()?
        .and_then(Scalar::natural_dtype);
    if let (Some(first), None) = (first, natural) {
        return convert_foreign(
            ruby,
            value,
            asked,
            Stop {
                position: vec![0; dims.len()],
                ..Stop::at(first)
            },
        );
    }
    let requested = matches!(target, Target::Requested(_));
    let mut dtype = asked.or(natural).unwrap_or(DType::FLOAT);
    // Each round widens the dtype to hold the element that stopped the last.
    loop {
        let stop = match build(value, dtype, &dims, requested)? {
            Ok(host) => return Ok(Tensor::wrap(ruby, host)),
            Err(stop) => stop,
        };
        if let Some(error) = stop.raised {
            return Err(error.into());
        }
        let natural = Scalar::of(stop.found)?.natural_dtype();
        let (Some(natural), None) = (natural, stop.row_length) else {
            return convert_foreign(ruby, value, asked, stop);
        };
        match common_dtype(dtype, natural) {
            None if asked.is_none() => return Err(invalid!("Unable to infer data type")),
            Some(wider) if asked.is_none() && wider != dtype => dtype = wider,
            _ => return Err(stop.does_not_fit(dtype, natural)),
        }
    }
}

/// The shape that the first items imply, and the first scalar if there is one.
fn measure(value: Value) -> Result<(Dims, Option<Value>)> {
    let mut dims = Dims::new();
    let mut first = Some(value);
    while let Some(array) = first.and_then(RArray::from_value) {
        if dims.len() == MAX_RANK {
            return Err(invalid!(
                "the Array at [0] contains itself, or is nested more than {MAX_RANK} deep"
            ));
        }
        dims.push(array.len() as i64);
        first = item(array, 0);
    }
    Ok((dims, first))
}

/// The outer error is that no such tensor can be made, and the inner one that `value` is not one.
fn build(
    value: Value,
    dtype: DType,
    dims: &[i64],
    requested: bool,
) -> Result<Result<HostTensor, Stop>> {
    require_buildable(dtype)?;
    Ok(with_element!(dtype,
        T => {
            let builder = NumberBuilder::<T>::new(dtype, dims)?;
            fill(Numbers { builder, requested }, value, dims)
        },
        _ => fill(StringBuilder::new(dims)?, value, dims)
    ))
}

fn fill(mut output: impl Output, value: Value, dims: &[i64]) -> Result<HostTensor, Stop> {
    if dims.contains(&0) {
        check_empty(value, dims, &mut HashSet::new())?;
    } else {
        walk(value, dims, &mut output)?;
    }
    Ok(output.into_tensor())
}

/// A tensor that is being filled.
trait Output {
    /// False if the value does not fit.
    fn append(&mut self, value: Value) -> Result<bool, magnus::Error>;

    /// Appends items from `range` while they need no call into Ruby. Returns the index after them.
    fn append_quickly(&mut self, _row: RArray, range: Range<usize>) -> usize {
        range.start
    }

    fn into_tensor(self) -> HostTensor;
}

impl Output for StringBuilder {
    fn append(&mut self, value: Value) -> Result<bool, magnus::Error> {
        let Scalar::Text(string) = Scalar::of(value)? else {
            return Ok(false);
        };
        strings::append_to(self, string);
        Ok(true)
    }

    fn into_tensor(self) -> HostTensor {
        self.finish()
    }
}

struct Numbers<T> {
    builder: NumberBuilder<T>,
    requested: bool,
}

impl<T: Element> Output for Numbers<T> {
    fn append(&mut self, value: Value) -> Result<bool, magnus::Error> {
        let Scalar::Number(number) = Scalar::of(value)? else {
            return Ok(false);
        };
        let Some(element) = T::from_number(number, self.requested) else {
            return Ok(false);
        };
        self.builder.push(element);
        Ok(true)
    }

    fn append_quickly(&mut self, row: RArray, range: Range<usize>) -> usize {
        append_numbers(&mut self.builder, row, range, self.requested)
    }

    fn into_tensor(self) -> HostTensor {
        self.builder.finish()
    }
}

/// Appends exactly as many elements as `dims` call for, or stops.
fn walk(value: Value, dims: &[i64], output: &mut impl Output) -> Result<(), Stop> {
    let Some((&length, inner)) = dims.split_first() else {
        return append_scalar(value, output);
    };
    let array = row(value, length)?;
    let length = length as usize;
    // An Array that has shrunk meanwhile gives nil, which stops the walk.
    let entry =
        |index| item(array, index).unwrap_or_else(|| Ruby::get_with(array).qnil().as_value());
    if inner.is_empty() {
        let mut index = output.append_quickly(array, 0..length);
        while index < length {
            append_scalar(entry(index), output).map_err(|stop| stop.inside(index))?;
            index = output.append_quickly(array, index + 1..length);
        }
    } else {
        for index in 0..length {
            walk(entry(index), inner, output).map_err(|stop| stop.inside(index))?;
        }
    }
    Ok(())
}

#[inline]
fn append_scalar(value: Value, output: &mut impl Output) -> Result<(), Stop> {
    match output.append(value) {
        Ok(true) => Ok(()),
        Ok(false) => Err(Stop::at(value)),
        Err(raised) => Err(Stop {
            raised: Some(raised),
            ..Stop::at(value)
        }),
    }
}

/// No allocation bounds this walk, so it skips repeats: `a = [a, a]` forty times has 2**40 paths.
fn check_empty(value: Value, dims: &[i64], seen: &mut HashSet<(u64, usize)>) -> Result<(), Stop> {
    let array = row(value, dims[0])?;
    if dims.len() > 1 && seen.insert((value.as_raw(), dims.len())) {
        for (index, entry) in items(array).enumerate() {
            check_empty(entry, &dims[1..], seen).map_err(|stop| stop.inside(index))?;
        }
    }
    Ok(())
}

fn row(found: Value, length: i64) -> Result<RArray, Stop> {
    let array = RArray::from_value(found).filter(|array| array.len() as i64 == length);
    array.ok_or_else(|| Stop {
        row_length: Some(length),
        ..Stop::at(found)
    })
}

/// Hands the value to Ruby if what stopped the walk is foreign, and else says what is wrong.
fn convert_foreign(ruby: &Ruby, value: Value, dtype: Option<DType>, stop: Stop) -> Result<Value> {
    let hooks = hooks::get(ruby)?;
    if hooks.is_foreign(ruby, stop.found)? {
        let dtype = dtype.map(|dtype| dtype_symbol(ruby, dtype));
        return Ok(hooks.convert_foreign(ruby, value, ruby.into_value(dtype))?);
    }
    let place = stop.place();
    let array = RArray::from_value(stop.found);
    let found = array.map_or_else(
        || quote(stop.found),
        |array| format!("an Array of {}", array.len()),
    );
    Err(match stop.row_length {
        _ if array.is_some() && stop.found.as_raw() == value.as_raw() => {
            invalid!("the Array contains itself{place}")
        }
        Some(length) => invalid!("ragged Array: expected an Array of {length}{place}, got {found}"),
        None if array.is_some() => invalid!("ragged Array: expected a scalar{place}, got {found}"),
        None => invalid!(
            "cannot convert {found}{place} to a tensor; \
             use numbers, booleans, Strings or Arrays of them"
        ),
    })
}

impl Stop {
    fn at(found: Value) -> Self {
        Self {
            position: Vec::new(),
            found,
            row_length: None,
            raised: None,
        }
    }

    fn inside(mut self, index: usize) -> Self {
        self.position.push(index);
        self
    }

    fn place(&self) -> String {
        if self.position.is_empty() {
            return String::new();
        }
        let indices = self.position.iter().rev().map(|index| format!("[{index}]"));
        format!(" at {}", indices.collect::<String>())
    }

    fn does_not_fit(&self, dtype: DType, natural: DType) -> Error {
        let float_as_integer = dtype.is_integer() && natural.is_float();
        let hint = if float_as_integer {
            "; make a float tensor with dtype: :float, or use Tf.cast"
        } else {
            ""
        };
        invalid!(
            "{}{} does not fit {dtype}{hint}",
            quote(self.found),
            self.place()
        )
    }
}
