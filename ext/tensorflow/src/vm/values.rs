//! Reads and makes Ruby values without the per-call protection that magnus adds, for element loops.

use std::mem::MaybeUninit;

use magnus::rb_sys::{protect, AsRawId, AsRawValue, FromRawValue};
use magnus::value::{Id, ReprValue};
use magnus::{Error, RArray, RString, Ruby, TypedData, Value};
use rb_sys::VALUE;

#[inline]
fn value(raw: VALUE) -> Value {
    // SAFETY: each caller in this file passes what Ruby has just returned.
    unsafe { Value::from_raw(raw) }
}

/// The Rust value inside `object`, if it wraps a `T`. It lives as long as the object stays reachable.
#[inline]
pub fn wrapped<T: TypedData>(object: &Value) -> Option<&T> {
    let raw = object.as_raw();
    // SAFETY: magnus's DataType is a transparent rb_data_type_t, and magnus boxes a `T` under it.
    unsafe {
        let is_t = rb_sys::rb_typeddata_is_kind_of(raw, std::ptr::from_ref(T::data_type()).cast()) != 0;
        is_t.then(|| &*rb_sys::macros::RTYPEDDATA_GET_DATA(raw).cast::<T>())
    }
}

/// Looks the length up each time, since converting an item can run Ruby code that changes the Array.
#[inline]
pub fn item(array: RArray, index: usize) -> Option<Value> {
    // SAFETY: the index is checked against the current length.
    unsafe {
        let raw = array.as_raw();
        (index < rb_sys::RARRAY_LEN(raw) as usize).then(|| value(*rb_sys::RARRAY_CONST_PTR(raw).add(index)))
    }
}

/// Converts the items from `start` on for as long as `convert`, which must not call Ruby, accepts them.
/// Returns the index at which it stopped.
#[inline]
pub fn convert_run<T>(array: RArray, start: usize, out: &mut [T], convert: impl Fn(Value) -> Option<T>) -> usize {
    // SAFETY: nothing can change the Array while no Ruby code runs.
    let items = unsafe { array.as_slice() };
    let pairs = items.iter().zip(out).skip(start);
    start + pairs.map_while(|(&item, slot)| convert(item).map(|element| *slot = element)).count()
}

#[inline]
pub fn as_fixnum(object: Value) -> Option<i64> {
    rb_sys::FIXNUM_P(object.as_raw()).then(|| object.as_raw() as i64 >> 1)
}

#[inline]
pub fn as_float(object: Value) -> Option<f64> {
    const FLONUM_ZERO: u64 = 0x8000_0000_0000_0002;
    let bits = object.as_raw();
    // Ruby's own decoding of an immediate Float, which is otherwise a call into libruby.
    if rb_sys::FLONUM_P(bits) && bits != FLONUM_ZERO {
        return Some(f64::from_bits(((2 - (bits >> 63)) | (bits & !3)).rotate_right(3)));
    }
    // SAFETY: NUM2DBL cannot raise on a Float.
    unsafe { rb_sys::RB_FLOAT_TYPE_P(object.as_raw()).then(|| rb_sys::macros::NUM2DBL(object.as_raw())) }
}

#[inline]
pub fn new_float(_: &Ruby, float: f64) -> Value {
    value(rb_sys::macros::DBL2NUM(float))
}

#[inline]
pub fn new_integer(_: &Ruby, integer: i64) -> Value {
    value(rb_sys::macros::LONG2NUM(integer))
}

pub fn new_complex(ruby: &Ruby, real: f64, imaginary: f64) -> Value {
    // SAFETY: both parts are Floats.
    value(unsafe { rb_sys::rb_complex_raw(new_float(ruby, real).as_raw(), new_float(ruby, imaginary).as_raw()) })
}

/// `read` must not call Ruby.
pub fn with_bytes<T>(string: RString, read: impl FnOnce(&[u8]) -> T) -> T {
    // SAFETY: nothing can change or free the String while no Ruby code runs.
    let result = read(unsafe { string.as_slice() });
    std::hint::black_box(&string);
    result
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

/// Turns a NoMemoryError in `make` into a result, so that the caller's owners are dropped.
pub fn allocating(make: impl FnOnce() -> Value) -> Result<Value, Error> {
    protect(|| make().as_raw()).map(value)
}

pub fn fiber_local(_: &Ruby, key: Id) -> Value {
    // SAFETY: we hold the GVL, and the lookup cannot raise.
    value(unsafe { rb_sys::rb_thread_local_aref(rb_sys::rb_thread_current(), key.as_raw()) })
}

/// A list of values that the garbage collector sees for as long as the list is on the stack.
pub struct Rooted {
    inline: [Value; Self::INLINE],
    len: usize,
    overflow: Option<RArray>,
}

impl Rooted {
    const INLINE: usize = 8;

    pub fn new(ruby: &Ruby) -> Self {
        Self { inline: [ruby.qnil().as_value(); Self::INLINE], len: 0, overflow: None }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, ruby: &Ruby, object: Value) -> Result<(), Error> {
        self.len += 1;
        if self.len > Self::INLINE && self.overflow.is_none() {
            self.overflow = Some(ruby.ary_new());
        }
        self.set(self.len - 1, object)
    }

    pub fn set(&mut self, index: usize, object: Value) -> Result<(), Error> {
        match self.overflow.filter(|_| index >= Self::INLINE) {
            Some(overflow) => overflow.store((index - Self::INLINE) as isize, object)?,
            None => self.inline[index] = object,
        }
        Ok(())
    }

    pub fn get(&self, index: usize) -> Value {
        match self.overflow.filter(|_| index >= Self::INLINE) {
            Some(overflow) => item(overflow, index - Self::INLINE).expect("the index is below the length"),
            None => self.inline[index],
        }
    }

    pub fn wrapped<T: TypedData>(&self, index: usize) -> Option<&T> {
        // SAFETY: the list keeps the object alive while it is borrowed, and compaction never moves the box.
        wrapped::<T>(&self.get(index)).map(|inner| unsafe { &*std::ptr::from_ref(inner) })
    }

    pub fn to_array(&self, ruby: &Ruby) -> RArray {
        match self.overflow {
            None => ruby.ary_new_from_values(&self.inline[..self.len]),
            Some(_) => ruby.ary_from_iter((0..self.len).map(|index| self.get(index))),
        }
    }
}

impl Drop for Rooted {
    fn drop(&mut self) {
        // Keeps the optimiser from reusing these stack slots earlier.
        std::hint::black_box(&*self);
    }
}
