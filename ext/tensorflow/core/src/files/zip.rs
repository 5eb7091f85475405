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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_fails, damage, for_each_seed, host, random_bytes, Folder};
    use crate::tf::dtype::DType;

    fn write_one(path: &Path, pieces: Vec<Piece>) {
        write(path, &[("entry".into(), pieces)]).unwrap();
    }

    fn read_one(path: &Path, limit: u64) -> Result<Vec<u8>> {
        Archive::open(path)?.read("entry", limit)
    }

    #[test]
    fn an_entry_is_its_pieces_joined() {
        let folder = Folder::new();
        let path = folder.path("a.zip");
        for_each_seed(|random| {
            let lengths = [random.usize(..3), random.usize(..1000)];
            let [first, second] = lengths.map(|length| random_bytes(random, length));
            let joined = [&first[..], &second].concat();
            let tensor = host(DType::UINT8, &[second.len() as i64], &second);
            write_one(&path, vec![Piece::Bytes(first), Piece::Tensor(tensor)]);
            assert_eq!(read_one(&path, u64::MAX).unwrap(), joined);
        });
    }

    #[test]
    fn the_limit_is_exact() {
        let folder = Folder::new();
        let path = folder.path("a.zip");
        write_one(&path, vec![Piece::Bytes(vec![7; 10])]);
        assert_eq!(read_one(&path, 10).unwrap().len(), 10);
        assert_fails(read_one(&path, 9), Code::ResourceExhausted, "over 9 bytes");
    }

    #[test]
    fn damage_never_gives_other_contents() {
        let folder = Folder::new();
        let path = folder.path("a.zip");
        let contents = Vec::from_iter(0..200);
        write_one(&path, vec![Piece::Bytes(contents.clone())]);
        let whole = std::fs::read(&path).unwrap();
        for_each_seed(|random| {
            let path = folder.write("damaged.zip", &damage(random, &whole));
            match read_one(&path, u64::MAX) {
                Ok(read) => assert_eq!(read, contents),
                refused => assert_fails(refused, Code::DataLoss, "damaged"),
            }
        });
    }

    #[test]
    fn an_open_archive_ignores_a_file_that_takes_its_name() {
        let folder = Folder::new();
        let [path, other] = ["a.zip", "b.zip"].map(|name| folder.path(name));
        write_one(&path, vec![Piece::Bytes(b"old".into())]);
        write_one(&other, vec![Piece::Bytes(b"new".into())]);
        let mut archive = Archive::open(&path).unwrap();
        std::fs::rename(other, path).unwrap();
        assert_eq!(archive.read("entry", 9).unwrap(), b"old");
        assert_fails(archive.read("missing", 9), Code::DataLoss, "missing: ");
    }

    #[test]
    fn the_systems_errors_keep_their_errno() {
        let folder = Folder::new();
        let Err(Error::Io(error)) = write(&folder.path("missing/a.zip"), &[]) else {
            panic!("expected an I/O error");
        };
        assert_eq!(error.raw_os_error(), Some(libc::ENOENT));
        let full = ZipError::Io(io::Error::from_raw_os_error(libc::ENOSPC));
        assert_eq!(to_io_error(full).raw_os_error(), Some(libc::ENOSPC));
    }
}
