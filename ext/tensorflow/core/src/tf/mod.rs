//! Safe owners of TensorFlow's C pointers.

pub(crate) mod api;
pub mod attr;
pub mod call;
pub mod cluster;
pub mod context;
pub mod cost;
pub mod dtype;
pub mod execute;
pub mod function;
pub mod graph;
pub mod graph_cost;
pub mod handle;
pub mod library;
pub mod lite_converter;
mod op_key;
pub mod registry;
pub mod session;
pub mod shape;
pub(crate) mod status;
pub mod variable;
pub(crate) mod xla;

pub use self::status::FAILURES;
