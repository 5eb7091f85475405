//! Graphs and functions.
//!
//! `tf::xla` writes these back after changing them, and prost drops any field that is not declared.
//! So they are declared whole. What we need not look into stays serialised, and shares the buffer
//! that it was decoded from.

use std::collections::BTreeMap;

use prost::Message;

use super::data::{messages, Text};
use super::ops::{AttrValue, Value};
use super::Bytes;

/// Serialised `AttrValue`s by name.
pub type Attrs = BTreeMap<String, Bytes>;

#[derive(Message, PartialEq)]
pub struct GraphDef {
    #[prost(message, repeated, tag = 1)]
    pub node: Vec<NodeDef>,
    #[prost(message, optional, tag = 2)]
    pub library: Option<FunctionDefLibrary>,
    #[prost(int32, tag = 3)]
    pub version: i32,
    /// Repeated, as is the next: where two graphs were joined, TensorFlow merges these messages.
    #[prost(bytes = "bytes", repeated, tag = 4)]
    pub versions: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = 5)]
    pub debug_info: Vec<Bytes>,
}

#[derive(Clone, Message, PartialEq)]
pub struct NodeDef {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(string, tag = 2)]
    pub op: String,
    #[prost(string, repeated, tag = 3)]
    pub input: Vec<String>,
    #[prost(string, tag = 4)]
    pub device: String,
    #[prost(btree_map = "string, bytes", tag = 5)]
    pub attr: Attrs,
    #[prost(bytes = "bytes", optional, tag = 6)]
    pub experimental_debug_info: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = 7)]
    pub experimental_type: Option<Bytes>,
}

impl NodeDef {
    /// `None` for a damaged attr too.
    pub fn attr_value(&self, name: &str) -> Option<Value> {
        AttrValue::decode(self.attr.get(name)?.clone()).ok()?.value
    }

    /// Without the nodes that only have to run first.
    pub fn data_inputs(&self) -> impl Iterator<Item = &str> {
        let inputs = self.input.iter().map(String::as_str);
        inputs.filter(|input| !input.starts_with('^'))
    }

    /// Whether it runs the function that its attr `f` names.
    pub fn is_call(&self) -> bool {
        matches!(&self.op[..], "PartitionedCall" | "StatefulPartitionedCall")
    }
}

/// The node in "node", "node:0", "node:output:0" or "^node".
pub fn node_name(input: &str) -> &str {
    let tensor = input.trim_start_matches('^');
    tensor.split_once(':').map_or(tensor, |(node, _)| node)
}

#[derive(Message, PartialEq)]
pub struct FunctionDefLibrary {
    #[prost(message, repeated, tag = 1)]
    pub function: Vec<FunctionDef>,
    #[prost(bytes = "bytes", repeated, tag = 2)]
    pub gradient: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = 3)]
    pub registered_gradients: Vec<Bytes>,
}

#[derive(Clone, Message, PartialEq)]
pub struct FunctionDef {
    /// A serialised `OpDef`.
    #[prost(bytes = "bytes", tag = 1)]
    pub signature: Bytes,
    #[prost(message, repeated, tag = 3)]
    pub node_def: Vec<NodeDef>,
    #[prost(bytes = "bytes", repeated, tag = 4)]
    pub ret: Vec<Bytes>,
    #[prost(btree_map = "string, bytes", tag = 5)]
    pub attr: Attrs,
    #[prost(bytes = "bytes", repeated, tag = 6)]
    pub control_ret: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = 7)]
    pub arg_attr: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = 8)]
    pub resource_arg_unique_id: Vec<Bytes>,
}

/// An entry of a function's `ret`.
#[derive(Message)]
pub struct TextEntry {
    #[prost(string, tag = 1)]
    pub key: String,
    #[prost(string, tag = 2)]
    pub value: String,
}

#[derive(Message)]
pub struct RegisteredGradient {
    #[prost(string, tag = 1)]
    pub gradient_func: String,
    #[prost(string, tag = 2)]
    pub registered_op_type: String,
}

messages! {
    /// A `GraphDef` without its attrs, which hold the weights.
    pub struct GraphDefOutline {
        #[prost(message, repeated, tag = 1)]
        pub node: Vec<NodeDefOutline>,
    }

    pub struct NodeDefOutline {
        #[prost(bytes = "vec", tag = 1)]
        pub name: Text,
        #[prost(bytes = "vec", tag = 2)]
        pub op: Text,
        #[prost(bytes = "vec", repeated, tag = 3)]
        pub input: Vec<Text>,
    }
}
