//! The part of the `tensorflow` gem's extension that needs no Ruby. See docs/architecture.md.
//!
//! No argument can make a safe function here misuse memory, with one limit: the libraries that the
//! user has us load (TensorFlow, LiteRT, op libraries and plug-ins) are trusted to be sound. That
//! includes their results: an op such as `Empty` gives whatever bytes its buffer held.

mod c_table;
#[allow(unsafe_code)]
mod crew;
pub mod csv;
pub mod eager;
pub mod error;
pub mod files;
#[allow(unsafe_code)]
pub mod host;
pub mod host_ops;
pub mod imported;
#[allow(unsafe_code)]
pub mod lite;
pub mod locking;
mod own_kernels;
#[allow(unsafe_code)]
pub mod process;
pub mod proto;
mod stack;
#[cfg(test)]
#[allow(unsafe_code)]
mod testing;
#[allow(unsafe_code)]
pub mod tf;
#[cfg(feature = "tokenizer")]
pub mod tokenizer;
