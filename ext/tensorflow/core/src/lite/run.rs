//! A run that can pause between two kernels, and then go on or be cancelled.
//!
//! LiteRT asks before each kernel whether to cancel, and a cancelled run is lost. But an interrupt
//! shows whether it raises only once Ruby has handled it. So the run has a stack of its own, and
//! leaves LiteRT's question open while Ruby finds out.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::Arc;
use std::time::{Duration, Instant};

use corosensei::{Coroutine, Yielder};

use super::access::Output;
use super::api::{api, check, Raw};
use super::gpu;
use crate::error::{Code, Error, Result};
use crate::process::Generation;
use crate::stack;

/// A run also pauses this often unasked, so that its caller can look for a signal that set no flag.
const LONGEST_STAGE: Duration = Duration::from_secs(1);

/// Goes on until the flag is set. `None` cancels.
type Until = Option<NonNull<AtomicBool>>;

/// Where one interpreter asks its question.
#[derive(Default)]
pub(super) struct Gate {
    run: Cell<Option<NonNull<Yielder<Until, ()>>>>,
    until: Cell<Until>,
    stage_started: Cell<Option<Instant>>,
}

// SAFETY: only a run uses it, and a run has its interpreter to itself.
unsafe impl Send for Gate {}
// SAFETY: as above.
unsafe impl Sync for Gate {}

impl Gate {
    /// # Safety
    /// `interpreter` must be a live compiled model, and be dropped before the gate.
    pub(super) unsafe fn install(interpreter: Raw) -> Result<Arc<Self>> {
        let gate = Arc::new(Self::default());
        let data = Arc::as_ptr(&gate).cast_mut().cast();
        let set = api().LiteRtSetCompiledModelCancellationFunction;
        check(set(interpreter, data, Self::is_cancelled)).map(|()| gate)
    }

    /// # Safety
    /// `gate` must be live. If it has a run, this must be called on that run's stack.
    unsafe extern "C" fn is_cancelled(gate: Raw) -> bool {
        let gate = &*gate.cast::<Self>();
        let Some(run) = gate.run.get() else {
            return false;
        };
        let must_pause =
            |flag: NonNull<AtomicBool>| flag.as_ref().load(Relaxed) || gate.stage_is_long();
        if gate.until.get().is_some_and(must_pause) {
            gate.start_stage(run.as_ref().suspend(()));
        }
        gate.until.get().is_none()
    }

    fn start_stage(&self, until: Until) {
        self.until.set(until);
        self.stage_started.set(Some(Instant::now()));
    }

    fn stage_is_long(&self) -> bool {
        let is_long = |started: Instant| started.elapsed() > LONGEST_STAGE;
        self.stage_started.get().is_some_and(is_long)
    }
}

/// Dropping one that has paused cancels it, which counts as a failure of the run.
pub struct Run<'a> {
    work: ManuallyDrop<Coroutine<Until, (), Result<&'a [Output]>>>,
    generation: Generation,
    on_gpu: bool,
}

// SAFETY: its work is `Send`, and LiteRT holds no lock between two kernels.
unsafe impl Send for Run<'_> {}

impl<'a> Run<'a> {
    /// `work` runs the gate's interpreter.
    pub(super) fn new(
        gate: Arc<Gate>,
        on_gpu: bool,
        work: impl FnOnce() -> Result<&'a [Output]> + Send + 'a,
    ) -> Result<Self> {
        let gated = move |run: &Yielder<Until, ()>, until| {
            gate.run.set(Some(run.into()));
            gate.start_stage(until);
            let outputs = work();
            gate.run.set(None);
            outputs
        };
        // SAFETY: what the work borrows outlives us, and only we resume it.
        let work = unsafe { Coroutine::with_stack_unchecked(stack::take()?, gated) };
        Ok(Self {
            work: ManuallyDrop::new(work),
            generation: Generation::current(),
            on_gpu,
        })
    }

    /// Gives the outputs, or `None` if it has paused: because `stop` is set, or after a second.
    pub fn advance(&mut self, stop: &AtomicBool) -> Result<Option<&'a [Output]>> {
        if self.generation.is_inherited() {
            let message = "a run cannot go on in a forked child";
            return Err(Error::Status(Code::FailedPrecondition, message.into()));
        }
        let mut resume = || self.work.resume(Some(stop.into())).as_return().transpose();
        match self.on_gpu {
            true => gpu::exclusively(|_| resume()),
            false => resume(),
        }
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        // Leaked in a forked child, as its runner is.
        if self.generation.is_inherited() {
            return;
        }
        // SAFETY: it is not used again.
        let mut work = unsafe { ManuallyDrop::take(&mut self.work) };
        if !work.started() {
            work.force_unwind();
        } else if !work.done() {
            work.resume(None);
        }
        stack::put_back(work.into_stack());
    }
}
