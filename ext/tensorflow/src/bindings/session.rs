//! `Native::Session`: runs a serialised graph.

use std::cell::RefCell;
use std::sync::Arc;

use magnus::{function, method, prelude::*, RArray, RModule, RString, Ruby};
use tensorflow_core::tf::session;

use super::dispatch::model_inputs;
use super::plan::Plan;
use super::runtime::context;
use super::tensor::Tensor;
use crate::error::{closed, Result};
use crate::vm::gvl::without_gvl;
use crate::vm::memory::ReportedMemory;
use crate::vm::quick_runs::InputSizes;
use crate::vm::strings;

/// Stands for its threads and caches, so that the garbage collector finds abandoned sessions in
/// time.
const SESSION_BYTES: usize = 2 << 20;

#[magnus::wrap(class = "TensorFlow::Native::Session", free_immediately)]
struct Session(RefCell<Option<Open>>);

struct Open {
    /// A run holds its own reference, so closing never frees what another thread is using.
    session: Arc<session::Session>,
    _memory: ReportedMemory,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Session>(ruby, native, "Session")?;
    class.define_singleton_method("new", function!(Session::new, 3))?;
    class.define_method("run", method!(Session::run, 2))?;
    class.define_method("inherited?", method!(Session::is_inherited, 0))?;
    class.define_method("close", method!(Session::close, 0))
}

impl Session {
    fn new(ruby: &Ruby, graph_def: RString, threads: i32, weight_bytes: usize) -> Result<Self> {
        context(ruby)?;
        let graph_def = strings::share(graph_def);
        let memory = ReportedMemory::new(ruby, SESSION_BYTES + weight_bytes + 2 * graph_def.len());
        let session = without_gvl(ruby, || session::Session::new(&graph_def, threads))??;
        let open = Open {
            session: Arc::new(session),
            _memory: memory,
        };
        Ok(Self(RefCell::new(Some(open))))
    }

    fn run(ruby: &Ruby, own: &Self, plan: &Plan, tensors: RArray) -> Result<RArray> {
        let session = own.session()?;
        let inputs = model_inputs(ruby, tensors)?;
        let names = &plan.inner;
        let work = || session.run(names, &inputs);
        let outputs = match &plan.quick_runs {
            Some(quick_runs) => {
                let sizes = inputs.iter().map(|input| (input.dims(), input.byte_size()));
                quick_runs.run(ruby, InputSizes::new(sizes), work)??
            }
            None => without_gvl(ruby, work)??,
        };
        Ok(ruby.ary_from_iter(outputs.into_iter().map(|handle| Tensor::wrap(ruby, handle))))
    }

    fn is_inherited(&self) -> bool {
        self.session().is_ok_and(|session| session.is_inherited())
    }

    fn close(&self) {
        self.0.take();
    }

    fn session(&self) -> Result<Arc<session::Session>> {
        match &*self.0.borrow() {
            Some(open) => Ok(Arc::clone(&open.session)),
            None => Err(closed()),
        }
    }
}
