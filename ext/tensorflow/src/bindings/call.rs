//! `Native::Call`: an op bound to its inputs, handed to Ruby when a scope or a guard must see it.

use magnus::value::{Opaque, StaticSymbol};
use magnus::{
    gc, method, prelude::*, DataTypeFunctions, RArray, RModule, Ruby, Symbol, TypedData, Value,
};
use tensorflow_core::tf::call::Call;
use tensorflow_core::tf::execute::Options;

use super::attrs;
use super::cancellation::Cancellation;
use super::dispatch::{eager_inputs, explain, group, run};
use super::tensor::Tensor;
use crate::error::{invalid, Result};
use crate::vm::arrays::{items, short_array};
use crate::vm::rooted::Rooted;
use crate::vm::values::{wrapped, Wrapped};

#[derive(TypedData)]
#[magnus(
    class = "TensorFlow::Native::Call",
    free_immediately,
    mark,
    wb_protected
)]
pub struct BoundCall {
    pub call: Call,
    /// Frozen, and never replaced, so no write barrier is needed.
    inputs: Opaque<RArray>,
    kind: Kind,
}

/// What Ruby asks about every call.
#[derive(Clone, Copy)]
pub struct Kind {
    pub op_type: Opaque<StaticSymbol>,
    pub is_guarded: bool,
}

impl DataTypeFunctions for BoundCall {
    fn mark(&self, marker: &gc::Marker) {
        marker.mark(self.inputs);
    }
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<BoundCall>(ruby, native, "Call")?;
    class.define_method("type", method!(BoundCall::op_type, 0))?;
    class.define_method("inputs", method!(BoundCall::inputs_method, 0))?;
    class.define_method("symbolic_input", method!(BoundCall::symbolic_input, 0))?;
    class.define_method("[]", method!(BoundCall::attr, 1))?;
    class.define_method("stateful?", method!(BoundCall::is_stateful, 0))?;
    class.define_method("guarded?", method!(BoundCall::is_guarded, 0))?;
    class.define_method("with_inputs", method!(BoundCall::with_inputs, 1))?;
    class.define_method("run", method!(BoundCall::run, 2))?;
    class.define_method("group", method!(BoundCall::group, 1))
}

impl BoundCall {
    pub fn wrap(ruby: &Ruby, call: Call, inputs: &Rooted, kind: Kind) -> Value {
        let inputs = inputs.to_array(ruby);
        inputs.freeze();
        let wrapped = ruby
            .wrap(Self {
                call,
                inputs: inputs.into(),
                kind,
            })
            .as_value();
        // Until the wrapper exists, only the stack keeps the Array alive.
        std::hint::black_box(&inputs);
        wrapped
    }

    pub fn root_inputs(&self, ruby: &Ruby, into: &mut Rooted) -> Result<()> {
        Ok(into.extend(ruby, ruby.get_inner(self.inputs))?)
    }

    fn op_type(ruby: &Ruby, bound: Wrapped<Self>) -> StaticSymbol {
        ruby.get_inner(bound.kind.op_type)
    }

    pub fn inputs(&self, ruby: &Ruby) -> RArray {
        ruby.get_inner(self.inputs)
    }

    fn inputs_method(ruby: &Ruby, bound: Wrapped<Self>) -> RArray {
        bound.inputs(ruby)
    }

    fn symbolic_input(ruby: &Ruby, bound: Wrapped<Self>) -> Option<Value> {
        let is_symbolic = |tensor: &Tensor| tensor.as_eager().is_none();
        items(ruby.get_inner(bound.inputs)).find(|input| wrapped(input).is_some_and(is_symbolic))
    }

    fn is_stateful(&self) -> bool {
        self.call.signature.stateful
    }

    fn is_guarded(bound: Wrapped<Self>) -> bool {
        bound.kind.is_guarded
    }

    fn attr(ruby: &Ruby, bound: Wrapped<Self>, name: Symbol) -> Result<Option<Value>> {
        let index = bound.call.signature.attr_index(&name.name()?);
        Ok(index
            .and_then(|index| bound.call.attr(index))
            .map(|attr| attrs::to_ruby(ruby, attr)))
    }

    /// The same op on other tensors of the same dtypes.
    fn with_inputs(ruby: &Ruby, bound: Wrapped<Self>, tensors: RArray) -> Result<Value> {
        let mut old = Rooted::new(ruby);
        bound.root_inputs(ruby, &mut old)?;
        let mut new = Rooted::new(ruby);
        new.extend(ruby, tensors)?;
        let dtypes = |list: &Rooted| {
            (0..list.len())
                .map(|at| list.wrapped(at).map(Tensor::dtype))
                .collect::<Vec<_>>()
        };
        if dtypes(&old) != dtypes(&new) {
            return Err(explain(
                invalid!("the new inputs differ in dtype"),
                &bound.call,
                &new,
            ));
        }
        Ok(Self::wrap(ruby, bound.call.clone(), &new, bound.kind))
    }

    /// Runs it eagerly, and returns all outputs in one flat Array.
    fn run(
        ruby: &Ruby,
        bound: Wrapped<Self>,
        device: Option<String>,
        cancellation: Option<&Cancellation>,
    ) -> Result<RArray> {
        let mut inputs = Rooted::new(ruby);
        bound.root_inputs(ruby, &mut inputs)?;
        let options = Options {
            device: device.as_deref(),
            cancellation: cancellation.map(|wrapper| &wrapper.0),
        };
        let outputs = match eager_inputs(&inputs) {
            Some(tensors) => run(ruby, &bound.call, &tensors, options, |outputs| {
                short_array(ruby, outputs)
            }),
            None => Err(invalid!("a symbolic tensor cannot be computed eagerly")),
        };
        outputs.map_err(|error| explain(error, &bound.call, &inputs))
    }

    fn group(ruby: &Ruby, bound: Wrapped<Self>, outputs: RArray) -> Value {
        group(ruby, &bound.call, items(outputs))
    }
}
