//! TensorFlow's protocol buffers, as prost messages with the fields that we read or write.
//!
//! To use another message from Ruby, declare it with `messages!` and list it in `by_name!` below.

pub mod checkpoint;
pub mod config;
pub mod converter;
pub mod data;
pub mod example;
pub mod graph;
pub mod object_graph;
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
    converter::ConverterFlags,
    converter::ModelFlags,
    example::Example,
    graph::GraphDefOutline,
    object_graph::StructuredValue,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_fails, damage, fixture, for_each_seed};

    fn message<const N: usize>(fields: [(&'static str, Data); N]) -> Data {
        let pairs = fields.map(|(name, value)| (Data::Name(name.into()), value));
        Data::Pairs(pairs.into())
    }

    fn text(text: &str) -> Data {
        Data::Text(text.into())
    }

    fn field<'a>(message: &'a Data, name: &'static str) -> &'a Data {
        let Data::Pairs(pairs) = message else {
            panic!("{message:?} is no message")
        };
        let key = Data::Name(name.into());
        &pairs.iter().find(|pair| pair.0 == key).unwrap().1
    }

    #[test]
    fn fields_and_maps_have_their_wire_form() {
        let tasks = Data::Pairs(vec![(Data::Integer(1), text("a"))]);
        let jobs = Data::List(vec![message([("tasks", tasks)])]);
        let cluster = message([("job", jobs)]);
        let server = message([("task_index", Data::Integer(2)), ("cluster", cluster)]);
        let expected = b"\x0a\x09\x0a\x07\x12\x05\x08\x01\x12\x01a\x18\x02";
        assert_eq!(encode("ServerDef", server).unwrap(), expected);
    }

    #[test]
    fn a_decoded_message_has_every_declared_field_and_no_other() {
        let unknown_field = Bytes::from_static(b"\x78\x01");
        let defaults = message([("tensor_info", Data::Absent), ("filename", text(""))]);
        assert_eq!(decode("AssetFileDef", unknown_field).unwrap(), defaults);
    }

    #[test]
    fn a_name_that_is_not_utf8_fails_no_load() {
        let asset = decode("AssetFileDef", Bytes::from_static(b"\x12\x02a\xff")).unwrap();
        assert_eq!(field(&asset, "filename"), &text("a\u{fffd}"));
    }

    #[test]
    fn a_negative_node_id_is_no_index_from_the_end() {
        let minus_one = b"\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01";
        let reference = checkpoint::ObjectReference::decode(&minus_one[..]).unwrap();
        assert_eq!(reference.node_id, u32::MAX);
    }

    #[test]
    fn pythons_saved_models_survive_a_round_trip() {
        for name in ["churn", "legacy", "words"] {
            let file = fixture(&format!("models/{name}/saved_model.pb"));
            let fields = decode("SavedModel", file.into()).unwrap();
            assert_eq!(
                field(&fields, "saved_model_schema_version"),
                &Data::Integer(1)
            );
            let written = encode("SavedModel", fields.clone()).unwrap();
            assert_eq!(decode("SavedModel", written.into()).unwrap(), fields);
        }
    }

    #[test]
    fn a_graph_is_not_copied_out_of_its_file() {
        let file = Bytes::from(fixture("models/churn/saved_model.pb"));
        let model = saved_model::SavedModel::decode(file.clone()).unwrap();
        assert!(file
            .as_ptr_range()
            .contains(&model.meta_graphs[0].graph_def.as_ptr()));
    }

    /// prost drops what is not declared, and `tf::xla` writes graphs back.
    #[test]
    fn graphs_are_declared_whole() {
        // "words" has empty attrs, which prost writes in fewer bytes.
        for name in ["churn", "compiled", "legacy"] {
            let file = fixture(&format!("models/{name}/saved_model.pb"));
            let model = saved_model::SavedModel::decode(&file[..]).unwrap();
            let serialised = &model.meta_graphs[0].graph_def;
            let graph = graph::GraphDef::decode(serialised.clone()).unwrap();
            assert_eq!(graph.encoded_len(), serialised.len(), "{name}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        let refuses = |fields, words| {
            assert_fails(encode("ServerDef", fields), Code::InvalidArgument, words);
        };
        refuses(message([("jobs", text(""))]), "ServerDef has no field jobs");
        refuses(
            message([("task_index", Data::Integer(1 << 31))]),
            "task_index: 2147483648 is out",
        );
        refuses(
            message([("cluster", message([("job", text(""))]))]),
            "cluster: job: expected an Array",
        );
        refuses(Data::Pairs(vec![(text("protocol"), text(""))]), "a Symbol");
        refuses(Data::Bool(true), "a Hash");
        assert_fails(
            decode("Other", Bytes::new()),
            Code::InvalidArgument,
            "no message Other",
        );
    }

    #[test]
    fn a_damaged_file_decodes_or_is_reported_as_damaged() {
        let file = fixture("models/words/saved_model.pb");
        let read = |bytes: Vec<u8>| decode("SavedModel", bytes.into());
        assert_fails(
            read(file[..file.len() - 1].to_vec()),
            Code::DataLoss,
            "cut short",
        );
        for_each_seed(|random| {
            if let refused @ Err(_) = read(damage(random, &file)) {
                assert_fails(refused, Code::DataLoss, "damaged");
            }
        });
    }
}
