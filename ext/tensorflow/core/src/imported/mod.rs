//! The functions of a SavedModel.
//!
//! A `Library` reads them. Each can become one of TensorFlow's functions, a `Body` that Ruby traces
//! again, or a `Program` that runs op by op on the caller's thread.

pub mod body;
pub mod flat;
mod fusion;
mod gathers;
pub mod library;
mod planner;
pub mod program;
pub mod reach;
pub mod run;
#[cfg(test)]
mod tests;
