//! `Native::Hdf5`: a file of weights. Whatever takes as long as they are large runs without the
//! GVL.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use magnus::{function, method, prelude::*, RModule, Ruby, Value};
use tensorflow_core::files::hdf5::File;

use super::tensor::Tensor;
use super::types;
use crate::error::{closed, CoreError, Result};
use crate::vm::gvl::without_gvl;

#[magnus::wrap(class = "TensorFlow::Native::Hdf5", free_immediately)]
pub struct Hdf5(RefCell<Option<Arc<File>>>);

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Hdf5>(ruby, native, "Hdf5")?;
    class.define_singleton_method("new", function!(Hdf5::new, 1))?;
    class.define_method("paths", method!(Hdf5::paths, 0))?;
    class.define_method("texts", method!(Hdf5::texts, 1))?;
    class.define_method("shape", method!(Hdf5::shape, 1))?;
    class.define_method("read", method!(Hdf5::read, 2))?;
    class.define_method("close", method!(Hdf5::close, 0))
}

impl Hdf5 {
    fn new(ruby: &Ruby, path: PathBuf) -> Result<Self> {
        let bytes = without_gvl(ruby, || std::fs::read(path))?;
        Self::parse(bytes.map_err(CoreError::Io)?)
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let file = Arc::new(File::parse(bytes)?);
        Ok(Self(RefCell::new(Some(file))))
    }

    fn paths(ruby: &Ruby, own: &Self) -> Result<Vec<String>> {
        let file = own.file()?;
        Ok(without_gvl(ruby, || file.dataset_paths())??)
    }

    fn texts(ruby: &Ruby, own: &Self, path: String) -> Result<Vec<(String, Vec<String>)>> {
        let file = own.file()?;
        Ok(without_gvl(ruby, || file.texts(&path))??)
    }

    fn shape(&self, path: String) -> Result<Option<Vec<u64>>> {
        Ok(self.file()?.shape(&path))
    }

    fn read(ruby: &Ruby, own: &Self, path: String, dtype: Value) -> Result<Value> {
        let dtype = types::dtype(dtype)?;
        let file = own.file()?;
        let host = without_gvl(ruby, || file.read(&path, dtype))??;
        Ok(Tensor::wrap(ruby, host))
    }

    fn close(&self) {
        self.0.take();
    }

    fn file(&self) -> Result<Arc<File>> {
        self.0.borrow().clone().ok_or_else(closed)
    }
}
