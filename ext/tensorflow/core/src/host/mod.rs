//! A tensor's elements in this process's memory. Making and reading one needs no library.

pub mod builder;
pub mod element;
pub(crate) mod library_tensor;
mod storage;
mod text;

use std::slice;
use std::sync::Arc;

use bytemuck::Pod;

use self::builder::NumberBuilder;
use self::library_tensor::LibraryTensor;
use self::storage::Storage;
pub use self::text::Text;
use crate::error::{invalid, Code, Error, Result};
use crate::tf::dtype::DType;
use crate::tf::shape::{element_count, Dims};

/// A view keeps its whole buffer alive, so a part is copied if that is more times its size.
const MAX_BUFFER_PER_VIEW: usize = 4;

/// Read-only: it may share its buffer with any number of other tensors and handles.
#[derive(Clone)]
pub struct HostTensor {
    storage: Storage,
    dtype: DType,
    dims: Dims,
    len: usize,
}

impl HostTensor {
    /// Shares the buffer of one of TensorFlow's tensors.
    pub(crate) fn from_library(tensor: LibraryTensor) -> Self {
        Self {
            dtype: tensor.dtype,
            dims: tensor.dims.clone(),
            len: tensor.len,
            storage: Storage::Library(Arc::new(tensor), 0),
        }
    }

    /// The same elements as one of TensorFlow's tensors, which shares a buffer that is aligned.
    pub(crate) fn to_library(&self) -> Result<Arc<LibraryTensor>> {
        let lent = match &self.storage {
            Storage::Library(whole, _) if whole.dims == self.dims => return Ok(Arc::clone(whole)),
            // Lending TensorFlow its own buffer could chain owners without end, one for each round
            // of a loop.
            Storage::Library(..) => Self::copy_of(self.bytes(), self.dtype, &self.dims)?,
            _ => self.clone(),
        };
        LibraryTensor::borrowing(lent).map(Arc::new)
    }

    /// Copies the elements from their binary form.
    pub fn from_bytes(bytes: &[u8], dtype: DType, dims: &[i64]) -> Result<Self> {
        check_binary(bytes, dtype, dims)?;
        Self::copy_of(bytes, dtype, dims)
    }

    fn copy_of(bytes: &[u8], dtype: DType, dims: &[i64]) -> Result<Self> {
        let mut builder = NumberBuilder::<u8>::new(dtype, dims)?;
        builder.extend_from_slice(bytes);
        Ok(builder.finish())
    }

    /// The elements from index `first` on, in another shape. Panics if there are too few.
    pub(crate) fn view(&self, first: usize, dims: &[i64]) -> Result<Self> {
        require_binary_form(self.dtype)?;
        let len = element_count(dims)?;
        let size = self.dtype.size();
        let bytes = &self.bytes()[first * size..][..len * size];
        let worth_sharing = bytes.len() > Storage::INLINE_BYTES
            && self.storage.buffer_size() <= bytes.len() * MAX_BUFFER_PER_VIEW;
        match self.storage.skipping(first * size) {
            Some(storage) if worth_sharing => Ok(Self {
                storage,
                dtype: self.dtype,
                dims: Dims::from_slice(dims),
                len,
            }),
            _ => Self::copy_of(bytes, self.dtype, dims),
        }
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
    pub fn element_count(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the storage holds `len` written elements, and lives as long as the tensor.
        unsafe { slice::from_raw_parts(self.storage.as_ptr(), self.len * self.dtype.size()) }
    }

    #[inline]
    pub fn elements<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }

    /// Panics unless it is a string tensor.
    pub fn strings(&self) -> &[Text] {
        assert_eq!(self.dtype, DType::STRING);
        // SAFETY: a string tensor's buffer is an array of initialised TF_TString.
        unsafe { slice::from_raw_parts(self.storage.as_ptr().cast(), self.len) }
    }

    /// For strings, the sum of their lengths.
    pub fn byte_size(&self) -> usize {
        match self.dtype {
            DType::STRING => self.strings().iter().map(|text| text.bytes().len()).sum(),
            _ => self.bytes().len(),
        }
    }

    /// False if a float or a half tensor holds NaN or an infinity.
    pub fn is_finite(&self) -> bool {
        // Without an early exit, the loops are vectorised.
        fn all<T: Pod>(elements: &[T], holds: impl Fn(T) -> bool) -> bool {
            elements.iter().fold(true, |all, &own| all & holds(own))
        }
        match self.dtype {
            DType::FLOAT => all(self.elements(), f32::is_finite),
            DType::HALF => all(self.elements(), half::f16::is_finite),
            _ => true,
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
        let first = host(DType::FLOAT, &[100], &[1_f32; 100]);
        let second = Handle::new(&first).unwrap().to_host().unwrap();
        let third = Handle::new(&second).unwrap().to_host().unwrap();
        assert_eq!(first.bytes().as_ptr(), second.bytes().as_ptr());
        assert_eq!(first.bytes().as_ptr(), third.bytes().as_ptr());
    }

    #[test]
    fn a_view_at_any_offset_outlives_its_source_and_reaches_tensorflow() {
        let elements = Vec::from_iter(0..100_i32);
        for_each_seed(|random| {
            let mut source = host(DType::INT32, &[100], &elements);
            if random.bool() {
                source = Handle::new(&source).unwrap().to_host().unwrap();
            }
            let first = random.usize(..100);
            let count = random.usize(..=100 - first);
            let view = source.view(first, &[count as i64]).unwrap();
            drop(source);
            let handle = Handle::new(&view).unwrap();
            drop(view);
            let back = handle.to_host().unwrap();
            assert_eq!(back.elements::<i32>(), &elements[first..][..count]);
            // Kernels abort on any other address.
            assert!(count == 0 || back.bytes().as_ptr().addr().is_multiple_of(64));
        });
    }

    #[test]
    fn a_view_shares_its_buffer_unless_that_would_keep_much_more_alive() {
        let is_shared = |length: usize| {
            let source = host(DType::UINT8, &[length as i64], &vec![0_u8; length]);
            source.view(1, &[100]).unwrap().bytes().as_ptr() == source.bytes()[1..].as_ptr()
        };
        assert!(is_shared(100 * MAX_BUFFER_PER_VIEW));
        assert!(!is_shared(100 * MAX_BUFFER_PER_VIEW + 1));
    }

    #[test]
    fn going_back_and_forth_chains_no_owners() {
        let mut tensor = host(DType::FLOAT, &[16], &[1_f32; 16]);
        for round in 0..200_000 {
            let dims = [[2, 8], [4, 4]][round % 2];
            let view = tensor.view(0, &dims).unwrap();
            tensor = Handle::new(&view).unwrap().to_host().unwrap();
        }
        // Dropping a chain would overflow the stack.
        assert_eq!(tensor.elements::<f32>(), [1.0; 16]);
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
