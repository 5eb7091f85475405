//! Safe owners of LiteRT's C pointers. Nothing here knows about Ruby or about TensorFlow's library.

pub mod api;
mod buffer;
pub mod greeting;
pub mod model;
pub mod runner;
