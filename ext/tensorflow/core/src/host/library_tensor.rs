//! A `TF_Tensor`, in which elements pass to and from TensorFlow.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::{out_of_memory, HostTensor};
use crate::error::Result;
use crate::tf::api::{c, TF_Tensor};
use crate::tf::dtype::DType;
use crate::tf::shape::{element_count, Dims};

pub(crate) struct LibraryTensor {
    pub raw: *mut TF_Tensor,
    pub(super) data: NonNull<u8>,
    pub(super) dtype: DType,
    pub(super) dims: Dims,
    pub(super) len: usize,
}

// SAFETY: a TF_Tensor belongs to no thread, and its buffer's reference count is atomic.
unsafe impl Send for LibraryTensor {}
// SAFETY: no method writes. TensorFlow writes to a buffer only while it has the sole reference, or
// when the user asks for just that with one of the raw `Inplace` ops.
unsafe impl Sync for LibraryTensor {}

impl LibraryTensor {
    /// # Safety
    /// `raw` must be null, or an owned tensor of this dtype, which is not opaque, and of these
    /// dims. All its elements must be written.
    pub unsafe fn from_raw(raw: *mut TF_Tensor, dtype: DType, dims: &[i64]) -> Result<Self> {
        if raw.is_null() {
            return Err(out_of_memory(dtype, dims));
        }
        let data = NonNull::new(c!(TF_TensorData(raw)).cast());
        // An empty tensor may have no buffer, but an empty slice still needs an aligned address.
        let placeholder = NonNull::<u128>::dangling().cast();
        let tensor = Self {
            raw,
            data: data.unwrap_or(placeholder),
            dtype,
            dims: Dims::from_slice(dims),
            len: element_count(dims)?,
        };
        if data.is_none() && tensor.len > 0 {
            return Err(out_of_memory(dtype, dims));
        }
        Ok(tensor)
    }

    /// TensorFlow keeps `host` for as long as it uses the buffer, and never reuses it for a result.
    pub(super) fn borrowing(host: HostTensor) -> Result<Self> {
        let (dtype, dims) = (host.dtype, host.dims.clone());
        // In a box, even inline elements stay where they are.
        let owner = Box::into_raw(Box::new(host));
        // SAFETY: the bytes match the dims, and live until TensorFlow calls `release`.
        unsafe {
            let bytes = (*owner).bytes();
            let raw = c!(TF_NewTensor(
                dtype.0,
                dims.as_ptr(),
                dims.len() as i32,
                bytes.as_ptr().cast_mut().cast(),
                bytes.len(),
                release,
                owner.cast()
            ));
            Self::from_raw(raw, dtype, &dims)
        }
    }
}

/// # Safety
/// `owner` must be the box that `borrowing` gave to TF_NewTensor. Call it once.
unsafe extern "C" fn release(_data: *mut c_void, _bytes: usize, owner: *mut c_void) {
    drop(Box::from_raw(owner.cast::<HostTensor>()));
}

impl Drop for LibraryTensor {
    fn drop(&mut self) {
        // SAFETY: we own the tensor.
        unsafe { c!(TF_DeleteTensor(self.raw)) }
    }
}
