//! `Native::LiteModel`, and `Native::LiteRunner`, which one thread at a time may use.

use std::cell::{RefCell, RefMut};
use std::path::PathBuf;
use std::sync::Arc;

use magnus::{function, method, prelude::*, RArray, RModule, RString, Ruby};
use smallvec::SmallVec;

use super::dispatch::{eager_inputs, root};
use super::errors::closed;
use super::interop::from_bytes;
use super::runtime::context;
use super::tensor::Tensor;
use crate::error::{invalid, Error, Result};
use crate::lite::outline::Slot;
use crate::lite::runner::{self, Output};
use crate::lite::{api, model};
use crate::stack::on_large_stack;
use crate::tf::dtype::DType;
use crate::tf::host::HostTensor;
use crate::tf::shape::Dims;
use crate::vm::gvl::without_gvl;
use crate::vm::memory::Charge;
use crate::vm::pace::{extents, Pace};
use crate::vm::values::{with_bytes, Rooted};

/// Stands for its arena and threads; the packed weights are counted as the file's size.
const RUNNER_BYTES: usize = 1 << 20;

type Few<T> = SmallVec<[T; 4]>;

#[magnus::wrap(class = "TensorFlow::Native::LiteModel", free_immediately)]
struct Model {
    inner: Arc<model::Model>,
    _charge: Charge,
}

#[magnus::wrap(class = "TensorFlow::Native::LiteRunner", free_immediately)]
struct Runner {
    inner: RefCell<Option<(runner::Runner, Charge)>>,
    /// One for each signature.
    paces: Vec<Pace>,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("load_lite", function!(|path: PathBuf| api::load(path.as_os_str()), 1))?;
    native.define_singleton_method("lite_loaded?", function!(api::is_loaded, 0))?;

    let class = super::define_wrapper::<Model>(ruby, native, "LiteModel")?;
    class.define_singleton_method("new", function!(Model::new, 1))?;
    class.define_method("signatures", method!(Model::signatures, 0))?;
    class.define_method("keeps_state?", method!(|it: &Model| it.inner.outline.keeps_state(), 0))?;
    class.define_method("writes_resources?", method!(|it: &Model| it.inner.outline.writes_resources, 0))?;

    let class = super::define_wrapper::<Runner>(ruby, native, "LiteRunner")?;
    class.define_singleton_method("new", function!(Runner::new, 2))?;
    class.define_method("resize", method!(Runner::resize, 2))?;
    class.define_method("run", method!(Runner::run, 2))?;
    class.define_method("reset_state_tensors", method!(|it: &Runner| it.open()?.reset_state_tensors(), 0))?;
    class.define_method("inherited?", method!(|it: &Runner| it.open().is_ok_and(|open| open.is_inherited()), 0))?;
    class.define_method("close", method!(Runner::close, 0))
}

impl Model {
    fn new(ruby: &Ruby, bytes: RString) -> Result<Self> {
        if !api::is_loaded() {
            return Err(Error::Library("LiteRT is not loaded".into()));
        }
        let inner = Arc::new(with_bytes(bytes, |bytes| on_large_stack(|| model::Model::new(bytes)))?);
        Ok(Self { _charge: Charge::new(ruby, inner.size()), inner })
    }

    /// Each is a key, inputs and outputs.
    fn signatures(ruby: &Ruby, own: &Self) -> RArray {
        let slot = |slot: &Slot| {
            let (dtype, (scale, zero_point)) = (ruby.sym_new(slot.element.dtype), slot.quantization);
            let (shape, shape_signature) = (slot.shape.clone(), slot.shape_signature.clone());
            (slot.key.clone(), slot.name.clone(), dtype, shape, shape_signature, scale, zero_point)
        };
        let slots = |slots: &[Slot]| ruby.ary_from_iter(slots.iter().map(slot));
        let signatures = own.inner.outline.signatures.iter();
        ruby.ary_from_iter(signatures.map(|it| (it.key.clone(), slots(&it.inputs), slots(&it.outputs))))
    }
}

impl Runner {
    fn new(ruby: &Ruby, model: &Model, threads: i32) -> Result<Self> {
        let runner = without_gvl(ruby, || on_large_stack(|| runner::Runner::new(&model.inner, threads)))??;
        let charge = Charge::new(ruby, RUNNER_BYTES + model.inner.size());
        let paces = model.inner.outline.signatures.iter().map(|_| Pace::default()).collect();
        Ok(Self { inner: RefCell::new(Some((runner, charge))), paces })
    }

    fn open(&self) -> Result<RefMut<'_, runner::Runner>> {
        let inner = self.inner.try_borrow_mut().map_err(|_| invalid!("another thread is using this interpreter"))?;
        RefMut::filter_map(inner, |inner| inner.as_mut().map(|open| &mut open.0)).map_err(|_| closed())
    }

    /// One that is running is left to the garbage collector.
    fn close(&self) {
        if let Ok(mut inner) = self.inner.try_borrow_mut() {
            *inner = None;
        }
    }

    /// Returns the outputs' shapes.
    fn resize(ruby: &Ruby, own: &Self, signature: usize, shapes: Vec<Vec<i64>>) -> Result<Vec<Vec<i32>>> {
        let mut runner = own.open()?;
        without_gvl(ruby, || on_large_stack(|| runner.resize(signature, shapes.iter().map(Vec::as_slice))))??;
        runner.output_shapes(signature)
    }

    fn run(ruby: &Ruby, own: &Self, signature: usize, tensors: RArray) -> Result<RArray> {
        context(ruby)?;
        let mut inputs = Rooted::new(ruby);
        root(ruby, tensors, &mut inputs)?;
        let hosts = eager_inputs(&inputs)?.iter().map(|handle| handle.to_host()).collect::<Result<Few<_>>>()?;
        let views: Few<_> = hosts.iter().map(|host| (host.dims(), host.bytes())).collect();

        let mut runner = own.open()?;
        let pace = own.paces.get(signature).filter(|_| runner.cost_follows_shapes());
        let work = || on_large_stack(|| runner.run(signature, &views)?.iter().map(to_host).collect());
        let outputs: Few<HostTensor> = match pace {
            Some(pace) => pace.run(ruby, extents(views.iter().map(|(dims, bytes)| (*dims, bytes.len()))), work),
            None => without_gvl(ruby, work),
        }??;
        ruby.ary_try_from_iter(outputs.iter().map(|host| Tensor::from_host(ruby, host)))
    }
}

fn to_host(output: &Output) -> Result<HostTensor> {
    let dtype = DType::from_name(output.element.dtype).expect("each element has a dtype's name");
    from_bytes(&output.bytes, dtype, &Dims::from_iter(output.dims.iter().map(|&dim| i64::from(dim))))
}
