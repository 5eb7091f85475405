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

/// # Safety
/// The arguments must be those that `StringBuilder::new` gave to TF_NewTensor. Call it once.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;
    use crate::testing::{assert_fails, for_each_seed, random_bytes, tensorflow};
    use crate::tf::handle::Handle;

    fn int32s(dims: &[i64]) -> NumberBuilder<i32> {
        tensorflow();
        NumberBuilder::new(DType::INT32, dims).unwrap()
    }

    #[test]
    fn any_mix_of_appends_keeps_the_order() {
        for_each_seed(|random| {
            let elements = Vec::from_iter((0..random.usize(..40)).map(|_| random.i32(..)));
            let mut builder = int32s(&[elements.len() as i64]);
            for chunk in elements.chunks(random.usize(1..6)) {
                match random.u8(..3) {
                    0 => chunk.iter().for_each(|&element| builder.push(element)),
                    1 => builder.extend_from_slice(chunk),
                    _ => assert_eq!(builder.extend_while(chunk, Some), chunk.len()),
                }
            }
            assert_eq!(builder.finish().elements::<i32>(), elements);
        });
    }

    #[test]
    fn extend_while_stops_at_a_refusal_and_at_the_end() {
        let mut builder = int32s(&[3]);
        let positive = |item| (item > 0).then_some(item);
        assert_eq!(builder.extend_while(&[1, -1, 2], positive), 1);
        assert_eq!(builder.extend_while(&[3, 4, 5], positive), 2);
        assert_eq!(builder.finish().elements::<i32>(), [1, 3, 4]);
    }

    #[test]
    #[should_panic(expected = "not full")]
    fn unwritten_elements_are_never_handed_out() {
        let mut builder = int32s(&[2]);
        builder.push(1);
        builder.finish();
    }

    #[test]
    #[should_panic(expected = "out of bounds")]
    fn a_push_past_the_end_panics() {
        int32s(&[0]).push(1);
    }

    #[test]
    #[should_panic(expected = "out of range")]
    fn a_slice_past_the_end_panics() {
        int32s(&[1]).extend_from_slice(&[1, 2]);
    }

    #[test]
    #[should_panic(expected = "self.written <")]
    fn a_string_past_the_end_panics() {
        tensorflow();
        StringBuilder::new(&[0]).unwrap().push(b"");
    }

    #[test]
    fn what_cannot_be_built_is_refused() {
        let build = |dtype, dims: &[i64]| NumberBuilder::<u8>::new(dtype, dims);
        assert_fails(
            build(DType::STRING, &[1]),
            Code::InvalidArgument,
            "no binary form",
        );
        assert_fails(
            build(DType::FLOAT, &[-1]),
            Code::InvalidArgument,
            "negative",
        );
        assert_fails(
            build(DType::FLOAT, &[1 << 45]),
            Code::ResourceExhausted,
            "memory",
        );
        assert_fails(
            build(DType::DOUBLE, &[1 << 62]),
            Code::ResourceExhausted,
            "memory",
        );
        assert_fails(
            require_buildable(DType::RESOURCE),
            Code::InvalidArgument,
            "only an op",
        );
    }

    #[test]
    fn strings_keep_every_byte_and_outlive_their_first_owner() {
        tensorflow();
        for_each_seed(|random| {
            // A string of up to 22 bytes is stored inline, and a longer one on the heap.
            let lengths = [0, 22, 23, random.usize(..100)];
            let strings = lengths.map(|length| random_bytes(random, length));
            let mut builder = StringBuilder::new(&[2, 2]).unwrap();
            strings.iter().for_each(|string| builder.push(string));
            let handle = Handle::new(&builder.finish()).unwrap();
            let host = handle.to_host().unwrap();
            drop(handle);
            assert_eq!(
                Vec::from_iter(host.strings().iter().map(Text::bytes)),
                strings
            );
            assert_eq!(host.byte_size(), lengths.iter().sum());
        });
    }

    #[test]
    fn zeroed_memory_is_an_empty_string() {
        tensorflow();
        let host = StringBuilder::new(&[]).unwrap().finish();
        assert_eq!(host.strings()[0].bytes(), b"");
        assert_eq!(size_of::<Text>(), DType::STRING.size());
    }
}
