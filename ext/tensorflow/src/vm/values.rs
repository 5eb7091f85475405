//! Reads and makes single values without the protection that magnus adds to each call, for element
//! loops.

use std::ops::Deref;

use magnus::rb_sys::{protect, AsRawId, AsRawValue, FromRawValue};
use magnus::value::Id;
use magnus::{Error, Ruby, TryConvert, TypedData, Value};

/// The Rust value inside `object`, if it wraps a `T`.
///
/// As with magnus's own conversion, the borrow does not keep the object from the garbage collector.
/// Before Ruby can run, make sure that something does: an argument is safe, and so is a `Rooted`.
#[inline]
pub fn wrapped<T: TypedData>(object: &Value) -> Option<&T> {
    let raw = object.as_raw();
    // SAFETY: magnus's DataType is a transparent rb_data_type_t, and magnus boxes a `T` under it.
    unsafe {
        if rb_sys::rb_typeddata_is_kind_of(raw, std::ptr::from_ref(T::data_type()).cast()) == 0 {
            return None;
        }
        Some(&*rb_sys::macros::RTYPEDDATA_GET_DATA(raw).cast::<T>())
    }
}

#[inline]
pub fn as_fixnum(object: Value) -> Option<i64> {
    rb_sys::FIXNUM_P(object.as_raw()).then(|| object.as_raw() as i64 >> 1)
}

#[inline]
pub fn as_float(object: Value) -> Option<f64> {
    const FLONUM_ZERO: u64 = 0x8000_0000_0000_0002;
    let bits = object.as_raw();
    // Most Floats live in the value's own bits: rotated by three, with a tag in place of two bits
    // of the exponent. Undoing that here spares a call into libruby for each element.
    if rb_sys::FLONUM_P(bits) && bits != FLONUM_ZERO {
        let exponent_bits = 2 - (bits >> 63);
        let untagged = (bits & !0b11) | exponent_bits;
        return Some(f64::from_bits(untagged.rotate_right(3)));
    }
    // SAFETY: NUM2DBL cannot raise on a Float.
    unsafe {
        rb_sys::RB_FLOAT_TYPE_P(object.as_raw()).then(|| rb_sys::macros::NUM2DBL(object.as_raw()))
    }
}

#[inline]
pub fn new_float(_: &Ruby, float: f64) -> Value {
    // SAFETY: Ruby has just made it.
    unsafe { Value::from_raw(rb_sys::macros::DBL2NUM(float)) }
}

#[inline]
pub fn new_integer(_: &Ruby, integer: i64) -> Value {
    // SAFETY: Ruby has just made it.
    unsafe { Value::from_raw(rb_sys::macros::LONG2NUM(integer)) }
}

pub fn new_complex(ruby: &Ruby, real: f64, imaginary: f64) -> Value {
    let real = new_float(ruby, real).as_raw();
    let imaginary = new_float(ruby, imaginary).as_raw();
    // SAFETY: both parts are Floats.
    unsafe { Value::from_raw(rb_sys::rb_complex_raw(real, imaginary)) }
}

/// Turns a NoMemoryError in `make` into a result, so that the caller's owners are dropped.
pub fn allocating(make: impl FnOnce() -> Value) -> Result<Value, Error> {
    let raw = protect(|| make().as_raw())?;
    // SAFETY: it is the value that `make` returned.
    Ok(unsafe { Value::from_raw(raw) })
}

/// nil if the object has none of that name.
#[inline]
pub fn instance_variable(object: Value, name: Id) -> Value {
    // SAFETY: we hold the GVL, and the lookup cannot raise.
    unsafe { Value::from_raw(rb_sys::rb_attr_get(object.as_raw(), name.as_raw())) }
}

pub fn fiber_local(_: &Ruby, key: Id) -> Value {
    // SAFETY: we hold the GVL, and the lookup cannot raise.
    unsafe {
        Value::from_raw(rb_sys::rb_thread_local_aref(
            rb_sys::rb_thread_current(),
            key.as_raw(),
        ))
    }
}

/// A method's argument or receiver that wraps a `T`. It converts much quicker than `&T` does, which
/// counts in methods that every op calls.
pub struct Wrapped<T: 'static>(&'static T);

impl<T: TypedData> TryConvert for Wrapped<T> {
    #[inline]
    fn try_convert(object: Value) -> Result<Self, Error> {
        match wrapped::<T>(&object) {
            // SAFETY: as with magnus's own conversion, the call keeps its arguments alive.
            Some(inner) => Ok(Self(unsafe { &*std::ptr::from_ref(inner) })),
            None => <&T>::try_convert(object).map(Self),
        }
    }
}

impl<T> Deref for Wrapped<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}
