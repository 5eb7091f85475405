//! One interpreter of a model. Callers see only copies, so no resize or close can leave them a stale pointer.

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
use crate::lineage::generation;

/// Most kernels take no more.
const MAX_RANK: usize = 8;

pub struct Runner {
    /// Leaked in a forked child, where its thread pool is gone.
    compiled: ManuallyDrop<Compiled>,
    generation: u32,
    outline: Arc<Outline>,
    /// For each signature, whether its tensors are allocated for its inputs' present shapes.
    allocated: Vec<bool>,
    has_dynamic_tensors: bool,
}

/// A tensor's dims and bytes.
pub type View<'a> = (&'a [i64], &'a [u8]);

impl Runner {
    pub fn new(model: &Arc<Model>, threads: i32) -> Result<Self> {
        Ok(Self {
            compiled: ManuallyDrop::new(model.compile(threads)?),
            generation: generation(),
            outline: Arc::clone(&model.outline),
            allocated: vec![false; model.outline.signatures.len()],
            has_dynamic_tensors: false,
        })
    }

    pub fn is_inherited(&self) -> bool {
        self.generation != generation()
    }

    /// Whether the inputs' shapes settle the time of a run, whatever their values. Known once it has been resized.
    pub fn cost_follows_shapes(&self) -> bool {
        !self.outline.has_open_ended_ops && !self.has_dynamic_tensors
    }

    /// Gives the inputs these shapes, and has LiteRT allocate for them.
    pub fn resize<'a>(&mut self, index: usize, shapes: impl ExactSizeIterator<Item = &'a [i64]>) -> Result<()> {
        let outline = Arc::clone(&self.outline);
        let signature = self.signature(&outline, index)?;
        if shapes.len() != signature.inputs.len() {
            return Err(invalid!("the model has {} inputs, got {}", signature.inputs.len(), shapes.len()));
        }
        for (position, (slot, shape)) in signature.inputs.iter().zip(shapes).enumerate() {
            let present = self.tensors(signature.subgraph)?[slot.tensor].dims();
            if !present.iter().map(|&dim| i64::from(dim)).eq(shape.iter().copied()) {
                self.resize_input(index, position, shape)?;
            }
        }
        if !self.allocated[index] {
            self.allocate(index)?;
        }
        Ok(())
    }

    /// As of the last resize or run. An output that an op sizes while it runs has its true shape only after that.
    pub fn output_shapes(&mut self, index: usize) -> Result<Vec<Vec<i32>>> {
        let outline = Arc::clone(&self.outline);
        let signature = self.signature(&outline, index)?;
        let tensors = self.tensors(signature.subgraph)?;
        Ok(signature.outputs.iter().map(|slot| tensors[slot.tensor].dims().to_vec()).collect())
    }

    /// Puts the tensors in which ops keep their state back to their first values.
    pub fn reset_state_tensors(&mut self) -> Result<()> {
        let outline = Arc::clone(&self.outline);
        for (index, subgraph) in outline.subgraphs.iter().enumerate() {
            for &tensor in &subgraph.state_tensors {
                self.tensors(index)?[tensor].reset();
            }
        }
        Ok(())
    }

    /// Resizes the model to the inputs, and runs it once.
    /// After a failure, LiteRT's memory plan may not match its tensors, so the runner must be dropped.
    pub fn run(&mut self, index: usize, inputs: &[View]) -> Result<&[Output]> {
        self.resize(index, inputs.iter().map(|&(dims, _)| dims))?;
        let outline = Arc::clone(&self.outline);
        let signature = &outline.signatures[index];
        self.clear_outputs(signature)?;
        for (slot, (_, bytes)) in signature.inputs.iter().zip(inputs) {
            let room = self.tensors(signature.subgraph)?[slot.tensor].bytes_mut();
            if room.len() != bytes.len() {
                return Err(invalid!("{} takes {} bytes, got {}", slot.key, room.len(), bytes.len()));
            }
            room.copy_from_slice(bytes);
        }
        let raw = self.compiled.raw.0;
        let no_buffers: SmallVec<[Raw; 8]> = smallvec![null_mut(); inputs.len()];
        self.compiled.access.collecting(index, || {
            let run = api().LiteRtRunCompiledModel;
            // SAFETY: LiteRT leaves an input alone where it is given null, and the graph has no outputs.
            explain(raw, unsafe { run(raw, index, no_buffers.len(), no_buffers.as_ptr(), 0, null_mut()) })
        })
    }

    fn signature<'a>(&self, outline: &'a Outline, index: usize) -> Result<&'a Signature> {
        if self.is_inherited() {
            return Err(invalid!("the interpreter is another process's"));
        }
        outline.signatures.get(index).ok_or_else(|| invalid!("there is no signature {index}"))
    }

    /// A detector writes only as many rows as it finds, and the others would show an earlier call's.
    /// Past a dynamic tensor, nothing has its place in memory before the run.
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
        let dims = Vec::from_iter(shape.iter().map_while(|&dim| i32::try_from(dim).ok().filter(|&dim| dim > 0)));
        if dims.len() != shape.len() || dims.is_empty() || dims.len() > MAX_RANK {
            return Err(invalid!("a Lite input has 1 to {MAX_RANK} dimensions, each at least 1; got {shape:?}"));
        }
        // Signatures may share a subgraph.
        self.allocated.fill(false);
        let (raw, resize) = (self.compiled.raw.0, api().LiteRtCompiledModelResizeInputTensorNonStrict);
        // SAFETY: LiteRT checks the indices and copies the dims.
        explain(raw, unsafe { resize(raw, index, position, dims.as_ptr(), dims.len()) })
    }

    /// The only call that allocates without running is the one that describes the outputs.
    /// Having allocated, it reports a graph without any as an invalid argument.
    fn allocate(&mut self, index: usize) -> Result<()> {
        let (raw, describe) = (self.compiled.raw.0, api().LiteRtGetCompiledModelOutputTensorLayouts);
        // SAFETY: it is asked for no layouts, so it writes none.
        let status = unsafe { describe(raw, index, 0, NonNull::<u64>::dangling().as_ptr().cast(), true) };
        explain(raw, if status == INVALID_ARGUMENT { SUCCESS } else { status })?;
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
fn explain(compiled: Raw, status: Status) -> Result<()> {
    check(status).map_err(|error| {
        let mut text = null_mut();
        // SAFETY: each caller passes its own live model. On success, the text is ours to free.
        unsafe {
            if (api().LiteRtCompiledModelGetErrorMessages)(compiled, &mut text) != SUCCESS || text.is_null() {
                return error;
            }
            let report = CStr::from_ptr(text).to_string_lossy().trim().replace('\n', " ");
            libc::free(text.cast());
            (api().LiteRtCompiledModelClearErrors)(compiled);
            invalid!("{error}: {report}")
        }
    })
}
