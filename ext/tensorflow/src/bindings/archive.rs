//! The two containers of a .keras file: a zip archive, and the HDF5 file of weights inside it.
//!
//! Whatever takes as long as the weights are large runs without the GVL.

use std::cell::RefCell;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Cursor, Read, Seek, Write};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use hdf5_pure::{Dataset, Group};
use magnus::{function, method, prelude::*, Exception, RArray, RModule, RString, Ruby, Value};
use tensorflow::Code;
use zip::{write::SimpleFileOptions, CompressionMethod, ZipArchive, ZipWriter};

use super::errors::closed;
use super::interop::from_bytes;
use super::runtime::context;
use super::tensor::Tensor;
use super::types;
use crate::error::{Error, Result};
use crate::tf::dtype::DType;
use crate::tf::host::HostTensor;
use crate::vm::gvl::without_gvl;
use crate::vm::values::{allocating, with_bytes};

/// Far more than models nest. Groups that contain themselves end here.
const MAX_GROUP_DEPTH: usize = 200;
/// No group's header is smaller, so a file's size bounds their number.
const MIN_GROUP_BYTES: u64 = 16;

/// An open archive. All entries come from one file, even if another takes its name meanwhile.
#[magnus::wrap(class = "TensorFlow::Native::Zip", free_immediately)]
struct Zip(RefCell<Option<ZipArchive<BufReader<File>>>>);

#[magnus::wrap(class = "TensorFlow::Native::Hdf5", free_immediately)]
struct Hdf5(RefCell<Option<Arc<hdf5_pure::File>>>);

/// A stretch of a file. A tensor is written from its own buffer.
enum Piece {
    Bytes(Vec<u8>),
    Tensor(HostTensor),
}

type Entry = (String, Vec<Piece>);

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("unzip", function!(unzip, 3))?;
    native.define_singleton_method("zip", function!(zip, 1))?;
    native.define_singleton_method("write_pieces", function!(write_pieces, 2))?;

    let class = super::define_wrapper::<Zip>(ruby, native, "Zip")?;
    class.define_singleton_method("new", function!(Zip::new, 1))?;
    class.define_singleton_method("write", function!(Zip::write, 2))?;
    class.define_method("read", method!(Zip::read, 2))?;
    class.define_method("hdf5", method!(Zip::hdf5, 2))?;
    class.define_method("close", method!(|it: &Zip| drop(it.0.take()), 0))?;

    let class = super::define_wrapper::<Hdf5>(ruby, native, "Hdf5")?;
    class.define_singleton_method("new", function!(Hdf5::new, 1))?;
    class.define_method("paths", method!(Hdf5::paths, 0))?;
    class.define_method("shape", method!(Hdf5::shape, 1))?;
    class.define_method("read", method!(Hdf5::read, 2))?;
    class.define_method("close", method!(|it: &Hdf5| drop(it.0.take()), 0))
}

fn damaged(error: impl Display) -> Error {
    Error::Status(Code::DataLoss, format!("the file is cut short or damaged ({error})"))
}

/// The Errno exception that Ruby's own File would raise.
fn system_error(ruby: &Ruby, error: io::Error) -> Error {
    let Some(errno) = error.raw_os_error() else {
        return Error::Status(Code::Unknown, error.to_string());
    };
    let exception = ruby.exception_system_call_error().funcall::<_, _, Exception>("new", (errno,));
    Error::Ruby(exception.map_or_else(|error| error, magnus::Error::from))
}

/// A panic in a parser would otherwise be fatal to Ruby.
fn parsing<T, E: Display>(parse: impl FnOnce() -> Result<T, E>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(parse)).map_err(|_| damaged("its structure is inconsistent"))?.map_err(damaged)
}

fn string(ruby: &Ruby, bytes: &[u8]) -> Result<Value> {
    Ok(allocating(|| ruby.str_from_slice(bytes).as_value())?)
}

impl Piece {
    /// Takes Strings and tensors.
    fn list(ruby: &Ruby, pieces: RArray) -> Result<Vec<Self>> {
        let convert = |piece: Value| match RString::from_value(piece) {
            Some(bytes) => Ok(Self::Bytes(with_bytes(bytes, <[u8]>::to_vec))),
            None => Ok(Self::Tensor(<&Tensor>::try_convert(piece)?.host(ruby)?)),
        };
        pieces.into_iter().map(convert).collect()
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Tensor(host) => host.bytes(),
        }
    }
}

fn write_all(output: &mut impl Write, pieces: &[Piece]) -> io::Result<()> {
    pieces.iter().try_for_each(|piece| output.write_all(piece.bytes()))?;
    output.flush()
}

fn write_pieces(ruby: &Ruby, path: PathBuf, pieces: RArray) -> Result<()> {
    let pieces = Piece::list(ruby, pieces)?;
    let written = without_gvl(ruby, || write_all(&mut BufWriter::new(File::create(path)?), &pieces))?;
    written.map_err(|error| system_error(ruby, error))
}

fn pack(output: impl Write + Seek, entries: &[Entry]) -> io::Result<()> {
    let unwrapped = |error| match error {
        zip::result::ZipError::Io(error) => error,
        other => io::Error::other(other),
    };
    let mut writer = ZipWriter::new(output);
    for (name, pieces) in entries {
        let size: usize = pieces.iter().map(|piece| piece.bytes().len()).sum();
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        writer.start_file(name, options.large_file(size >= u32::MAX as usize)).map_err(unwrapped)?;
        write_all(&mut writer, pieces)?;
    }
    writer.finish().map_err(unwrapped)?.flush()
}

fn unpack(archive: &mut ZipArchive<impl Read + Seek>, name: &str, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    parsing(|| archive.by_name(name)?.take(limit + 1).read_to_end(&mut bytes)).map_err(|error| error.within(name))?;
    if bytes.len() as u64 > limit {
        return Err(Error::Status(Code::ResourceExhausted, format!("{name} unpacks to over {limit} bytes")));
    }
    Ok(bytes)
}

/// One entry of an archive that is held in a String.
fn unzip(ruby: &Ruby, archive: RString, name: String, limit: u64) -> Result<Value> {
    let read = |archive: &[u8]| unpack(&mut parsing(|| ZipArchive::new(Cursor::new(archive)))?, &name, limit);
    string(ruby, &with_bytes(archive, read)?)
}

/// An archive in a String, from pairs of a name and a String.
fn zip(ruby: &Ruby, entries: RArray) -> Result<Value> {
    let mut all = Vec::new();
    for entry in entries {
        let (name, bytes) = <(String, RString)>::try_convert(entry)?;
        all.push((name, vec![Piece::Bytes(with_bytes(bytes, <[u8]>::to_vec))]));
    }
    let mut archive = Cursor::new(Vec::new());
    pack(&mut archive, &all).map_err(|error| system_error(ruby, error))?;
    string(ruby, archive.get_ref())
}

impl Zip {
    fn new(ruby: &Ruby, path: PathBuf) -> Result<Self> {
        let file = File::open(path).map_err(|error| system_error(ruby, error))?;
        let archive = without_gvl(ruby, || parsing(|| ZipArchive::new(BufReader::new(file))))??;
        Ok(Self(RefCell::new(Some(archive))))
    }

    /// Takes pairs of a name and its pieces.
    fn write(ruby: &Ruby, path: PathBuf, entries: RArray) -> Result<()> {
        let mut all = Vec::new();
        for entry in entries {
            let (name, pieces) = <(String, RArray)>::try_convert(entry)?;
            all.push((name, Piece::list(ruby, pieces)?));
        }
        let written = without_gvl(ruby, || pack(BufWriter::new(File::create(path)?), &all))?;
        written.map_err(|error| system_error(ruby, error))
    }

    fn entry(&self, ruby: &Ruby, name: &str, limit: u64) -> Result<Vec<u8>> {
        // No borrow may last while other threads run.
        let mut archive = self.0.take().ok_or_else(closed)?;
        let bytes = without_gvl(ruby, || unpack(&mut archive, name, limit));
        self.0.replace(Some(archive));
        bytes?
    }

    fn read(ruby: &Ruby, own: &Self, name: String, limit: u64) -> Result<Value> {
        string(ruby, &own.entry(ruby, &name, limit)?)
    }

    fn hdf5(ruby: &Ruby, own: &Self, name: String, limit: u64) -> Result<Hdf5> {
        Hdf5::parse(own.entry(ruby, &name, limit)?)
    }
}

impl Hdf5 {
    fn new(ruby: &Ruby, path: PathBuf) -> Result<Self> {
        let bytes = without_gvl(ruby, || std::fs::read(path))?;
        Self::parse(bytes.map_err(|error| system_error(ruby, error))?)
    }

    fn parse(bytes: Vec<u8>) -> Result<Self> {
        let file = parsing(|| hdf5_pure::File::from_bytes(bytes))?;
        Ok(Self(RefCell::new(Some(Arc::new(file)))))
    }

    fn open(&self) -> Result<Arc<hdf5_pure::File>> {
        self.0.borrow().clone().ok_or_else(closed)
    }

    /// Of every dataset.
    fn paths(ruby: &Ruby, own: &Self) -> Result<Vec<String>> {
        let file = own.open()?;
        without_gvl(ruby, || dataset_paths(file.root(), file.file_size() / MIN_GROUP_BYTES))?
    }

    /// nil if there is no such dataset.
    fn shape(&self, path: String) -> Result<Option<Vec<u64>>> {
        let file = self.open()?;
        Ok(parsing(|| file.dataset(&path)?.shape()).ok())
    }

    /// Check `shape` first: it decides how much is allocated.
    fn read(ruby: &Ruby, own: &Self, path: String, dtype: Value) -> Result<Value> {
        context(ruby)?;
        let (dtype, file) = (types::dtype(dtype)?, own.open()?);
        let host = without_gvl(ruby, || read_dataset(&parsing(|| file.dataset(&path))?, dtype))??;
        Tensor::from_host(ruby, &host)
    }
}

fn dataset_paths(root: Group, most_groups: u64) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    let mut pending = vec![(root, String::new(), 0)];
    let mut visited = 0;
    while let Some((group, prefix, depth)) = pending.pop() {
        visited += 1;
        if depth > MAX_GROUP_DEPTH || visited > most_groups {
            return Err(damaged("its groups contain each other"));
        }
        paths.extend(parsing(|| group.datasets())?.iter().map(|name| format!("{prefix}{name}")));
        for name in parsing(|| group.groups())? {
            pending.push((parsing(|| group.group(&name))?, format!("{prefix}{name}/"), depth + 1));
        }
    }
    Ok(paths)
}

fn read_dataset(dataset: &Dataset, dtype: DType) -> Result<HostTensor> {
    let dims = Vec::from_iter(parsing(|| dataset.shape())?.into_iter().map(|dim| dim as i64));
    match dtype {
        // As nearly all weights are stored. This way takes one copy fewer.
        DType::FLOAT if parsing(|| dataset.datatype())? == hdf5_pure::make_f32_type() => {
            from_bytes(&parsing(|| dataset.read_raw())?, dtype, &dims)
        }
        DType::FLOAT => from_bytes(bytemuck::cast_slice(&parsing(|| dataset.read_f32())?), dtype, &dims),
        DType::DOUBLE => from_bytes(bytemuck::cast_slice(&parsing(|| dataset.read_f64())?), dtype, &dims),
        DType::INT64 => from_bytes(bytemuck::cast_slice(&parsing(|| dataset.read_i64())?), dtype, &dims),
        _ => Err(Error::Status(
            Code::Unimplemented,
            format!("a weights file holds float, double and int64, not {dtype}"),
        )),
    }
}
