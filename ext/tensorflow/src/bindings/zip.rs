//! `Native::Zip`: an open archive. Whatever takes as long as the file is large runs without the
//! GVL.

use std::cell::RefCell;
use std::path::PathBuf;

use magnus::{function, method, prelude::*, RArray, RModule, Ruby, Value};
use tensorflow_core::files::zip::{self, Archive};

use super::files::pieces;
use super::hdf5::Hdf5;
use crate::error::{closed, Result};
use crate::vm::arrays::items;
use crate::vm::gvl::without_gvl;
use crate::vm::strings;

#[magnus::wrap(class = "TensorFlow::Native::Zip", free_immediately)]
struct Zip(RefCell<Option<Archive>>);

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Zip>(ruby, native, "Zip")?;
    class.define_singleton_method("new", function!(Zip::new, 1))?;
    class.define_singleton_method("write", function!(Zip::write, 2))?;
    class.define_method("read", method!(Zip::read, 2))?;
    class.define_method("hdf5", method!(Zip::hdf5, 2))?;
    class.define_method("close", method!(Zip::close, 0))
}

impl Zip {
    fn new(ruby: &Ruby, path: PathBuf) -> Result<Self> {
        let archive = without_gvl(ruby, || Archive::open(&path))??;
        Ok(Self(RefCell::new(Some(archive))))
    }

    /// Takes pairs of a name and its pieces.
    fn write(ruby: &Ruby, path: PathBuf, entries: RArray) -> Result<()> {
        let mut all = Vec::new();
        for entry in items(entries) {
            let (name, contents) = <(String, RArray)>::try_convert(entry)?;
            all.push((name, pieces(ruby, contents)?));
        }
        Ok(without_gvl(ruby, || zip::write(&path, &all))??)
    }

    fn read(ruby: &Ruby, own: &Self, name: String, limit: u64) -> Result<Value> {
        let bytes = own.entry(ruby, &name, limit)?;
        Ok(strings::new_binary(ruby, &bytes)?)
    }

    fn hdf5(ruby: &Ruby, own: &Self, name: String, limit: u64) -> Result<Hdf5> {
        Hdf5::parse(own.entry(ruby, &name, limit)?)
    }

    fn close(&self) {
        self.0.take();
    }

    fn entry(&self, ruby: &Ruby, name: &str, limit: u64) -> Result<Vec<u8>> {
        // No borrow may last while other threads run.
        let mut archive = self.0.take().ok_or_else(closed)?;
        let bytes = without_gvl(ruby, || archive.read(name, limit));
        self.0.replace(Some(archive));
        Ok(bytes??)
    }
}
