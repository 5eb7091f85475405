//! `TensorFlow::Tensor`, and `SymbolicTensor`, which has a dtype and a shape but no value.

use std::cell::OnceCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::OnceLock;

use magnus::value::{Opaque, StaticSymbol};
use magnus::{
    function, method, prelude::*, DataTypeFunctions, RArray, RClass, RModule, Ruby, TypedData,
    Value,
};
use tensorflow_core::eager::EagerTensor;
use tensorflow_core::host::{HostTensor, Text};
use tensorflow_core::host_ops::VariableValue;
use tensorflow_core::tf::context::Context;
use tensorflow_core::tf::dtype::DType;
use tensorflow_core::tf::handle::Handle;
use tensorflow_core::tf::shape::{self, PartialShape};
use tensorflow_core::tf::variable::Variable;

use super::call::BoundCall;
use super::from_ruby::{self, Target};
use super::runtime::context;
use super::types::{self, dtype_symbol, shape_array};
use super::{ops, to_ruby};
use crate::error::{Code, Error, Result};
use crate::vm::arrays::integer_array;
use crate::vm::gvl::without_gvl;
use crate::vm::memory::ReportedMemory;
use crate::vm::values::{wrapped, Wrapped};

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
static SYMBOLIC_CLASS: OnceLock<Opaque<RClass>> = OnceLock::new();

#[derive(TypedData)]
#[magnus(class = "TensorFlow::Tensor", free_immediately, size, wb_protected)]
pub struct Tensor {
    body: Body,
    memory: ReportedMemory,
    /// No other tensor has it. It also orders tensors by age, which tells a trace's own constants
    /// from what it captured.
    serial: u64,
    /// What a resource refers to.
    variable: OnceCell<Box<Variable>>,
}

enum Body {
    Eager(EagerTensor),
    Symbolic(DType, PartialShape),
}

impl DataTypeFunctions for Tensor {
    fn size(&self) -> usize {
        size_of::<Self>() + self.memory.bytes()
    }
}

pub fn init(ruby: &Ruby, root: RModule, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Tensor>(ruby, root, "Tensor")?;
    class.define_method("dtype", method!(Tensor::dtype_symbol, 0))?;
    class.define_method("shape", method!(Tensor::shape, 0))?;
    class.define_method("num_dims", method!(Tensor::num_dims, 0))?;
    class.define_method("element_count", method!(Tensor::element_count, 0))?;
    class.define_method("value", method!(Tensor::value, 0))?;
    class.define_method("byte_size", method!(Tensor::byte_size, 0))?;
    class.define_method("device", method!(Tensor::device, 0))?;

    let symbolic_class = root.define_class("SymbolicTensor", class)?;
    ruby.gc_register_mark_object(symbolic_class);
    SYMBOLIC_CLASS.get_or_init(|| symbolic_class.into());

    native.define_singleton_method("convert", function!(convert, 2))?;
    native.define_singleton_method("symbolic", function!(symbolic, 2))?;
    native.define_singleton_method("same_values?", function!(same_values, 2))?;
    native.define_singleton_method("finite?", function!(is_finite, 1))?;
    native.define_singleton_method("excerpt", function!(excerpt, 2))?;
    native.define_singleton_method("serial", function!(Tensor::serial, 1))?;
    native.define_singleton_method("next_serial", function!(|| NEXT_SERIAL.load(Relaxed), 0))?;
    native.define_singleton_method("describe_variable", function!(describe_variable, 3))?;
    native.define_singleton_method("shared_variable?", function!(is_shared_variable, 1))?;
    native.define_singleton_method("lost_in_fork?", function!(is_lost_in_fork, 1))?;
    native.define_singleton_method("variable_spec", function!(variable_spec, 1))
}

impl Tensor {
    fn new(body: Body, memory: ReportedMemory) -> Self {
        Self {
            body,
            memory,
            serial: NEXT_SERIAL.fetch_add(1, Relaxed),
            variable: OnceCell::new(),
        }
    }

    /// Takes a handle or a host tensor.
    #[inline]
    pub fn wrap(ruby: &Ruby, tensor: impl Into<EagerTensor>) -> Value {
        let tensor = tensor.into();
        let overhead = if tensor.dtype() == DType::STRING {
            tensor.element_count() * size_of::<Text>()
        } else {
            0
        };
        let memory = ReportedMemory::new(ruby, tensor.byte_size() + overhead);
        ruby.wrap(Self::new(Body::Eager(tensor), memory)).as_value()
    }

    pub fn dtype(&self) -> DType {
        match &self.body {
            Body::Eager(tensor) => tensor.dtype(),
            Body::Symbolic(dtype, _) => *dtype,
        }
    }

    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn as_eager(&self) -> Option<&EagerTensor> {
        match &self.body {
            Body::Eager(tensor) => Some(tensor),
            Body::Symbolic(..) => None,
        }
    }

    pub fn eager(&self) -> Result<&EagerTensor> {
        self.as_eager().ok_or_else(|| {
            let message = "a symbolic tensor has no value until its graph runs. \
                           Return it from the Tf.function block or fetch it with Session#run, \
                           and use Tf.cond or Tf.while_loop to branch on it";
            Error::status(Code::FailedPrecondition, message)
        })
    }

    /// What a kernel takes. An inherited variable is carried into this process first.
    #[inline]
    pub fn operand(&self, context: &'static Context) -> Result<&Handle> {
        let own = self.eager()?.handle(context)?;
        match self.variable.get() {
            Some(variable) => Ok(variable.handle_for_kernel(context, own, ops::loaded_registry)?),
            None => Ok(own),
        }
    }

    /// For the handle of a variable.
    #[inline]
    pub fn variable_value(&self) -> Option<&VariableValue> {
        self.variable.get().map(|variable| &variable.value)
    }

    pub fn host(&self, ruby: &Ruby) -> Result<HostTensor> {
        let tensor = self.eager()?;
        match tensor.kernel_output() {
            Some(handle) if handle.is_remote() => Ok(without_gvl(ruby, || handle.to_host())??),
            _ => Ok(tensor.to_host()?),
        }
    }

    /// Such as `float[2, 3]`, for messages.
    pub fn summary(&self) -> String {
        match &self.body {
            Body::Eager(tensor) => format!("{}{:?}", tensor.dtype(), tensor.dims()),
            Body::Symbolic(dtype, shape) => format!("{dtype}{}", shape::describe(shape)),
        }
    }

    fn dtype_symbol(ruby: &Ruby, tensor: Wrapped<Self>) -> StaticSymbol {
        dtype_symbol(ruby, tensor.dtype())
    }

    fn shape(ruby: &Ruby, tensor: Wrapped<Self>) -> Option<RArray> {
        match &tensor.body {
            Body::Eager(own) => Some(integer_array(ruby, own.dims())),
            Body::Symbolic(_, shape) => shape_array(ruby, shape),
        }
    }

    fn num_dims(tensor: Wrapped<Self>) -> Option<usize> {
        match &tensor.body {
            Body::Eager(own) => Some(own.dims().len()),
            Body::Symbolic(_, shape) => shape.dims(),
        }
    }

    fn element_count(&self) -> Result<Option<usize>> {
        let known_dims = match &self.body {
            Body::Eager(own) => return Ok(Some(own.element_count())),
            Body::Symbolic(_, shape) => shape::to_c(shape).filter(|dims| !dims.contains(&-1)),
        };
        Ok(known_dims
            .as_deref()
            .map(shape::element_count)
            .transpose()?)
    }

    fn byte_size(&self) -> Result<usize> {
        Ok(self.eager()?.byte_size())
    }

    fn device(ruby: &Ruby, tensor: &Self) -> Result<String> {
        Ok(tensor.eager()?.handle(context(ruby)?)?.device()?)
    }

    fn value(ruby: &Ruby, tensor: &Self) -> Result<Value> {
        to_ruby::value(ruby, &tensor.host(ruby)?)
    }
}

fn convert(ruby: &Ruby, value: Value, dtype: Value) -> Result<Value> {
    match types::optional_dtype(dtype)? {
        None if wrapped::<Tensor>(&value).is_some() => Ok(value),
        dtype => from_ruby::convert(
            ruby,
            value,
            dtype.map_or(Target::Inferred, Target::Requested),
        ),
    }
}

fn symbolic(ruby: &Ruby, dtype: Value, shape: Value) -> Result<Value> {
    let body = Body::Symbolic(types::dtype(dtype)?, types::partial_shape(shape)?);
    let tensor = Tensor::new(body, ReportedMemory::default());
    let class = *SYMBOLIC_CLASS.get().expect("`init` has set it");
    Ok(ruby.wrap_as(tensor, ruby.get_inner(class)).as_value())
}

fn same_values(ruby: &Ruby, a: &Tensor, b: &Tensor) -> Result<bool> {
    Ok(a.host(ruby)?.has_same_values(&b.host(ruby)?))
}

fn is_finite(ruby: &Ruby, tensor: &Tensor) -> Result<bool> {
    Ok(tensor.host(ruby)?.is_finite())
}

fn excerpt(ruby: &Ruby, tensor: &Tensor, indices: Vec<Vec<usize>>) -> Result<Value> {
    to_ruby::excerpt(ruby, &tensor.host(ruby)?, &indices)
}

/// Also reports the variable's memory, which lives as long as the handle.
fn describe_variable(
    ruby: &Ruby,
    resource: &Tensor,
    create: &BoundCall,
    is_shared: bool,
) -> Result<()> {
    const BOOKKEEPING_BYTES: usize = 1024;
    const MAX_REPORTED_BYTES: usize = 1 << 40;
    let variable = Variable::new(create.call.clone(), context(ruby)?, is_shared)?;
    let known_dims =
        (0..variable.shape.dims().unwrap_or(0)).filter_map(|axis| variable.shape[axis]);
    let bytes = known_dims.fold(variable.dtype.size(), |bytes, dim| {
        bytes.saturating_mul(dim as usize)
    });
    if resource.variable.set(Box::new(variable)).is_ok() {
        resource
            .memory
            .add(ruby, bytes.min(MAX_REPORTED_BYTES) + BOOKKEEPING_BYTES);
    }
    Ok(())
}

fn variable_spec(ruby: &Ruby, resource: &Tensor) -> Option<(StaticSymbol, Option<RArray>)> {
    resource.variable.get().map(|spec| {
        (
            dtype_symbol(ruby, spec.dtype),
            shape_array(ruby, &spec.shape),
        )
    })
}

fn is_shared_variable(resource: &Tensor) -> bool {
    resource.variable.get().is_some_and(|own| own.is_shared)
}

/// Whether a resource comes from before a fork, and cannot be carried over.
fn is_lost_in_fork(resource: &Tensor) -> bool {
    let handle = resource.as_eager().and_then(EagerTensor::kernel_output);
    resource.variable.get().is_none() && handle.is_some_and(Handle::is_inherited)
}
