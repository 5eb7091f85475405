//! A compiled model with its buffers. Callers see only copies, so no resize or close can leave them a stale pointer.

use std::ffi::{CStr, CString};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use smallvec::SmallVec;
use tensorflow::Code;

use super::api::{api, check, fetch, fetch_raw, Layout, Owned, Raw, MAX_RANK};
use super::buffer::{byte_size, Buffer};
use super::greeting;
use super::model::{File, Model, Signature, Slot};
use crate::error::{invalid, Error, Result};
use crate::lineage::generation;

const CPU: i32 = 1;
/// LiteRT does not check an output's rank against the room in a layout.
const SPARE_LAYOUTS: usize = 8;
const BUFFERED_ERRORS: &str = "error_reporter_mode = 2\n";

pub struct Runner {
    /// Leaked in a forked child, where its thread pool is gone.
    compiled: ManuallyDrop<(Owned, Owned)>,
    generation: u32,
    /// Inputs and outputs, for each signature.
    buffers: Vec<[Vec<Buffer>; 2]>,
    /// Of the outputs of the signature last run or resized, and some spare ones.
    layouts: Vec<Layout>,
    /// The signature whose input buffers LiteRT has from the last run, if nothing has changed since.
    bound: Option<usize>,
    pub signatures: Vec<Signature>,
    model: Model,
    threads: i32,
}

type Few<T> = SmallVec<[T; 4]>;

/// A tensor's dims and bytes.
pub type View<'a> = (&'a [i64], &'a [u8]);

impl Runner {
    pub fn new(file: File, threads: i32) -> Result<Self> {
        let model = Model::parse(file)?;
        let (signatures, custom_ops) = (model.signatures()?, Vec::from_iter(model.custom_ops()?));
        if custom_ops.iter().any(|name| name.starts_with("Flex")) {
            let message = format!("LiteRT lacks TensorFlow's ops, and this model needs {}", custom_ops.join(", "));
            return Err(Error::Status(Code::Unimplemented, message + "; load its SavedModel instead"));
        }
        let compiled = greeting::without(|| compile(&model, threads)).map_err(|error| match custom_ops.is_empty() {
            true => error.within("the model does not compile"),
            false => error.within(format!("the model, which needs {}, does not compile", custom_ops.join(", "))),
        })?;
        let (compiled, buffers) = (ManuallyDrop::new(compiled), signatures.iter().map(|_| <_>::default()).collect());
        Ok(Self {
            compiled,
            generation: generation(),
            buffers,
            layouts: Vec::new(),
            bound: None,
            signatures,
            model,
            threads,
        })
    }

    /// Gives the inputs these shapes where there are any, and returns the inputs' and the outputs' shapes.
    pub fn resize(&mut self, signature: usize, shapes: &[&[i64]]) -> Result<[Vec<Layout>; 2]> {
        self.check_use(signature)?;
        self.bound = None;
        for (index, shape) in shapes.iter().enumerate() {
            let dims: Vec<_> = shape.iter().map_while(|&dim| i32::try_from(dim).ok().filter(|&dim| dim > 0)).collect();
            if dims.len() != shape.len() || dims.len() > MAX_RANK {
                return Err(invalid!("a Lite tensor has up to {MAX_RANK} dimensions, each at least 1; got {shape:?}"));
            }
            if self.input_layout(signature, index)?.dims() != dims {
                let resize = api().LiteRtCompiledModelResizeInputTensorNonStrict;
                self.buffers[signature][0].clear();
                // SAFETY: LiteRT checks the indices and copies the dims.
                self.explain(unsafe { resize(self.raw(), signature, index, dims.as_ptr(), dims.len()) })?;
            }
        }
        let inputs = (0..self.signatures[signature].inputs.len()).map(|index| self.input_layout(signature, index));
        let inputs = inputs.collect::<Result<_>>()?;
        Ok([inputs, self.update_layouts(signature)?.to_vec()])
    }

    /// Copies the inputs in, first resizing the model to them if need be.
    pub fn load(&mut self, signature: usize, inputs: &[View]) -> Result<()> {
        self.check_use(signature)?;
        let fits = |(buffer, (dims, _)): (&Buffer, &View)| *wide(buffer.layout.dims()) == **dims;
        let held = &self.buffers[signature][0];
        if held.is_empty() || !held.iter().zip(inputs).all(fits) {
            let layouts = self.resize(signature, &Vec::from_iter(inputs.iter().map(|view| view.0)))?;
            let slots = &self.signatures[signature];
            self.buffers[signature] = [allocate(&slots.inputs, &layouts[0])?, allocate(&slots.outputs, &layouts[1])?];
        }
        let held = &mut self.buffers[signature][0];
        if !held.iter().map(|buffer| buffer.bytes.as_ref().len()).eq(inputs.iter().map(|(_, bytes)| bytes.len())) {
            return Err(invalid!("the inputs do not match the model's"));
        }
        held.iter_mut().zip(inputs).for_each(|(buffer, (_, bytes))| buffer.bytes.as_mut().copy_from_slice(bytes));
        Ok(())
    }

    /// The inputs that were last loaded, to overwrite.
    pub fn loaded(&mut self, signature: usize) -> impl ExactSizeIterator<Item = (&[i32], &mut [u8])> {
        self.buffers[signature][0].iter_mut().map(|buffer| (buffer.layout.dims(), buffer.bytes.as_mut()))
    }

    /// The dims and bytes of each output. Only a run of that signature may come just before.
    pub fn outputs(&self, signature: usize) -> impl Iterator<Item = Result<(&[i32], &[u8])>> {
        let outputs = self.signatures[signature].outputs.iter().zip(&self.buffers[signature][1]).zip(&self.layouts);
        outputs.map(|((slot, buffer), layout)| Ok((layout.dims(), &buffer.bytes.as_ref()[..byte_size(slot, layout)?])))
    }

    pub fn is_inherited(&self) -> bool {
        self.generation != generation()
    }

    /// An output whose shape depends on the values may outgrow its buffer; then the model runs again with a larger one.
    pub fn run(&mut self, signature: usize) -> Result<()> {
        self.check_use(signature)?;
        for _ in 0..self.signatures[signature].outputs.len() + 2 {
            self.buffers[signature][1].iter_mut().for_each(Buffer::mark);
            // LiteRT keeps an input's binding where it is given null, which saves a tenth of a tiny model's run.
            let bound = self.bound.take() == Some(signature);
            let [inputs, outputs] = &self.buffers[signature];
            let mut raws = Few::new();
            raws.extend(inputs.iter().map(|buffer| if bound { null_mut() } else { buffer.raw() }));
            raws.extend(outputs.iter().map(Buffer::raw));
            let (inputs, outputs) = raws.split_at(inputs.len());
            // SAFETY: there is a live buffer for each input and output, and LiteRT checks their sizes.
            let outcome = self.explain(unsafe {
                let run = api().LiteRtRunCompiledModel;
                run(self.raw(), signature, inputs.len(), inputs.as_ptr(), outputs.len(), outputs.as_ptr())
            });
            if let Err(error) = self.update_layouts(signature) {
                return outcome.and(Err(error));
            }
            if self.grow_outputs(signature)? {
                self.recompile(signature)?;
                continue;
            }
            outcome?;
            let mut outputs = self.buffers[signature][1].iter_mut().zip(&self.layouts);
            if outputs.all(|(buffer, layout)| layout.dims().contains(&0) || buffer.was_written()) {
                self.bound = Some(signature);
                return Ok(());
            }
        }
        let message = "LiteRT cannot hand over an output that its last op sizes while it runs, such as that of Where; \
                       end the model with another op, or load its SavedModel";
        Err(Error::Status(Code::Unimplemented, message.into()))
    }

    fn grow_outputs(&mut self, signature: usize) -> Result<bool> {
        let mut grown = false;
        let slots = self.signatures[signature].outputs.iter().zip(&self.layouts);
        for ((slot, layout), buffer) in slots.zip(&mut self.buffers[signature][1]) {
            if byte_size(slot, layout)? > buffer.bytes.as_ref().len() {
                (*buffer, grown) = (Buffer::new(slot, *layout)?, true);
            }
        }
        Ok(grown)
    }

    /// A run that failed halfway leaves LiteRT's memory plan unusable.
    pub fn recompile(&mut self, signature: usize) -> Result<()> {
        *self.compiled = compile(&self.model, self.threads)?;
        let kept = std::mem::take(&mut self.buffers[signature]);
        self.buffers.fill_with(<_>::default);
        let shapes = Vec::from_iter(kept[0].iter().map(|buffer| wide(buffer.layout.dims())));
        self.resize(signature, &Vec::from_iter(shapes.iter().map(|shape| &shape[..])))?;
        self.buffers[signature] = kept;
        Ok(())
    }

    fn check_use(&self, signature: usize) -> Result<()> {
        if self.is_inherited() {
            return Err(invalid!("the interpreter is another process's"));
        }
        (signature < self.signatures.len()).then_some(()).ok_or_else(|| invalid!("there is no signature {signature}"))
    }

    fn raw(&self) -> Raw {
        self.compiled.0 .0
    }

    fn input_layout(&self, signature: usize, index: usize) -> Result<Layout> {
        let get = api().LiteRtGetCompiledModelInputTensorLayout;
        // SAFETY: LiteRT checks the indices.
        fetch(Layout::default(), |out| unsafe { get(self.raw(), signature, index, out) })
    }

    fn update_layouts(&mut self, signature: usize) -> Result<&[Layout]> {
        let count = self.signatures[signature].outputs.len();
        self.layouts.resize(count + SPARE_LAYOUTS, Layout::default());
        let get = api().LiteRtGetCompiledModelOutputTensorLayouts;
        // SAFETY: there is a layout for each output.
        let status = unsafe { get(self.raw(), signature, count, self.layouts.as_mut_ptr(), false) };
        self.explain(status).map(|()| &self.layouts[..count])
    }

    /// Adds what the kernels reported to a failure.
    fn explain(&self, status: i32) -> Result<()> {
        check(status).map_err(|error| {
            let mut text = null_mut();
            // SAFETY: on success, the text is ours to free.
            unsafe {
                if (api().LiteRtCompiledModelGetErrorMessages)(self.raw(), &mut text) != 0 || text.is_null() {
                    return error;
                }
                let report = CStr::from_ptr(text).to_string_lossy().trim().replace('\n', " ");
                libc::free(text.cast());
                (api().LiteRtCompiledModelClearErrors)(self.raw());
                invalid!("{error}: {report}")
            }
        })
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if !self.is_inherited() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.compiled) }
        }
    }
}

pub fn wide(dims: &[i32]) -> Few<i64> {
    dims.iter().map(|&dim| dim.into()).collect()
}

fn allocate(slots: &[Slot], layouts: &[Layout]) -> Result<Vec<Buffer>> {
    slots.iter().zip(layouts).map(|(slot, &layout)| Buffer::new(slot, layout)).collect()
}

/// The compiled model, and the options that it points into.
fn compile(model: &Model, threads: i32) -> Result<(Owned, Owned)> {
    let api = api();
    // SAFETY: the options own each payload, and free it with the function given.
    unsafe {
        let options = Owned::new(api.LiteRtDestroyOptions, |out| (api.LiteRtCreateOptions)(out))?;
        check((api.LiteRtSetOptionsHardwareAccelerators)(options.0, CPU))?;
        let threads = format!("num_threads = {threads}\n");
        for (name, settings) in [(c"xnnpack", &*threads), (c"runtime_options_string", BUFFERED_ERRORS)] {
            let payload = libc::strdup(CString::new(settings).unwrap_or_default().as_ptr()).cast();
            let opaque = fetch_raw(|out| (api.LiteRtCreateOpaqueOptions)(name.as_ptr(), payload, libc::free, out))?;
            check((api.LiteRtAddOpaqueOptions)(options.0, opaque))?;
        }
        let create = |out| (api.LiteRtCreateCompiledModel)(model.environment.0, model.raw.0, options.0, out);
        Ok((Owned::new(api.LiteRtDestroyCompiledModel, create)?, options))
    }
}
