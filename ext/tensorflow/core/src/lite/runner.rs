//! One interpreter of a model. Callers see only copies, so no resize or close can leave them a
//! stale pointer.

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ptr::{null_mut, NonNull};
use std::sync::Arc;

use smallvec::{smallvec, SmallVec};

pub use super::access::Output;
use super::api::{api, check, Raw, Status, INVALID_ARGUMENT, SUCCESS};
use super::model::{Compiled, Model};
use super::outline::{Outline, Signature};
use super::tflite::Tensor;
use crate::error::{invalid, Result};
use crate::process::Generation;
use crate::stack::on_large_stack;

/// Most kernels take no more.
const MAX_RANK: usize = 8;

pub struct Runner {
    /// Leaked in a forked child, where its thread pool is gone.
    compiled: ManuallyDrop<Compiled>,
    generation: Generation,
    outline: Arc<Outline>,
    /// For each signature, whether its tensors are allocated for its inputs' present shapes.
    allocated: Vec<bool>,
    has_dynamic_tensors: bool,
    /// After a failed run, LiteRT's memory plan may not match its tensors, so they must not be
    /// touched.
    has_failed: bool,
}

/// A tensor's dims and bytes.
pub type View<'a> = (&'a [i64], &'a [u8]);

impl Runner {
    pub fn new(model: &Arc<Model>, threads: i32) -> Result<Self> {
        Ok(Self {
            compiled: ManuallyDrop::new(on_large_stack(|| model.compile(threads))?),
            generation: Generation::current(),
            outline: Arc::clone(&model.outline),
            allocated: vec![false; model.outline.signatures.len()],
            has_dynamic_tensors: false,
            has_failed: false,
        })
    }

    pub fn is_inherited(&self) -> bool {
        self.generation.is_inherited()
    }

    /// Whether the inputs' shapes decide the time of a run, whatever their values. Known once it
    /// has been resized.
    pub fn cost_follows_shapes(&self) -> bool {
        !self.outline.has_open_ended_ops && !self.has_dynamic_tensors
    }

    /// Gives the inputs these shapes, and has LiteRT allocate for them.
    pub fn resize<'a>(
        &mut self,
        index: usize,
        shapes: impl ExactSizeIterator<Item = &'a [i64]>,
    ) -> Result<()> {
        on_large_stack(|| self.resize_inputs(index, shapes))
    }

    fn resize_inputs<'a>(
        &mut self,
        index: usize,
        shapes: impl ExactSizeIterator<Item = &'a [i64]>,
    ) -> Result<()> {
        let outline = Arc::clone(&self.outline);
        let signature = self.signature(&outline, index)?;
        if shapes.len() != signature.inputs.len() {
            return Err(invalid!(
                "the model has {} inputs, got {}",
                signature.inputs.len(),
                shapes.len()
            ));
        }
        for (position, (slot, shape)) in signature.inputs.iter().zip(shapes).enumerate() {
            let present = self.tensors(signature.subgraph)?[slot.tensor].dims();
            if !present
                .iter()
                .map(|&dim| i64::from(dim))
                .eq(shape.iter().copied())
            {
                self.resize_input(index, position, shape)?;
            }
        }
        if !self.allocated[index] {
            self.allocate(index)?;
        }
        Ok(())
    }

    /// As of the last resize or run. An output that an op sizes while it runs has its true shape
    /// only after that.
    pub fn output_shapes(&mut self, index: usize) -> Result<Vec<Vec<i32>>> {
        let outline = Arc::clone(&self.outline);
        let signature = self.signature(&outline, index)?;
        let tensors = self.tensors(signature.subgraph)?;
        Ok(signature
            .outputs
            .iter()
            .map(|slot| tensors[slot.tensor].dims().to_vec())
            .collect())
    }

    /// Puts the tensors in which ops keep their state back to their first values.
    pub fn reset_state_tensors(&mut self) -> Result<()> {
        self.refuse_after_failure()?;
        let outline = Arc::clone(&self.outline);
        for (index, subgraph) in outline.subgraphs.iter().enumerate() {
            for &tensor in &subgraph.state_tensors {
                self.tensors(index)?[tensor].reset();
            }
        }
        Ok(())
    }

    /// Resizes the model to the inputs, and runs it once.
    /// If the run itself fails, the runner refuses all further use.
    pub fn run(&mut self, index: usize, inputs: &[View]) -> Result<&[Output]> {
        on_large_stack(move || self.run_once(index, inputs))
    }

    fn run_once(&mut self, index: usize, inputs: &[View]) -> Result<&[Output]> {
        self.resize_inputs(index, inputs.iter().map(|&(dims, _)| dims))?;
        let outline = Arc::clone(&self.outline);
        let signature = &outline.signatures[index];
        self.clear_outputs(signature)?;
        for (slot, (_, bytes)) in signature.inputs.iter().zip(inputs) {
            let room = self.tensors(signature.subgraph)?[slot.tensor].bytes_mut();
            if room.len() != bytes.len() {
                return Err(invalid!(
                    "{} takes {} bytes, got {}",
                    slot.key,
                    room.len(),
                    bytes.len()
                ));
            }
            room.copy_from_slice(bytes);
        }
        let raw = self.compiled.interpreter.raw();
        let no_buffers: SmallVec<[Raw; 8]> = smallvec![null_mut(); inputs.len()];
        let outputs = self.compiled.access.collect_outputs(index, || {
            let run = api().LiteRtRunCompiledModel;
            // SAFETY: LiteRT leaves an input alone where it is given null, and the graph has no
            // outputs.
            unsafe {
                explain(
                    raw,
                    run(
                        raw,
                        index,
                        no_buffers.len(),
                        no_buffers.as_ptr(),
                        0,
                        null_mut(),
                    ),
                )
            }
        });
        self.has_failed = outputs.is_err();
        outputs
    }

    fn signature<'a>(&self, outline: &'a Outline, index: usize) -> Result<&'a Signature> {
        if self.is_inherited() {
            return Err(invalid!("the interpreter is another process's"));
        }
        self.refuse_after_failure()?;
        outline
            .signatures
            .get(index)
            .ok_or_else(|| invalid!("there is no signature {index}"))
    }

    fn refuse_after_failure(&self) -> Result<()> {
        if self.has_failed {
            return Err(invalid!(
                "the interpreter cannot be used after a failed run"
            ));
        }
        Ok(())
    }

    /// A detector writes only as many rows as it finds, and the others would show an earlier
    /// call's. Past a dynamic tensor, nothing has its place in memory before the run.
    fn clear_outputs(&mut self, signature: &Signature) -> Result<()> {
        if self.outline.custom_ops.is_empty() || self.has_dynamic_tensors {
            return Ok(());
        }
        let tensors = self.tensors(signature.subgraph)?;
        for slot in &signature.outputs {
            if !tensors[slot.tensor].is_state() {
                tensors[slot.tensor].bytes_mut().fill(0);
            }
        }
        Ok(())
    }

    /// Has at least the tensors that the file declares.
    fn tensors(&mut self, subgraph: usize) -> Result<&mut [Tensor]> {
        // SAFETY: we own the interpreter.
        unsafe { self.compiled.access.tensors(subgraph) }
    }

    fn resize_input(&mut self, index: usize, position: usize, shape: &[i64]) -> Result<()> {
        let positive = |&dim: &i64| i32::try_from(dim).ok().filter(|&dim| dim > 0);
        let dims: Vec<_> = shape.iter().map_while(positive).collect();
        if dims.len() != shape.len() || dims.is_empty() || dims.len() > MAX_RANK {
            return Err(invalid!(
                "a Lite input has 1 to {MAX_RANK} dimensions, each at least 1; got {shape:?}"
            ));
        }
        // Signatures may share a subgraph.
        self.allocated.fill(false);
        let raw = self.compiled.interpreter.raw();
        let resize = api().LiteRtCompiledModelResizeInputTensorNonStrict;
        // SAFETY: LiteRT checks the indices and copies the dims.
        unsafe { explain(raw, resize(raw, index, position, dims.as_ptr(), dims.len())) }
    }

    /// The only call that allocates without running is the one that describes the outputs.
    /// Having allocated, it reports a graph without any as an invalid argument.
    fn allocate(&mut self, index: usize) -> Result<()> {
        let raw = self.compiled.interpreter.raw();
        let describe = api().LiteRtGetCompiledModelOutputTensorLayouts;
        let no_layouts = NonNull::<u64>::dangling().as_ptr().cast();
        // SAFETY: it is asked for no layouts, so it writes none.
        unsafe {
            let status = describe(raw, index, 0, no_layouts, true);
            if status != INVALID_ARGUMENT {
                explain(raw, status)?;
            }
        }
        self.allocated[index] = true;
        let subgraph = self.outline.signatures[index].subgraph;
        let found_dynamic = self.tensors(subgraph)?.iter().any(Tensor::is_dynamic);
        self.has_dynamic_tensors |= found_dynamic;
        Ok(())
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

/// Adds what the kernels reported to a failure.
///
/// # Safety
/// `compiled` must be a live compiled model.
unsafe fn explain(compiled: Raw, status: Status) -> Result<()> {
    let Err(error) = check(status) else {
        return Ok(());
    };
    let mut text = null_mut();
    if (api().LiteRtCompiledModelGetErrorMessages)(compiled, &mut text) != SUCCESS || text.is_null()
    {
        return Err(error);
    }
    let report = CStr::from_ptr(text)
        .to_string_lossy()
        .trim()
        .replace('\n', " ");
    libc::free(text.cast());
    (api().LiteRtCompiledModelClearErrors)(compiled);
    Err(invalid!("{error}: {report}"))
}
