//! Attr values. Eager ops and graph nodes both receive them as one serialised `AttrValue`.

use std::sync::Arc;

use prost::Message;

use super::dtype::DType;
use super::function::Function;
use super::shape::{self, PartialShape};
use crate::error::{invalid, Result};
use crate::host::HostTensor;
use crate::proto::ops::{
    AttrValue, Dim, ListValue, NameAttrList, TensorProto, TensorShapeProto, Value,
};

/// Protocol buffers stop at 2 GiB, and TensorFlow aborts beyond.
const MAX_TENSOR_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub enum Attr {
    Text(Vec<u8>),
    Int(i64),
    Float(f32),
    Bool(bool),
    Type(DType),
    Shape(PartialShape),
    Tensor(Arc<TensorProto>),
    Func(Arc<Function>),
    List(Vec<Attr>),
}

impl Attr {
    pub fn tensor(host: &HostTensor) -> Result<Self> {
        if host.byte_size() > MAX_TENSOR_BYTES {
            return Err(invalid!(
                "a constant in a graph holds at most 1 GiB; feed it, or use a Variable"
            ));
        }
        let mut tensor = TensorProto {
            dtype: host.dtype().0,
            shape: Some(shape_proto(&host.dims().into())),
            ..Default::default()
        };
        match host.dtype() {
            DType::STRING => {
                tensor.strings = host
                    .strings()
                    .iter()
                    .map(|text| text.bytes().to_vec())
                    .collect()
            }
            _ => tensor.content = host.bytes().to_vec(),
        }
        Ok(Self::Tensor(Arc::new(tensor)))
    }

    /// Reads a default or a list of allowed values. Tensors and functions are left out.
    pub(crate) fn decode(attr: &AttrValue) -> Option<Self> {
        Some(match attr.value.as_ref()? {
            Value::Text(text) => Self::Text(text.clone()),
            Value::Int(int) => Self::Int(*int),
            Value::Float(float) => Self::Float(*float),
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Type(code) => Self::Type(DType(*code)),
            Value::Shape(proto) => Self::from_shape_proto(proto),
            Value::Tensor(_) | Value::Func(_) => return None,
            Value::List(list) => Self::List(
                (list.texts.iter().cloned().map(Self::Text))
                    .chain(list.ints.iter().copied().map(Self::Int))
                    .chain(list.floats.iter().copied().map(Self::Float))
                    .chain(list.bools.iter().copied().map(Self::Bool))
                    .chain(list.types.iter().map(|&code| Self::Type(DType(code))))
                    .chain(list.shapes.iter().map(Self::from_shape_proto))
                    .collect(),
            ),
        })
    }

    fn from_shape_proto(proto: &TensorShapeProto) -> Self {
        let dims = proto.dim.iter().map(|dim| dim.size).collect();
        Self::Shape(shape::from_c((!proto.unknown_rank).then_some(dims)))
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        AttrValue {
            value: Some(self.to_proto()),
        }
        .encode_to_vec()
    }

    pub(crate) fn to_proto(&self) -> Value {
        match self {
            Self::Text(text) => Value::Text(text.clone()),
            Self::Int(int) => Value::Int(*int),
            Self::Float(float) => Value::Float(*float),
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Type(dtype) => Value::Type(dtype.0),
            Self::Shape(shape) => Value::Shape(shape_proto(shape)),
            Self::Tensor(tensor) => Value::Tensor(Box::new(tensor.as_ref().clone())),
            Self::Func(function) => Value::Func(NameAttrList {
                name: function.name().to_string_lossy().into(),
                ..Default::default()
            }),
            Self::List(items) => Value::List(Box::new(list_proto(items))),
        }
    }

    /// The items of a list, or else the value itself.
    #[inline]
    pub fn items(&self) -> &[Attr] {
        match self {
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    pub fn as_text(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn as_function(&self) -> Option<&Arc<Function>> {
        match self {
            Self::Func(function) => Some(function),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(int) => Some(*int),
            _ => None,
        }
    }

    #[inline]
    pub fn as_type(&self) -> Option<DType> {
        match self {
            Self::Type(dtype) => Some(*dtype),
            _ => None,
        }
    }
}

fn list_proto(items: &[Attr]) -> ListValue {
    let mut list = ListValue::default();
    for item in items {
        match item.to_proto() {
            Value::Text(text) => list.texts.push(text),
            Value::Int(int) => list.ints.push(int),
            Value::Float(float) => list.floats.push(float),
            Value::Bool(flag) => list.bools.push(flag),
            Value::Type(code) => list.types.push(code),
            Value::Shape(shape) => list.shapes.push(shape),
            Value::Tensor(tensor) => list.tensors.push(*tensor),
            Value::Func(func) => list.funcs.push(func),
            Value::List(_) => unreachable!("no attr is a list of lists"),
        }
    }
    list
}

pub(super) fn shape_proto(shape: &PartialShape) -> TensorShapeProto {
    let dims = shape::to_c(shape);
    TensorShapeProto {
        unknown_rank: dims.is_none(),
        dim: dims
            .into_iter()
            .flatten()
            .map(|size| Dim { size })
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::host;

    fn shape(dims: Option<Vec<i64>>) -> Attr {
        Attr::Shape(shape::from_c(dims))
    }

    #[test]
    fn each_kind_has_its_wire_form_and_reads_back() {
        let cases: [(Attr, &[u8]); 9] = [
            (Attr::Text(b"\xff".into()), b"\x12\x01\xff"),
            // A zero must still be written, or the attr would have no kind.
            (Attr::Int(0), b"\x18\x00"),
            (Attr::Float(1.0), b"\x25\x00\x00\x80\x3f"),
            (Attr::Bool(false), b"\x28\x00"),
            (Attr::Type(DType::INT64), b"\x30\x09"),
            (shape(Some(vec![2])), b"\x3a\x04\x12\x02\x08\x02"),
            (shape(None), b"\x3a\x02\x18\x01"),
            (Attr::List(vec![]), b"\x0a\x00"),
            (
                Attr::List(vec![Attr::Int(1), Attr::Int(2)]),
                b"\x0a\x04\x1a\x02\x01\x02",
            ),
        ];
        for (attr, bytes) in cases {
            assert_eq!(attr.encode(), bytes);
            let read = Attr::decode(&AttrValue::decode(bytes).unwrap()).unwrap();
            assert_eq!(read.encode(), bytes);
        }
    }

    #[test]
    fn a_tensor_carries_its_dtype_shape_and_bytes() {
        let attr = Attr::tensor(&host(DType::UINT8, &[1], &[7_u8])).unwrap();
        assert_eq!(
            attr.encode(),
            b"\x42\x0b\x08\x04\x12\x04\x12\x02\x08\x01\x22\x01\x07"
        );
    }
}
