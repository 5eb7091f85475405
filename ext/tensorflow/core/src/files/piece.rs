//! Writes a file from pieces, so that weights need not be copied into one String first.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::Result;
use crate::host::HostTensor;

pub enum Piece {
    Bytes(Vec<u8>),
    /// Written from its own buffer.
    Tensor(HostTensor),
}

impl Piece {
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Tensor(host) => host.bytes(),
        }
    }
}

pub fn write_file(path: &Path, pieces: &[Piece]) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    Ok(write_all(&mut file, pieces)?)
}

pub(super) fn write_all(output: &mut impl Write, pieces: &[Piece]) -> io::Result<()> {
    for piece in pieces {
        output.write_all(piece.bytes())?;
    }
    output.flush()
}
