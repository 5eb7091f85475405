//! A .tflite file that is ready to compile, which any number of runners may share.

use std::ffi::CString;
use std::sync::{Arc, Mutex, MutexGuard};

use super::accelerators;
use super::access::Access;
use super::api::{api, check, fetch_raw, Owned, Raw, Setting, CPU, GPU, INVALID_FLATBUFFER};
use super::first_log;
use super::flatbuffer::{damaged, Table};
use super::gpu::{self, Precision, Setup, Task};
use super::image::Image;
use super::outline::Outline;
use super::products::{Packed, Products};
use super::run::Gate;
use crate::error::{Code, Error, Result};
use crate::locking::lock;
use crate::stack::on_large_stack;

const BUFFERED_ERRORS: &str = "error_reporter_mode = 2\n";
const BUILT_IN_KERNELS: &str = "num_threads = 1\nkernel_mode = \"builtin\"\n";
/// Without it, a run that takes over 20 seconds fails.
const WAIT_FOR_THE_GPU: &str = "wait_type = 1\n";

/// Each count includes the caller's thread.
#[derive(Clone, Copy)]
pub struct Threads {
    pub for_litert: i32,
    /// For the dense layers that our own kernels take.
    pub for_products: i32,
}

impl From<i32> for Threads {
    fn from(count: i32) -> Self {
        Self {
            for_litert: count,
            for_products: count,
        }
    }
}

pub struct Model {
    /// LiteRT does not promise that two threads may compile from them at once.
    handles: Mutex<Handles>,
    size: usize,
    pub(super) outline: Arc<Outline>,
    packed: Arc<Packed>,
}

/// Fields drop in this order, each before what it points into.
struct Handles {
    model: Owned,
    environment: Owned,
    image: Image,
}

/// Fields drop in this order, each before what it points into.
pub(super) struct Compiled {
    pub interpreter: Owned,
    _options: Owned,
    pub access: Access,
    pub gate: Arc<Gate>,
    _model: Arc<Model>,
}

impl Model {
    pub fn new(file: Vec<u8>) -> Result<Self> {
        if !super::is_loaded() {
            return Err(Error::Library("LiteRT is not loaded".into()));
        }
        on_large_stack(|| Self::load(file))
    }

    fn load(file: Vec<u8>) -> Result<Self> {
        let outline = Outline::read(Table::root(&file)?)?;
        let is_tensorflows = |op: &String| op.starts_with("Flex");
        if outline.custom_ops.iter().any(is_tensorflows) {
            let message = format!(
                "LiteRT lacks TensorFlow's ops, and this model needs {}",
                custom_ops(&outline)
            );
            return Err(Error::Status(
                Code::Unimplemented,
                message + "; load its SavedModel instead",
            ));
        }
        let mut image = Image::new(file, &outline)?;
        let environment = environment()?;
        // SAFETY: it is a new environment.
        unsafe {
            accelerators::register_cpu(environment.raw())?;
            verify(&environment, image.bytes())?;
        }
        // LiteRT reads the bytes twice. Now it makes a graph for NPU compilers, which refuses state
        // tensors and more, so we show it an empty model. Each compilation then builds the
        // interpreter from the bytes alone, and that one takes whatever Python's does.
        // SAFETY: the image outlives the model, and the trial compilation is dropped at once.
        let model = image.with_empty_root(|bytes, length| unsafe {
            let create =
                |out| (api().LiteRtCreateModelFromBuffer)(environment.raw(), bytes, length, out);
            let model = Owned::new(api().LiteRtDestroyModel, create)?;
            let trial = || compile(environment.raw(), &model, &options(1, None)?).map(drop);
            first_log::silence(trial)?;
            Ok::<_, Error>(model)
        })?;
        Ok(Self {
            size: image.bytes().len(),
            handles: Mutex::new(Handles {
                model,
                environment,
                image,
            }),
            outline: Arc::new(outline),
            packed: Arc::default(),
        })
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub(super) fn compile(self: &Arc<Self>, threads: Threads) -> Result<Compiled> {
        let products = Products::new(&self.packed, threads.for_products.max(1) as usize);
        self.compile_for_cpu(options(threads.for_litert, None)?, products)
    }

    /// Without the fast kernels.
    pub(super) fn compile_built_in(self: &Arc<Self>) -> Result<Compiled> {
        self.compile_for_cpu(options_with(BUILT_IN_KERNELS.into(), None)?, None)
    }

    fn compile_for_cpu(
        self: &Arc<Self>,
        options: Owned,
        products: Option<Products>,
    ) -> Result<Compiled> {
        let access = Access::new(Arc::clone(&self.outline), None, products);
        self.compile_with(access, options, |options| {
            let handles = self.handles();
            // SAFETY: each is of its kind, and `Compiled` keeps all three until its interpreter is
            // gone.
            unsafe { compile(handles.environment.raw(), &handles.model, options) }
        })
    }

    /// The CPU must have accepted the task's signature and shapes.
    pub(super) fn compile_for_gpu(self: &Arc<Self>, threads: i32, task: Task) -> Result<Compiled> {
        let (signature, precision) = (task.signature, task.precision);
        let access = Access::new(Arc::clone(&self.outline), Some(Setup::new(task)), None);
        gpu::exclusively(|environment| {
            self.compile_with(access, options(threads, Some(precision))?, |options| {
                let Handles { model, image, .. } = &mut *self.handles();
                // SAFETY: as for the CPU; the GPU's environment is never destroyed.
                image.with_only_signature(signature, || unsafe {
                    compile(environment, model, options)
                })
            })
        })
    }

    fn handles(&self) -> MutexGuard<'_, Handles> {
        lock(&self.handles)
    }

    fn compile_with(
        self: &Arc<Self>,
        mut access: Access,
        options: Owned,
        compile: impl FnOnce(&Owned) -> Result<Owned>,
    ) -> Result<Compiled> {
        // SAFETY: these options serve this compilation alone, and `Compiled` drops its interpreter
        // before `access`.
        unsafe { access.add_to(options.raw())? };
        let interpreter = compile(&options).map_err(|error| {
            if let Some(gpu) = access.gpu() {
                return gpu.explain_failure();
            }
            if self.outline.custom_ops.is_empty() {
                return error.within("the model does not compile");
            }
            let needed = custom_ops(&self.outline);
            error.within(format!("the model, which needs {needed}, does not compile"))
        })?;
        Ok(Compiled {
            // SAFETY: `Compiled` drops its interpreter before its gate.
            gate: unsafe { Gate::install(interpreter.raw())? },
            interpreter,
            _options: options,
            access,
            _model: Arc::clone(self),
        })
    }
}

fn custom_ops(outline: &Outline) -> String {
    Vec::from_iter(outline.custom_ops.iter().map(String::as_str)).join(", ")
}

/// It has no accelerators yet.
pub(super) fn environment() -> Result<Owned> {
    let settings = [Setting::SILENT, Setting::NO_ACCELERATORS];
    // SAFETY: the settings outlive the call.
    unsafe {
        let create =
            |out| (api().LiteRtCreateEnvironment)(settings.len() as i32, settings.as_ptr(), out);
        Owned::new(api().LiteRtDestroyEnvironment, create)
    }
}

/// # Safety
/// The handles must be of these kinds. The result points into all three, and must be dropped first.
pub(super) unsafe fn compile(environment: Raw, model: &Owned, options: &Owned) -> Result<Owned> {
    let create =
        |out| (api().LiteRtCreateCompiledModel)(environment, model.raw(), options.raw(), out);
    Owned::new(api().LiteRtDestroyCompiledModel, create)
}

/// Has LiteRT check that each link in the file stays inside it. Its other objections are those of
/// the graph for NPUs, and are ignored.
///
/// # Safety
/// `environment` must be one.
unsafe fn verify(environment: &Owned, file: &[u8]) -> Result<()> {
    let mut model = std::ptr::null_mut();
    let status = (api().LiteRtCreateModelFromBuffer)(
        environment.raw(),
        file.as_ptr(),
        file.len(),
        &mut model,
    );
    if !model.is_null() {
        (api().LiteRtDestroyModel)(model);
    }
    if status == INVALID_FLATBUFFER {
        return Err(damaged());
    }
    Ok(())
}

/// With a precision, they are for the GPU, and the CPU takes the ops that it lacks.
pub(super) fn options(threads: i32, precision: Option<Precision>) -> Result<Owned> {
    options_with(format!("num_threads = {threads}\n"), precision)
}

fn options_with(for_the_cpu: String, precision: Option<Precision>) -> Result<Owned> {
    let api = api();
    let mut hardware = CPU;
    let mut texts = vec![
        (c"xnnpack", for_the_cpu),
        (c"runtime_options_string", BUFFERED_ERRORS.into()),
    ];
    if let Some(precision) = precision {
        hardware |= GPU;
        let settings = format!("precision = {}\n{WAIT_FOR_THE_GPU}", precision as i32);
        texts.push((c"gpu_options", settings));
    }
    // SAFETY: the options own each text, and free it with the function given.
    unsafe {
        let options = Owned::new(api.LiteRtDestroyOptions, |out| {
            (api.LiteRtCreateOptions)(out)
        })?;
        check((api.LiteRtSetOptionsHardwareAccelerators)(
            options.raw(),
            hardware,
        ))?;
        for (name, settings) in texts {
            let payload = libc::strdup(CString::new(settings).unwrap_or_default().as_ptr()).cast();
            let opaque = fetch_raw(|out| {
                (api.LiteRtCreateOpaqueOptions)(name.as_ptr(), payload, libc::free, out)
            })?;
            check((api.LiteRtAddOpaqueOptions)(options.raw(), opaque))?;
        }
        Ok(options)
    }
}
