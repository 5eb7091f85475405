//! TensorFlow's protocol buffers, as prost messages with the fields that we read or write.
//!
//! To use another message from Ruby, declare it with `messages!` and list it in `by_name!` below.

pub mod checkpoint;
pub mod config;
pub mod data;
pub mod graph;
pub mod ops;
pub mod saved_model;

pub use prost::bytes::Bytes;
use prost::Message;

use self::data::{Data, Field};
use crate::error::{invalid, Code, Error, Result};

macro_rules! by_name {
    ($($module:ident::$name:ident,)*) => {
        /// The fields of a message. Those of type `bytes` share the given buffer.
        pub fn decode(name: &str, bytes: Bytes) -> Result<Data> {
            match name {
                $(stringify!($name) => decode_as::<$module::$name>(bytes),)*
                _ => Err(invalid!("there is no message {name}")),
            }
        }

        /// Fields that are left out get their defaults. An unknown field is an error.
        pub fn encode(name: &str, fields: Data) -> Result<Vec<u8>> {
            match name {
                $(stringify!($name) => Ok($module::$name::from_data(fields)?.encode_to_vec()),)*
                _ => Err(invalid!("there is no message {name}")),
            }
        }
    };
}

by_name! {
    checkpoint::BundleEntryProto,
    checkpoint::BundleHeaderProto,
    checkpoint::TrackableObjectGraph,
    config::ServerDef,
    graph::GraphDefOutline,
    saved_model::AssetFileDef,
    saved_model::SavedModel,
    saved_model::VariableDef,
}

fn decode_as<M: Message + Default + Field>(bytes: Bytes) -> Result<Data> {
    match M::decode(bytes) {
        Ok(message) => Ok(message.into_data()),
        Err(_) => {
            let message = "the file is cut short, damaged or of another kind";
            Err(Error::Status(Code::DataLoss, message.into()))
        }
    }
}
