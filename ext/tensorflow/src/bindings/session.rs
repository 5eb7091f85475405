//! `Native::Session`, and `Native::Plan`: the names that one kind of run feeds, fetches and triggers.

use std::cell::RefCell;
use std::ffi::CString;
use std::sync::Arc;

use magnus::{function, method, prelude::*, RArray, RModule, RString, Ruby};
use prost::Message;

use super::dispatch::{eager_inputs, root};
use super::errors::closed;
use super::runtime::context;
use super::tensor::Tensor;
use crate::error::{invalid, Result};
use crate::tf::graph_cost::GraphDef;
use crate::tf::session;
use crate::vm::gvl::without_gvl;
use crate::vm::memory::Charge;
use crate::vm::pace::{extents, Pace};
use crate::vm::values::{with_bytes, Rooted};

/// Stands for its threads and caches, so that the garbage collector finds abandoned sessions in time.
const SESSION_BYTES: usize = 2 << 20;

/// A run holds its own reference, so closing never frees what another thread is using.
#[magnus::wrap(class = "TensorFlow::Native::Session", free_immediately)]
struct Session(RefCell<Option<(Arc<session::Session>, Charge)>>);

#[magnus::wrap(class = "TensorFlow::Native::Plan", free_immediately)]
struct Plan {
    inner: session::Plan,
    /// `None` unless the time of a run is known to follow the shapes of its inputs.
    pace: Option<Pace>,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Plan>(ruby, native, "Plan")?;
    class.define_singleton_method("new", function!(Plan::new, 3))?;
    class.define_singleton_method("for_signatures", function!(Plan::for_signatures, 2))?;

    let class = super::define_wrapper::<Session>(ruby, native, "Session")?;
    class.define_singleton_method("new", function!(Session::new, 3))?;
    class.define_method("run", method!(Session::run, 2))?;
    class.define_method("inherited?", method!(|it: &Session| it.open().is_ok_and(|open| open.is_inherited()), 0))?;
    class.define_method("close", method!(|it: &Session| drop(it.0.take()), 0))
}

impl Plan {
    fn new(feeds: Vec<String>, fetches: Vec<String>, targets: Vec<String>) -> Result<Self> {
        let c_names = |names: Vec<String>| -> Result<Vec<_>> {
            names.into_iter().map(|name| CString::new(name).map_err(|_| invalid!("a name holds a NUL byte"))).collect()
        };
        let inner = session::Plan { feeds: c_names(feeds)?, fetches: c_names(fetches)?, targets: c_names(targets)? };
        Ok(Self { inner, pace: None })
    }

    /// One for each pair of feeds and fetches. What is wrong with a damaged graph is left to the session to say.
    fn for_signatures(ruby: &Ruby, graph_def: RString, signatures: Vec<(Vec<String>, Vec<String>)>) -> Result<RArray> {
        let graph = with_bytes(graph_def, |bytes| GraphDef::decode(bytes).ok());
        ruby.ary_try_from_iter(signatures.into_iter().map(|(feeds, fetches)| {
            let steady = graph.as_ref().is_some_and(|graph| graph.cost_follows_shapes(&feeds, &fetches));
            Ok(Self { pace: steady.then(Pace::default), ..Self::new(feeds, fetches, vec![])? })
        }))
    }
}

impl Session {
    fn new(ruby: &Ruby, graph_def: RString, threads: i32, weight_bytes: usize) -> Result<Self> {
        context(ruby)?;
        let bytes = with_bytes(graph_def, <[u8]>::to_vec);
        let charge = Charge::new(ruby, SESSION_BYTES + weight_bytes + 2 * bytes.len());
        let session = without_gvl(ruby, || session::Session::new(bytes, threads))??;
        Ok(Self(RefCell::new(Some((Arc::new(session), charge)))))
    }

    fn open(&self) -> Result<Arc<session::Session>> {
        self.0.borrow().as_ref().map(|(session, _)| Arc::clone(session)).ok_or_else(closed)
    }

    fn run(ruby: &Ruby, own: &Self, plan: &Plan, tensors: RArray) -> Result<RArray> {
        let mut inputs = Rooted::new(ruby);
        root(ruby, tensors, &mut inputs)?;
        let (session, handles) = (own.open()?, eager_inputs(&inputs)?);
        let work = || session.run(&plan.inner, &handles);
        let outputs = match &plan.pace {
            Some(pace) => pace.run(ruby, extents(handles.iter().map(|it| (it.dims(), it.byte_size()))), work),
            None => without_gvl(ruby, work),
        }??;
        Ok(ruby.ary_from_iter(outputs.into_iter().map(|handle| Tensor::wrap(ruby, handle))))
    }
}
