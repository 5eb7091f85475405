//! A tensor's raw bytes: binary Strings, Numo arrays and MemoryView.

use magnus::{function, method, prelude::*, RModule, RString, Ruby, TypedData, Value};
use tensorflow_core::eager::EagerTensor;
use tensorflow_core::host::require_binary_form;

use super::tensor::Tensor;
use super::types;
use crate::error::{invalid, quote, Result};
use crate::vm::memory_view::{self, Exporter};
use crate::vm::{numo, strings};

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    memory_view::register::<Tensor>(Tensor::class(ruby));
    Tensor::class(ruby).define_method("to_binary", method!(to_binary, 0))?;
    native.define_singleton_method("from_binary", function!(from_binary, 3))?;
    native.define_singleton_method("from_numo", function!(from_numo, 3))?;
    native.define_singleton_method("copy_to_numo", function!(copy_to_numo, 2))
}

fn from_binary(ruby: &Ruby, bytes: Value, dtype: Value, shape: Value) -> Result<Value> {
    let dtype = types::dtype(dtype)?;
    let dims = types::dims(shape)?;
    let Some(string) = RString::from_value(bytes) else {
        return Err(invalid!("expected a String of bytes, got {}", quote(bytes)));
    };
    Ok(Tensor::wrap(
        ruby,
        strings::to_tensor(string, dtype, &dims)?,
    ))
}

fn to_binary(ruby: &Ruby, tensor: &Tensor) -> Result<Value> {
    require_binary_form(tensor.dtype())?;
    let host = tensor.host(ruby)?;
    Ok(strings::new_binary(ruby, host.bytes())?)
}

fn from_numo(ruby: &Ruby, array: Value, dtype: Value, shape: Value) -> Result<Value> {
    let dtype = types::dtype(dtype)?;
    let dims = types::dims(shape)?;
    Ok(Tensor::wrap(ruby, numo::to_tensor(array, dtype, &dims)?))
}

fn copy_to_numo(ruby: &Ruby, tensor: &Tensor, array: Value) -> Result<()> {
    require_binary_form(tensor.dtype())?;
    numo::fill_from(array, &tensor.host(ruby)?)
}

impl Exporter for Tensor {
    fn tensor(&self) -> Option<&EagerTensor> {
        self.as_eager()
    }
}
