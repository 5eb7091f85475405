//! Reaches the buffer of a Numo array through Numo's own C functions, if that gem is loaded.

use std::ffi::{c_char, CStr};

use magnus::rb_sys::{protect, AsRawValue};
use magnus::{prelude::*, Error, RClass, RModule, Ruby, Value};
use rb_sys::VALUE;

type Accessor<T> = unsafe extern "C" fn(VALUE) -> T;

/// Lends the bytes of a contiguous array, or returns `None` if this Numo does not export its functions.
/// `visit` must not call Ruby.
pub fn with_bytes<T>(array: Value, visit: impl FnOnce(&mut [u8]) -> T) -> Result<Option<T>, Error> {
    let ruby = Ruby::get_with(array);
    let usable = array
        .is_kind_of(ruby.class_object().const_get::<_, RModule>("Numo")?.const_get::<_, RClass>("NArray")?)
        && array.funcall("contiguous?", ())?;
    let (true, Some(pointer), Some(offset)) =
        (usable, symbol::<*mut c_char>(c"nary_get_pointer_for_read"), symbol::<usize>(c"nary_get_offset"))
    else {
        return Ok(None);
    };
    let length: usize = array.funcall("byte_size", ())?;
    if length == 0 {
        return Ok(Some(visit(&mut [])));
    }
    // SAFETY: a contiguous NArray holds `byte_size` bytes from its offset on, and no Ruby code runs meanwhile.
    unsafe {
        let mut start = std::ptr::null_mut();
        protect(|| {
            start = pointer(array.as_raw()).add(offset(array.as_raw()));
            array.as_raw()
        })?;
        let result = visit(std::slice::from_raw_parts_mut(start.cast(), length));
        std::hint::black_box(&array);
        Ok(Some(result))
    }
}

fn symbol<T>(name: &CStr) -> Option<Accessor<T>> {
    // SAFETY: Ruby loads extensions globally, and both functions have this signature in numo/intern.h.
    unsafe { std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr())) }
}
