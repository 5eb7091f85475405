//! A tensor's raw bytes: binary Strings, Numo arrays and MemoryView.

use std::ffi::CStr;

use magnus::{function, method, prelude::*, RModule, RString, Ruby, TypedData, Value};

use super::errors::quote;
use super::runtime::context;
use super::tensor::Tensor;
use super::types;
use crate::error::{invalid, Error, Result};
use crate::tf::dtype::DType;
use crate::tf::host::{Draft, HostTensor};
use crate::tf::shape::element_count;
use crate::vm::memory_view::{self, Buffer, Exporter};
use crate::vm::numo;
use crate::vm::values::{allocating, with_bytes};

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    memory_view::register::<Tensor>(Tensor::class(ruby));
    Tensor::class(ruby).define_method("to_binary", method!(to_binary, 0))?;
    native.define_singleton_method("from_binary", function!(from_binary, 3))?;
    native.define_singleton_method("from_numo", function!(from_numo, 3))?;
    native.define_singleton_method("copy_to_numo", function!(copy_to_numo, 2))
}

fn require_plain(dtype: DType) -> Result<()> {
    dtype.is_plain().then_some(()).ok_or_else(|| invalid!("a {dtype} tensor has no binary form"))
}

pub fn from_bytes(bytes: &[u8], dtype: DType, dims: &[i64]) -> Result<HostTensor> {
    require_plain(dtype)?;
    let needed = element_count(dims)? as u128 * dtype.size() as u128;
    if bytes.len() as u128 != needed {
        return Err(invalid!("{dtype}{dims:?} takes {needed} bytes, got {}", bytes.len()));
    }
    if let Some(at) = (dtype == DType::BOOL).then(|| bytes.iter().position(|&byte| byte > 1)).flatten() {
        return Err(invalid!("byte {at} is {}, but a bool is 0 or 1", bytes[at]));
    }
    let mut draft = Draft::new(dtype, dims)?;
    draft.elements_mut().copy_from_slice(bytes);
    Ok(draft.finish())
}

fn from_binary(ruby: &Ruby, bytes: Value, dtype: Value, shape: Value) -> Result<Value> {
    context(ruby)?;
    let (dtype, dims) = (types::dtype(dtype)?, types::dims(shape)?);
    let string =
        RString::from_value(bytes).ok_or_else(|| invalid!("expected a String of bytes, got {}", quote(bytes)))?;
    Tensor::from_host(ruby, &with_bytes(string, |bytes| from_bytes(bytes, dtype, &dims))?)
}

fn to_binary(ruby: &Ruby, tensor: &Tensor) -> Result<Value> {
    require_plain(tensor.dtype())?;
    let host = tensor.host(ruby)?;
    Ok(allocating(|| ruby.str_from_slice(host.bytes()).as_value())?)
}

fn unreachable_numo() -> Error {
    invalid!("this version of Numo does not expose its memory; go through to_binary and from_binary")
}

fn from_numo(ruby: &Ruby, array: Value, dtype: Value, shape: Value) -> Result<Value> {
    context(ruby)?;
    let (dtype, dims) = (types::dtype(dtype)?, types::dims(shape)?);
    let host = numo::with_bytes(array, |bytes| from_bytes(bytes, dtype, &dims))?.ok_or_else(unreachable_numo)?;
    Tensor::from_host(ruby, &host?)
}

fn copy_to_numo(ruby: &Ruby, tensor: &Tensor, array: Value) -> Result<()> {
    require_plain(tensor.dtype())?;
    let host = tensor.host(ruby)?;
    let copy = |bytes: &mut [u8]| (bytes.len() == host.bytes().len()).then(|| bytes.copy_from_slice(host.bytes()));
    numo::with_bytes(array, copy)?.flatten().ok_or_else(unreachable_numo)
}

impl Buffer for HostTensor {
    fn bytes(&self) -> &[u8] {
        self.bytes()
    }

    fn dims(&self) -> &[i64] {
        self.dims()
    }
}

impl Exporter for Tensor {
    type Buffer = HostTensor;

    fn item(&self) -> Option<(&'static CStr, usize)> {
        let format = match self.as_eager()?.dtype() {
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
        };
        Some((format, self.dtype().size()))
    }

    fn buffer(&self) -> Option<HostTensor> {
        self.as_eager()?.to_host().ok()
    }
}
