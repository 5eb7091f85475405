//! Makes host tensors, one element after another in row-major order.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use bytemuck::Pod;

use super::{out_of_memory, require_binary_form, HostTensor, Text};
use crate::error::{invalid, Result};
use crate::tf::api::{c, TF_TString};
use crate::tf::dtype::DType;
use crate::tf::shape::element_count;

/// No machine's address space holds more.
const MAX_BYTES: usize = 1 << 47;
/// What TensorFlow wants of its buffers.
const ALIGNMENT: usize = 64;

/// Builds a tensor of any dtype that has a binary form. Its buffer starts uninitialised, so it can
/// only be appended to, and becomes a readable tensor once it is full.
pub struct NumberBuilder<T> {
    tensor: HostTensor,
    /// Both count values of `T`.
    capacity: usize,
    written: usize,
    element: PhantomData<T>,
}

impl<T: Pod> NumberBuilder<T> {
    /// `T` is the dtype's element, or `u8` to append raw bytes.
    pub fn new(dtype: DType, dims: &[i64]) -> Result<Self> {
        require_binary_form(dtype)?;
        assert!([1, dtype.size()].contains(&size_of::<T>()));
        let bytes = byte_length(dtype, dims)?;
        // SAFETY: the dims are valid, and the length matches them. Only `finish` lets the tensor
        // out.
        let tensor = unsafe {
            let raw = c!(TF_AllocateTensor(
                dtype.0,
                dims.as_ptr(),
                dims.len() as i32,
                bytes
            ));
            HostTensor::from_raw(raw, dtype, dims)?
        };
        assert!(tensor.data.cast::<T>().is_aligned());
        Ok(Self {
            tensor,
            capacity: bytes / size_of::<T>(),
            written: 0,
            element: PhantomData,
        })
    }

    /// Panics if the tensor is full.
    #[inline]
    pub fn push(&mut self, element: T) {
        self.unwritten()[0].write(element);
        self.written += 1;
    }

    /// Appends the items for as long as `convert` accepts them and there is room. Returns how many.
    #[inline]
    pub fn extend_while<I: Copy>(
        &mut self,
        items: &[I],
        convert: impl Fn(I) -> Option<T>,
    ) -> usize {
        let mut count = 0;
        for (slot, &item) in self.unwritten().iter_mut().zip(items) {
            let Some(element) = convert(item) else { break };
            slot.write(element);
            count += 1;
        }
        self.written += count;
        count
    }

    /// Panics if they do not fit.
    pub fn extend_from_slice(&mut self, elements: &[T]) {
        let room = &mut self.unwritten()[..elements.len()];
        // SAFETY: both have this length, and a shared slice cannot overlap a mutable one.
        unsafe {
            room.as_mut_ptr()
                .cast::<T>()
                .copy_from_nonoverlapping(elements.as_ptr(), room.len())
        };
        self.written += elements.len();
    }

    /// Panics unless every element has been written.
    pub fn finish(self) -> HostTensor {
        assert_eq!(self.written, self.capacity, "the tensor is not full");
        self.tensor
    }

    #[inline]
    fn unwritten(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: the builder is the only owner of a buffer that is aligned for `capacity` values.
        let all =
            unsafe { slice::from_raw_parts_mut(self.tensor.data.as_ptr().cast(), self.capacity) };
        &mut all[self.written..]
    }
}

/// Builds a string tensor. Its strings start empty.
pub struct StringBuilder {
    tensor: HostTensor,
    written: usize,
}

impl StringBuilder {
    /// TF_AllocateTensor would free the array but not the strings in it, so we allocate it
    /// ourselves.
    pub fn new(dims: &[i64]) -> Result<Self> {
        let dtype = DType::STRING;
        let bytes = byte_length(dtype, dims)?;
        // SAFETY: the block has room for the aligned array, and zeros are what TF_StringInit
        // writes.
        let tensor = unsafe {
            let block = libc::calloc(1, bytes + ALIGNMENT);
            if block.is_null() {
                return Err(out_of_memory(dtype, dims));
            }
            let data = block.byte_add(block.cast::<u8>().align_offset(ALIGNMENT));
            let rank = dims.len() as i32;
            let raw = c!(TF_NewTensor(
                dtype.0,
                dims.as_ptr(),
                rank,
                data,
                bytes,
                free_strings,
                block
            ));
            HostTensor::from_raw(raw, dtype, dims)?
        };
        Ok(Self { tensor, written: 0 })
    }

    /// Panics if the tensor is full.
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        assert!(self.written < self.tensor.len);
        // SAFETY: the string is inside our own buffer and initialised, and the bytes are copied.
        unsafe {
            let string = self
                .tensor
                .data
                .as_ptr()
                .cast::<TF_TString>()
                .add(self.written);
            c!(TF_StringCopy(string, bytes.as_ptr().cast(), bytes.len()));
        }
        self.written += 1;
    }

    pub fn finish(self) -> HostTensor {
        self.tensor
    }
}

unsafe extern "C" fn free_strings(data: *mut c_void, bytes: usize, block: *mut c_void) {
    for index in 0..bytes / size_of::<Text>() {
        c!(TF_StringDealloc(data.cast::<TF_TString>().add(index)));
    }
    libc::free(block);
}

/// Refuses a dtype whose elements are C++ objects.
pub fn require_buildable(dtype: DType) -> Result<()> {
    if dtype.is_opaque() {
        return Err(invalid!("only an op can make a {dtype} tensor"));
    }
    Ok(())
}

fn byte_length(dtype: DType, dims: &[i64]) -> Result<usize> {
    match element_count(dims)?.checked_mul(dtype.size()) {
        Some(bytes) if bytes < MAX_BYTES => Ok(bytes),
        _ => Err(out_of_memory(dtype, dims)),
    }
}
