//! Matches Ruby arguments to an op's signature: arity, attrs, and the dtype of each plain value.

use magnus::r_hash::ForEach;
use magnus::{prelude::*, RArray, RClass, RHash, RObject, Ruby, Value};
use smallvec::SmallVec;

use super::element::common_dtype;
use super::errors::quote;
use super::from_ruby::{convert, Target};
use super::tensor::Tensor;
use super::{attrs, constant, types};
use crate::error::{invalid, Result};
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::dtype::DType;
use crate::tf::registry::{Arg, ArgType, AttrSpec, Signature};
use crate::vm::values::{item, Rooted};

/// One tensor's place among the inputs: its argument, and its index in it if that is a list.
#[derive(Clone, Copy)]
struct Slot<'a> {
    arg: &'a Arg,
    index: usize,
}

/// Fills in `call`'s attrs, and leaves one `Tensor` in `inputs` for each that the op takes.
pub fn bind(ruby: &Ruby, call: &mut Call, args: &[Value], given: Option<RHash>, inputs: &mut Rooted) -> Result<()> {
    let (signature, attrs) = (&*call.signature, &mut call.attrs[..]);
    if args.len() != signature.inputs.len() {
        let names: Vec<_> = signature.inputs.iter().map(|arg| arg.name.as_str()).collect();
        return Err(invalid!("takes {} inputs ({}), got {}", names.len(), names.join(", "), args.len()));
    }
    if let Some(given) = given {
        read_attrs(ruby, signature, given, attrs)?;
    }
    let mut binder = Binder { ruby, signature, attrs, inputs, slots: SmallVec::new() };
    for (arg, &value) in signature.inputs.iter().zip(args) {
        binder.flatten(arg, value).map_err(|error| error.within(&arg.name))?;
    }
    binder.settle_dtypes()?;
    call.validate()
}

fn read_attrs(ruby: &Ruby, signature: &Signature, given: RHash, attrs: &mut [Option<Attr>]) -> Result<()> {
    let mut read = |key: Value, value: Value| {
        let name = types::text(key).and_then(|name| String::from_utf8(name).ok());
        let Some(index) = name.and_then(|name| signature.attr_index(&name)) else {
            let known =
                signature.inputs.iter().map(|arg| &arg.name).chain(signature.attrs.iter().map(|spec| &spec.name));
            let known: Vec<_> = known.map(String::as_str).collect();
            return Err(invalid!("has no input or attr {}; it takes {}", quote(key), known.join(", ")));
        };
        let spec = &signature.attrs[index];
        attrs[index] = attrs::from_ruby(ruby, spec, value).map_err(|error| error.within(&spec.name))?;
        Ok(())
    };
    let mut outcome = Ok(());
    given.foreach(|key, value| {
        outcome = read(key, value);
        Ok(if outcome.is_ok() { ForEach::Continue } else { ForEach::Stop })
    })?;
    outcome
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
        let list =
            RArray::from_value(value).ok_or_else(|| invalid!("expected an Array of tensors, got {}", quote(value)))?;
        let start = self.inputs.len();
        for (index, value) in (0..).map_while(|index| item(list, index)).enumerate() {
            self.push(Slot { arg, index }, value)?;
        }
        let length = self.inputs.len() - start;
        let settled = match (arg.length_attr, arg.dtype) {
            (Some(attr), _) => match self.attrs[attr].get_or_insert(Attr::Int(length as i64)) {
                Attr::Int(settled) => *settled as usize,
                _ => length,
            },
            (None, ArgType::ListAttr(attr)) => {
                self.attrs[attr].get_or_insert_with(|| Attr::List(vec![Attr::Type(UNSETTLED); length])).items().len()
            }
            _ => length,
        };
        (settled == length).then_some(()).ok_or_else(|| invalid!("expected {settled} tensors, got {length}"))
    }

    fn push(&mut self, slot: Slot<'a>, mut value: Value) -> Result<()> {
        let may_be_variable = RObject::from_value(value).is_some();
        if may_be_variable && value.is_kind_of(constant::<RClass>(self.ruby, "Variable")?) {
            let wants_handle = matches!(slot.arg.dtype, ArgType::Fixed(DType::RESOURCE));
            value = value.funcall(if wants_handle { "handle" } else { "read_value" }, ())?;
        }
        self.slots.push(slot);
        Ok(self.inputs.push(self.ruby, value)?)
    }

    /// Tensors settle the type attrs first, and plain values follow them.
    fn settle_dtypes(mut self) -> Result<()> {
        let mut plain: SmallVec<[usize; 8]> = SmallVec::new();
        for at in 0..self.slots.len() {
            match self.inputs.wrapped::<Tensor>(at).map(Tensor::dtype) {
                Some(dtype) => self.settle(at, dtype)?,
                None => plain.push(at),
            }
        }
        for &at in &plain {
            if self.inputs.wrapped::<Tensor>(at).is_none() {
                match self.dtype_of(self.slots[at]) {
                    Some(dtype) => self.accept(at, self.convert(at, Target::Matched(dtype))?)?,
                    None => self.infer(at, &plain)?,
                }
            }
        }
        Ok(())
    }

    /// Settles an attr that only plain values bear on, from all of them together: `add(1, 2.5)` is float.
    fn infer(&mut self, first: usize, plain: &[usize]) -> Result<()> {
        let ArgType::Attr(attr) = self.slots[first].arg.dtype else {
            return self.accept(first, self.convert(first, Target::Inferred)?);
        };
        let shares_attr = |&at: &usize| matches!(self.slots[at].arg.dtype, ArgType::Attr(other) if other == attr);
        let group: SmallVec<[usize; 8]> = plain.iter().copied().filter(shares_attr).collect();
        let (mut guesses, mut joint) = (Rooted::new(self.ruby), None);
        for &at in &group {
            let guess = self.convert(at, Target::Inferred)?;
            guesses.push(self.ruby, guess)?;
            let tensor = <&Tensor>::try_convert(guess)?;
            let says_nothing = tensor.dtype() == DType::FLOAT && tensor.as_eager().is_some_and(|it| it.len() == 0);
            if !says_nothing {
                joint = Some(joint.map_or(tensor.dtype(), |it| common_dtype(it, tensor.dtype()).unwrap_or(it)));
            }
        }
        let dtype = nearest_allowed(&self.signature.attrs[attr], joint);
        for (index, &at) in group.iter().enumerate() {
            let guessed_right = guesses.wrapped::<Tensor>(index).is_some_and(|guess| guess.dtype() == dtype);
            self.accept(
                at,
                if guessed_right { guesses.get(index) } else { self.convert(at, Target::Matched(dtype))? },
            )?;
        }
        Ok(())
    }

    fn convert(&self, at: usize, target: Target) -> Result<Value> {
        convert(self.ruby, self.inputs.get(at), target).map_err(|error| error.within(self.slots[at]))
    }

    fn accept(&mut self, at: usize, tensor: Value) -> Result<()> {
        self.inputs.set(at, tensor)?;
        self.settle(at, <&Tensor>::try_convert(tensor)?.dtype())
    }

    fn dtype_of(&self, slot: Slot) -> Option<DType> {
        match slot.arg.dtype {
            ArgType::Fixed(dtype) => Some(dtype),
            ArgType::Attr(attr) => self.attrs[attr].as_ref()?.as_type(),
            ArgType::ListAttr(attr) => {
                self.attrs[attr].as_ref()?.items()[slot.index].as_type().filter(|&it| it != UNSETTLED)
            }
        }
    }

    fn settle(&mut self, at: usize, dtype: DType) -> Result<()> {
        let slot = self.slots[at];
        match (self.dtype_of(slot), slot.arg.dtype) {
            (Some(settled), _) if settled != dtype => {
                let got = self.inputs.wrapped::<Tensor>(at).map(Tensor::summary).unwrap_or_default();
                return Err(invalid!(
                    "{slot}: expected {settled}, got {got}; pass dtype: or use Tf.cast to make them agree"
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
const UNSETTLED: DType = DType(0);

/// Widens an inferred dtype that the op refuses, so that `sqrt(4)` works. `None` stands for empty Arrays.
fn nearest_allowed(spec: &AttrSpec, inferred: Option<DType>) -> DType {
    let default = spec.default.as_ref().and_then(Attr::as_type);
    let ladder = [DType::INT32, DType::INT64, DType::FLOAT, DType::DOUBLE, DType::COMPLEX128, DType::COMPLEX64];
    let Some(inferred) = inferred else {
        let mut candidates = default.into_iter().chain([DType::FLOAT]).chain(ladder).chain(spec.allowed_dtypes());
        return candidates.find(|&dtype| spec.allows(dtype)).unwrap_or(DType::FLOAT);
    };
    let wider = ladder.into_iter().skip_while(|&dtype| dtype != inferred);
    let integers =
        default.into_iter().chain(spec.allowed_dtypes()).filter(|it| it.is_integer() && inferred.is_integer());
    wider.chain(integers).find(|&dtype| spec.allows(dtype)).unwrap_or(inferred)
}

impl std::fmt::Display for Slot<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.arg.is_list() {
            true => write!(f, "{}[{}]", self.arg.name, self.index),
            false => f.write_str(&self.arg.name),
        }
    }
}
