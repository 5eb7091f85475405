//! What each op of the loaded library takes and gives, read from its `OpDef`.

use std::collections::HashMap;
use std::ffi::CString;

use prost::Message;

use super::api::{c, c_string, take_buffer};
use super::attr::Attr;
use super::cost::Cost;
use super::dtype::DType;
use crate::error::{Error, Result};
use crate::host_ops::{self, Kernel, VariableOp};
use crate::proto::ops::{ArgDef, AttrDef, OpDef, OpList};

pub struct Registry(HashMap<String, OpDef>);

impl Registry {
    pub fn read() -> Result<Self> {
        // SAFETY: the caller of TF_GetAllOpList owns the buffer.
        let bytes = unsafe { take_buffer(c!(TF_GetAllOpList())) };
        let list = OpList::decode(&bytes[..])
            .map_err(|error| Error::Library(format!("unreadable op list: {error}")))?;
        let by_name = list.op.into_iter().map(|op| (op.name.clone(), op));
        Ok(Self(by_name.collect()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0
            .keys()
            .map(String::as_str)
            .filter(|name| is_public(name))
    }

    #[cfg(test)]
    pub(crate) fn definition(&self, name: &str) -> &OpDef {
        &self.0[name]
    }

    pub fn signature(&self, name: &str) -> Result<Signature> {
        match is_public(name) {
            true => self.private_signature(name),
            false => Err(missing(name)),
        }
    }

    /// Also for the ops that only TensorFlow's optimiser puts into a graph.
    pub(crate) fn private_signature(&self, name: &str) -> Result<Signature> {
        Signature::new(self.0.get(name).ok_or_else(|| missing(name))?)
    }
}

fn is_public(name: &str) -> bool {
    !name.starts_with('_')
}

fn missing(name: &str) -> Error {
    let message = format!("the loaded library has no op {name}");
    Error::Status(tensorflow::Code::NotFound, message)
}

#[derive(Default)]
pub struct Signature {
    pub name: String,
    pub c_name: CString,
    pub inputs: Vec<Arg>,
    pub outputs: Vec<Arg>,
    pub attrs: Vec<AttrSpec>,
    /// Whether only graphs from before some version of TensorFlow may use it.
    pub is_removed: bool,
    pub stateful: bool,
    /// Whether it uses TensorFlow 1's reference variables, which abort eager execution.
    pub uses_refs: bool,
    pub cost: Cost,
    /// What runs it on small tensors without TensorFlow, if anything does.
    pub host_kernel: Option<Kernel>,
    pub variable_op: Option<VariableOp>,
}

pub struct Arg {
    pub name: String,
    pub dtype: ArgType,
    /// The attr that holds the length, for a list of one dtype.
    pub length_attr: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArgType {
    Fixed(DType),
    Attr(usize),
    ListAttr(usize),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum AttrKind {
    Text,
    Int,
    Float,
    Bool,
    #[default]
    Type,
    Shape,
    Tensor,
    Func,
}

#[derive(Default)]
pub struct AttrSpec {
    pub name: String,
    pub c_name: CString,
    /// As the `OpDef` spells it, such as `list(int)`.
    pub kind_name: String,
    pub kind: AttrKind,
    pub is_list: bool,
    pub required: bool,
    pub default: Option<Attr>,
    /// Empty when anything goes.
    pub allowed: Vec<Attr>,
    /// Of an int, or of a list's length.
    pub minimum: Option<i64>,
    /// Whether `TFE_OpAddInput` fills it in, so that setting it would only cost time.
    pub set_by_input: bool,
}

impl Signature {
    pub(crate) fn new(def: &OpDef) -> Result<Self> {
        let args = |args: &[ArgDef]| {
            args.iter()
                .map(|arg| Arg::new(arg, &def.attr))
                .collect::<Vec<_>>()
        };
        let inputs = args(&def.input_arg);
        let mut attrs = def
            .attr
            .iter()
            .map(AttrSpec::new)
            .collect::<Result<Vec<_>>>()?;
        // TensorFlow stops inferring attrs at the first list.
        if !inputs.iter().any(Arg::is_list) {
            for input in &inputs {
                if let ArgType::Attr(index) = input.dtype {
                    attrs[index].set_by_input = true;
                }
            }
        }
        Ok(Self {
            name: def.name.clone(),
            c_name: c_string(&def.name)?,
            inputs,
            outputs: args(&def.output_arg),
            attrs,
            is_removed: def.deprecation.is_some(),
            stateful: def.is_stateful,
            uses_refs: def
                .input_arg
                .iter()
                .chain(&def.output_arg)
                .any(|arg| arg.is_ref),
            cost: Cost::of(&def.name),
            host_kernel: host_ops::kernel(&def.name),
            variable_op: VariableOp::named(&def.name),
        })
    }

    /// The exact name wins over one that differs only in case (`T` and `t`).
    pub fn attr_index(&self, name: &str) -> Option<usize> {
        let exact = self.attrs.iter().position(|attr| attr.name == name);
        exact.or_else(|| {
            self.attrs
                .iter()
                .position(|attr| attr.name.eq_ignore_ascii_case(name))
        })
    }
}

impl Arg {
    fn new(def: &ArgDef, attrs: &[AttrDef]) -> Self {
        let index = |name: &str| attrs.iter().position(|attr| attr.name == name);
        let dtype = match (index(&def.type_attr), index(&def.type_list_attr)) {
            (Some(attr), _) => ArgType::Attr(attr),
            (None, Some(attr)) => ArgType::ListAttr(attr),
            (None, None) => ArgType::Fixed(DType(def.dtype)),
        };
        Self {
            name: def.name.clone(),
            dtype,
            length_attr: index(&def.number_attr),
        }
    }

    pub fn fixed_dtype(&self) -> Option<DType> {
        match self.dtype {
            ArgType::Fixed(dtype) => Some(dtype),
            _ => None,
        }
    }

    #[inline]
    pub fn is_list(&self) -> bool {
        self.length_attr.is_some() || matches!(self.dtype, ArgType::ListAttr(_))
    }
}

impl AttrSpec {
    fn new(def: &AttrDef) -> Result<Self> {
        let item = def
            .kind
            .strip_prefix("list(")
            .and_then(|rest| rest.strip_suffix(')'));
        let kind = match item.unwrap_or(&def.kind) {
            "int" => AttrKind::Int,
            "float" => AttrKind::Float,
            "bool" => AttrKind::Bool,
            "type" => AttrKind::Type,
            "shape" => AttrKind::Shape,
            "tensor" => AttrKind::Tensor,
            "func" => AttrKind::Func,
            _ => AttrKind::Text,
        };
        Ok(Self {
            name: def.name.clone(),
            c_name: c_string(&def.name)?,
            kind_name: def.kind.clone(),
            kind,
            is_list: item.is_some(),
            required: def.default_value.is_none(),
            default: def.default_value.as_ref().and_then(Attr::decode),
            allowed: def
                .allowed_values
                .as_ref()
                .and_then(Attr::decode)
                .map_or(Vec::new(), |all| all.items().to_vec()),
            minimum: def.has_minimum.then_some(def.minimum),
            set_by_input: false,
        })
    }

    pub fn allows(&self, dtype: DType) -> bool {
        self.allowed.is_empty() || self.allowed_dtypes().any(|allowed| allowed == dtype)
    }

    pub fn allowed_dtypes(&self) -> impl Iterator<Item = DType> + '_ {
        self.allowed
            .iter()
            .filter_map(Attr::as_type)
            .filter(|dtype| dtype.is_known())
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::registry;

    #[test]
    fn only_an_op_without_lists_leaves_its_dtype_to_its_inputs() {
        let is_set_by_input = |op, attr| {
            let signature = registry().signature(op).unwrap();
            signature.attrs[signature.attr_index(attr).unwrap()].set_by_input
        };
        assert!(is_set_by_input("Cast", "SrcT"));
        assert!(!is_set_by_input("Cast", "DstT"));
        assert!(!is_set_by_input("ConcatV2", "Tidx"));
    }

    #[test]
    fn an_attrs_exact_name_wins_over_another_case() {
        let attr = |name: &str| super::AttrSpec {
            name: name.into(),
            ..Default::default()
        };
        let attrs = vec![attr("T"), attr("t"), attr("DstT")];
        let signature = super::Signature {
            attrs,
            ..Default::default()
        };
        let found = ["T", "t", "dstt", "other"].map(|name| signature.attr_index(name));
        assert_eq!(found, [Some(0), Some(1), Some(2), None]);
    }
}
