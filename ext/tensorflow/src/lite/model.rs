//! A .tflite file that is ready to compile, which any number of runners may share.

use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError};

use tensorflow::Code;

use super::access::{self, Access};
use super::api::{api, check, fetch_raw, Owned, Setting, CPU, INVALID_FLATBUFFER};
use super::first_log;
use super::flatbuffer::{damaged, Table};
use super::outline::Outline;
use super::rewrite::Image;
use crate::error::{Error, Result};

const BUFFERED_ERRORS: &str = "error_reporter_mode = 2\n";

/// Fields drop in this order, each before what it points into.
pub struct Model {
    /// The model and its environment. LiteRT does not promise that two threads may compile from them at once.
    handles: Mutex<(Owned, Owned)>,
    image: Image,
    pub outline: Arc<Outline>,
}

/// Fields drop in this order, each before what it points into.
pub(super) struct Compiled {
    pub raw: Owned,
    _options: Owned,
    pub access: Access,
    _model: Arc<Model>,
}

impl Model {
    pub fn new(file: &[u8]) -> Result<Self> {
        let outline = Outline::read(Table::root(file)?)?;
        if outline.custom_ops.iter().any(|name| name.starts_with("Flex")) {
            let message = format!("LiteRT lacks TensorFlow's ops, and this model needs {}", custom_ops(&outline));
            return Err(Error::Status(Code::Unimplemented, message + "; load its SavedModel instead"));
        }
        let mut image = Image::new(file, &outline)?;
        let environment = environment()?;
        verify(&environment, image.bytes())?;
        // LiteRT reads the bytes twice. Now it makes a graph for NPU compilers, which refuses state tensors and more.
        // Each compilation then builds the interpreter from the bytes alone, and that one takes whatever Python's does.
        let raw = image.posing_as_empty(|bytes, length| {
            // SAFETY: the image outlives the model, and the environment is live.
            let raw = unsafe {
                let create = |out| (api().LiteRtCreateModelFromBuffer)(environment.0, bytes, length, out);
                Owned::new(api().LiteRtDestroyModel, create)?
            };
            first_log::swallow(|| compile(&environment, &raw, &options(1)?).map(drop))?;
            Ok::<_, Error>(raw)
        })?;
        // SAFETY: from here on, only `Self::compile` uses the environment.
        unsafe { access::register(environment.0)? };
        Ok(Self { handles: Mutex::new((raw, environment)), image, outline: Arc::new(outline) })
    }

    pub fn size(&self) -> usize {
        self.image.bytes().len()
    }

    pub(super) fn compile(self: &Arc<Self>, threads: i32) -> Result<Compiled> {
        let mut access = Access::new(Arc::clone(&self.outline));
        let options = options(threads)?;
        // SAFETY: these options serve this compilation alone.
        unsafe { access.add_to(options.0)? };
        let (model, environment) = &*self.handles.lock().unwrap_or_else(PoisonError::into_inner);
        let raw = compile(environment, model, &options).map_err(|error| match self.outline.custom_ops.is_empty() {
            true => error.within("the model does not compile"),
            false => error.within(format!("the model, which needs {}, does not compile", custom_ops(&self.outline))),
        })?;
        Ok(Compiled { raw, _options: options, access, _model: Arc::clone(self) })
    }
}

fn custom_ops(outline: &Outline) -> String {
    Vec::from_iter(outline.custom_ops.iter().map(String::as_str)).join(", ")
}

fn environment() -> Result<Owned> {
    let settings = [Setting::SILENT, Setting::ONLY_THE_CPU];
    // SAFETY: the settings outlive the call.
    unsafe {
        let create = |out| (api().LiteRtCreateEnvironment)(settings.len() as i32, settings.as_ptr(), out);
        Owned::new(api().LiteRtDestroyEnvironment, create)
    }
}

/// The result points into all three, and must be dropped before them.
fn compile(environment: &Owned, model: &Owned, options: &Owned) -> Result<Owned> {
    // SAFETY: each caller passes live handles of these kinds.
    unsafe {
        let create = |out| (api().LiteRtCreateCompiledModel)(environment.0, model.0, options.0, out);
        Owned::new(api().LiteRtDestroyCompiledModel, create)
    }
}

/// Has LiteRT check that each link in the file stays inside it. Its other objections are those of the graph for NPUs.
fn verify(environment: &Owned, file: &[u8]) -> Result<()> {
    let mut model = std::ptr::null_mut();
    // SAFETY: the model is destroyed while the bytes are still borrowed.
    let status = unsafe {
        let status = (api().LiteRtCreateModelFromBuffer)(environment.0, file.as_ptr(), file.len(), &mut model);
        if !model.is_null() {
            (api().LiteRtDestroyModel)(model);
        }
        status
    };
    (status != INVALID_FLATBUFFER).then_some(()).ok_or_else(damaged)
}

fn options(threads: i32) -> Result<Owned> {
    let api = api();
    // SAFETY: the options own each text, and free it with the function given.
    unsafe {
        let options = Owned::new(api.LiteRtDestroyOptions, |out| (api.LiteRtCreateOptions)(out))?;
        check((api.LiteRtSetOptionsHardwareAccelerators)(options.0, CPU))?;
        let threads = format!("num_threads = {threads}\n");
        for (name, settings) in [(c"xnnpack", &*threads), (c"runtime_options_string", BUFFERED_ERRORS)] {
            let payload = libc::strdup(CString::new(settings).unwrap_or_default().as_ptr()).cast();
            let opaque = fetch_raw(|out| (api.LiteRtCreateOpaqueOptions)(name.as_ptr(), payload, libc::free, out))?;
            check((api.LiteRtAddOpaqueOptions)(options.0, opaque))?;
        }
        Ok(options)
    }
}
