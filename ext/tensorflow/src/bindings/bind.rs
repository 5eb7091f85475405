//! Matches Ruby arguments to an op's signature: arity, attrs, and the dtype of each plain value.

use magnus::value::LazyId;
use magnus::{prelude::*, RArray, RHash, RObject, Ruby, Value};
use smallvec::SmallVec;
use tensorflow_core::host::element::common_dtype;
use tensorflow_core::tf::attr::Attr;
use tensorflow_core::tf::call::Call;
use tensorflow_core::tf::dtype::DType;
use tensorflow_core::tf::registry::{Arg, ArgType, AttrSpec, Signature};

use super::from_ruby::{convert, Target};
use super::tensor::Tensor;
use super::{attrs, types};
use crate::error::{invalid, quote, Result};
use crate::hooks;
use crate::vm::arrays::items;
use crate::vm::rooted::Rooted;

static HANDLE: LazyId = LazyId::new("handle");
static READ_VALUE: LazyId = LazyId::new("read_value");

/// One tensor's place among the inputs: its argument, and its index in it if that is a list.
#[derive(Clone, Copy)]
struct Slot<'a> {
    arg: &'a Arg,
    index: usize,
}

/// Fills in `call`'s attrs, and leaves one `Tensor` in `inputs` for each that the op takes.
pub fn bind(
    ruby: &Ruby,
    call: &mut Call,
    args: &[Value],
    given: Option<RHash>,
    inputs: &mut Rooted,
) -> Result<()> {
    let signature = &*call.signature;
    let attrs = &mut call.attrs[..];
    if args.len() != signature.inputs.len() {
        let names: Vec<_> = signature
            .inputs
            .iter()
            .map(|arg| arg.name.as_str())
            .collect();
        return Err(invalid!(
            "takes {} inputs ({}), got {}",
            names.len(),
            names.join(", "),
            args.len()
        ));
    }
    if let Some(given) = given {
        read_attrs(ruby, signature, given, attrs)?;
    }
    let mut binder = Binder {
        ruby,
        signature,
        attrs,
        inputs,
        slots: SmallVec::new(),
    };
    for (arg, &value) in signature.inputs.iter().zip(args) {
        binder
            .flatten(arg, value)
            .map_err(|error| error.within(&arg.name))?;
    }
    binder.decide_dtypes()?;
    Ok(call.validate()?)
}

fn read_attrs(
    ruby: &Ruby,
    signature: &Signature,
    given: RHash,
    attrs: &mut [Option<Attr>],
) -> Result<()> {
    types::each_pair(given, |key, value| {
        let Some(index) = types::name(key).and_then(|name| signature.attr_index(&name)) else {
            let input_names = signature.inputs.iter().map(|arg| arg.name.as_str());
            let attr_names = signature.attrs.iter().map(|spec| spec.name.as_str());
            let known: Vec<_> = input_names.chain(attr_names).collect();
            return Err(invalid!(
                "has no input or attr {}; it takes {}",
                quote(key),
                known.join(", ")
            ));
        };
        let spec = &signature.attrs[index];
        attrs[index] =
            attrs::from_ruby(ruby, spec, value).map_err(|error| error.within(&spec.name))?;
        Ok(())
    })
}

struct Binder<'a> {
    ruby: &'a Ruby,
    signature: &'a Signature,
    attrs: &'a mut [Option<Attr>],
    inputs: &'a mut Rooted,
    slots: SmallVec<[Slot<'a>; 8]>,
}

impl<'a> Binder<'a> {
    fn flatten(&mut self, arg: &'a Arg, value: Value) -> Result<()> {
        if !arg.is_list() {
            return self.push(Slot { arg, index: 0 }, value);
        }
        let list = RArray::from_value(value)
            .ok_or_else(|| invalid!("expected an Array of tensors, got {}", quote(value)))?;
        let start = self.inputs.len();
        for (index, value) in items(list).enumerate() {
            self.push(Slot { arg, index }, value)?;
        }
        let length = self.inputs.len() - start;
        let expected = match (arg.length_attr, arg.dtype) {
            (Some(attr), _) => match self.attrs[attr].get_or_insert(Attr::Int(length as i64)) {
                Attr::Int(expected) => *expected as usize,
                _ => length,
            },
            (None, ArgType::ListAttr(attr)) => {
                let unknown_dtypes = || Attr::List(vec![Attr::Type(NOT_YET_KNOWN); length]);
                self.attrs[attr]
                    .get_or_insert_with(unknown_dtypes)
                    .items()
                    .len()
            }
            _ => length,
        };
        if expected != length {
            return Err(invalid!("expected {expected} tensors, got {length}"));
        }
        Ok(())
    }

    fn push(&mut self, slot: Slot<'a>, mut value: Value) -> Result<()> {
        let may_be_variable = RObject::from_value(value).is_some();
        if may_be_variable && hooks::get(self.ruby)?.is_variable(self.ruby, value) {
            let wants_handle = matches!(slot.arg.dtype, ArgType::Fixed(DType::RESOURCE));
            value = value.funcall(if wants_handle { *HANDLE } else { *READ_VALUE }, ())?;
        }
        self.slots.push(slot);
        Ok(self.inputs.push(self.ruby, value)?)
    }

    /// Tensors decide the type attrs first, and plain values follow them.
    fn decide_dtypes(mut self) -> Result<()> {
        let mut plain: SmallVec<[usize; 8]> = SmallVec::new();
        for position in 0..self.slots.len() {
            match self.inputs.wrapped::<Tensor>(position).map(Tensor::dtype) {
                Some(dtype) => self.record_dtype(position, dtype)?,
                None => plain.push(position),
            }
        }
        for &position in &plain {
            if self.inputs.wrapped::<Tensor>(position).is_none() {
                match self.dtype_of(self.slots[position]) {
                    Some(dtype) => {
                        self.accept(position, self.convert(position, Target::Matched(dtype))?)?
                    }
                    None => self.infer(position, &plain)?,
                }
            }
        }
        Ok(())
    }

    /// Decides an attr that depends only on plain values, from all of them together: `add(1, 2.5)`
    /// is float.
    fn infer(&mut self, first: usize, plain: &[usize]) -> Result<()> {
        let ArgType::Attr(attr) = self.slots[first].arg.dtype else {
            return self.accept(first, self.convert(first, Target::Inferred)?);
        };
        let shares_attr = |&position: &usize| self.slots[position].arg.dtype == ArgType::Attr(attr);
        let group: SmallVec<[usize; 8]> = plain.iter().copied().filter(shares_attr).collect();
        let mut guesses = Rooted::new(self.ruby);
        let mut common = None;
        for &position in &group {
            let guess = self.convert(position, Target::Inferred)?;
            guesses.push(self.ruby, guess)?;
            let tensor = <&Tensor>::try_convert(guess)?;
            let is_empty = tensor
                .as_eager()
                .is_some_and(|eager| eager.element_count() == 0);
            // An empty Array is float only for want of an element.
            if is_empty && tensor.dtype() == DType::FLOAT {
                continue;
            }
            let so_far = common.unwrap_or(tensor.dtype());
            common = Some(common_dtype(so_far, tensor.dtype()).unwrap_or(so_far));
        }
        let dtype = nearest_allowed(&self.signature.attrs[attr], common);
        for (index, &position) in group.iter().enumerate() {
            let guessed_right = guesses
                .wrapped::<Tensor>(index)
                .is_some_and(|guess| guess.dtype() == dtype);
            let tensor = if guessed_right {
                guesses.get(index)
            } else {
                self.convert(position, Target::Matched(dtype))?
            };
            self.accept(position, tensor)?;
        }
        Ok(())
    }

    fn convert(&self, position: usize, target: Target) -> Result<Value> {
        convert(self.ruby, self.inputs.get(position), target)
            .map_err(|error| error.within(self.slots[position]))
    }

    fn accept(&mut self, position: usize, tensor: Value) -> Result<()> {
        self.inputs.set(position, tensor)?;
        self.record_dtype(position, <&Tensor>::try_convert(tensor)?.dtype())
    }

    fn dtype_of(&self, slot: Slot) -> Option<DType> {
        match slot.arg.dtype {
            ArgType::Fixed(dtype) => Some(dtype),
            ArgType::Attr(attr) => self.attrs[attr].as_ref()?.as_type(),
            ArgType::ListAttr(attr) => {
                let dtypes = self.attrs[attr].as_ref()?.items();
                dtypes[slot.index]
                    .as_type()
                    .filter(|&dtype| dtype != NOT_YET_KNOWN)
            }
        }
    }

    /// Sets the input's type attr, or checks it if it is set already.
    fn record_dtype(&mut self, position: usize, dtype: DType) -> Result<()> {
        let slot = self.slots[position];
        match (self.dtype_of(slot), slot.arg.dtype) {
            (Some(expected), _) if expected != dtype => {
                let got = self
                    .inputs
                    .wrapped::<Tensor>(position)
                    .map(Tensor::summary)
                    .unwrap_or_default();
                return Err(invalid!(
                    "{slot}: expected {expected}, got {got}; \
                     pass dtype: or use Tf.cast to make them agree"
                ));
            }
            (None, ArgType::Attr(attr)) => self.attrs[attr] = Some(Attr::Type(dtype)),
            (None, ArgType::ListAttr(attr)) => {
                if let Some(Attr::List(types)) = &mut self.attrs[attr] {
                    types[slot.index] = Attr::Type(dtype);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Holds a place in a list of dtypes; 0 is TensorFlow's DT_INVALID.
const NOT_YET_KNOWN: DType = DType(0);

/// Widens an inferred dtype that the op refuses, so that `sqrt(4)` works. `None` stands for empty
/// Arrays.
fn nearest_allowed(spec: &AttrSpec, inferred: Option<DType>) -> DType {
    let default = spec.default.as_ref().and_then(Attr::as_type);
    let narrowest_first = [
        DType::INT32,
        DType::INT64,
        DType::FLOAT,
        DType::DOUBLE,
        DType::COMPLEX128,
        DType::COMPLEX64,
    ];
    let Some(inferred) = inferred else {
        let mut candidates = default
            .into_iter()
            .chain([DType::FLOAT])
            .chain(narrowest_first)
            .chain(spec.allowed_dtypes());
        return candidates
            .find(|&dtype| spec.allows(dtype))
            .unwrap_or(DType::FLOAT);
    };
    let wider = narrowest_first
        .into_iter()
        .skip_while(|&dtype| dtype != inferred);
    let integers = default
        .into_iter()
        .chain(spec.allowed_dtypes())
        .filter(|dtype| dtype.is_integer() && inferred.is_integer());
    wider
        .chain(integers)
        .find(|&dtype| spec.allows(dtype))
        .unwrap_or(inferred)
}

impl std::fmt::Display for Slot<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.arg.is_list() {
            true => write!(f, "{}[{}]", self.arg.name, self.index),
            false => f.write_str(&self.arg.name),
        }
    }
}
