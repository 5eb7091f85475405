//! Files of named tensors, as Arrays of pairs of a name and a tensor.

use std::path::PathBuf;

use magnus::{function, prelude::*, RArray, RModule, Ruby};
use tensorflow_core::files::safetensors;

use super::dispatch::model_inputs;
use super::tensor::Tensor;
use crate::error::{CoreError, Result};
use crate::vm::gvl::without_gvl;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("read_safetensors", function!(read, 1))?;
    native.define_singleton_method("write_safetensors", function!(write, 3))
}

fn read(ruby: &Ruby, path: PathBuf) -> Result<RArray> {
    let read = || safetensors::read(&std::fs::read(path).map_err(CoreError::Io)?);
    let tensors = without_gvl(ruby, read)??;
    let pairs = ruby.ary_new();
    for (name, host) in tensors {
        pairs.push((name, Tensor::wrap(ruby, host)))?;
    }
    Ok(pairs)
}

fn write(ruby: &Ruby, path: PathBuf, names: Vec<String>, tensors: RArray) -> Result<()> {
    let named = Vec::from_iter(names.into_iter().zip(model_inputs(ruby, tensors)?));
    let write = || std::fs::write(path, safetensors::write(&named)?).map_err(CoreError::Io);
    Ok(without_gvl(ruby, write)??)
}
