//! Makes host tensors, one element after another in row-major order.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;
use std::sync::Arc;

use bytemuck::Pod;

use super::storage::{Block, Storage};
use super::{out_of_memory, require_binary_form, HostTensor, Text};
use crate::error::{invalid, Result};
use crate::tf::dtype::DType;
use crate::tf::shape::{element_count, Dims};

/// No machine's address space holds more.
const MAX_BYTES: usize = 1 << 47;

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
    #[inline]
    pub fn new(dtype: DType, dims: &[i64]) -> Result<Self> {
        require_binary_form(dtype)?;
        assert!([1, dtype.size()].contains(&size_of::<T>()) && align_of::<T>() <= 8);
        let tensor = unwritten_tensor(dtype, dims)?;
        Ok(Self {
            capacity: tensor.len * dtype.size() / size_of::<T>(),
            tensor,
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

    /// Appends the elements for as long as there is room.
    #[inline(always)]
    pub fn extend(&mut self, elements: impl Iterator<Item = T>) {
        let mut count = 0;
        for (slot, element) in self.unwritten().iter_mut().zip(elements) {
            slot.write(element);
            count += 1;
        }
        self.written += count;
    }

    /// Fills what is left with zeros, and lends that part to be written in any order.
    pub fn rest_as_zeros(&mut self) -> &mut [T] {
        let rest = self.unwritten();
        rest.fill(MaybeUninit::zeroed());
        let (start, length) = (rest.as_mut_ptr().cast(), rest.len());
        self.written = self.capacity;
        // SAFETY: they are initialised now, zeros are a valid `T`, and the builder stays borrowed.
        unsafe { slice::from_raw_parts_mut(start, length) }
    }

    /// Lends what is left to be written in any order, without the cost of the zeros.
    ///
    /// # Safety
    /// `write` must write to every place.
    #[inline(always)]
    pub unsafe fn fill_rest<R>(&mut self, write: impl FnOnce(&mut [MaybeUninit<T>]) -> R) -> R {
        let answer = write(self.unwritten());
        self.written = self.capacity;
        answer
    }

    /// Panics unless every element has been written.
    #[inline]
    pub fn finish(self) -> HostTensor {
        assert_eq!(self.written, self.capacity, "the tensor is not full");
        self.tensor
    }

    #[inline]
    fn unwritten(&mut self) -> &mut [MaybeUninit<T>] {
        let start = self.tensor.storage.as_mut_ptr().cast();
        // SAFETY: the builder is the only owner of a buffer that is aligned for `capacity` values.
        let all = unsafe { slice::from_raw_parts_mut(start, self.capacity) };
        &mut all[self.written..]
    }
}

/// Only a builder may hold it, since its elements cannot be read yet.
fn unwritten_tensor(dtype: DType, dims: &[i64]) -> Result<HostTensor> {
    let len = element_count(dims)?;
    let storage = byte_length(dtype, len).and_then(Storage::unwritten);
    Ok(HostTensor {
        storage: storage.ok_or_else(|| out_of_memory(dtype, dims))?,
        dtype,
        dims: Dims::from_slice(dims),
        len,
    })
}

/// Builds a string tensor. Its strings start empty.
pub struct StringBuilder {
    block: Block,
    dims: Dims,
    len: usize,
    written: usize,
}

impl StringBuilder {
    pub fn new(dims: &[i64]) -> Result<Self> {
        let len = element_count(dims)?;
        let block = byte_length(DType::STRING, len).and_then(Block::zeroed);
        Ok(Self {
            block: block.ok_or_else(|| out_of_memory(DType::STRING, dims))?,
            dims: Dims::from_slice(dims),
            len,
            written: 0,
        })
    }

    /// Panics if the tensor is full.
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        assert!(self.written < self.len);
        let text = Text::new(bytes, &mut self.block.long_strings);
        let texts = self.block.start().cast::<Text>();
        // SAFETY: the place is inside our own block, which also owns what the text points to.
        unsafe { texts.add(self.written).write(text) };
        self.written += 1;
    }

    pub fn finish(self) -> HostTensor {
        HostTensor {
            storage: Storage::Own(Arc::new(self.block), 0),
            dtype: DType::STRING,
            dims: self.dims,
            len: self.len,
        }
    }
}

/// Refuses a dtype whose elements are C++ objects.
pub fn require_buildable(dtype: DType) -> Result<()> {
    if dtype.is_opaque() {
        return Err(invalid!("only an op can make a {dtype} tensor"));
    }
    Ok(())
}

fn byte_length(dtype: DType, element_count: usize) -> Option<usize> {
    let bytes = element_count.checked_mul(dtype.size())?;
    (bytes < MAX_BYTES).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;
    use crate::testing::{assert_fails, for_each_seed, random_bytes, tensorflow};
    use crate::tf::handle::Handle;

    fn int32s(dims: &[i64]) -> NumberBuilder<i32> {
        NumberBuilder::new(DType::INT32, dims).unwrap()
    }

    #[test]
    fn any_mix_of_appends_keeps_the_order() {
        for_each_seed(|random| {
            let elements = Vec::from_iter((0..random.usize(..40)).map(|_| random.i32(..)));
            let mut builder = int32s(&[elements.len() as i64]);
            for chunk in elements.chunks(random.usize(1..6)) {
                match random.u8(..4) {
                    0 => chunk.iter().for_each(|&element| builder.push(element)),
                    1 => builder.extend_from_slice(chunk),
                    2 => builder.extend(chunk.iter().copied()),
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
            assert_eq!(host.byte_size(), lengths.iter().sum::<usize>());
        });
    }

    #[test]
    fn zeroed_memory_is_an_empty_string() {
        let host = StringBuilder::new(&[]).unwrap().finish();
        assert_eq!(host.strings()[0].bytes(), b"");
        assert_eq!(size_of::<Text>(), DType::STRING.size());
    }
}
