//! Reads a gzip or zlib file, and fails on one that does not end as its format says.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use crate::error::{Code, Error, Result};

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub enum Format {
    Gzip,
    Zlib,
}

enum Decoder {
    Gzip(MultiGzDecoder<BufReader<File>>),
    Zlib(ZlibDecoder<BufReader<File>>),
}

pub struct CompressedFile {
    path: PathBuf,
    decoder: Decoder,
    /// How many bytes have come out.
    position: u64,
}

impl CompressedFile {
    pub fn open(path: &Path, format: Format) -> Result<Self> {
        let file = File::open(path).map_err(|error| unreadable(path, &error))?;
        let input = BufReader::with_capacity(BUFFER_BYTES, file);
        let decoder = match format {
            Format::Gzip => Decoder::Gzip(MultiGzDecoder::new(input)),
            Format::Zlib => Decoder::Zlib(ZlibDecoder::new(input)),
        };
        Ok(Self {
            path: path.into(),
            decoder,
            position: 0,
        })
    }

    /// The `length` bytes from `offset`, which must be where the last read ended. Fewer only at the
    /// true end.
    pub fn read(&mut self, offset: u64, length: usize) -> Result<Vec<u8>> {
        if offset != self.position {
            return Err(Error::Status(
                Code::Unimplemented,
                format!("{} is read only in order", self.path.display()),
            ));
        }
        let mut bytes = Vec::with_capacity(length);
        let outcome = self
            .decoder
            .by_ref()
            .take(length as u64)
            .read_to_end(&mut bytes);
        outcome.map_err(|error| self.explain(&error))?;
        self.position += bytes.len() as u64;
        Ok(bytes)
    }

    fn explain(&self, error: &io::Error) -> Error {
        if error.raw_os_error().is_some() {
            return unreadable(&self.path, error);
        }
        let format = match self.decoder {
            Decoder::Gzip(_) => "gzip",
            Decoder::Zlib(_) => "zlib",
        };
        let cause = if error.kind() == ErrorKind::UnexpectedEof {
            "cut off"
        } else {
            "corrupt"
        };
        Error::Status(
            Code::DataLoss,
            format!(
                "{} is {cause}, or is not a {format} file: {error}",
                self.path.display()
            ),
        )
    }
}

impl Read for Decoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Gzip(decoder) => decoder.read(buffer),
            Self::Zlib(decoder) => match decoder.read(buffer)? {
                0 if !decoder.get_mut().fill_buf()?.is_empty() => {
                    Err(io::Error::other("bytes follow its end"))
                }
                count => Ok(count),
            },
        }
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    let code = match error.kind() {
        ErrorKind::NotFound => Code::NotFound,
        ErrorKind::PermissionDenied => Code::PermissionDenied,
        _ => Code::FailedPrecondition,
    };
    Error::Status(code, format!("{}: {error}", path.display()))
}
