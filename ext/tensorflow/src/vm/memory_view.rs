//! Exports read-only, row-major buffers through Ruby's MemoryView protocol.

use std::ffi::{c_int, CStr};

use magnus::rb_sys::{AsRawValue, FromRawValue};
use magnus::{RClass, TypedData, Value};
use rb_sys::{rb_memory_view_entry_t, rb_memory_view_t, VALUE};

use super::values::wrapped;

const WRITABLE: c_int = 1;
const ROW_MAJOR: c_int = 1 << 4;
const COLUMN_MAJOR: c_int = 1 << 5;
const FLAG_ORDER: c_int = ROW_MAJOR | COLUMN_MAJOR;

pub trait Buffer {
    fn bytes(&self) -> &[u8];
    fn dims(&self) -> &[i64];
}

pub trait Exporter: TypedData {
    type Buffer: Buffer;

    /// A `pack` template for one item, and its size; `None` if there is no view.
    fn item(&self) -> Option<(&'static CStr, usize)>;
    fn buffer(&self) -> Option<Self::Buffer>;
}

struct Loan<B> {
    buffer: B,
    strides: Vec<isize>,
}

pub fn register<T: Exporter>(class: RClass) {
    let entry = rb_memory_view_entry_t {
        get_func: Some(get::<T>),
        release_func: Some(release::<T>),
        available_p_func: Some(available::<T>),
    };
    // SAFETY: the entry is leaked, so it outlives the class.
    unsafe { rb_sys::rb_memory_view_register(class.as_raw(), Box::leak(Box::new(entry))) };
}

unsafe extern "C" fn available<T: Exporter>(object: VALUE) -> bool {
    wrapped::<T>(&Value::from_raw(object)).and_then(T::item).is_some()
}

unsafe extern "C" fn get<T: Exporter>(object: VALUE, view: *mut rb_memory_view_t, flags: c_int) -> bool {
    let value = Value::from_raw(object);
    let exporter = wrapped::<T>(&value).filter(|_| flags & WRITABLE == 0 && flags & FLAG_ORDER != COLUMN_MAJOR);
    let Some(((format, item_size), buffer)) = exporter.and_then(|it| it.item().zip(it.buffer())) else { return false };
    let stride = |axis| buffer.dims()[axis + 1..].iter().fold(item_size as isize, |n, &dim| n.wrapping_mul(dim as _));
    let strides = (0..buffer.dims().len()).map(stride).collect();
    let loan = Box::leak(Box::new(Loan { buffer, strides }));
    *view = rb_memory_view_t {
        obj: object,
        data: loan.buffer.bytes().as_ptr().cast_mut().cast(),
        byte_size: loan.buffer.bytes().len() as _,
        readonly: true,
        format: format.as_ptr(),
        item_size: item_size as _,
        ndim: loan.strides.len() as _,
        shape: loan.buffer.dims().as_ptr().cast(),
        strides: loan.strides.as_ptr().cast(),
        private_data: std::ptr::from_mut(loan).cast(),
        ..std::mem::zeroed()
    };
    true
}

unsafe extern "C" fn release<T: Exporter>(_: VALUE, view: *mut rb_memory_view_t) -> bool {
    drop(Box::from_raw((*view).private_data.cast::<Loan<T::Buffer>>()));
    true
}
