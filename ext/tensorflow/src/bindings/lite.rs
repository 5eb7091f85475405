//! `Native::LiteFile`, and `Native::LiteRunner`, which one thread at a time may use.

use std::cell::{RefCell, RefMut};
use std::path::PathBuf;

use magnus::{function, method, prelude::*, RArray, RClass, RModule, RString, Ruby, Value};

use super::dispatch::{eager_inputs, root};
use super::errors::closed;
use super::from_ruby::overwrite;
use super::interop::from_bytes;
use super::runtime::context;
use super::small::Small;
use super::tensor::Tensor;
use crate::error::{invalid, Error, Result};
use crate::lite::model::{File, Signature, Slot};
use crate::lite::runner::{self, wide};
use crate::lite::{api, greeting};
use crate::stack::on_large_stack;
use crate::tf::dtype::DType;
use crate::tf::host::HostTensor;
use crate::vm::gvl::without_gvl;
use crate::vm::memory::Charge;
use crate::vm::pace::Pace;
use crate::vm::values::{item, new_hash, with_bytes, Rooted};

/// Stands for its arena and threads; the packed weights are counted as the file's size.
const RUNNER_BYTES: usize = 1 << 20;

#[magnus::wrap(class = "TensorFlow::Native::LiteFile", free_immediately)]
struct LiteFile {
    file: File,
    _charge: Charge,
}

#[magnus::wrap(class = "TensorFlow::Native::LiteRunner", free_immediately)]
struct Runner {
    inner: RefCell<Option<(runner::Runner, Charge)>>,
    routes: Vec<Route>,
}

/// What a call to one signature needs at hand.
struct Route {
    inputs: Vec<DType>,
    outputs: Vec<DType>,
    pace: Pace,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("load_lite", function!(|path: PathBuf| api::load(path.as_os_str()), 1))?;
    native.define_singleton_method("lite_loaded?", function!(api::is_loaded, 0))?;
    super::define_wrapper::<LiteFile>(ruby, native, "LiteFile")?
        .define_singleton_method("new", function!(LiteFile::new, 1))?;
    let class = super::define_wrapper::<Runner>(ruby, native, "LiteRunner")?;
    class.define_singleton_method("new", function!(Runner::new, 2))?;
    class.define_method("signatures", method!(Runner::signatures, 0))?;
    class.define_method("resize", method!(Runner::resize, 2))?;
    class.define_method("run", method!(Runner::run, 2))?;
    class.define_method("repeat", method!(Runner::repeat, 4))?;
    class.define_method("inherited?", method!(|it: &Runner| it.open().is_ok_and(|open| open.is_inherited()), 0))?;
    class.define_method(
        "close",
        method!(|it: &Runner| it.inner.try_borrow_mut().map(|mut inner| *inner = None).is_ok(), 0),
    )
}

impl LiteFile {
    fn new(ruby: &Ruby, bytes: RString) -> Result<Self> {
        let file = with_bytes(bytes, File::new)?;
        Ok(Self { _charge: Charge::new(ruby, file.size()), file })
    }
}

impl Runner {
    fn new(ruby: &Ruby, source: &LiteFile, threads: i32) -> Result<Self> {
        if !api::is_loaded() {
            return Err(Error::Library("LiteRT is not loaded".into()));
        }
        let (file, size) = (source.file.clone(), source.file.size());
        let compile = || on_large_stack(|| runner::Runner::new(file, threads));
        let runner = if greeting::is_pending() { compile() } else { without_gvl(ruby, compile)? }?;
        let dtypes = |slots: &[Slot]| slots.iter().flat_map(|slot| DType::from_name(slot.dtype)).collect();
        let route =
            |it: &Signature| Route { inputs: dtypes(&it.inputs), outputs: dtypes(&it.outputs), pace: Pace::default() };
        let routes = runner.signatures.iter().map(route).collect();
        Ok(Self { inner: RefCell::new(Some((runner, Charge::new(ruby, RUNNER_BYTES + size)))), routes })
    }

    fn open(&self) -> Result<RefMut<'_, runner::Runner>> {
        let inner = self.inner.try_borrow_mut().map_err(|_| invalid!("another thread is using this interpreter"))?;
        RefMut::filter_map(inner, |inner| inner.as_mut().map(|open| &mut open.0)).map_err(|_| closed())
    }

    /// Each is a key, inputs and outputs.
    fn signatures(ruby: &Ruby, own: &Self) -> Result<RArray> {
        let slot = |slot: &Slot| {
            let (shape, numbers) = (slot.declared.layout.dims().to_vec(), slot.quantization);
            (slot.key.clone(), slot.name.clone(), ruby.sym_new(slot.dtype), shape, numbers.scale, numbers.zero_point)
        };
        let slots = |slots: &[Slot]| ruby.ary_from_iter(slots.iter().map(slot));
        let runner = own.open()?;
        Ok(ruby
            .ary_from_iter(runner.signatures.iter().map(|it| (it.key.clone(), slots(&it.inputs), slots(&it.outputs)))))
    }

    fn resize(ruby: &Ruby, own: &Self, signature: usize, shapes: Vec<Vec<i64>>) -> Result<Vec<Vec<Vec<i32>>>> {
        let (mut runner, shapes) = (own.open()?, Vec::from_iter(shapes.iter().map(Vec::as_slice)));
        let sides = without_gvl(ruby, || on_large_stack(|| runner.resize(signature, &shapes)))??;
        Ok(sides.iter().map(|layouts| layouts.iter().map(|layout| layout.dims().to_vec()).collect()).collect())
    }

    fn run(ruby: &Ruby, own: &Self, signature: usize, tensors: RArray) -> Result<RArray> {
        context(ruby)?;
        let mut inputs = Rooted::new(ruby);
        root(ruby, tensors, &mut inputs)?;
        let hosts = eager_inputs(&inputs)?.iter().map(|handle| handle.to_host()).collect::<Result<Vec<_>>>()?;
        let views: Vec<_> = hosts.iter().map(|host| (host.dims(), host.bytes())).collect();
        let (route, mut runner) = (own.route(signature)?, own.open()?);
        let outputs = route.pace.run(ruby, hosts.iter().map(HostTensor::byte_size).sum(), || {
            on_large_stack(|| runner.load(signature, &views).and_then(|()| runner.run(signature)))?;
            let copy = |((dims, bytes), dtype)| from_bytes(bytes, dtype, &wide(dims));
            runner
                .outputs(signature)
                .zip(&route.outputs)
                .map(|(view, &dtype)| copy((view?, dtype)))
                .collect::<Result<Vec<_>>>()
        })??;
        ruby.ary_try_from_iter(outputs.iter().map(|host| Tensor::from_host(ruby, host)))
    }

    /// A short cut for a quick model and plain values of its last run's shapes, and nil for anything else.
    /// `given` is the only input's value, or an Array with each one's. It returns a `class` keyed by `names`.
    /// No other thread runs meanwhile, so the runner may stay in its pool.
    fn repeat(
        ruby: &Ruby,
        own: &Self,
        signature: usize,
        given: Value,
        names: RArray,
        class: RClass,
    ) -> Result<Option<Value>> {
        let route = own.route(signature)?;
        let Some(mut runner) = own.open().ok().filter(|runner| !runner.is_inherited()) else { return Ok(None) };
        let Some(bytes) = route.overwrite(runner.loaded(signature), given) else { return Ok(None) };
        // A failed run leaves the runner unusable.
        let run = || runner.run(signature).inspect_err(|_| drop(runner.recompile(signature)));
        route.pace.run(ruby, bytes, || on_large_stack(run))??;
        let mut outputs = Rooted::new(ruby);
        for (view, &dtype) in runner.outputs(signature).zip(&route.outputs) {
            let (dims, bytes) = view?;
            let tensor = match Small::new(bytes, dtype, dims) {
                Some(small) => Tensor::from_small(ruby, small),
                None => Tensor::from_host(ruby, &from_bytes(bytes, dtype, &wide(dims))?)?,
            };
            outputs.push(ruby, tensor)?;
        }
        drop(runner);
        Ok(Some(new_hash(class, names, &outputs)))
    }

    fn route(&self, signature: usize) -> Result<&Route> {
        self.routes.get(signature).ok_or_else(|| invalid!("there is no signature {signature}"))
    }
}

impl Route {
    /// Returns how many bytes that was, if all values fit and a run on that many is known to be quick.
    fn overwrite<'a>(
        &self,
        buffers: impl ExactSizeIterator<Item = (&'a [i32], &'a mut [u8])>,
        given: Value,
    ) -> Option<usize> {
        let (room, mut bytes) = (self.pace.quick_up_to().filter(|_| buffers.len() > 0)?, 0);
        for (index, ((dims, buffer), &dtype)) in buffers.zip(&self.inputs).enumerate() {
            bytes += buffer.len();
            let value = if self.inputs.len() == 1 { given } else { item(RArray::from_value(given)?, index)? };
            (bytes <= room && overwrite(buffer, dtype, value, &wide(dims))).then_some(())?;
        }
        Some(bytes)
    }
}
