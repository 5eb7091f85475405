//! The one path that every op takes: bind, run, record.

use std::iter;
use std::sync::{Arc, LazyLock};

use magnus::value::{LazyId, StaticSymbol};
use magnus::{function, method, prelude::*, Fixnum, RArray, RHash, RModule, Ruby, Symbol, Value};
use smallvec::SmallVec;
use tensorflow_core::host::HostTensor;
use tensorflow_core::host_ops::{self, Outcome};
use tensorflow_core::tf::call::Call;
use tensorflow_core::tf::execute::{execute, Options, Outputs};
use tensorflow_core::tf::handle::Handle;
use tensorflow_core::tf::registry::{Arg, ArgType, AttrSpec, Signature};

use super::bind::bind;
use super::call::{BoundCall, Kind};
use super::function::Function;
use super::guard::Guard;
use super::ops;
use super::runtime::context;
use super::tapes::Tapes;
use super::tensor::Tensor;
use crate::error::{invalid, quote, CoreError, Error, Result};
use crate::hooks;
use crate::vm::arrays::{items, short_array};
use crate::vm::gvl::without_gvl;
use crate::vm::pause::when_not_paused;
use crate::vm::rooted::Rooted;
use crate::vm::values::{fiber_local, wrapped};

static SCOPE_KEY: LazyId = LazyId::new("tensorflow_scope");
static DISPATCH: LazyId = LazyId::new("dispatch");
/// The type of every function's call. Ruby would never free a Symbol for each one's name.
static FUNCTION_CALL: LazyId = LazyId::new("FunctionCall");
const MAX_LISTED_INPUTS: usize = 8;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    let dispatch = native.define_module("Dispatch")?;
    dispatch.define_private_method("op", method!(op, -1))?;
    dispatch.define_private_method("bind_op", method!(bind_op, -1))?;
    native.define_singleton_method("row", function!(row, 2))?;
    native.define_singleton_method("dot", function!(dot, 2))?;
    native.define_singleton_method("unify", function!(unify, 1))
}

/// `op(:MatMul, a, b, transpose_a: true)`, with inputs in the op's order. A `Function` may stand
/// for the name.
fn op(ruby: &Ruby, _: Value, args: &[Value]) -> Result<Value> {
    let mut inputs = Rooted::new(ruby);
    let (call, kind) = prepare(ruby, args, &mut inputs)?;
    let scope = current_scope(ruby);
    let needs_no_guard = !kind.is_guarded || is_plain_assignment(&call, &inputs);
    if let Some(tensors) = eager_inputs(&inputs).filter(|_| needs_no_guard) {
        let explained = |error| explain(error, &call, &inputs);
        if scope.is_nil() {
            let collect = |outputs: &mut dyn Iterator<Item = Value>| group(ruby, &call, outputs);
            return run(ruby, &call, &tensors, Options::default(), collect).map_err(explained);
        }
        if let Some(tapes) = Tapes::of(ruby, scope)? {
            let collect = |outputs: &mut dyn Iterator<Item = Value>| short_array(ruby, outputs);
            let outputs = run(ruby, &call, &tensors, Options::default(), collect);
            let outputs = outputs.map_err(explained)?;
            let result = group(ruby, &call, items(outputs));
            tapes.record(ruby, BoundCall::wrap(ruby, call, &inputs, kind), outputs)?;
            return Ok(result);
        }
    }
    let bound = BoundCall::wrap(ruby, call, &inputs, kind);
    let scope = if scope.is_nil() {
        hooks::get(ruby)?.current_scope(ruby)?
    } else {
        scope
    };
    Ok(scope.funcall(*DISPATCH, (bound,))?)
}

/// `tensor[index]` for an Integer, or nil if that needs an op: one that fails, that a scope must see,
/// or that the host cannot run.
fn row(ruby: &Ruby, tensor: Value, index: Value) -> Option<Value> {
    let index = Fixnum::from_value(index)?.to_i64();
    if !current_scope(ruby).is_nil() {
        return None;
    }
    let row = host_ops::row(wrapped::<Tensor>(&tensor)?.as_eager()?, index)?;
    Some(Tensor::wrap(ruby, row))
}

/// The dot product of two vectors, or nil if that needs ops, as for `row`.
fn dot(ruby: &Ruby, a: Value, b: Value) -> Option<Value> {
    if !current_scope(ruby).is_nil() {
        return None;
    }
    let (a, b) = (wrapped::<Tensor>(&a)?, wrapped::<Tensor>(&b)?);
    let product = host_ops::dot(a.as_eager()?, b.as_eager()?)?;
    Some(Tensor::wrap(ruby, product))
}

/// nil with no tape, trace or device in force.
#[inline]
fn current_scope(ruby: &Ruby) -> Value {
    fiber_local(ruby, LazyId::get_inner_with(&SCOPE_KEY, ruby))
}

/// Whether the call replaces a variable's value with its like, which is all that its guard asks.
fn is_plain_assignment(call: &Call, inputs: &Rooted) -> bool {
    if call.signature.variable_op.is_none() || inputs.len() != 2 {
        return false;
    }
    let value = inputs.wrapped(0).and_then(Tensor::variable_value);
    let operand = inputs.wrapped(1).and_then(Tensor::as_eager);
    value
        .zip(operand)
        .is_some_and(|(value, operand)| value.is_like(operand))
}

/// As `op`, but stops after binding.
fn bind_op(ruby: &Ruby, _: Value, args: &[Value]) -> Result<Value> {
    let mut inputs = Rooted::new(ruby);
    let (call, kind) = prepare(ruby, args, &mut inputs)?;
    Ok(BoundCall::wrap(ruby, call, &inputs, kind))
}

fn prepare(ruby: &Ruby, args: &[Value], inputs: &mut Rooted) -> Result<(Call, Kind)> {
    let (name, args) = args
        .split_first()
        .ok_or_else(|| invalid!("no op was named"))?;
    let (mut call, op_type, guard) = if let Some(name) = Symbol::from_value(*name) {
        let op = ops::find(ruby, name)?;
        (Call::new(op.signature, None), op.name, op.guard)
    } else if let Some(Function { inner, .. }) = wrapped::<Function>(name) {
        (
            Call::new(Arc::clone(&inner.signature), Some(Arc::clone(inner))),
            StaticSymbol::from(LazyId::get_inner_with(&FUNCTION_CALL, ruby)).into(),
            Guard::Never,
        )
    } else {
        return Err(invalid!("{} is not an op", quote(*name)));
    };
    // A Hash after the inputs holds the attrs.
    let attrs = match args.last() {
        Some(&last) if args.len() > call.signature.inputs.len() => RHash::from_value(last),
        _ => None,
    };
    let args = &args[..args.len() - usize::from(attrs.is_some())];
    bind(ruby, &mut call, args, attrs, inputs)
        .map_err(|error| error.within(&call.signature.name))?;
    let is_guarded = guard.covers(inputs);
    Ok((
        call,
        Kind {
            op_type,
            is_guarded,
        },
    ))
}

/// Converts values to tensors of one dtype, by the rule that ops use.
fn unify(ruby: &Ruby, values: RArray) -> Result<RArray> {
    static SIGNATURE: LazyLock<Arc<Signature>> = LazyLock::new(|| {
        let operands = Arg {
            name: "operand".into(),
            dtype: ArgType::Attr(0),
            length_attr: Some(1),
        };
        let attrs = vec![AttrSpec::default(), AttrSpec::default()];
        Arc::new(Signature {
            inputs: vec![operands],
            attrs,
            ..Signature::default()
        })
    });
    let mut inputs = Rooted::new(ruby);
    bind(
        ruby,
        &mut Call::new(Arc::clone(&SIGNATURE), None),
        &[values.as_value()],
        None,
        &mut inputs,
    )?;
    Ok(inputs.to_array(ruby))
}

/// `None` if any input is symbolic.
#[inline]
pub fn eager_inputs(inputs: &Rooted) -> Option<SmallVec<[&Tensor; 8]>> {
    let mut tensors = SmallVec::new();
    for index in 0..inputs.len() {
        let tensor = inputs.wrapped::<Tensor>(index)?;
        tensor.as_eager()?;
        tensors.push(tensor);
    }
    Some(tensors)
}

/// The inputs of a model, which cannot take part in a trace.
pub fn model_inputs(ruby: &Ruby, tensors: RArray) -> Result<SmallVec<[HostTensor; 4]>> {
    let mut inputs = Rooted::new(ruby);
    inputs.extend(ruby, tensors)?;
    let host = |index| match inputs.wrapped::<Tensor>(index) {
        Some(tensor) => tensor.host(ruby),
        None => Err(invalid!("expected a tensor")),
    };
    (0..inputs.len()).map(host).collect()
}

/// Runs the call on the host if it can, and else in TensorFlow. `collect` gets each output as a
/// Ruby object.
#[inline]
pub fn run<T>(
    ruby: &Ruby,
    call: &Call,
    inputs: &[&Tensor],
    options: Options,
    collect: impl FnOnce(&mut dyn Iterator<Item = Value>) -> T,
) -> Result<T> {
    match run_on_host(call, inputs, options) {
        Some(Outcome::Tensor(output)) => {
            return Ok(collect(&mut iter::once(Tensor::wrap(ruby, output))))
        }
        Some(Outcome::Pair(outputs)) => {
            let outputs = (*outputs).into_iter();
            return Ok(collect(
                &mut outputs.map(|output| Tensor::wrap(ruby, output)),
            ));
        }
        Some(Outcome::Nothing) => return Ok(collect(&mut iter::empty())),
        None => {}
    }
    let handles = run_in_tensorflow(ruby, call, inputs, options)?.into_iter();
    Ok(collect(
        &mut handles.map(|handle| Tensor::wrap(ruby, handle)),
    ))
}

/// `None` if TensorFlow must run it.
#[inline]
fn run_on_host(call: &Call, inputs: &[&Tensor], options: Options) -> Option<Outcome> {
    if let Some(variable) = inputs.first()?.variable_value() {
        let operand = inputs.get(1).and_then(|input| input.as_eager());
        return variable.run(call, operand, options);
    }
    let values = inputs.iter().filter_map(|input| input.as_eager());
    host_ops::run(call, values, options)
}

fn run_in_tensorflow(
    ruby: &Ruby,
    call: &Call,
    tensors: &[&Tensor],
    options: Options,
) -> Result<Outputs> {
    let context = context(ruby)?;
    for function in call.functions() {
        function.register(context)?;
    }
    let mut handles = SmallVec::<[&Handle; 8]>::new();
    for tensor in tensors {
        handles.push(tensor.operand(context)?);
    }
    let inputs = &handles[..];
    let device_is_local = options
        .device
        .is_none_or(|name| name.starts_with("/job:localhost/"));
    let is_local = device_is_local && !inputs.iter().any(|input| input.is_remote());
    let work = || execute(context, call, inputs, options);
    if is_local && call.signature.cost.is_quick(inputs) {
        return Ok(work()?);
    }
    // A pause must not wait for a call that needs a cancellation, as that one may never end.
    if call.callee.is_some() && options.cancellation.is_none() {
        return Ok(when_not_paused(ruby, work)??);
    }
    Ok(without_gvl(ruby, work)??)
}

/// nil for no output, the tensor or list for one, and else an Array of those; a function gives an
/// Array.
#[inline]
pub fn group(ruby: &Ruby, call: &Call, mut outputs: impl Iterator<Item = Value>) -> Value {
    let mut take = |arg: &Arg| match arg.is_list() {
        true => ruby
            .ary_from_iter(outputs.by_ref().take(call.arg_len(arg)))
            .as_value(),
        false => outputs.next().unwrap_or(ruby.qnil().as_value()),
    };
    match &call.signature.outputs[..] {
        args if call.callee.is_some() || args.len() > 1 => {
            short_array(ruby, args.iter().map(take)).as_value()
        }
        [arg] => take(arg),
        _ => ruby.qnil().as_value(),
    }
}

/// Names the op and its inputs, and drops TensorFlow's listing of every kernel.
#[cold]
pub fn explain(error: Error, call: &Call, inputs: &Rooted) -> Error {
    let Error::Core(CoreError::Status(code, message)) = error else {
        return error;
    };
    let cause = message
        .split("All kernels registered for op")
        .next()
        .unwrap_or_default()
        .trim();
    let tensors = (0..inputs.len().min(MAX_LISTED_INPUTS))
        .filter_map(|index| inputs.wrapped::<Tensor>(index));
    let mut listed: Vec<_> = tensors.map(Tensor::summary).collect();
    if inputs.len() > MAX_LISTED_INPUTS {
        listed.push("...".into());
    }
    let listed = if listed.is_empty() {
        String::new()
    } else {
        format!(" (inputs: {})", listed.join(", "))
    };
    Error::status(code, format!("{}: {cause}{listed}", call.signature.name))
}
