//! What a saved_model.pb holds.

use super::data::{messages, BytesEntry, Entry, Text};
use super::object_graph::{SavedObjectGraph, TypeSpecProto};
use super::ops::TensorShapeProto;
use super::Bytes;

messages! {
    pub struct SavedModel {
        #[prost(int64, tag = 1)]
        pub saved_model_schema_version: i64,
        #[prost(message, repeated, tag = 2)]
        pub meta_graphs: Vec<MetaGraphDef>,
    }

    pub struct MetaGraphDef {
        #[prost(message, optional, tag = 1)]
        pub meta_info_def: Option<MetaInfoDef>,
        /// Stays serialised, as it may be large and only TensorFlow needs it.
        #[prost(bytes = "bytes", tag = 2)]
        pub graph_def: Bytes,
        #[prost(message, optional, tag = 3)]
        pub saver_def: Option<SaverDef>,
        #[prost(message, repeated, tag = 4)]
        pub collection_def: Vec<Entry<CollectionDef>>,
        #[prost(message, repeated, tag = 5)]
        pub signature_def: Vec<Entry<SignatureDef>>,
        #[prost(message, repeated, tag = 6)]
        pub asset_file_def: Vec<AssetFileDef>,
        /// Absent in a model of TensorFlow 1.
        #[prost(message, optional, tag = 7)]
        pub object_graph_def: Option<SavedObjectGraph>,
    }

    pub struct MetaInfoDef {
        #[prost(bytes = "vec", repeated, tag = 4)]
        pub tags: Vec<Text>,
        #[prost(bytes = "vec", tag = 5)]
        pub tensorflow_version: Text,
    }

    pub struct SaverDef {
        #[prost(bytes = "vec", tag = 1)]
        pub filename_tensor_name: Text,
        #[prost(bytes = "vec", tag = 2)]
        pub save_tensor_name: Text,
        #[prost(bytes = "vec", tag = 3)]
        pub restore_op_name: Text,
        #[prost(int32, tag = 7)]
        pub version: i32,
    }

    /// Has one of these lists.
    pub struct CollectionDef {
        #[prost(message, optional, tag = 1)]
        pub node_list: Option<NodeList>,
        #[prost(message, optional, tag = 2)]
        pub bytes_list: Option<BytesList>,
        #[prost(message, optional, tag = 5)]
        pub any_list: Option<AnyList>,
    }

    pub struct NodeList {
        #[prost(bytes = "vec", repeated, tag = 1)]
        pub value: Vec<Text>,
    }

    pub struct BytesList {
        #[prost(bytes = "bytes", repeated, tag = 1)]
        pub value: Vec<Bytes>,
    }

    pub struct AnyList {
        #[prost(message, repeated, tag = 1)]
        pub value: Vec<Any>,
    }

    pub struct Any {
        /// A serialised message.
        #[prost(bytes = "bytes", tag = 2)]
        pub value: Bytes,
    }

    pub struct SignatureDef {
        #[prost(message, repeated, tag = 1)]
        pub inputs: Vec<Entry<TensorInfo>>,
        #[prost(message, repeated, tag = 2)]
        pub outputs: Vec<Entry<TensorInfo>>,
        #[prost(bytes = "vec", tag = 3)]
        pub method_name: Text,
        /// Each is a serialised TensorProto.
        #[prost(message, repeated, tag = 4)]
        pub defaults: Vec<BytesEntry>,
    }

    pub struct TensorInfo {
        /// Absent for a sparse or ragged tensor.
        #[prost(bytes = "vec", optional, tag = 1)]
        pub name: Option<Text>,
        #[prost(int32, tag = 2)]
        pub dtype: i32,
        #[prost(message, optional, tag = 3)]
        pub tensor_shape: Option<TensorShapeProto>,
        #[prost(message, optional, tag = 4)]
        pub coo_sparse: Option<CooSparse>,
        #[prost(message, optional, tag = 5)]
        pub composite_tensor: Option<CompositeTensor>,
    }

    pub struct CooSparse {
        #[prost(bytes = "vec", tag = 1)]
        pub values_tensor_name: Text,
        #[prost(bytes = "vec", tag = 2)]
        pub indices_tensor_name: Text,
        #[prost(bytes = "vec", tag = 3)]
        pub dense_shape_tensor_name: Text,
    }

    pub struct CompositeTensor {
        #[prost(message, optional, tag = 1)]
        pub type_spec: Option<TypeSpecProto>,
        #[prost(message, repeated, tag = 2)]
        pub components: Vec<TensorInfo>,
    }

    pub struct AssetFileDef {
        #[prost(message, optional, tag = 1)]
        pub tensor_info: Option<TensorInfo>,
        #[prost(bytes = "vec", tag = 2)]
        pub filename: Text,
    }

    pub struct VariableDef {
        #[prost(bytes = "vec", tag = 1)]
        pub variable_name: Text,
        #[prost(bytes = "vec", tag = 2)]
        pub initializer_name: Text,
        #[prost(bytes = "vec", tag = 3)]
        pub snapshot_name: Text,
        #[prost(bool, tag = 5)]
        pub is_resource: bool,
        #[prost(bool, tag = 7)]
        pub trainable: bool,
    }
}
