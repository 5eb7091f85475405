//! `Native::Program`: a loaded function that runs op by op on the caller's thread.

use std::sync::atomic::AtomicBool;

use magnus::{method, prelude::*, RArray, RModule, Ruby};
use tensorflow_core::eager::EagerTensor;
use tensorflow_core::host_ops::Outcome;
use tensorflow_core::imported::program::{self, Read};
use tensorflow_core::imported::run::Run;
use tensorflow_core::tf::context::Context;
use tensorflow_core::tf::dtype::DType;
use tensorflow_core::tf::execute::{execute, Options};

use super::dispatch::eager_inputs;
use super::runtime::context;
use super::tensor::Tensor;
use crate::error::{invalid, Code, CoreError, Result};
use crate::vm::memory::ReportedMemory;
use crate::vm::pause::wait_while_paused;
use crate::vm::quick_runs::{in_stages, InputSizes, QuickRuns};
use crate::vm::rooted::Rooted;

#[magnus::wrap(class = "TensorFlow::Native::Program", free_immediately)]
pub struct Program {
    inner: program::Program,
    /// The arguments that it needs as they are. A variable that it only reads can stay on the host.
    taken: Vec<usize>,
    /// `None` unless the time of a run is known to follow the shapes of its inputs.
    quick_runs: Option<QuickRuns>,
    _memory: ReportedMemory,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Program>(ruby, native, "Program")?;
    class.define_method("kernel_count", method!(Program::kernel_count, 0))?;
    class.define_method("follows_shapes?", method!(Program::follows_shapes, 0))?;
    class.define_method("constant_bytes", method!(Program::constant_bytes, 0))?;
    class.define_method("run", method!(Program::run, 1))
}

impl Program {
    pub fn new(ruby: &Ruby, inner: program::Program, follows_shapes: bool) -> Self {
        let arguments = 0..inner.argument_dtypes.len();
        Self {
            taken: arguments.filter(|&index| inner.takes(index)).collect(),
            quick_runs: follows_shapes.then(QuickRuns::default),
            _memory: ReportedMemory::new(ruby, inner.constant_bytes()),
            inner,
        }
    }

    fn kernel_count(&self) -> usize {
        self.inner.kernel_count()
    }

    fn constant_bytes(&self) -> usize {
        self.inner.constant_bytes()
    }

    fn follows_shapes(&self) -> bool {
        self.quick_runs.is_some()
    }

    fn run(ruby: &Ruby, own: &Self, tensors: RArray) -> Result<RArray> {
        let mut rooted = Rooted::new(ruby);
        rooted.extend(ruby, tensors)?;
        let wanted = &own.inner.argument_dtypes;
        let fit = |given: &[&Tensor]| given.iter().map(|x| x.dtype()).eq(wanted.iter().copied());
        let arguments = eager_inputs(&rooted)
            .filter(|given| fit(given))
            .ok_or_else(|| invalid!("the function takes eager tensors of other dtypes"))?;

        let mut run = own.start(ruby, &arguments)?;
        let values = own.taken.iter().filter_map(|&at| arguments[at].as_eager());
        let sizes = InputSizes::new(values.map(|value| (value.dims(), value.byte_size())));
        let context = context(ruby)?;
        let advance = |stop: &AtomicBool| {
            // A `trap` handler may have forked, and this be the child.
            if !Context::current().is_some_and(|current| std::ptr::eq(current, context)) {
                let message = "a prediction that is under way does not cross a fork";
                return Err(CoreError::Status(Code::FailedPrecondition, message.into()));
            }
            run.advance(context, stop)?
                .then(|| run.outputs())
                .transpose()
        };
        let outputs = in_stages(ruby, own.quick_runs.as_ref(), sizes, advance)??.into_iter();
        Ok(ruby.ary_from_iter(outputs.map(|output| Tensor::wrap(ruby, output))))
    }

    fn start<'a>(&'a self, ruby: &Ruby, arguments: &[&'a Tensor]) -> Result<Run<'a>> {
        let mut run = Run::new(&self.inner);
        for &index in &self.taken {
            let argument = arguments[index];
            match argument.dtype() {
                DType::RESOURCE => run.set_resource(index, argument.operand(context(ruby)?)?),
                _ => run.set_argument(index, argument.host(ruby)?),
            }
        }
        // The reads keep the GVL, so a restore falls before all of them or after.
        context(ruby)?;
        wait_while_paused(ruby)?;
        for read in &self.inner.reads {
            run.set_read(read, value_of(ruby, read, arguments[read.argument])?);
        }
        Ok(run)
    }
}

fn value_of(ruby: &Ruby, read: &Read, handle: &Tensor) -> Result<EagerTensor> {
    let options = Options::default();
    let value = handle.variable_value();
    if let Some(Outcome::Tensor(host)) = value.and_then(|own| own.run(&read.call, None, options)) {
        return Ok(host.into());
    }
    let context = context(ruby)?;
    let mut outputs = execute(context, &read.call, &[handle.operand(context)?], options)?;
    Ok(outputs.remove(0).into())
}
