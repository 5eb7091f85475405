//! `Native::LiteRunner`: one interpreter of a model, which one thread at a time may use.

use std::cell::{RefCell, RefMut};

use magnus::{function, method, prelude::*, RArray, RModule, Ruby};
use smallvec::SmallVec;
use tensorflow_core::host::HostTensor;
use tensorflow_core::lite::gpu::{Precision, Task};
use tensorflow_core::lite::model::{Model, Threads};
use tensorflow_core::lite::runner::{Output, Runner};
use tensorflow_core::process::Generation;

use super::dispatch::model_inputs;
use super::lite_model::LiteModel;
use super::tensor::Tensor;
use crate::error::{closed, invalid, Result};
use crate::vm::gvl::without_gvl;
use crate::vm::memory::ReportedMemory;
use crate::vm::quick_runs::{in_stages, InputSizes, QuickRuns};

/// Stands for its arena and threads. The packed weights are counted as the file's size.
const RUNNER_BYTES: usize = 1 << 20;

type ShortList<T> = SmallVec<[T; 4]>;

#[magnus::wrap(class = "TensorFlow::Native::LiteRunner", free_immediately)]
struct LiteRunner {
    open: RefCell<Option<Open>>,
    generation: Generation,
    /// One for each signature.
    quick_runs: Vec<QuickRuns>,
}

struct Open {
    runner: Runner,
    _memory: ReportedMemory,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<LiteRunner>(ruby, native, "LiteRunner")?;
    class.define_singleton_method("new", function!(LiteRunner::new, 2))?;
    class.define_singleton_method(
        "for_short_inputs",
        function!(LiteRunner::for_short_inputs, 2),
    )?;
    class.define_singleton_method("on_gpu", function!(LiteRunner::on_gpu, 5))?;
    class.define_method("resize", method!(LiteRunner::resize, 2))?;
    class.define_method("run", method!(LiteRunner::run, 2))?;
    class.define_method(
        "reset_state_tensors",
        method!(LiteRunner::reset_state_tensors, 0),
    )?;
    class.define_method(
        "seconds_between_products",
        method!(LiteRunner::seconds_between_products, 0),
    )?;
    class.define_method("spent?", method!(LiteRunner::is_spent, 0))?;
    class.define_method("close", method!(LiteRunner::close, 0))
}

impl LiteRunner {
    fn new(ruby: &Ruby, model: &LiteModel, threads: i32) -> Result<Self> {
        Self::on_cpu(ruby, model, threads.into())
    }

    /// Only its large dense layers use the threads.
    fn for_short_inputs(ruby: &Ruby, model: &LiteModel, threads: i32) -> Result<Self> {
        let threads = Threads {
            for_litert: 1,
            for_products: threads,
        };
        Self::on_cpu(ruby, model, threads)
    }

    fn on_cpu(ruby: &Ruby, model: &LiteModel, threads: Threads) -> Result<Self> {
        let model = &model.inner;
        let runner = without_gvl(ruby, || Runner::new(model, threads))??;
        Ok(Self::around(ruby, runner, model))
    }

    /// One for that signature and those shapes alone.
    fn on_gpu(
        ruby: &Ruby,
        model: &LiteModel,
        threads: i32,
        signature: usize,
        shapes: Vec<Vec<i64>>,
        half: bool,
    ) -> Result<Self> {
        let model = &model.inner;
        let precision = if half {
            Precision::Half
        } else {
            Precision::Float
        };
        let task = Task {
            signature,
            shapes,
            precision,
        };
        let runner = without_gvl(ruby, || Runner::on_gpu(model, threads, task))??;
        Ok(Self::around(ruby, runner, model))
    }

    fn around(ruby: &Ruby, runner: Runner, model: &Model) -> Self {
        let memory = ReportedMemory::new(ruby, RUNNER_BYTES + model.size());
        let signatures = model.outline().signatures.iter();
        Self {
            open: RefCell::new(Some(Open {
                runner,
                _memory: memory,
            })),
            generation: Generation::current(),
            quick_runs: signatures.map(|_| QuickRuns::default()).collect(),
        }
    }

    /// Returns the outputs' shapes.
    fn resize(
        ruby: &Ruby,
        own: &Self,
        signature: usize,
        shapes: Vec<Vec<i64>>,
    ) -> Result<Vec<Vec<i32>>> {
        let runner = &mut *own.runner()?;
        let shapes = shapes.iter().map(Vec::as_slice);
        without_gvl(ruby, || runner.resize(signature, shapes))??;
        Ok(runner.output_shapes(signature)?)
    }

    fn run(ruby: &Ruby, own: &Self, signature: usize, tensors: RArray) -> Result<RArray> {
        let hosts = model_inputs(ruby, tensors)?;
        let views: ShortList<_> = hosts
            .iter()
            .map(|host| (host.dims(), host.bytes()))
            .collect();

        let runner = &mut *own.runner()?;
        let follows_shapes = runner.cost_follows_shapes();
        let quick_runs = own.quick_runs.get(signature).filter(|_| follows_shapes);
        let sizes = InputSizes::new(views.iter().map(|(dims, bytes)| (*dims, bytes.len())));
        let mut run = runner.start(signature, &views)?;
        let outputs: ShortList<HostTensor> = in_stages(ruby, quick_runs, sizes, |stop| {
            let copy = |outputs: &[Output]| outputs.iter().map(Output::to_host).collect();
            run.advance(stop)?.map(copy).transpose()
        })??;
        Ok(ruby.ary_from_iter(outputs.into_iter().map(|host| Tensor::wrap(ruby, host))))
    }

    fn reset_state_tensors(&self) -> Result<()> {
        Ok(self.runner()?.reset_state_tensors()?)
    }

    fn seconds_between_products(&self) -> Result<Option<f64>> {
        let time = self.runner()?.time_between_products();
        Ok(time.map(|time| time.as_secs_f64()))
    }

    /// After a run that failed or was cancelled, and in a forked child.
    fn is_spent(&self) -> bool {
        self.generation.is_inherited() || self.runner().is_ok_and(|runner| runner.has_failed())
    }

    /// One that is running is left to the garbage collector.
    fn close(&self) {
        if let Ok(mut open) = self.open.try_borrow_mut() {
            *open = None;
        }
    }

    fn runner(&self) -> Result<RefMut<'_, Runner>> {
        let Ok(open) = self.open.try_borrow_mut() else {
            return Err(invalid!("this interpreter is in the middle of a run"));
        };
        RefMut::filter_map(open, |open| Some(&mut open.as_mut()?.runner)).map_err(|_| closed())
    }
}
