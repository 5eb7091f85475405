//! Reads a .tflite file into memory that an `Image` can take over.
//!
//! Most of the time goes into getting new pages from the system, which threads can share.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Mutex;
use std::{io, thread};

use super::api::out_of_memory;
use super::flatbuffer::damaged;
use crate::error::Result;
use crate::locking::lock;
use crate::tf::context::usable_cores;

const PIECE_BYTES: usize = 2 << 20;
const MOST_THREADS: usize = 4;

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len() as usize;
    let mut bytes: Vec<u8> = bytemuck::try_zeroed_vec(length).map_err(|()| out_of_memory())?;

    let pieces = Mutex::new(bytes.chunks_mut(PIECE_BYTES).enumerate());
    let next_piece = || lock(&pieces).next();
    let read_pieces = || {
        while let Some((number, piece)) = next_piece() {
            get_pages(piece);
            file.read_exact_at(piece, (number * PIECE_BYTES) as u64)?;
        }
        io::Result::Ok(())
    };
    // Counting the cores reads several files itself.
    let threads = match length / PIECE_BYTES {
        0 | 1 => 1,
        pieces => pieces.min(MOST_THREADS).min(usable_cores() as usize),
    };
    let read = thread::scope(|scope| {
        let start = |_| thread::Builder::new().spawn_scoped(scope, read_pieces).ok();
        let helpers = Vec::from_iter((1..threads).map_while(start));
        read_pieces()?;
        let mut results = helpers.into_iter().map(|helper| helper.join());
        results.try_for_each(|result| result.expect("reading does not panic"))
    });
    match read {
        Ok(()) => Ok(bytes),
        // It has shrunk meanwhile.
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(damaged()),
        Err(error) => Err(error.into()),
    }
}

/// In one call, which is quicker than a fault for each. An older kernel refuses, and no harm is done.
#[cfg(target_os = "linux")]
fn get_pages(piece: &mut [u8]) {
    const PAGE: usize = 4096;
    let start = piece.as_ptr().align_offset(PAGE).min(piece.len());
    let length = (piece.len() - start) / PAGE * PAGE;
    let pages = piece[start..].as_mut_ptr();
    // SAFETY: the pages are ours, and the advice leaves their contents alone.
    unsafe { libc::madvise(pages.cast(), length, libc::MADV_POPULATE_WRITE) };
}

#[cfg(not(target_os = "linux"))]
fn get_pages(_piece: &mut [u8]) {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{random_bytes, Folder, Rng};

    #[test]
    fn a_file_of_any_number_of_pieces_is_read_whole() {
        let folder = Folder::new();
        let all = random_bytes(&mut Rng::with_seed(1), 3 * PIECE_BYTES + 5);
        for length in [0, 1, PIECE_BYTES, 2 * PIECE_BYTES, all.len()] {
            let path = folder.write("model", &all[..length]);
            assert!(read_file(&path).unwrap() == all[..length]);
        }
    }
}
