//! An op with its attrs known: all that eager execution or a graph node needs apart from the
//! inputs.

use std::ffi::CStr;
use std::sync::Arc;

use prost::Message;
use smallvec::{smallvec, SmallVec};

use super::attr::Attr;
use super::function::Function;
use super::registry::{Arg, ArgType, AttrKind, AttrSpec, Signature};
use crate::error::{invalid, Result};

/// TensorFlow sizes vectors by the output count before it checks anything.
const MAX_OUTPUTS: usize = 1_000_000;

#[derive(Clone)]
pub struct Call {
    pub signature: Arc<Signature>,
    /// In the signature's order; `None` leaves the default.
    pub attrs: SmallVec<[Option<Attr>; 4]>,
    /// Set when the op is a traced function.
    pub callee: Option<Arc<Function>>,
}

impl Call {
    #[inline]
    pub fn new(signature: Arc<Signature>, callee: Option<Arc<Function>>) -> Self {
        Self {
            attrs: smallvec![None; signature.attrs.len()],
            signature,
            callee,
        }
    }

    #[inline]
    pub fn attr(&self, index: usize) -> Option<&Attr> {
        self.attrs[index]
            .as_ref()
            .or(self.signature.attrs[index].default.as_ref())
    }

    /// How many tensors an input or an output holds.
    #[inline]
    pub fn arg_len(&self, arg: &Arg) -> usize {
        match (arg.length_attr, arg.dtype) {
            (Some(index), _) => match self.attr(index) {
                Some(Attr::Int(length)) => usize::try_from(*length).unwrap_or(0),
                _ => 0,
            },
            (None, ArgType::ListAttr(index)) => {
                self.attr(index).map_or(0, |types| types.items().len())
            }
            (None, _) => 1,
        }
    }

    pub fn input_count(&self) -> usize {
        self.signature
            .inputs
            .iter()
            .map(|arg| self.arg_len(arg))
            .sum()
    }

    pub fn output_count(&self) -> usize {
        self.signature
            .outputs
            .iter()
            .fold(0, |count, arg| self.arg_len(arg).saturating_add(count))
    }

    pub fn validate(&self) -> Result<()> {
        for (spec, attr) in self.signature.attrs.iter().zip(&self.attrs) {
            match attr {
                Some(attr) => validate_attr(spec, attr)?,
                None if spec.required => return Err(invalid!("{}: is required", spec.name)),
                None => {}
            }
        }
        if self.output_count() > MAX_OUTPUTS {
            return Err(invalid!(
                "{} outputs are above the limit of {MAX_OUTPUTS}",
                self.output_count()
            ));
        }
        Ok(())
    }

    /// The attrs to send, serialised. A graph node also needs those that eager inputs imply.
    pub(super) fn encoded_attrs(&self, in_graph: bool) -> impl Iterator<Item = (&CStr, Vec<u8>)> {
        let specs = self.signature.attrs.iter();
        let own = specs
            .zip(&self.attrs)
            .filter(move |(spec, _)| in_graph || !spec.set_by_input)
            .filter_map(|(spec, attr)| Some((spec.c_name.as_c_str(), attr.as_ref()?)));
        let callee = self
            .callee
            .iter()
            .flat_map(move |function| function.call_attrs(in_graph));
        own.chain(callee).map(|(name, attr)| (name, attr.encode()))
    }

    /// Whether its kernel owns a resource with no shared name, such as a table, or a seeded random
    /// sequence.
    pub(super) fn keeps_state_in_kernel(&self) -> bool {
        let attr = |name| self.attr(self.signature.attr_index(name)?);
        let is_seed = |name| matches!(attr(name), Some(Attr::Int(seed)) if *seed != 0);
        let is_unshared =
            || matches!(attr("shared_name"), Some(Attr::Text(name)) if name.is_empty());
        self.signature.stateful && (is_unshared() || is_seed("seed") || is_seed("seed2"))
    }

    pub fn constant_bytes(&self) -> usize {
        let size = |attr: &Attr| match attr {
            Attr::Tensor(tensor) => tensor.encoded_len(),
            _ => 0,
        };
        self.attrs.iter().flatten().map(size).sum()
    }

    /// The traced functions that must be registered before this runs.
    #[inline]
    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        let items = self.attrs.iter().flatten().flat_map(Attr::items);
        self.callee
            .iter()
            .chain(items.filter_map(Attr::as_function))
    }
}

fn validate_attr(spec: &AttrSpec, attr: &Attr) -> Result<()> {
    match (attr, spec.minimum) {
        (Attr::Int(int), Some(least)) if *int < least => {
            return Err(invalid!(
                "{}: must be at least {least}, got {int}",
                spec.name
            ));
        }
        (Attr::List(items), Some(least)) if (items.len() as i64) < least => {
            return Err(invalid!(
                "{}: needs at least {least} items, got {}",
                spec.name,
                items.len()
            ));
        }
        _ => {}
    }
    if spec.kind != AttrKind::Type {
        return Ok(());
    }
    match attr
        .items()
        .iter()
        .filter_map(Attr::as_type)
        .find(|&dtype| !spec.allows(dtype))
    {
        None => Ok(()),
        Some(dtype) => {
            let allowed: Vec<_> = spec
                .allowed_dtypes()
                .map(|dtype| dtype.to_string())
                .collect();
            let allowed = allowed.join(", ");
            Err(invalid!(
                "{} cannot be {dtype}, only {allowed}; pass dtype: or use Tf.cast",
                spec.name
            ))
        }
    }
}
