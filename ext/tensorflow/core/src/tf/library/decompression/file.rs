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

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::{GzEncoder, ZlibEncoder};
    use flate2::Compression;

    use super::*;
    use crate::testing::{assert_fails, damage, for_each_seed, random_bytes, Folder};

    const FORMATS: [Format; 2] = [Format::Gzip, Format::Zlib];
    const TEXT: &[u8] = b"one line\nanother line\nand one more line\n";

    fn compress(format: Format, contents: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let level = Compression::fast();
        match format {
            Format::Gzip => GzEncoder::new(&mut bytes, level).write_all(contents),
            Format::Zlib => ZlibEncoder::new(&mut bytes, level).write_all(contents),
        }
        .unwrap();
        bytes
    }

    /// Reads as TensorFlow does, until a read comes back short.
    fn read_all(format: Format, bytes: &[u8], step: usize) -> Result<Vec<u8>> {
        let folder = Folder::new();
        let mut file = CompressedFile::open(&folder.write("data", bytes), format)?;
        let mut all = Vec::new();
        loop {
            let read = file.read(all.len() as u64, step)?;
            all.extend(&read);
            if read.len() < step {
                return Ok(all);
            }
        }
    }

    #[test]
    fn reads_of_any_length_give_the_contents() {
        for_each_seed(|random| {
            let length = random.usize(..300);
            let contents = random_bytes(random, length);
            let format = random.choice(FORMATS).unwrap();
            let read = read_all(format, &compress(format, &contents), random.usize(1..50));
            assert_eq!(read.unwrap(), contents);
        });
    }

    #[test]
    fn a_cut_at_any_byte_is_noticed() {
        for format in FORMATS {
            let bytes = compress(format, TEXT);
            for length in 0..bytes.len() {
                assert_fails(
                    read_all(format, &bytes[..length], 8),
                    Code::DataLoss,
                    "is cut off",
                );
            }
        }
    }

    #[test]
    fn damage_never_gives_other_contents() {
        for_each_seed(|random| {
            let format = random.choice(FORMATS).unwrap();
            match read_all(format, &damage(random, &compress(format, TEXT)), 8) {
                Ok(read) => assert_eq!(read, TEXT),
                refused => assert_fails(refused, Code::DataLoss, "data is c"),
            }
        });
    }

    #[test]
    fn only_gzip_files_may_be_joined() {
        let read_twice = |format| read_all(format, &compress(format, TEXT).repeat(2), 8);
        assert_eq!(read_twice(Format::Gzip).unwrap(), TEXT.repeat(2));
        assert_fails(
            read_twice(Format::Zlib),
            Code::DataLoss,
            "bytes follow its end",
        );
    }

    #[test]
    fn a_seek_or_a_file_that_cannot_be_read_is_not_called_damage() {
        let folder = Folder::new();
        let read =
            |name, offset| CompressedFile::open(&folder.path(name), Format::Gzip)?.read(offset, 1);
        folder.write("data", &compress(Format::Gzip, TEXT));
        assert_fails(read("data", 1), Code::Unimplemented, "only in order");
        assert_fails(read("missing", 0), Code::NotFound, "missing");
        assert_fails(read(".", 0), Code::FailedPrecondition, "directory");
    }
}
