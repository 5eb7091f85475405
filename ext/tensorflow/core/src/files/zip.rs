//! Zip archives.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::parsing;
use super::piece::{write_all, Piece};
use crate::error::{Code, Error, Result};

/// An open archive. All entries come from one file, even if another takes its name meanwhile.
pub struct Archive(ZipArchive<BufReader<File>>);

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let file = BufReader::new(File::open(path)?);
        parsing(|| ZipArchive::new(file)).map(Self)
    }

    /// Refuses an entry that unpacks to more than `limit` bytes.
    pub fn read(&mut self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let unpack = || {
            let entry = self.0.by_name(name)?;
            entry.take(limit.saturating_add(1)).read_to_end(&mut bytes)
        };
        parsing(unpack).map_err(|error| error.within(name))?;
        if bytes.len() as u64 > limit {
            let message = format!("{name} unpacks to over {limit} bytes");
            return Err(Error::Status(Code::ResourceExhausted, message));
        }
        Ok(bytes)
    }
}

/// Takes each entry's name and contents, and stores them without compression.
pub fn write(path: &Path, entries: &[(String, Vec<Piece>)]) -> Result<()> {
    let mut writer = ZipWriter::new(BufWriter::new(File::create(path)?));
    for (name, pieces) in entries {
        let size: usize = pieces.iter().map(|piece| piece.bytes().len()).sum();
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .large_file(size >= u32::MAX as usize);
        writer.start_file(name, options).map_err(to_io_error)?;
        write_all(&mut writer, pieces)?;
    }
    let mut file = writer.finish().map_err(to_io_error)?;
    Ok(file.flush()?)
}

/// Keeps the errno of a full disk.
fn to_io_error(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => error,
        other => io::Error::other(other),
    }
}
