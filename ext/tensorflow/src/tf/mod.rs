//! Safe owners of TensorFlow's C pointers. Nothing here knows about Ruby.

mod api;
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
pub mod host;
pub mod library;
mod op_key;
mod proto;
pub mod registry;
pub mod session;
pub mod shape;
mod status;
pub mod variable;
mod xla;
