//! A tensor's elements in this process's memory.

use std::ptr::NonNull;
use std::slice;

use bytemuck::Pod;
use tensorflow::Code;

use super::api::{c, TF_TString, TF_Tensor};
use super::dtype::DType;
use super::shape::{element_count, Dims};
use crate::error::{invalid, Error, Result};

/// Read-only: it may share its buffer with any number of handles.
pub struct HostTensor {
    pub(super) raw: *mut TF_Tensor,
    data: NonNull<u8>,
    dtype: DType,
    dims: Dims,
    len: usize,
}

/// A tensor being filled, which nothing else can see yet.
pub struct Draft(HostTensor);

#[repr(transparent)]
pub struct Text(TF_TString);

impl HostTensor {
    /// # Safety
    /// `raw` must be an owned tensor of this dtype, which is not opaque, and of these dims.
    pub(super) unsafe fn from_raw(raw: *mut TF_Tensor, dtype: DType, dims: &[i64]) -> Result<Self> {
        let data = if raw.is_null() { None } else { NonNull::new(c!(TF_TensorData(raw)).cast()) };
        let aligned = NonNull::<u128>::dangling().cast();
        let tensor = Self { raw, data: data.unwrap_or(aligned), dtype, dims: dims.into(), len: element_count(dims)? };
        if raw.is_null() || (data.is_none() && tensor.len > 0) {
            return Err(out_of_memory(dtype, dims));
        }
        Ok(tensor)
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn dims(&self) -> &[i64] {
        &self.dims
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the buffer holds `len` elements and lives as long as the tensor.
        unsafe { slice::from_raw_parts(self.data.as_ptr(), self.len * self.dtype.size()) }
    }

    pub fn elements<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }

    pub fn strings(&self) -> &[Text] {
        assert_eq!(self.dtype, DType::STRING);
        // SAFETY: a string tensor's buffer is an array of initialised TF_TString.
        unsafe { slice::from_raw_parts(self.data.as_ptr().cast(), self.len) }
    }

    /// For strings, the sum of their lengths.
    pub fn byte_size(&self) -> usize {
        match self.dtype {
            DType::STRING => self.strings().iter().map(|text| text.bytes().len()).sum(),
            _ => self.bytes().len(),
        }
    }
}

impl Drop for HostTensor {
    fn drop(&mut self) {
        // SAFETY: we own the tensor; null is allowed.
        unsafe { c!(TF_DeleteTensor(self.raw)) }
    }
}

impl Draft {
    /// Strings start empty; other elements hold whatever the allocator left.
    pub fn new(dtype: DType, dims: &[i64]) -> Result<Self> {
        if dtype.is_opaque() {
            return Err(invalid!("only an op can make a {dtype} tensor"));
        }
        let bytes = element_count(dims)?.checked_mul(dtype.size()).filter(|&bytes| bytes < 1 << 47);
        let bytes = bytes.ok_or_else(|| out_of_memory(dtype, dims))?;
        // SAFETY: the dims are valid and the byte length matches them.
        unsafe {
            let raw = match dtype {
                DType::STRING => allocate_strings(dims, bytes)?,
                _ => c!(TF_AllocateTensor(dtype.0, dims.as_ptr(), dims.len() as i32, bytes)),
            };
            HostTensor::from_raw(raw, dtype, dims).map(Self)
        }
    }

    pub fn elements_mut<T: Pod>(&mut self) -> &mut [T] {
        assert!(self.0.dtype.is_plain());
        // SAFETY: a draft is the only owner of its buffer.
        bytemuck::cast_slice_mut(unsafe { slice::from_raw_parts_mut(self.0.data.as_ptr(), self.0.bytes().len()) })
    }

    pub fn strings_mut(&mut self) -> &mut [Text] {
        // SAFETY: as for `elements_mut`; `strings` checks the dtype.
        unsafe { slice::from_raw_parts_mut(self.0.data.as_ptr().cast(), self.0.strings().len()) }
    }

    pub fn finish(self) -> HostTensor {
        self.0
    }
}

impl Text {
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the string is initialised, and its bytes live as long as it is unchanged.
        unsafe {
            match c!(TF_StringGetSize(&self.0)) {
                0 => &[],
                size => slice::from_raw_parts(c!(TF_StringGetDataPointer(&self.0)).cast(), size),
            }
        }
    }

    pub fn set(&mut self, bytes: &[u8]) {
        // SAFETY: the string is initialised, and the bytes are copied.
        unsafe { c!(TF_StringCopy(&mut self.0, bytes.as_ptr().cast(), bytes.len())) }
    }
}

/// TF_AllocateTensor would free the array but not the strings in it, so we supply the deallocator.
///
/// # Safety
/// The dims must be valid, and `bytes` their element count times the size of a TF_TString.
unsafe fn allocate_strings(dims: &[i64], bytes: usize) -> Result<*mut TF_Tensor> {
    unsafe extern "C" fn free(data: *mut libc::c_void, bytes: usize, block: *mut libc::c_void) {
        (0..bytes / size_of::<Text>()).for_each(|index| c!(TF_StringDealloc(data.cast::<TF_TString>().add(index))));
        libc::free(block);
    }
    // Zeroed bytes are what TF_StringInit writes. TensorFlow wants its buffers aligned to 64.
    let block = libc::calloc(1, bytes + 64);
    if block.is_null() {
        return Err(out_of_memory(DType::STRING, dims));
    }
    let data = block.byte_add(block.cast::<u8>().align_offset(64));
    Ok(c!(TF_NewTensor(DType::STRING.0, dims.as_ptr(), dims.len() as i32, data, bytes, free, block)))
}

fn out_of_memory(dtype: DType, dims: &[i64]) -> Error {
    Error::Status(Code::ResourceExhausted, format!("not enough memory for a {dtype} tensor of shape {dims:?}"))
}
