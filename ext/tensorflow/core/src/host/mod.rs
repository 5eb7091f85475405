//! A tensor's elements in this process's memory.

pub mod builder;
pub mod element;

use std::ptr::NonNull;
use std::slice;

use bytemuck::Pod;

use self::builder::NumberBuilder;
use crate::error::{invalid, Code, Error, Result};
use crate::tf::api::{c, TF_TString, TF_Tensor};
use crate::tf::dtype::DType;
use crate::tf::shape::{element_count, Dims};

/// Read-only: it may share its buffer with any number of handles.
pub struct HostTensor {
    pub(crate) raw: *mut TF_Tensor,
    data: NonNull<u8>,
    dtype: DType,
    dims: Dims,
    len: usize,
}

// SAFETY: a TF_Tensor belongs to no thread, and its buffer's reference count is atomic.
unsafe impl Send for HostTensor {}
// SAFETY: no method writes. TensorFlow writes to a buffer only while it has the sole reference.
unsafe impl Sync for HostTensor {}

/// One element of a string tensor.
#[repr(transparent)]
pub struct Text(TF_TString);

impl HostTensor {
    /// # Safety
    /// `raw` must be null, or an owned tensor of this dtype, which is not opaque, and of these
    /// dims. All its elements must be written before any is read.
    pub(crate) unsafe fn from_raw(raw: *mut TF_Tensor, dtype: DType, dims: &[i64]) -> Result<Self> {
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
            dims: dims.into(),
            len: element_count(dims)?,
        };
        if data.is_none() && tensor.len > 0 {
            return Err(out_of_memory(dtype, dims));
        }
        Ok(tensor)
    }

    /// Copies the elements from their binary form.
    pub fn from_bytes(bytes: &[u8], dtype: DType, dims: &[i64]) -> Result<Self> {
        check_binary(bytes, dtype, dims)?;
        let mut builder = NumberBuilder::<u8>::new(dtype, dims)?;
        builder.extend_from_slice(bytes);
        Ok(builder.finish())
    }

    #[inline]
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    #[inline]
    pub fn dims(&self) -> &[i64] {
        &self.dims
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the buffer holds `len` written elements, and lives as long as the tensor.
        unsafe { slice::from_raw_parts(self.data.as_ptr(), self.len * self.dtype.size()) }
    }

    pub fn elements<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }

    /// Panics unless it is a string tensor.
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

    /// Whether dtype, shape and every element are equal. NaN equals nothing.
    pub fn has_same_values(&self, other: &Self) -> bool {
        if self.dtype != other.dtype || self.dims != other.dims {
            return false;
        }
        crate::with_element!(self.dtype,
            T => self.elements::<T>() == other.elements::<T>(),
            _ => {
                let others = other.strings().iter().map(Text::bytes);
                self.strings().iter().map(Text::bytes).eq(others)
            }
        )
    }
}

impl Drop for HostTensor {
    fn drop(&mut self) {
        // SAFETY: we own the tensor.
        unsafe { c!(TF_DeleteTensor(self.raw)) }
    }
}

impl Text {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the string is initialised, and its bytes live as long as it is unchanged.
        unsafe {
            match c!(TF_StringGetSize(&self.0)) {
                0 => &[],
                size => slice::from_raw_parts(c!(TF_StringGetDataPointer(&self.0)).cast(), size),
            }
        }
    }
}

pub fn require_binary_form(dtype: DType) -> Result<()> {
    if !dtype.is_plain() {
        return Err(invalid!("a {dtype} tensor has no binary form"));
    }
    Ok(())
}

/// Checks that the bytes are the elements of such a tensor.
fn check_binary(bytes: &[u8], dtype: DType, dims: &[i64]) -> Result<()> {
    require_binary_form(dtype)?;
    let needed = element_count(dims)? as u128 * dtype.size() as u128;
    if bytes.len() as u128 != needed {
        return Err(invalid!(
            "{dtype}{dims:?} takes {needed} bytes, got {}",
            bytes.len()
        ));
    }
    if dtype == DType::BOOL {
        if let Some(index) = bytes.iter().position(|&byte| byte > 1) {
            return Err(invalid!(
                "byte {index} is {}, but a bool is 0 or 1",
                bytes[index]
            ));
        }
    }
    Ok(())
}

fn out_of_memory(dtype: DType, dims: &[i64]) -> Error {
    let message = format!("not enough memory for a {dtype} tensor of shape {dims:?}");
    Error::Status(Code::ResourceExhausted, message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_fails, for_each_seed, host, random_bytes};
    use crate::tf::handle::Handle;

    #[test]
    fn any_plain_tensor_keeps_its_bytes_through_a_handle() {
        let dtypes = Vec::from_iter(DType::all().filter(|dtype| dtype.is_plain()));
        for_each_seed(|random| {
            let dtype = *random.choice(&dtypes).unwrap();
            let dims = Vec::from_iter((0..random.usize(..6)).map(|_| random.i64(0..4)));
            let mut bytes = random_bytes(random, element_count(&dims).unwrap() * dtype.size());
            if dtype == DType::BOOL {
                bytes.iter_mut().for_each(|byte| *byte &= 1);
            }
            let handle = Handle::new(&host(dtype, &dims, &bytes)).unwrap();
            let back = handle.to_host().unwrap();
            assert_eq!(
                (back.dtype(), back.dims(), back.bytes()),
                (dtype, &dims[..], &bytes[..])
            );
            assert_eq!(handle.byte_size(), bytes.len());
        });
    }

    #[test]
    fn a_handle_shares_the_buffer() {
        let first = host(DType::FLOAT, &[2], &[1_f32, 2.0]);
        let second = Handle::new(&first).unwrap().to_host().unwrap();
        assert_eq!(first.bytes().as_ptr(), second.bytes().as_ptr());
    }

    #[test]
    fn an_empty_tensor_is_an_empty_slice_of_any_element() {
        let empty = host::<u8>(DType::COMPLEX128, &[3, 0], &[]);
        assert!(empty.elements::<[f64; 2]>().is_empty());
    }

    #[test]
    fn bytes_that_are_no_such_tensor_are_refused() {
        let refuses = |bytes: &[u8], dtype, dims: &[i64], words| {
            assert_fails(
                HostTensor::from_bytes(bytes, dtype, dims),
                Code::InvalidArgument,
                words,
            );
        };
        refuses(&[0; 7], DType::FLOAT, &[2], "takes 8 bytes, got 7");
        refuses(&[0; 9], DType::FLOAT, &[2], "takes 8 bytes, got 9");
        // In 64 bits, this size would wrap round to 0.
        refuses(&[], DType::FLOAT, &[1 << 62], "got 0");
        refuses(&[1, 2], DType::BOOL, &[2], "byte 1 is 2");
        refuses(&[0; 24], DType::STRING, &[], "no binary form");
        refuses(&[], DType::RESOURCE, &[], "no binary form");
    }

    #[test]
    fn values_are_compared_as_numbers() {
        let scalar = |value: f32| host(DType::FLOAT, &[], &[value]);
        assert!(scalar(0.0).has_same_values(&scalar(-0.0)));
        assert!(!scalar(f32::NAN).has_same_values(&scalar(f32::NAN)));
        assert!(!scalar(0.0).has_same_values(&host(DType::FLOAT, &[1], &[0_f32])));
        assert!(!scalar(0.0).has_same_values(&host(DType::INT32, &[], &[0])));
    }

    #[test]
    #[should_panic(expected = "left == right")]
    fn numbers_are_never_read_as_strings() {
        host(DType::UINT8, &[1], &[1_u8]).strings();
    }
}
