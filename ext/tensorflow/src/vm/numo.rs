//! Copies to and from the buffer of a Numo array, through Numo's own C interface.
//!
//! No length comes from a Ruby method, which a subclass could override.

use std::ffi::{c_char, c_void, CStr};
use std::hint::black_box;
use std::ptr::{null_mut, slice_from_raw_parts_mut};

use magnus::rb_sys::{protect, AsRawValue};
use magnus::Value;
use rb_sys::VALUE;
use tensorflow_core::host::HostTensor;
use tensorflow_core::tf::dtype::DType;

use crate::error::{invalid, Error, Result};

/// The C types whose elements are plain numbers. Bit packs its elements, and RObject holds objects.
const NUMERIC_TYPES: [(&CStr, DType); 12] = [
    (c"Numo::SFloat", DType::FLOAT),
    (c"Numo::DFloat", DType::DOUBLE),
    (c"Numo::SComplex", DType::COMPLEX64),
    (c"Numo::DComplex", DType::COMPLEX128),
    (c"Numo::Int8", DType::INT8),
    (c"Numo::Int16", DType::INT16),
    (c"Numo::Int32", DType::INT32),
    (c"Numo::Int64", DType::INT64),
    (c"Numo::UInt8", DType::UINT8),
    (c"Numo::UInt16", DType::UINT16),
    (c"Numo::UInt32", DType::UINT32),
    (c"Numo::UInt64", DType::UINT64),
];
const VIEW_KIND: u8 = 2;

/// `narray_t` in numo/narray.h, which every array starts with.
#[repr(C)]
struct Header {
    rank: u8,
    kind: u8,
    flags: [u8; 2],
    unused: u16,
    element_count: usize,
    shape: *const usize,
    reduce: VALUE,
}

/// The start of `narray_view_t`.
#[repr(C)]
struct View {
    header: Header,
    /// The array that owns the buffer.
    owner: VALUE,
    byte_offset: usize,
}

pub fn to_tensor(array: Value, dtype: DType, dims: &[i64]) -> Result<HostTensor> {
    let elements = find_elements(array, c"nary_get_pointer_for_read")?;
    // SAFETY: the core crate cannot call Ruby, so the buffer stays as it is.
    let tensor = HostTensor::from_bytes(unsafe { &*elements }, dtype, dims);
    black_box(&array);
    Ok(tensor?)
}

pub fn fill_from(array: Value, tensor: &HostTensor) -> Result<()> {
    // This one refuses a frozen array, and first copies a buffer that is shared with a String.
    let elements = find_elements(array, c"nary_get_pointer_for_write")?;
    let bytes = tensor.bytes();
    if elements.len() != bytes.len() {
        return Err(not_exposed());
    }
    // SAFETY: Numo gave the pointer for writing, the lengths agree, and no Ruby code has run since.
    unsafe {
        elements
            .cast::<u8>()
            .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
    };
    black_box(&array);
    Ok(())
}

/// The elements of a contiguous numeric array. They stay valid until Ruby code runs.
fn find_elements(array: Value, pointer_function: &CStr) -> Result<*mut [u8]> {
    let array = array.as_raw();
    // SAFETY: both have these signatures in numo/intern.h, and raise unless they are given an
    // array. Getting the pointer may run Ruby code, so everything else is read after it.
    unsafe {
        let get_pointer = function::<*mut c_char>(pointer_function)?;
        let check_contiguous = function::<VALUE>(c"nary_check_contiguous")?;
        let mut buffer = null_mut();
        let is_contiguous = protect(|| {
            buffer = get_pointer(array);
            check_contiguous(array)
        })?;
        let (offset, length) = byte_range(array).ok_or_else(not_exposed)?;
        if length == 0 {
            return Ok(&mut []);
        }
        if !rb_sys::TEST(is_contiguous) || buffer.is_null() {
            return Err(not_exposed());
        }
        Ok(slice_from_raw_parts_mut(buffer.add(offset).cast(), length))
    }
}

/// The offset and the length of its elements in the buffer, if they are numbers that lie within it.
///
/// # Safety
/// `array` must be a Numo array.
unsafe fn byte_range(array: VALUE) -> Option<(usize, usize)> {
    let own = header(array);
    let (owner, offset) = match (*own).kind {
        VIEW_KIND => (
            (*own.cast::<View>()).owner,
            (*own.cast::<View>()).byte_offset,
        ),
        _ => (array, 0),
    };
    let type_name = CStr::from_ptr((*rb_sys::macros::RTYPEDDATA_TYPE(owner)).wrap_struct_name);
    let (_, dtype) = NUMERIC_TYPES.iter().find(|(name, _)| *name == type_name)?;
    let length = (*own).element_count.checked_mul(dtype.size())?;
    let buffer_length = (*header(owner)).element_count.checked_mul(dtype.size())?;
    (length == 0 || offset.checked_add(length)? <= buffer_length).then_some((offset, length))
}

/// # Safety
/// `array` must be a Numo array.
unsafe fn header(array: VALUE) -> *const Header {
    rb_sys::macros::RTYPEDDATA_GET_DATA(array).cast()
}

/// Ruby loads extensions globally, so Numo's functions can be found by name.
///
/// # Safety
/// The function must take one value and return a `T`.
unsafe fn function<T>(name: &CStr) -> Result<unsafe extern "C" fn(VALUE) -> T> {
    let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
    if address.is_null() {
        return Err(not_exposed());
    }
    Ok(std::mem::transmute::<
        *mut c_void,
        unsafe extern "C" fn(VALUE) -> T,
    >(address))
}

fn not_exposed() -> Error {
    invalid!(
        "this version of Numo does not expose its memory; go through to_binary and from_binary"
    )
}
