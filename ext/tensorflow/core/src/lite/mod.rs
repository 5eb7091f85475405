//! Runs .tflite files on LiteRT.
//!
//! LiteRT's own way is for the caller to allocate each output before the run. Many outputs get
//! their size only during the run, and LiteRT then writes past the caller's buffer. So we hand it
//! no memory at all:
//!
//! 1. `rewrite` gives each signature's graph no outputs, and a last op that takes the real outputs
//!    as its inputs.
//! 2. `access` supplies that op's kernel, which sees each true shape and copies the values out.
//! 3. `runner` writes the inputs into tensors that LiteRT has allocated, as Python's interpreter
//!    does.

mod accelerators;
mod access;
mod api;
mod first_log;
mod flatbuffer;
pub mod gpu;
mod image;
mod loading;
pub mod model;
pub mod outline;
#[cfg_attr(not(target_arch = "x86_64"), path = "products/elsewhere.rs")]
mod products;
mod rewrite;
pub mod run;
pub mod runner;
mod schema;
mod tflite;
pub mod unchecked;

pub use self::api::{is_loaded, load};
pub use self::loading::read_file;
