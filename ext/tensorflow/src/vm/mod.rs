//! Every use of Ruby's raw C API, behind safe functions.
//!
//! Ruby code can change or free a String, an Array or a Numo array. So a slice of such memory goes
//! only to the core crate, which cannot call Ruby, and never to a caller's closure.

pub mod arrays;
pub mod gvl;
pub mod memory;
pub mod memory_view;
pub mod numo;
pub mod pause;
pub mod quick_runs;
pub mod rooted;
pub mod strings;
pub mod trap;
pub mod values;
