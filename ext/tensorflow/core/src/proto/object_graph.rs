//! The objects of a TensorFlow 2 SavedModel, and the Python values that describe their functions.

use super::checkpoint::{ObjectReference, SlotVariableReference};
use super::data::{messages, Entry, Text};
use super::ops::TensorShapeProto;
use super::Bytes;

messages! {
    pub struct SavedObjectGraph {
        /// The first is the root.
        #[prost(message, repeated, tag = 1)]
        pub nodes: Vec<SavedObject>,
        #[prost(message, repeated, tag = 2)]
        pub concrete_functions: Vec<Entry<SavedConcreteFunction>>,
    }

    /// Has one of the fields from `user_object` to `captured_tensor`.
    pub struct SavedObject {
        #[prost(message, repeated, tag = 1)]
        pub children: Vec<ObjectReference>,
        #[prost(message, repeated, tag = 15)]
        pub dependencies: Vec<ObjectReference>,
        #[prost(message, repeated, tag = 3)]
        pub slot_variables: Vec<SlotVariableReference>,
        #[prost(message, optional, tag = 4)]
        pub user_object: Option<SavedUserObject>,
        #[prost(message, optional, tag = 5)]
        pub asset: Option<SavedAsset>,
        #[prost(message, optional, tag = 6)]
        pub function: Option<SavedFunction>,
        #[prost(message, optional, tag = 7)]
        pub variable: Option<SavedVariable>,
        #[prost(message, optional, tag = 8)]
        pub bare_concrete_function: Option<SavedBareConcreteFunction>,
        #[prost(message, optional, tag = 9)]
        pub constant: Option<SavedConstant>,
        #[prost(message, optional, tag = 10)]
        pub resource: Option<SavedResource>,
        #[prost(message, optional, tag = 12)]
        pub captured_tensor: Option<CapturedTensor>,
        #[prost(message, repeated, tag = 11)]
        pub saveable_objects: Vec<Entry<SaveableObject>>,
        #[prost(bytes = "vec", tag = 13)]
        pub registered_name: Text,
        #[prost(bytes = "vec", tag = 16)]
        pub registered_saver: Text,
    }

    pub struct SavedUserObject {
        #[prost(bytes = "vec", tag = 1)]
        pub identifier: Text,
        #[prost(message, optional, tag = 2)]
        pub version: Option<VersionDef>,
    }

    pub struct VersionDef {
        #[prost(int32, tag = 1)]
        pub producer: i32,
        #[prost(int32, tag = 2)]
        pub min_consumer: i32,
    }

    pub struct SavedAsset {
        #[prost(uint32, tag = 1)]
        pub asset_file_def_index: u32,
    }

    pub struct SavedFunction {
        #[prost(bytes = "vec", repeated, tag = 1)]
        pub concrete_functions: Vec<Text>,
        #[prost(message, optional, tag = 2)]
        pub function_spec: Option<FunctionSpec>,
    }

    pub struct SavedVariable {
        #[prost(int32, tag = 1)]
        pub dtype: i32,
        #[prost(message, optional, tag = 2)]
        pub shape: Option<TensorShapeProto>,
        #[prost(bool, tag = 3)]
        pub trainable: bool,
        #[prost(bytes = "vec", tag = 6)]
        pub name: Text,
    }

    pub struct SavedBareConcreteFunction {
        #[prost(bytes = "vec", tag = 1)]
        pub concrete_function_name: Text,
        #[prost(bytes = "vec", repeated, tag = 2)]
        pub argument_keywords: Vec<Text>,
        #[prost(int64, tag = 3)]
        pub allowed_positional_arguments: i64,
        #[prost(message, optional, tag = 4)]
        pub function_spec: Option<FunctionSpec>,
    }

    pub struct SavedConstant {
        /// A Const node of the graph.
        #[prost(bytes = "vec", tag = 1)]
        pub operation: Text,
    }

    pub struct SavedResource {
        #[prost(bytes = "vec", tag = 1)]
        pub device: Text,
    }

    /// A tensor inside a function, which a custom gradient uses.
    pub struct CapturedTensor {
        #[prost(bytes = "vec", tag = 1)]
        pub name: Text,
        #[prost(bytes = "vec", tag = 2)]
        pub concrete_function: Text,
    }

    pub struct SaveableObject {
        #[prost(uint32, tag = 2)]
        pub save_function: u32,
        #[prost(uint32, tag = 3)]
        pub restore_function: u32,
    }

    /// Its signatures, like those of a `FunctionSpec`, are serialised `StructuredValue`s. Few are
    /// ever needed.
    pub struct SavedConcreteFunction {
        /// The objects that it takes after its own inputs.
        #[prost(uint32, repeated, tag = 2)]
        pub bound_inputs: Vec<u32>,
        #[prost(bytes = "bytes", tag = 3)]
        pub canonicalized_input_signature: Bytes,
        #[prost(bytes = "bytes", tag = 4)]
        pub output_signature: Bytes,
    }

    pub struct FunctionSpec {
        #[prost(bytes = "bytes", tag = 1)]
        pub fullargspec: Bytes,
        #[prost(bool, tag = 2)]
        pub is_method: bool,
        #[prost(bytes = "bytes", tag = 5)]
        pub input_signature: Bytes,
        #[prost(int32, tag = 6)]
        pub jit_compile: i32,
    }

    /// Has one of its fields.
    pub struct StructuredValue {
        /// Empty where it is present.
        #[prost(bytes = "bytes", optional, tag = 1)]
        pub none_value: Option<Bytes>,
        #[prost(double, optional, tag = 11)]
        pub float64_value: Option<f64>,
        #[prost(sint64, optional, tag = 12)]
        pub int64_value: Option<i64>,
        #[prost(bytes = "vec", optional, tag = 13)]
        pub string_value: Option<Text>,
        #[prost(bool, optional, tag = 14)]
        pub bool_value: Option<bool>,
        #[prost(message, optional, tag = 31)]
        pub tensor_shape_value: Option<TensorShapeProto>,
        #[prost(int32, optional, tag = 32)]
        pub tensor_dtype_value: Option<i32>,
        #[prost(message, optional, tag = 33)]
        pub tensor_spec_value: Option<TensorSpecProto>,
        #[prost(message, optional, boxed, tag = 34)]
        pub type_spec_value: Option<Box<TypeSpecProto>>,
        /// Its bounds are left out.
        #[prost(message, optional, tag = 35)]
        pub bounded_tensor_spec_value: Option<TensorSpecProto>,
        #[prost(message, optional, tag = 51)]
        pub list_value: Option<Values>,
        #[prost(message, optional, tag = 52)]
        pub tuple_value: Option<Values>,
        #[prost(message, optional, tag = 53)]
        pub dict_value: Option<DictValue>,
        #[prost(message, optional, tag = 54)]
        pub named_tuple_value: Option<NamedTupleValue>,
        /// A serialised TensorProto, as is the next.
        #[prost(bytes = "bytes", optional, tag = 55)]
        pub tensor_value: Option<Bytes>,
        #[prost(bytes = "bytes", optional, tag = 56)]
        pub numpy_value: Option<Bytes>,
    }

    pub struct Values {
        #[prost(message, repeated, tag = 1)]
        pub values: Vec<StructuredValue>,
    }

    pub struct DictValue {
        #[prost(message, repeated, tag = 1)]
        pub fields: Vec<Entry<StructuredValue>>,
    }

    pub struct NamedTupleValue {
        #[prost(bytes = "vec", tag = 1)]
        pub name: Text,
        /// In their order.
        #[prost(message, repeated, tag = 2)]
        pub values: Vec<Entry<StructuredValue>>,
    }

    pub struct TensorSpecProto {
        #[prost(bytes = "vec", tag = 1)]
        pub name: Text,
        #[prost(message, optional, tag = 2)]
        pub shape: Option<TensorShapeProto>,
        #[prost(int32, tag = 3)]
        pub dtype: i32,
    }

    pub struct TypeSpecProto {
        /// 1 for a sparse tensor, 3 for a ragged one, and 9 for a variable.
        #[prost(int32, tag = 1)]
        pub type_spec_class: i32,
        #[prost(message, optional, boxed, tag = 2)]
        pub type_state: Option<Box<StructuredValue>>,
        #[prost(bytes = "vec", tag = 3)]
        pub type_spec_class_name: Text,
        #[prost(int32, tag = 4)]
        pub num_flat_components: i32,
    }
}
