//! The definitions of ops and kernels, and the values of attrs.

use prost::{Message, Oneof};

use super::data::messages;
use super::graph::Attrs;
use super::Bytes;

#[derive(Clone, PartialEq, Message)]
pub struct OpList {
    #[prost(message, repeated, tag = 1)]
    pub op: Vec<OpDef>,
}

#[derive(Clone, PartialEq, Message)]
pub struct OpDef {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(message, repeated, tag = 2)]
    pub input_arg: Vec<ArgDef>,
    #[prost(message, repeated, tag = 3)]
    pub output_arg: Vec<ArgDef>,
    #[prost(message, repeated, tag = 4)]
    pub attr: Vec<AttrDef>,
    #[prost(bytes = "vec", optional, tag = 8)]
    pub deprecation: Option<Vec<u8>>,
    #[prost(bool, tag = 17)]
    pub is_stateful: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct ArgDef {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(int32, tag = 3)]
    pub dtype: i32,
    #[prost(string, tag = 4)]
    pub type_attr: String,
    #[prost(string, tag = 5)]
    pub number_attr: String,
    #[prost(string, tag = 6)]
    pub type_list_attr: String,
    #[prost(bool, tag = 16)]
    pub is_ref: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct AttrDef {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(string, tag = 2)]
    pub kind: String,
    #[prost(message, optional, tag = 3)]
    pub default_value: Option<AttrValue>,
    #[prost(bool, tag = 5)]
    pub has_minimum: bool,
    #[prost(int64, tag = 6)]
    pub minimum: i64,
    #[prost(message, optional, tag = 7)]
    pub allowed_values: Option<AttrValue>,
}

#[derive(Clone, PartialEq, Message)]
pub struct AttrValue {
    #[prost(oneof = "Value", tags = "1, 2, 3, 4, 5, 6, 7, 8, 10")]
    pub value: Option<Value>,
}

#[derive(Clone, PartialEq, Oneof)]
pub enum Value {
    #[prost(message, boxed, tag = 1)]
    List(Box<ListValue>),
    #[prost(bytes, tag = 2)]
    Text(Vec<u8>),
    #[prost(int64, tag = 3)]
    Int(i64),
    #[prost(float, tag = 4)]
    Float(f32),
    #[prost(bool, tag = 5)]
    Bool(bool),
    #[prost(int32, tag = 6)]
    Type(i32),
    #[prost(message, tag = 7)]
    Shape(TensorShapeProto),
    #[prost(message, boxed, tag = 8)]
    Tensor(Box<TensorProto>),
    #[prost(message, tag = 10)]
    Func(NameAttrList),
}

#[derive(Clone, PartialEq, Message)]
pub struct ListValue {
    #[prost(bytes, repeated, tag = 2)]
    pub texts: Vec<Vec<u8>>,
    #[prost(int64, repeated, tag = 3)]
    pub ints: Vec<i64>,
    #[prost(float, repeated, tag = 4)]
    pub floats: Vec<f32>,
    #[prost(bool, repeated, tag = 5)]
    pub bools: Vec<bool>,
    #[prost(int32, repeated, tag = 6)]
    pub types: Vec<i32>,
    #[prost(message, repeated, tag = 7)]
    pub shapes: Vec<TensorShapeProto>,
    #[prost(message, repeated, tag = 8)]
    pub tensors: Vec<TensorProto>,
    #[prost(message, repeated, tag = 9)]
    pub funcs: Vec<NameAttrList>,
}

#[derive(Clone, PartialEq, Message)]
pub struct NameAttrList {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(btree_map = "string, bytes", tag = 2)]
    pub attr: Attrs,
}

/// An `AttrValue` with only its functions, which is read without copying a constant.
#[derive(Message)]
pub struct FunctionAttr {
    #[prost(message, optional, tag = 1)]
    pub list: Option<FunctionList>,
    #[prost(message, optional, tag = 10)]
    pub func: Option<NameAttrList>,
}

#[derive(Message)]
pub struct FunctionList {
    #[prost(message, repeated, tag = 9)]
    pub funcs: Vec<NameAttrList>,
}

impl FunctionAttr {
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let listed = self.list.iter_mut().flat_map(|list| &mut list.funcs);
        let all = listed.chain(&mut self.func).map(|func| &mut func.name);
        // An op's optional function is given as one without a name.
        all.filter(|name| !name.is_empty())
    }

    pub fn names(mut self) -> Vec<String> {
        self.names_mut().map(std::mem::take).collect()
    }
}

/// An `AttrValue` with only its tensor, which stays serialised.
#[derive(Message)]
pub struct TensorAttr {
    #[prost(bytes = "bytes", tag = 8)]
    pub tensor: Bytes,
}

messages! {
    #[derive(Clone, PartialEq)]
    pub struct TensorShapeProto {
        #[prost(message, repeated, tag = 2)]
        pub dim: Vec<Dim>,
        #[prost(bool, tag = 3)]
        pub unknown_rank: bool,
    }

    #[derive(Clone, PartialEq)]
    pub struct Dim {
        /// -1 if it is unknown.
        #[prost(int64, tag = 1)]
        pub size: i64,
    }
}

#[derive(Clone, PartialEq, Message)]
pub struct TensorProto {
    #[prost(int32, tag = 1)]
    pub dtype: i32,
    #[prost(message, optional, tag = 2)]
    pub shape: Option<TensorShapeProto>,
    #[prost(bytes, tag = 4)]
    pub content: Vec<u8>,
    #[prost(bytes, repeated, tag = 8)]
    pub strings: Vec<Vec<u8>>,
}

/// `CppShapeInferenceResult.HandleData`: what a resource tensor refers to.
#[derive(Clone, PartialEq, Message)]
pub struct HandleData {
    #[prost(bool, tag = 1)]
    pub is_set: bool,
    #[prost(message, repeated, tag = 2)]
    pub shape_and_type: Vec<HandleShapeAndType>,
}

#[derive(Clone, PartialEq, Message)]
pub struct HandleShapeAndType {
    #[prost(message, optional, tag = 1)]
    pub shape: Option<TensorShapeProto>,
    #[prost(int32, tag = 2)]
    pub dtype: i32,
}

#[derive(Message)]
pub struct KernelList {
    #[prost(message, repeated, tag = 1)]
    pub kernel: Vec<KernelDef>,
}

#[derive(Message)]
pub struct KernelDef {
    #[prost(string, tag = 2)]
    pub device_type: String,
}
