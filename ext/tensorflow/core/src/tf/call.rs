//! An op with its attrs known: all that eager execution or a graph node needs apart from the
//! inputs.

use std::ffi::CStr;
use std::sync::Arc;

use prost::Message;
use smallvec::{smallvec, SmallVec};

use super::attr::Attr;
use super::dtype::DType;
use super::function::Function;
use super::registry::{Arg, ArgType, AttrKind, AttrSpec, Signature};
use crate::error::{invalid, Result};

/// TensorFlow sizes vectors by the output count before it checks anything.
const MAX_OUTPUTS: usize = 1_000_000;
/// Unless both attrs are 0, a random op's kernel goes through one fixed sequence.
pub(super) const SEEDS: [&str; 2] = ["seed", "seed2"];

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

    pub fn named_attr(&self, name: &str) -> Option<&Attr> {
        self.attr(self.signature.attr_index(name)?)
    }

    /// Panics if the op has no such attr.
    pub(crate) fn set_attr(&mut self, name: &str, value: Attr) {
        let index = self
            .signature
            .attr_index(name)
            .expect("the op has the attr");
        self.attrs[index] = Some(value);
    }

    /// The dtype of each tensor of an input or an output. It is 0 where an attr holds none.
    pub(crate) fn dtypes<'a>(&'a self, arg: &'a Arg) -> impl Iterator<Item = DType> + 'a {
        let dtype_at = move |place: usize| match arg.dtype {
            ArgType::Fixed(dtype) => Some(dtype),
            ArgType::Attr(index) => self.attr(index)?.as_type(),
            ArgType::ListAttr(index) => self.attr(index)?.items()[place].as_type(),
        };
        (0..self.arg_len(arg)).map(move |place| dtype_at(place).unwrap_or(DType(0)))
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
            .fold(0, |count, arg| self.arg_len(arg).saturating_add(count))
    }

    #[inline]
    pub(super) fn check_input_count(&self, given: usize) -> Result<()> {
        match self.input_count() {
            wanted if wanted == given => Ok(()),
            wanted => Err(invalid!("takes {wanted} inputs, got {given}")),
        }
    }

    pub fn output_count(&self) -> usize {
        self.signature
            .outputs
            .iter()
            .fold(0, |count, arg| self.arg_len(arg).saturating_add(count))
    }

    pub fn validate(&self) -> Result<()> {
        self.validate_attrs(true)
    }

    /// As `validate`, but any attr may still be missing.
    pub(crate) fn validate_given(&self) -> Result<()> {
        self.validate_attrs(false)
    }

    fn validate_attrs(&self, must_be_whole: bool) -> Result<()> {
        for (spec, attr) in self.signature.attrs.iter().zip(&self.attrs) {
            match attr {
                Some(attr) => validate_attr(spec, attr)?,
                None if must_be_whole && spec.required => {
                    return Err(invalid!("{}: is required", spec.name))
                }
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
        let attr = |name| self.named_attr(name);
        let is_seed = |name| matches!(attr(name), Some(Attr::Int(seed)) if *seed != 0);
        let is_unshared =
            || matches!(attr("shared_name"), Some(Attr::Text(name)) if name.is_empty());
        self.signature.stateful && (is_unshared() || SEEDS.into_iter().any(is_seed))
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
    let mut dtypes = attr.items().iter().filter_map(Attr::as_type);
    let Some(refused) = dtypes.find(|&dtype| !spec.allows(dtype)) else {
        return Ok(());
    };
    let allowed = spec.allowed_dtypes().map(|dtype| dtype.to_string());
    let allowed = Vec::from_iter(allowed).join(", ");
    Err(invalid!(
        "{} cannot be {refused}, only {allowed}; pass dtype: or use Tf.cast",
        spec.name
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;
    use crate::testing::{assert_fails, call};

    const FLOAT: (&str, Attr) = ("T", Attr::Type(DType::FLOAT));

    #[test]
    fn attrs_decide_how_many_tensors_there_are() {
        let counts = |call: Call| [call.input_count(), call.output_count()];
        let two_types = Attr::List(vec![FLOAT.1, FLOAT.1]);
        assert_eq!(counts(call("ConcatV2", &[("N", Attr::Int(3))])), [4, 1]);
        assert_eq!(counts(call("Unpack", &[("num", Attr::Int(5))])), [1, 5]);
        assert_eq!(counts(call("IdentityN", &[("T", two_types)])), [2, 2]);
    }

    #[test]
    fn attrs_are_checked_against_the_definition() {
        let refuses =
            |call: Call, words| assert_fails(call.validate(), Code::InvalidArgument, words);
        let unpack = |count| call("Unpack", &[FLOAT, ("num", Attr::Int(count))]);
        assert!(unpack(0).validate().is_ok());
        refuses(unpack(-1), "num: must be at least 0");
        refuses(unpack(i64::MAX), "above the limit");
        refuses(call("Unpack", &[FLOAT]), "num: is required");
        refuses(
            call("IdentityN", &[("T", Attr::List(vec![]))]),
            "at least 1 items",
        );
        refuses(
            call("Sqrt", &[("T", Attr::Type(DType::INT32))]),
            "T cannot be int32",
        );
    }

    #[test]
    fn a_seed_or_an_unshared_resource_is_state_in_the_kernel() {
        let keeps_state = |op, attrs: &[_]| call(op, attrs).keeps_state_in_kernel();
        assert!(keeps_state("RandomUniform", &[("seed2", Attr::Int(1))]));
        assert!(!keeps_state("RandomUniform", &[]));
        assert!(keeps_state("HashTableV2", &[]));
        assert!(!keeps_state(
            "HashTableV2",
            &[("shared_name", Attr::Text(b"a".into()))]
        ));
    }
}
