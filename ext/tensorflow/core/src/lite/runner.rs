//! One interpreter of a model. Callers see only copies, so no resize or close can leave them a
//! stale pointer.

mod shape_check;

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ptr::{null_mut, NonNull};
use std::sync::Arc;
use std::time::Duration;

use smallvec::{smallvec, SmallVec};

use self::shape_check::{ShapeCheck, Shapes};
pub use super::access::Output;
use super::api::{api, check, Raw, Status, INVALID_ARGUMENT, SUCCESS};
use super::gpu::{self, not_for_gpu, Task};
use super::model::{Compiled, Model, Threads};
use super::outline::{Outline, Signature};
use super::run::Run;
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
    /// It then serves only the signature and the shapes that it was compiled for.
    gpu_signature: Option<usize>,
    shape_check: Option<ShapeCheck>,
}

/// A tensor's dims and bytes.
pub type View<'a> = (&'a [i64], &'a [u8]);

impl Runner {
    pub fn new(model: &Arc<Model>, threads: impl Into<Threads>) -> Result<Self> {
        let compiled = on_large_stack(|| model.compile(threads.into()))?;
        let mut runner = Self::around(compiled, model, None);
        runner.shape_check = ShapeCheck::of(model);
        Ok(runner)
    }

    /// Fails unless the GPU takes at least one op.
    pub fn on_gpu(model: &Arc<Model>, threads: i32, task: Task) -> Result<Self> {
        gpu::start()?;
        if model.outline.keeps_state() {
            return Err(not_for_gpu("it keeps state between runs"));
        }
        // A failed compilation loses the kernels' words, so the CPU judges the shapes first.
        let signature = task.signature;
        Self::new(model, 1)?.resize(signature, task.shapes.iter().map(Vec::as_slice))?;

        let compiled = on_large_stack(|| model.compile_for_gpu(threads, task))?;
        let mut runner = Self::around(compiled, model, Some(signature));
        if !runner
            .compiled
            .access
            .gpu()
            .is_some_and(|gpu| gpu.has_ops())
        {
            return Err(not_for_gpu("the GPU takes none of its ops"));
        }
        // The GPU's delegate has allocated.
        runner.allocated[signature] = true;
        Ok(runner)
    }

    fn around(compiled: Compiled, model: &Model, gpu_signature: Option<usize>) -> Self {
        Self {
            compiled: ManuallyDrop::new(compiled),
            generation: Generation::current(),
            outline: Arc::clone(&model.outline),
            allocated: vec![false; model.outline.signatures.len()],
            has_dynamic_tensors: false,
            has_failed: false,
            gpu_signature,
            shape_check: None,
        }
    }

    fn is_inherited(&self) -> bool {
        self.generation.is_inherited()
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Whether the inputs' shapes decide the time of a run, whatever their values. Known once it
    /// has been resized.
    pub fn cost_follows_shapes(&self) -> bool {
        !self.outline.has_open_ended_ops
            && !self.has_dynamic_tensors
            && self.gpu_signature.is_none()
    }

    /// The mean time from one of our own kernels for dense layers to the next, in the last run.
    /// `None` if the model has none of them.
    pub fn time_between_products(&mut self) -> Option<Duration> {
        self.compiled.access.products()?.time_between()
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
            if !self.tensors(signature.subgraph)?[slot.tensor].has_shape(shape) {
                self.resize_input(index, position, shape)?;
            }
        }
        if !self.allocated[index] {
            let shapes = self.input_shapes(signature)?;
            if let Some(shape_check) = &mut self.shape_check {
                shape_check.check(index, shapes)?;
            }
            self.allocate(index)?;
        }
        Ok(())
    }

    fn input_shapes(&mut self, signature: &Signature) -> Result<Shapes> {
        let tensors = self.tensors(signature.subgraph)?;
        let sizes = signature
            .inputs
            .iter()
            .map(|slot| tensors[slot.tensor].dims());
        Ok(sizes
            .map(|dims| dims.iter().copied().map(i64::from).collect())
            .collect())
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

    /// A run that resizes the model to the inputs, and computes once.
    /// If it fails or is cancelled while it computes, the runner refuses all further use.
    pub fn start<'a>(&'a mut self, index: usize, inputs: &'a [View]) -> Result<Run<'a>> {
        let gate = Arc::clone(&self.compiled.gate);
        let on_gpu = self.gpu_signature.is_some();
        Run::new(gate, on_gpu, move || self.run_once(index, inputs))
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
        // Until it has ended, in case it never does.
        self.has_failed = true;
        let outputs = self.compiled.access.collect_outputs(index, || {
            let run = api().LiteRtRunCompiledModel;
            // SAFETY: LiteRT leaves an input alone where it is given null, and the graph has no
            // outputs.
            unsafe {
                let status = run(raw, index, inputs.len(), no_buffers.as_ptr(), 0, null_mut());
                explain(raw, status)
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
        if self.gpu_signature.is_some_and(|own| own != index) {
            return Err(invalid!(
                "the interpreter was compiled for another signature"
            ));
        }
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
        if self.gpu_signature.is_some() {
            return Err(invalid!("the interpreter was compiled for other shapes"));
        }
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
        if self.is_inherited() {
            return;
        }
        // SAFETY: it is not used again.
        let compiled = unsafe { ManuallyDrop::take(&mut self.compiled) };
        if self.gpu_signature.is_some() {
            gpu::discard(compiled);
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use bytemuck::cast_slice;

    use super::*;
    use crate::error::Code;
    use crate::testing::{assert_fails, fixture, for_each_seed, in_child, load_litert};

    fn runner(name: &str) -> Runner {
        load_litert();
        let model = Model::new(fixture(&format!("{name}.tflite"))).unwrap();
        Runner::new(&Arc::new(model), 1).unwrap()
    }

    /// The first output.
    fn try_run(runner: &mut Runner, index: usize, inputs: &[View]) -> Result<Output> {
        let outputs = runner.start(index, inputs)?.advance(&false.into())?;
        Ok(outputs.unwrap()[0].clone())
    }

    fn run(runner: &mut Runner, dims: &[i64], values: &[f32]) -> Output {
        try_run(runner, 0, &[(dims, cast_slice(values))]).unwrap()
    }

    #[test]
    fn a_run_pauses_inside_a_loop_and_goes_on() {
        let mut runner = runner("models/spin");
        let inputs = [(&[1][..], cast_slice(&[50.0_f32]))];
        let mut run = runner.start(0, &inputs).unwrap();
        let mut pauses = 0;
        let outputs = loop {
            match run.advance(&AtomicBool::new(true)).unwrap() {
                Some(outputs) => break outputs,
                None => pauses += 1,
            }
        };
        assert_eq!(outputs[0].bytes, 50.0_f32.to_ne_bytes());
        assert!(pauses > 50);
    }

    #[test]
    fn dropping_a_run_cancels_it_once_it_has_begun() {
        let mut runner = runner("models/spin");
        let endless = [(&[1][..], cast_slice(&[f32::INFINITY]))];
        drop(runner.start(0, &endless).unwrap());
        assert!(!runner.has_failed());
        let mut run = runner.start(0, &endless).unwrap();
        for _ in 0..10 {
            assert!(run.advance(&AtomicBool::new(true)).unwrap().is_none());
        }
        drop(run);
        assert!(runner.has_failed());
    }

    #[test]
    fn an_output_has_the_size_that_its_op_gave_it() {
        let runner = std::cell::RefCell::new(runner("models/positives"));
        for_each_seed(|random| {
            let values = Vec::from_iter((0..random.usize(1..50)).map(|_| random.f32() - 0.5));
            let positives = Vec::from_iter(values.iter().copied().filter(|&value| value > 0.0));
            let mut runner = runner.borrow_mut();
            let output = run(&mut runner, &[values.len() as i64], &values);
            assert_eq!(output.dims, [positives.len() as i32]);
            assert_eq!(output.bytes, cast_slice::<f32, u8>(&positives));
        });
        assert!(!runner.borrow().cost_follows_shapes());
    }

    #[test]
    fn a_resize_allocates_without_running() {
        let mut runner = runner("models/pair");
        runner
            .resize(0, [&[3, 1][..], &[3, 4]].into_iter())
            .unwrap();
        let mut shapes = runner.output_shapes(0).unwrap();
        shapes.sort();
        assert_eq!(shapes, [[3, 1], [3, 4]]);
        assert!(runner.cost_follows_shapes());
    }

    #[test]
    fn state_tensors_carry_over_until_they_are_reset() {
        let mut runner = runner("lite/fused_lstm");
        let step = |runner: &mut Runner| run(runner, &[1, 1, 4], &[1.0; 4]).bytes;
        let first = step(&mut runner);
        assert_ne!(step(&mut runner), first);
        runner.reset_state_tensors().unwrap();
        assert_eq!(step(&mut runner), first);
    }

    #[test]
    fn wrong_inputs_are_refused_before_any_is_written() {
        let mut runner = runner("models/positives");
        let mut refuses = |index, inputs: &[View], words| {
            assert_fails(
                try_run(&mut runner, index, inputs),
                Code::InvalidArgument,
                words,
            );
        };
        refuses(1, &[], "no signature 1");
        refuses(0, &[], "has 1 inputs, got 0");
        refuses(0, &[(&[0], &[])], "each at least 1");
        refuses(0, &[(&[1 << 32], &[])], "each at least 1");
        refuses(0, &[(&[2], &[0; 9])], "takes 8 bytes, got 9");
        assert_eq!(run(&mut runner, &[2], &[1.0, -1.0]).dims, [1]);
    }

    #[test]
    fn a_forked_child_may_not_use_it() {
        let mut runner = runner("models/positives");
        // SAFETY: an inherited runner never calls LiteRT.
        let refused = unsafe { in_child(|| u8::from(runner.output_shapes(0).is_err())) };
        assert_eq!(refused, 1);
        assert!(runner.output_shapes(0).is_ok());
    }

    /// The outline never looks into a buffer, so only LiteRT can notice.
    #[test]
    fn litert_checks_the_links_that_we_do_not_follow() {
        use crate::lite::{flatbuffer::Table, schema::model::BUFFERS};
        const DATA: usize = 0;
        load_litert();
        let mut file = fixture("models/pair.tflite");
        let buffers = Table::root(&file).unwrap().tables(BUFFERS).unwrap();
        let link = buffers
            .iter()
            .find_map(|buffer| buffer.position(DATA).unwrap());
        file[link.unwrap() + 3] = 0x7f;
        assert_fails(Model::new(file), Code::DataLoss, "damaged");
    }
}
