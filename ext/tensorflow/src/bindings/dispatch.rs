//! The one path that every op takes: bind, run, record.

use std::sync::{Arc, LazyLock};

use magnus::value::LazyId;
use magnus::{function, method, prelude::*, RArray, RHash, RModule, Ruby, Symbol, Value};
use smallvec::SmallVec;

use super::bind::bind;
use super::call::BoundCall;
use super::errors::quote;
use super::graph::Function;
use super::runtime::context;
use super::tensor::Tensor;
use super::{constant, ops};
use crate::error::{invalid, Error, Result};
use crate::tf::call::Call;
use crate::tf::execute::{execute, Options, Outputs};
use crate::tf::handle::Handle;
use crate::tf::registry::{Arg, ArgType, AttrSpec, Signature};
use crate::vm::gvl::without_gvl;
use crate::vm::pause::unless_paused;
use crate::vm::values::{fiber_local, item, wrapped, Rooted};

static SCOPE_KEY: LazyId = LazyId::new("tensorflow_scope");
const MAX_LISTED_INPUTS: usize = 8;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    let dispatch = native.define_module("Dispatch")?;
    dispatch.define_private_method("op", method!(op, -1))?;
    dispatch.define_private_method("bind_op", method!(bind_op, -1))?;
    native.define_singleton_method("unify", function!(unify, 1))
}

/// `op(:MatMul, a, b, transpose_a: true)`, with inputs in the op's order. A `Function` may stand for the name.
fn op(ruby: &Ruby, _: Value, args: &[Value]) -> Result<Value> {
    let mut inputs = Rooted::new(ruby);
    let (call, guarded) = prepare(ruby, args, &mut inputs)?;
    let scope = fiber_local(ruby, LazyId::get_inner_with(&SCOPE_KEY, ruby));
    if scope.is_nil() && !guarded {
        if let Some(handles) = eager_handles(ruby, &inputs)? {
            let outputs =
                run(ruby, &call, &handles, Options::default()).map_err(|error| explain(error, &call, &inputs))?;
            return Ok(group(ruby, &call, outputs.into_iter().map(|handle| Tensor::wrap(ruby, handle))));
        }
    }
    let bound = BoundCall::wrap(ruby, call, &inputs, guarded);
    let scope = if scope.is_nil() { constant::<Value>(ruby, "Scope")?.funcall("current", ())? } else { scope };
    Ok(scope.funcall("dispatch", (bound,))?)
}

/// As `op`, but stops after binding.
fn bind_op(ruby: &Ruby, _: Value, args: &[Value]) -> Result<Value> {
    let mut inputs = Rooted::new(ruby);
    let (call, guarded) = prepare(ruby, args, &mut inputs)?;
    Ok(BoundCall::wrap(ruby, call, &inputs, guarded))
}

fn prepare(ruby: &Ruby, args: &[Value], inputs: &mut Rooted) -> Result<(Call, bool)> {
    let (name, args) = args.split_first().ok_or_else(|| invalid!("no op was named"))?;
    let (mut call, guarded) = match (Symbol::from_value(*name), name) {
        (Some(name), _) => ops::find(ruby, name).map(|op| (Call::new(op.signature, None), op.guarded))?,
        (None, name) => {
            let function = &wrapped::<Function>(name).ok_or_else(|| invalid!("{} is not an op", quote(*name)))?.inner;
            (Call::new(Arc::clone(&function.signature), Some(Arc::clone(function))), false)
        }
    };
    let attrs =
        args.last().filter(|_| args.len() > call.signature.inputs.len()).and_then(|&last| RHash::from_value(last));
    let args = &args[..args.len() - usize::from(attrs.is_some())];
    bind(ruby, &mut call, args, attrs, inputs).map_err(|error| error.within(&call.signature.name))?;
    Ok((call, guarded))
}

/// Converts values to tensors of one dtype, by the rule that ops use.
fn unify(ruby: &Ruby, values: RArray) -> Result<RArray> {
    static SIGNATURE: LazyLock<Arc<Signature>> = LazyLock::new(|| {
        let operands = Arg { name: "operand".into(), dtype: ArgType::Attr(0), length_attr: Some(1) };
        let attrs = vec![AttrSpec::default(), AttrSpec::default()];
        Arc::new(Signature { inputs: vec![operands], attrs, ..Signature::default() })
    });
    let mut inputs = Rooted::new(ruby);
    bind(ruby, &mut Call::new(Arc::clone(&SIGNATURE), None), &[values.as_value()], None, &mut inputs)?;
    Ok(inputs.to_array(ruby))
}

pub fn root(ruby: &Ruby, tensors: RArray, into: &mut Rooted) -> Result<()> {
    Ok((0..).map_while(|index| item(tensors, index)).try_for_each(|tensor| into.push(ruby, tensor))?)
}

/// `None` if any input is symbolic.
pub fn eager_handles<'a>(ruby: &Ruby, inputs: &'a Rooted) -> Result<Option<SmallVec<[&'a Handle; 8]>>> {
    let mut handles = SmallVec::new();
    for at in 0..inputs.len() {
        match inputs.wrapped::<Tensor>(at).map_or(Ok(None), |tensor| tensor.operand(ruby))? {
            Some(handle) => handles.push(handle),
            None => return Ok(None),
        }
    }
    Ok(Some(handles))
}

/// For models, which cannot take part in a trace.
pub fn eager_inputs(inputs: &Rooted) -> Result<SmallVec<[&Handle; 8]>> {
    (0..inputs.len())
        .map(|at| inputs.wrapped::<Tensor>(at).ok_or_else(|| invalid!("expected a tensor"))?.handle())
        .collect()
}

pub fn run(ruby: &Ruby, call: &Call, inputs: &[&Handle], options: Options) -> Result<Outputs> {
    let context = context(ruby)?;
    call.functions().try_for_each(|function| function.register(context))?;
    let local = options.device.is_none_or(|name| name.starts_with("/job:localhost/"))
        && !inputs.iter().any(|it| it.is_remote());
    if local && call.signature.cost.is_quick(inputs) {
        return execute(context, call, inputs, options);
    }
    let work = || execute(context, call, inputs, options);
    // Nothing may wait for a call that needs a cancellation, as that one may never end.
    match call.callee.is_some() && options.cancellation.is_none() {
        true => unless_paused(ruby, work)?,
        false => without_gvl(ruby, work)?,
    }
}

/// nil for no output, the tensor or list for one, and else an Array of those; a function gives an Array.
#[inline]
pub fn group(ruby: &Ruby, call: &Call, mut outputs: impl Iterator<Item = Value>) -> Value {
    let mut take = |arg: &Arg| match arg.is_list() {
        true => ruby.ary_from_iter(outputs.by_ref().take(call.arg_len(arg))).as_value(),
        false => outputs.next().unwrap_or(ruby.qnil().as_value()),
    };
    match &call.signature.outputs[..] {
        args if call.callee.is_some() || args.len() > 1 => ruby.ary_from_iter(args.iter().map(take)).as_value(),
        [arg] => take(arg),
        _ => ruby.qnil().as_value(),
    }
}

/// Names the op and its inputs, and drops TensorFlow's listing of every kernel.
#[cold]
pub fn explain(error: Error, call: &Call, inputs: &Rooted) -> Error {
    let Error::Status(code, message) = error else { return error };
    let cause = message.split("All kernels registered for op").next().unwrap_or_default().trim();
    let tensors = (0..inputs.len().min(MAX_LISTED_INPUTS)).filter_map(|at| inputs.wrapped::<Tensor>(at));
    let mut listed: Vec<_> = tensors.map(Tensor::summary).collect();
    listed.extend((inputs.len() > MAX_LISTED_INPUTS).then(|| "...".into()));
    let listed = if listed.is_empty() { String::new() } else { format!(" (inputs: {})", listed.join(", ")) };
    Error::Status(code, format!("{}: {cause}{listed}", call.signature.name))
}
