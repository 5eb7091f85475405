//! What Ruby's File cannot do: write tensors without copying them, and swap two folders.

use std::path::PathBuf;

use magnus::{function, prelude::*, RArray, RModule, RString, Ruby};
use tensorflow_core::files::exchange::exchange;
use tensorflow_core::files::piece::{self, Piece};

use super::tensor::Tensor;
use crate::error::Result;
use crate::vm::arrays::items;
use crate::vm::gvl::without_gvl;
use crate::vm::strings;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("write_pieces", function!(write_pieces, 2))?;
    native.define_singleton_method("exchange", function!(exchange, 2))
}

/// Takes Strings and tensors.
pub fn pieces(ruby: &Ruby, array: RArray) -> Result<Vec<Piece>> {
    let convert = |piece| match RString::from_value(piece) {
        Some(string) => Ok(Piece::Bytes(strings::to_vec(string))),
        None => <&Tensor>::try_convert(piece)?.host(ruby).map(Piece::Tensor),
    };
    items(array).map(convert).collect()
}

fn write_pieces(ruby: &Ruby, path: PathBuf, array: RArray) -> Result<()> {
    let pieces = pieces(ruby, array)?;
    Ok(without_gvl(ruby, || piece::write_file(&path, &pieces))??)
}
