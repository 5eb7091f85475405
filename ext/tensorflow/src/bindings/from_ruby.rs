//! Scalars and nested Arrays into tensors, in one pass and without losing anything silently.

use std::collections::HashSet;

use magnus::rb_sys::AsRawValue;
use magnus::{prelude::*, RArray, RModule, Ruby, Value};

use super::constant;
use super::element::{common_dtype, with_element, Element, Scalar};
use super::errors::quote;
use super::runtime::context;
use super::tensor::Tensor;
use super::types::dtype_symbol;
use crate::error::{invalid, Error, Result};
use crate::tf::dtype::DType;
use crate::tf::host::{Draft, Text};
use crate::tf::shape::{Dims, MAX_RANK};
use crate::vm::values::{as_fixnum, as_float, convert_run, item, with_bytes};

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

/// Returns a `Tensor`. What is neither a scalar nor an Array of them goes to `Conversion.foreign`.
pub fn convert(ruby: &Ruby, value: Value, target: Target) -> Result<Value> {
    context(ruby)?;
    let (dims, first) = measure(value)?;
    let asked = match target {
        Target::Inferred => None,
        Target::Requested(dtype) | Target::Matched(dtype) => Some(dtype),
    };
    let natural = first.map(Scalar::of).transpose()?.and_then(Scalar::natural_dtype);
    if let (Some(first), None) = (first, natural) {
        return other(ruby, value, asked, Stop { position: vec![0; dims.len()], ..Stop::at(first) });
    }
    let mut dtype = asked.or(natural).unwrap_or(DType::FLOAT);
    loop {
        let mut draft = Draft::new(dtype, &dims)?;
        let Err(stop) = fill(&mut draft, dtype, value, &dims, matches!(target, Target::Requested(_))) else {
            return Tensor::from_host(ruby, &draft.finish());
        };
        if let Some(error) = stop.raised {
            return Err(error.into());
        }
        let Some(natural) = Scalar::of(stop.found)?.natural_dtype().filter(|_| stop.row_length.is_none()) else {
            return other(ruby, value, asked, stop);
        };
        match common_dtype(dtype, natural) {
            None if asked.is_none() => return Err(invalid!("Unable to infer data type")),
            Some(wider) if asked.is_none() && wider != dtype => dtype = wider,
            _ => return Err(stop.misfit(dtype, natural)),
        }
    }
}

/// The shape that the first items imply, and the first scalar if there is one.
fn measure(value: Value) -> Result<(Dims, Option<Value>)> {
    let (mut dims, mut first) = (Dims::new(), Some(value));
    while let Some(array) = first.and_then(RArray::from_value) {
        if dims.len() == MAX_RANK {
            return Err(invalid!("the Array at [0] contains itself, or is nested more than {MAX_RANK} deep"));
        }
        dims.push(array.len() as i64);
        first = item(array, 0);
    }
    Ok((dims, first))
}

fn fill(draft: &mut Draft, dtype: DType, value: Value, dims: &[i64], requested: bool) -> Result<(), Stop> {
    if dims.contains(&0) {
        return check_empty(value, dims, &mut HashSet::new());
    }
    with_element!(dtype,
        T => walk(value, dims, draft.elements_mut::<T>(), &Numbers { requested }),
        _ => walk(value, dims, draft.strings_mut(), &Strings)
    )
}

trait Store<T> {
    fn one(&self, value: Value, slot: &mut T) -> Result<bool, magnus::Error>;

    /// Stores as many items from `start` on as need no call into Ruby, and returns the index after them.
    fn run(&self, _row: RArray, start: usize, _out: &mut [T]) -> usize {
        start
    }
}

struct Strings;
struct Numbers {
    requested: bool,
}

impl Store<Text> for Strings {
    fn one(&self, value: Value, slot: &mut Text) -> Result<bool, magnus::Error> {
        let Scalar::Text(string) = Scalar::of(value)? else { return Ok(false) };
        with_bytes(string, |bytes| slot.set(bytes));
        Ok(true)
    }
}

impl<T: Element> Store<T> for Numbers {
    fn one(&self, value: Value, slot: &mut T) -> Result<bool, magnus::Error> {
        Ok(T::from_scalar(Scalar::of(value)?, self.requested).map(|element| *slot = element).is_some())
    }

    fn run(&self, row: RArray, start: usize, out: &mut [T]) -> usize {
        convert_run(row, start, out, |item| immediate(item, self.requested))
    }
}

#[inline]
fn immediate<T: Element>(value: Value, requested: bool) -> Option<T> {
    match as_fixnum(value) {
        Some(int) => T::from_scalar(Scalar::Int(int), requested),
        None => T::from_scalar(Scalar::Real(as_float(value)?, true), requested),
    }
}

fn walk<T>(value: Value, dims: &[i64], out: &mut [T], store: &impl Store<T>) -> Result<(), Stop> {
    let leaf = |found, slot: &mut T| match store.one(found, slot) {
        Ok(true) => Ok(()),
        outcome => Err(Stop { raised: outcome.err(), ..Stop::at(found) }),
    };
    let Some((&length, inner)) = dims.split_first() else { return leaf(value, &mut out[0]) };
    let array = row(value, length)?;
    let entry = |index| item(array, index).unwrap_or_else(|| Ruby::get_with(array).qnil().as_value());
    if inner.is_empty() {
        let mut index = store.run(array, 0, out);
        while index < out.len() {
            leaf(entry(index), &mut out[index]).map_err(|stop| stop.inside(index))?;
            index = store.run(array, index + 1, out);
        }
    } else {
        for (index, block) in out.chunks_exact_mut(out.len() / length as usize).enumerate() {
            walk(entry(index), inner, block, store).map_err(|stop| stop.inside(index))?;
        }
    }
    Ok(())
}

/// No allocation bounds this walk, so it skips repeats: `a = [a, a]` forty times has 2**40 paths.
fn check_empty(value: Value, dims: &[i64], seen: &mut HashSet<(u64, usize)>) -> Result<(), Stop> {
    let array = row(value, dims[0])?;
    if dims.len() > 1 && seen.insert((value.as_raw(), dims.len())) {
        for (index, entry) in (0..).map_while(|index| item(array, index)).enumerate() {
            check_empty(entry, &dims[1..], seen).map_err(|stop| stop.inside(index))?;
        }
    }
    Ok(())
}

fn row(found: Value, length: i64) -> Result<RArray, Stop> {
    let array = RArray::from_value(found).filter(|array| array.len() as i64 == length);
    array.ok_or_else(|| Stop { row_length: Some(length), ..Stop::at(found) })
}

fn other(ruby: &Ruby, value: Value, dtype: Option<DType>, stop: Stop) -> Result<Value> {
    let conversion: RModule = constant(ruby, "Conversion")?;
    if conversion.funcall("foreign?", (stop.found,))? {
        return Ok(conversion.funcall("foreign", (value, dtype.map(|dtype| dtype_symbol(ruby, dtype))))?);
    }
    let place = stop.place();
    let array = RArray::from_value(stop.found);
    let found = array.map_or_else(|| quote(stop.found), |array| format!("an Array of {}", array.len()));
    Err(match stop.row_length {
        _ if array.is_some() && stop.found.as_raw() == value.as_raw() => invalid!("the Array contains itself{place}"),
        Some(length) => invalid!("ragged Array: expected an Array of {length}{place}, got {found}"),
        None if array.is_some() => invalid!("ragged Array: expected a scalar{place}, got {found}"),
        None => invalid!("cannot convert {found}{place} to a tensor; use numbers, booleans, Strings or Arrays of them"),
    })
}

impl Stop {
    fn at(found: Value) -> Self {
        Self { position: Vec::new(), found, row_length: None, raised: None }
    }

    fn inside(mut self, index: usize) -> Self {
        self.position.push(index);
        self
    }

    fn place(&self) -> String {
        let indices = self.position.iter().rev().map(|index| format!("[{index}]"));
        self.position.first().map_or(String::new(), |_| format!(" at {}", indices.collect::<String>()))
    }

    fn misfit(&self, dtype: DType, natural: DType) -> Error {
        let float_as_integer = dtype.is_integer() && natural.is_float();
        let hint = if float_as_integer { "; make a float tensor with dtype: :float, or use Tf.cast" } else { "" };
        invalid!("{}{} does not fit {dtype}{hint}", quote(self.found), self.place())
    }
}
