//! The messages in a checkpoint.

use super::data::{messages, Text};

messages! {
    /// The first entry of a checkpoint's index.
    pub struct BundleHeaderProto {
        #[prost(int32, tag = 1)]
        pub num_shards: i32,
    }

    /// Each other entry, about one tensor.
    pub struct BundleEntryProto {
        #[prost(int32, tag = 1)]
        pub dtype: i32,
    }

    pub struct TrackableObjectGraph {
        #[prost(message, repeated, tag = 1)]
        pub nodes: Vec<TrackableObject>,
    }

    pub struct TrackableObject {
        #[prost(message, repeated, tag = 1)]
        pub children: Vec<ObjectReference>,
        #[prost(message, repeated, tag = 2)]
        pub attributes: Vec<SerializedTensor>,
        #[prost(message, repeated, tag = 3)]
        pub slot_variables: Vec<SlotVariableReference>,
        #[prost(message, optional, tag = 5)]
        pub has_checkpoint_values: Option<BoolValue>,
    }

    pub struct ObjectReference {
        /// Read as unsigned, since Ruby would count a negative index from the end.
        #[prost(uint32, tag = 1)]
        pub node_id: u32,
        #[prost(bytes = "vec", tag = 2)]
        pub local_name: Text,
    }

    /// An optimizer's variable that belongs to one of a model's.
    pub struct SlotVariableReference {
        #[prost(uint32, tag = 1)]
        pub original_variable_node_id: u32,
        #[prost(bytes = "vec", tag = 2)]
        pub slot_name: Text,
        #[prost(uint32, tag = 3)]
        pub slot_variable_node_id: u32,
    }

    pub struct SerializedTensor {
        #[prost(bytes = "vec", tag = 1)]
        pub name: Text,
        #[prost(bytes = "vec", tag = 2)]
        pub full_name: Text,
        #[prost(bytes = "vec", tag = 3)]
        pub checkpoint_key: Text,
    }

    pub struct BoolValue {
        #[prost(bool, tag = 1)]
        pub value: bool,
    }
}
