//! The bytes of Ruby Strings.

use std::hint::black_box;
use std::mem::ManuallyDrop;

use magnus::value::{BoxValue, ReprValue};
use magnus::{Error, RString, Ruby, Value};
use tensorflow_core::error::Result as CoreResult;
use tensorflow_core::host::builder::StringBuilder;
use tensorflow_core::host::HostTensor;
use tensorflow_core::proto::Bytes;
use tensorflow_core::tf::dtype::DType;

use super::values::allocating;

/// Below this, a copy costs less than keeping a String from the garbage collector.
const MIN_SHARED_BYTES: usize = 16 << 10;

/// A binary String. Running out of memory is an error like any other.
pub fn new_binary(ruby: &Ruby, bytes: &[u8]) -> Result<Value, Error> {
    allocating(|| ruby.str_from_slice(bytes).as_value())
}

/// # Safety
/// `read` must not run Ruby code, which could change the String.
#[inline]
unsafe fn with_bytes<T>(string: RString, read: impl FnOnce(&[u8]) -> T) -> T {
    let result = read(string.as_slice());
    // Keeps the String on the stack until here, where the garbage collector sees it.
    black_box(&string);
    result
}

pub fn to_vec(string: RString) -> Vec<u8> {
    // SAFETY: copying runs no Ruby code.
    unsafe { with_bytes(string, <[u8]>::to_vec) }
}

/// Takes the bytes for the binary form of a tensor's elements.
pub fn to_tensor(string: RString, dtype: DType, dims: &[i64]) -> CoreResult<HostTensor> {
    // SAFETY: the core crate cannot call Ruby.
    unsafe { with_bytes(string, |bytes| HostTensor::from_bytes(bytes, dtype, dims)) }
}

#[inline]
pub fn append_to(builder: &mut StringBuilder, string: RString) {
    // SAFETY: the core crate cannot call Ruby.
    unsafe { with_bytes(string, |bytes| builder.push(bytes)) }
}

/// The bytes as they are now, for any thread to read for as long as it likes. A large String is not
/// copied, unless it is changed later.
///
/// Drop the last clone under the GVL. Otherwise the String is never freed.
pub fn share(string: RString) -> Bytes {
    if string.len() < MIN_SHARED_BYTES {
        return to_vec(string).into();
    }
    let copy = RString::new_shared(string);
    copy.freeze();
    // SAFETY: the copy is ours alone, and frozen. Ruby never changes a buffer that Strings share.
    let bytes = unsafe { std::ptr::from_ref(copy.as_slice()) };
    let string = ManuallyDrop::new(BoxValue::new(copy));
    black_box(&copy);
    Bytes::from_owner(SharedString { bytes, string })
}

struct SharedString {
    bytes: *const [u8],
    /// Keeps the garbage collector from freeing or moving the String.
    string: ManuallyDrop<BoxValue<RString>>,
}

// SAFETY: the bytes never change, and only `drop` touches the String, once it is sure of the GVL.
unsafe impl Send for SharedString {}

impl AsRef<[u8]> for SharedString {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: `string` keeps them alive and in place.
        unsafe { &*self.bytes }
    }
}

impl Drop for SharedString {
    fn drop(&mut self) {
        if Ruby::get().is_ok() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.string) }
        }
    }
}
