//! `Native::LiteModel`: a .tflite file, from which runners are compiled.

use std::path::PathBuf;
use std::sync::Arc;

use magnus::{function, method, prelude::*, RArray, RModule, Ruby};
use tensorflow_core::lite::outline::Slot;
use tensorflow_core::lite::{self, model::Model};

use crate::error::Result;
use crate::vm::gvl::without_gvl;
use crate::vm::memory::ReportedMemory;

#[magnus::wrap(class = "TensorFlow::Native::LiteModel", free_immediately)]
pub struct LiteModel {
    pub inner: Arc<Model>,
    _memory: ReportedMemory,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("load_lite", function!(load_library, 1))?;
    native.define_singleton_method("lite_loaded?", function!(lite::is_loaded, 0))?;
    native.define_singleton_method("start_lite_gpu", function!(start_gpu, 0))?;

    let class = super::define_wrapper::<LiteModel>(ruby, native, "LiteModel")?;
    class.define_singleton_method("new", function!(LiteModel::new, 1))?;
    class.define_method("signatures", method!(LiteModel::signatures, 0))?;
    class.define_method("byte_size", method!(LiteModel::byte_size, 0))?;
    class.define_method("draws_at_random?", method!(LiteModel::draws_at_random, 0))?;
    class.define_method("loops?", method!(LiteModel::loops, 0))?;
    class.define_method("keeps_state?", method!(LiteModel::keeps_state, 0))?;
    class.define_method("writes_resources?", method!(LiteModel::writes_resources, 0))
}

fn load_library(path: PathBuf) -> Option<String> {
    lite::load(path.as_os_str())
}

/// Describes the GPU.
fn start_gpu(ruby: &Ruby) -> Result<&'static str> {
    Ok(without_gvl(ruby, lite::gpu::start)??)
}

impl LiteModel {
    fn new(ruby: &Ruby, path: PathBuf) -> Result<Self> {
        let file = without_gvl(ruby, || lite::read_file(&path))??;
        // With the GVL, so that no Ruby thread writes to stderr while LiteRT's first log is silenced.
        let model = Model::new(file)?;
        let memory = ReportedMemory::new(ruby, model.size());
        Ok(Self {
            inner: Arc::new(model),
            _memory: memory,
        })
    }

    /// Each is a key, inputs and outputs.
    fn signatures(ruby: &Ruby, own: &Self) -> RArray {
        let signatures = own.inner.outline().signatures.iter();
        ruby.ary_from_iter(signatures.map(|signature| {
            let inputs = describe_slots(ruby, &signature.inputs);
            let outputs = describe_slots(ruby, &signature.outputs);
            (signature.key.as_str(), inputs, outputs)
        }))
    }

    fn byte_size(&self) -> usize {
        self.inner.size()
    }

    fn draws_at_random(&self) -> bool {
        self.inner.outline().has_random_ops
    }

    fn loops(&self) -> bool {
        self.inner.outline().has_loops
    }

    fn keeps_state(&self) -> bool {
        self.inner.outline().keeps_state()
    }

    fn writes_resources(&self) -> bool {
        self.inner.outline().writes_resources
    }
}

fn describe_slots(ruby: &Ruby, slots: &[Slot]) -> RArray {
    ruby.ary_from_iter(slots.iter().map(|slot| {
        let (scale, zero_point) = slot.quantization;
        let dtype = ruby.sym_new(slot.element.dtype);
        (
            slot.key.as_str(),
            slot.name.as_str(),
            dtype,
            slot.shape.clone(),
            slot.shape_signature.clone(),
            scale,
            zero_point,
        )
    }))
}
