//! Reads and makes Arrays without the protection that magnus adds to each call, for element loops.

use std::mem::MaybeUninit;
use std::ops::Range;

use magnus::rb_sys::{AsRawValue, FromRawValue};
use magnus::value::ReprValue;
use magnus::{RArray, Ruby, Value};
use tensorflow_core::host::builder::NumberBuilder;
use tensorflow_core::host::element::{Element, Number};

use super::values::{as_fixnum, as_float, new_integer};

/// Looks the length up each time, since converting an item can run Ruby code that changes the
/// Array.
#[inline]
pub fn item(array: RArray, index: usize) -> Option<Value> {
    let raw = array.as_raw();
    // SAFETY: the index is checked against the current length, and an Array holds live values.
    unsafe {
        if index >= rb_sys::RARRAY_LEN(raw) as usize {
            return None;
        }
        Some(Value::from_raw(*rb_sys::RARRAY_CONST_PTR(raw).add(index)))
    }
}

/// Each `item` in turn.
#[inline]
pub fn items(array: RArray) -> impl Iterator<Item = Value> {
    (0..).map_while(move |index| item(array, index))
}

/// Appends the items in `range` for as long as they are small Integers or Floats that fit `T`.
/// Returns the index at which it stopped.
#[inline]
pub fn append_numbers<T: Element>(
    builder: &mut NumberBuilder<T>,
    array: RArray,
    range: Range<usize>,
    requested: bool,
) -> usize {
    // SAFETY: no Ruby code runs before this returns, since only the core crate implements
    // `Element`.
    let all = unsafe { array.as_slice() };
    let wanted = all
        .get(range.start..range.end.min(all.len()))
        .unwrap_or_default();
    let count = builder.extend_while(wanted, |item| match as_fixnum(item) {
        Some(int) => T::from_number(Number::Int(int), requested),
        None => T::from_number(Number::float(as_float(item)?), requested),
    });
    range.start + count
}

/// For a short list, such as a shape.
#[inline]
pub fn integer_array(ruby: &Ruby, integers: &[i64]) -> RArray {
    let array = new_array(ruby, integers.len(), |at| new_integer(ruby, integers[at]));
    RArray::from_value(array).expect("it is an Array")
}

/// For a list that is mostly short, where magnus would first clear a large buffer.
#[inline]
pub fn short_array(ruby: &Ruby, values: impl Iterator<Item = Value>) -> RArray {
    let array = ruby.ary_new();
    for value in values {
        // SAFETY: the Array is ours, and so not frozen.
        unsafe { rb_sys::rb_ary_push(array.as_raw(), value.as_raw()) };
    }
    array
}

/// Builds an Array in batches, which stay on the stack where the garbage collector sees them.
#[inline]
pub fn new_array(ruby: &Ruby, length: usize, mut make: impl FnMut(usize) -> Value) -> Value {
    const BATCH: usize = 128;
    if length == 1 {
        return ruby.ary_new_from_values(&[make(0)]).as_value();
    }
    let array = ruby.ary_new_capa(length);
    let mut batch = [MaybeUninit::uninit(); BATCH];
    for start in (0..length).step_by(BATCH) {
        let count = BATCH.min(length - start);
        for (offset, slot) in batch[..count].iter_mut().enumerate() {
            slot.write(make(start + offset).as_raw());
        }
        // SAFETY: the Array is ours, and the first `count` values are live.
        unsafe { rb_sys::rb_ary_cat(array.as_raw(), batch.as_ptr().cast(), count as _) };
    }
    array.as_value()
}
