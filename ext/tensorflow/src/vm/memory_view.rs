//! Exports tensors as read-only, row-major buffers through Ruby's MemoryView protocol.

use std::ffi::{c_int, CStr};

use magnus::rb_sys::{AsRawValue, FromRawValue};
use magnus::{RClass, TypedData, Value};
use rb_sys::{rb_memory_view_entry_t, rb_memory_view_t, VALUE};
use tensorflow_core::eager::EagerTensor;
use tensorflow_core::host::HostTensor;
use tensorflow_core::tf::dtype::DType;

use super::values::wrapped;

const WRITABLE: c_int = 1;
const ROW_MAJOR: c_int = 1 << 4;
const COLUMN_MAJOR: c_int = 1 << 5;
const ANY_ORDER: c_int = ROW_MAJOR | COLUMN_MAJOR;

pub trait Exporter: TypedData + 'static {
    /// `None` if it has no values.
    fn tensor(&self) -> Option<&EagerTensor>;
}

/// What a view points into, until it is released.
struct Exported {
    tensor: HostTensor,
    strides: Vec<isize>,
}

pub fn register<T: Exporter>(class: RClass) {
    let entry = rb_memory_view_entry_t {
        get_func: Some(get::<T>),
        release_func: Some(release),
        available_p_func: Some(available::<T>),
    };
    // SAFETY: the entry is leaked, so it outlives the class.
    unsafe { rb_sys::rb_memory_view_register(class.as_raw(), Box::leak(Box::new(entry))) };
}

/// The `pack` template of one element.
fn format(dtype: DType) -> Option<&'static CStr> {
    Some(match dtype {
        DType::FLOAT => c"f",
        DType::DOUBLE => c"d",
        DType::COMPLEX64 => c"ff",
        DType::COMPLEX128 => c"dd",
        DType::INT8 | DType::QINT8 => c"c",
        DType::UINT8 | DType::QUINT8 | DType::BOOL => c"C",
        DType::INT16 | DType::QINT16 => c"s",
        DType::UINT16 | DType::QUINT16 => c"S",
        DType::INT32 | DType::QINT32 => c"l",
        DType::UINT32 => c"L",
        DType::INT64 => c"q",
        DType::UINT64 => c"Q",
        _ => return None,
    })
}

/// The tensor inside `object` and its format, if it can be exported.
fn exportable<T: Exporter>(object: &Value) -> Option<(&EagerTensor, &'static CStr)> {
    let eager = wrapped::<T>(object)?.tensor()?;
    Some((eager, format(eager.dtype())?))
}

fn strides(tensor: &HostTensor) -> Vec<isize> {
    let mut strides = vec![0; tensor.dims().len()];
    let mut stride = tensor.dtype().size() as isize;
    for (axis, &dim) in tensor.dims().iter().enumerate().rev() {
        strides[axis] = stride;
        // Only an empty tensor's can overflow, and those are never followed.
        stride = stride.wrapping_mul(dim as isize);
    }
    strides
}

/// # Safety
/// `object` must be live.
unsafe extern "C" fn available<T: Exporter>(object: VALUE) -> bool {
    exportable::<T>(&Value::from_raw(object)).is_some()
}

/// # Safety
/// `object` must be live, and `view` writable.
unsafe extern "C" fn get<T: Exporter>(
    object: VALUE,
    view: *mut rb_memory_view_t,
    flags: c_int,
) -> bool {
    if flags & WRITABLE != 0 || flags & ANY_ORDER == COLUMN_MAJOR {
        return false;
    }
    let value = Value::from_raw(object);
    let Some((eager, format)) = exportable::<T>(&value) else {
        return false;
    };
    let Ok(tensor) = eager.to_host() else {
        return false;
    };
    let strides = strides(&tensor);
    let exported = Box::into_raw(Box::new(Exported { tensor, strides }));
    let Exported { tensor, strides } = &*exported;
    *view = rb_memory_view_t {
        obj: object,
        data: tensor.bytes().as_ptr().cast_mut().cast(),
        byte_size: tensor.bytes().len() as _,
        readonly: true,
        format: format.as_ptr(),
        item_size: tensor.dtype().size() as _,
        ndim: strides.len() as _,
        shape: tensor.dims().as_ptr().cast(),
        strides: strides.as_ptr().cast(),
        private_data: exported.cast(),
        ..std::mem::zeroed()
    };
    true
}

/// # Safety
/// `get` must have filled in `view`, which must not be used again.
unsafe extern "C" fn release(_: VALUE, view: *mut rb_memory_view_t) -> bool {
    drop(Box::from_raw((*view).private_data.cast::<Exported>()));
    true
}
