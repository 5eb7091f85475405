//! Files that Ruby's standard library cannot handle: the two containers of a .keras file, which are
//! a zip archive and the HDF5 file of weights inside it, images' headers, and folders that swap
//! places.

#[allow(unsafe_code)]
pub mod exchange;
pub mod gzip;
pub mod hdf5;
pub mod photo;
pub mod piece;
pub mod safetensors;
pub mod zip;

use std::fmt::Display;
use std::panic::{catch_unwind, AssertUnwindSafe};

use crate::error::{Code, Error, Result};

fn damaged(cause: impl Display) -> Error {
    Error::Status(
        Code::DataLoss,
        format!("the file is cut short or damaged ({cause})"),
    )
}

/// Runs a parser, and takes any failure for damage. That includes a panic, which would end Ruby.
fn parsing<T, E: Display>(parse: impl FnOnce() -> Result<T, E>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(parse)) {
        Ok(parsed) => parsed.map_err(damaged),
        Err(_panic) => Err(damaged("its structure is inconsistent")),
    }
}
