//! Every use of Ruby's raw C API. Nothing here knows about TensorFlow.

pub mod fork;
pub mod gvl;
pub mod memory;
pub mod memory_view;
pub mod numo;
pub mod pace;
pub mod pause;
pub mod values;
