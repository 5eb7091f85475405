//! CSV text into tensors. The caller pushes the text in pieces, so nothing here waits for a file.
//!
//! What the header is, and which type a column gets, is decided in lib/tensorflow/data/csv/.

pub mod cell;
pub mod queue;
mod quotes;
pub mod rows;
pub mod survey;
pub mod table;
