//! The two containers of a .keras file: a zip archive, and the HDF5 file of weights inside it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Cursor, Read, Write};
use std::panic::{catch_unwind, AssertUnwindSafe};

use hdf5_pure::{FileBuilder, FinishedGroup, GroupBuilder};
use magnus::{function, method, prelude::*, RArray, RModule, RString, Ruby, Value};
use tensorflow::Code;
use zip::{write::SimpleFileOptions, CompressionMethod, ZipArchive, ZipWriter};

use super::interop::from_bytes;
use super::runtime::context;
use super::tensor::Tensor;
use super::types;
use crate::error::{invalid, Error, Result};
use crate::tf::dtype::DType;
use crate::tf::host::HostTensor;
use crate::vm::values::{allocating, with_bytes};

#[magnus::wrap(class = "TensorFlow::Native::Hdf5", free_immediately)]
struct Hdf5(hdf5_pure::File);

#[derive(Default)]
struct Group {
    groups: BTreeMap<String, Group>,
    datasets: Vec<(String, HostTensor)>,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("unzip", function!(unzip, 3))?;
    native.define_singleton_method("zip", function!(zip, 1))?;
    let class = super::define_wrapper::<Hdf5>(ruby, native, "Hdf5")?;
    class.define_singleton_method("new", function!(Hdf5::new, 1))?;
    class.define_singleton_method("write", function!(Hdf5::write, 1))?;
    class.define_method("shape", method!(Hdf5::shape, 1))?;
    class.define_method("read", method!(Hdf5::read, 2))
}

fn damaged(error: impl Display) -> Error {
    Error::Status(Code::DataLoss, format!("the file is cut short or damaged ({error})"))
}

/// A panic in a parser would otherwise be fatal to Ruby.
fn parsing<T, E: Display>(parse: impl FnOnce() -> Result<T, E>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(parse)).map_err(|_| damaged("its structure is inconsistent"))?.map_err(damaged)
}

fn string(ruby: &Ruby, bytes: &[u8]) -> Result<Value> {
    Ok(allocating(|| ruby.str_from_slice(bytes).as_value())?)
}

fn unzip(ruby: &Ruby, archive: RString, name: String, limit: u64) -> Result<Value> {
    let mut bytes = Vec::new();
    with_bytes(archive, |archive| {
        parsing(|| ZipArchive::new(Cursor::new(archive))?.by_name(&name)?.take(limit + 1).read_to_end(&mut bytes))
    })
    .map_err(|error| error.within(&name))?;
    if bytes.len() as u64 > limit {
        return Err(Error::Status(Code::ResourceExhausted, format!("{name} unpacks to over {limit} bytes")));
    }
    string(ruby, &bytes)
}

fn zip(ruby: &Ruby, entries: RArray) -> Result<Value> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for entry in entries {
        let (name, bytes) = <(String, RString)>::try_convert(entry)?;
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        writer.start_file(name, options.large_file(bytes.len() >= u32::MAX as usize)).map_err(damaged)?;
        with_bytes(bytes, |bytes| writer.write_all(bytes)).map_err(damaged)?;
    }
    string(ruby, writer.finish().map_err(damaged)?.get_ref())
}

impl Hdf5 {
    fn new(bytes: RString) -> Result<Self> {
        parsing(|| hdf5_pure::File::from_bytes(with_bytes(bytes, <[u8]>::to_vec))).map(Self)
    }

    /// nil if there is no such dataset.
    fn shape(&self, path: String) -> Option<Vec<u64>> {
        parsing(|| self.0.dataset(&path)?.shape()).ok()
    }

    /// Check `shape` first: it decides how much is allocated.
    fn read(ruby: &Ruby, file: &Self, path: String, dtype: Value) -> Result<Value> {
        context(ruby)?;
        let (dtype, dataset) = (types::dtype(dtype)?, parsing(|| file.0.dataset(&path))?);
        let dims = Vec::from_iter(parsing(|| dataset.shape())?.into_iter().map(|dim| dim as i64));
        let host = match dtype {
            DType::FLOAT => from_bytes(bytemuck::cast_slice(&parsing(|| dataset.read_f32())?), dtype, &dims),
            DType::DOUBLE => from_bytes(bytemuck::cast_slice(&parsing(|| dataset.read_f64())?), dtype, &dims),
            DType::INT64 => from_bytes(bytemuck::cast_slice(&parsing(|| dataset.read_i64())?), dtype, &dims),
            _ => Err(unsupported(dtype)),
        };
        Tensor::from_host(ruby, &host?)
    }

    /// Takes pairs of a path, which has at least one slash, and a tensor.
    fn write(ruby: &Ruby, entries: RArray) -> Result<Value> {
        let mut root = Group::default();
        for entry in entries {
            let (path, tensor) = <(String, &Tensor)>::try_convert(entry)?;
            let (folders, name) = path.rsplit_once('/').ok_or_else(|| invalid!("{path} is in no group"))?;
            let group = folders.split('/').fold(&mut root, |group, name| group.groups.entry(name.into()).or_default());
            group.datasets.push((name.into(), tensor.host(ruby)?));
        }
        let mut file = FileBuilder::new();
        for (name, group) in &root.groups {
            let built = group.build(file.create_group(name))?;
            file.add_group(built);
        }
        string(ruby, &parsing(|| file.finish())?)
    }
}

impl Group {
    fn build(&self, mut builder: GroupBuilder) -> Result<FinishedGroup> {
        for (name, host) in &self.datasets {
            let dataset = builder.create_dataset(name);
            let dataset = match host.dtype() {
                DType::FLOAT => dataset.with_f32_data(host.elements()),
                DType::DOUBLE => dataset.with_f64_data(host.elements()),
                DType::INT64 => dataset.with_i64_data(host.elements()),
                other => return Err(unsupported(other)),
            };
            dataset.with_shape(bytemuck::cast_slice(host.dims()));
        }
        for (name, group) in &self.groups {
            let built = group.build(builder.create_group(name))?;
            builder.add_group(built);
        }
        Ok(builder.finish())
    }
}

fn unsupported(dtype: DType) -> Error {
    Error::Status(Code::Unimplemented, format!("a weights file holds float, double and int64, not {dtype}"))
}
