//! Runs one op eagerly, on the calling thread.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::ffi::CStr;
use std::hash::Hasher;
use std::ptr::{null, null_mut};

use rustc_hash::FxHasher;
use smallvec::{smallvec, SmallVec};

use super::api::{c, c_string, TFE_CancellationManager, TFE_Op};
use super::call::Call;
use super::context::{keep_kernels_if_needed, Context};
use super::handle::Handle;
use super::op_key::{KeptKey, OpKey};
use super::status::Status;
use crate::error::{Code, Error, Result};
use crate::process::Generation;
use crate::stack::on_large_stack;

pub type Outputs = SmallVec<[Handle; 1]>;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub device: Option<&'a str>,
    pub cancellation: Option<&'a Cancellation>,
}

/// Stops loops and waits inside TensorFlow, though not a kernel that is computing.
pub struct Cancellation(*mut TFE_CancellationManager);

// SAFETY: a cancellation manager exists to be used from several threads.
unsafe impl Send for Cancellation {}
// SAFETY: as above; it locks itself.
unsafe impl Sync for Cancellation {}

impl Default for Cancellation {
    fn default() -> Self {
        // SAFETY: it has no preconditions.
        Self(unsafe { c!(TFE_NewCancellationManager()) })
    }
}

impl Cancellation {
    pub fn cancel(&self) {
        // SAFETY: we own the manager.
        unsafe { c!(TFE_CancellationManagerStartCancel(self.0)) }
    }
}

impl Drop for Cancellation {
    fn drop(&mut self) {
        // SAFETY: we own the manager, and each op that borrowed it has ended.
        unsafe { c!(TFE_DeleteCancellationManager(self.0)) }
    }
}

/// A `TFE_Op` that outlives its call. A run clears only its inputs, so the same call again needs no
/// reset, which spares TensorFlow encoding, hashing and placing it: a third of a small op.
struct ReusableOp {
    raw: *mut TFE_Op,
    /// The call that it is still set up for.
    ready_for: Option<KeptKey>,
    status: Status,
    generation: Generation,
    context_id: u32,
}

const KEYED_OPS: usize = 256;

thread_local! {
    /// By their keys' hashes, and then one for the calls that have no key.
    static OPS: RefCell<Vec<Option<ReusableOp>>> =
        RefCell::new((0..=KEYED_OPS).map(|_| None).collect());
}

pub fn execute(
    context: &Context,
    call: &Call,
    inputs: &[&Handle],
    options: Options,
) -> Result<Outputs> {
    execute_consuming(context, call, inputs.iter().copied(), options)
}

/// Drops each input before the kernel runs, so that it may reuse a buffer that nothing else holds.
pub(crate) fn execute_consuming(
    context: &Context,
    call: &Call,
    inputs: impl ExactSizeIterator<Item: Borrow<Handle>>,
    options: Options,
) -> Result<Outputs> {
    if call.signature.uses_refs {
        let message =
            "needs TensorFlow 1's reference variables; use the Resource or V2 form of the op";
        return Err(Error::Status(Code::Unimplemented, message.into()));
    }
    call.check_input_count(inputs.len())?;
    // An op keeps the device of its last run, which with several devices may not suit the next
    // inputs.
    let reusable =
        context.single_device && options.device.is_none() && options.cancellation.is_none();
    let mut key = OpKey::default();
    let key = if reusable { key.fill(call) } else { None };
    OPS.with_borrow_mut(|ops| {
        let index = key.map_or(KEYED_OPS, |key| key.hash() % KEYED_OPS);
        let op = match &mut ops[index] {
            Some(op) if op.context_id == context.id => op,
            stale => stale.insert(ReusableOp::new(context)?),
        };
        let kept = op
            .ready_for
            .take()
            .filter(|kept| key.is_some_and(|key| key.matches(kept)));
        let result = on_large_stack(|| {
            if kept.is_none() {
                op.set_up(context, call, options.device)?;
            }
            op.run(context, call, inputs, options.cancellation)
        });
        if result.is_err() || options.cancellation.is_some() || op.holds_inputs() {
            // Lets go of the inputs and of the cancellation manager.
            op.reset(c"NoOp", None)?;
        } else {
            op.ready_for = kept.or_else(|| key.map(|key| key.keep(call)));
        }
        result
    })
}

/// For a trivial op in any context, even an ancestor's.
pub(super) fn execute_once(context: &Context, call: &Call, inputs: &[&Handle]) -> Result<Outputs> {
    let op = ReusableOp::new(context)?;
    op.set_up(context, call, None)?;
    op.run(context, call, inputs.iter().copied(), None)
}

impl ReusableOp {
    fn new(context: &Context) -> Result<Self> {
        let status = Status::new();
        // SAFETY: the context is never deleted.
        let raw = status
            .check(|status| unsafe { c!(TFE_NewOp(context.raw, c"NoOp".as_ptr(), status)) })?;
        Ok(Self {
            raw,
            ready_for: None,
            status,
            generation: Generation::current(),
            context_id: context.id,
        })
    }

    /// When a pass such as oneDNN's swaps in another op, TensorFlow runs and clears that one
    /// instead.
    fn holds_inputs(&self) -> bool {
        // SAFETY: we own the op.
        let count = self
            .status
            .check(|status| unsafe { c!(TFE_OpGetFlatInputCount(self.raw, status)) });
        !matches!(count, Ok(..=0))
    }

    fn reset(&self, name: &CStr, device: Option<&str>) -> Result<()> {
        let device = device.map(c_string).transpose()?;
        let device = device.as_deref().map_or(null(), CStr::as_ptr);
        // SAFETY: we own the op, which copies both names.
        self.status
            .check(|status| unsafe { c!(TFE_OpReset(self.raw, name.as_ptr(), device, status)) })
    }

    fn run(
        &self,
        context: &Context,
        call: &Call,
        inputs: impl Iterator<Item: Borrow<Handle>>,
        stop: Option<&Cancellation>,
    ) -> Result<Outputs> {
        let (op, status) = (self.raw, &self.status);
        let mut raw: SmallVec<[_; 2]> = smallvec![null_mut(); call.output_count()];
        let mut count = raw.len() as i32;
        // SAFETY: the inputs are live and as many as the op takes, `raw` has room for `count`
        // outputs, and each output gets exactly one owner, even if another is refused.
        unsafe {
            for input in inputs {
                let input: &Handle = input.borrow();
                input.check_reachable()?;
                status.check(|status| c!(TFE_OpAddInput(op, input.raw, status)))?;
            }
            if let Some(cancellation) = stop {
                status
                    .check(|status| c!(TFE_OpSetCancellationManager(op, cancellation.0, status)))?;
            }
            status.check(|status| c!(TFE_Execute(op, raw.as_mut_ptr(), &mut count, status)))?;
            let mut outputs = Outputs::new();
            let mut refusal = None;
            for &output in &raw {
                match Handle::from_raw(output, status, context.clustered) {
                    Ok(handle) => outputs.push(handle),
                    Err(error) => refusal = Some(error),
                }
            }
            refusal.map_or(Ok(outputs), Err)
        }
    }

    fn set_up(&self, context: &Context, call: &Call, device: Option<&str>) -> Result<()> {
        self.reset(&call.signature.c_name, device)?;
        keep_kernels_if_needed(call);
        let mut attrs_hash = None;
        for (name, value) in call.encoded_attrs(false) {
            attrs_hash
                .get_or_insert_with(FxHasher::default)
                .write(&value);
            // SAFETY: we own the op, which copies the name and the value.
            self.status.check(|status| unsafe {
                c!(TFE_OpSetAttrValueProto(
                    self.raw,
                    name.as_ptr(),
                    value.as_ptr().cast(),
                    value.len(),
                    status
                ))
            })?;
        }
        // A function's kernel goes when the function does.
        if let (Some(hash), None) = (attrs_hash, &call.callee) {
            context.note_kernel((hash.finish(), &call.signature.name));
        }
        Ok(())
    }
}

impl Drop for ReusableOp {
    fn drop(&mut self) {
        if !self.generation.is_inherited() {
            // SAFETY: we own the op, which this process made, and no context is ever deleted.
            unsafe { c!(TFE_DeleteOp(self.raw)) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_fails, call, floats, floats_in, for_each_seed, tensorflow};
    use crate::tf::{attr::Attr, dtype::DType};

    const FLOAT: (&str, Attr) = ("T", Attr::Type(DType::FLOAT));

    fn run(call: &Call, inputs: &[&Handle]) -> Result<Vec<f32>> {
        let outputs = execute(tensorflow(), call, inputs, Options::default())?;
        Ok(floats_in(&outputs[0]))
    }

    /// If this ends, results stay right, but every call pays for a reset.
    #[test]
    fn a_run_clears_an_ops_inputs_and_keeps_its_attrs() {
        let context = tensorflow();
        let leaky = call("LeakyRelu", &[FLOAT, ("alpha", Attr::Float(0.5))]);
        let op = ReusableOp::new(context).unwrap();
        op.set_up(context, &leaky, None).unwrap();
        for input in [-2.0, -4.0] {
            let inputs = [floats(&[input])].into_iter();
            let outputs = op.run(context, &leaky, inputs, None).unwrap();
            assert_eq!(floats_in(&outputs[0]), [input / 2.0]);
            assert!(!op.holds_inputs());
        }
    }

    #[test]
    fn a_reused_op_never_has_another_calls_attrs() {
        let leaky = call("LeakyRelu", &[FLOAT]);
        let alpha_index = leaky.signature.attr_index("alpha").unwrap();
        let input = floats(&[-1.0]);
        for_each_seed(|random| {
            // There are more of them than kept ops, so some share a place.
            let alpha = random.usize(..2 * KEYED_OPS) as f32;
            let mut call = leaky.clone();
            call.attrs[alpha_index] = Some(Attr::Float(alpha));
            assert_eq!(run(&call, &[&input]).unwrap(), [-alpha]);
            assert_eq!(run(&leaky, &[&input]).unwrap(), [-0.2]);
        });
    }

    #[test]
    fn a_failure_leaves_the_op_usable() {
        let add = call("AddV2", &[FLOAT]);
        let (two, three) = (floats(&[1.0, 2.0]), floats(&[0.0; 3]));
        assert_fails(
            run(&add, &[&two]),
            Code::InvalidArgument,
            "takes 2 inputs, got 1",
        );
        assert_fails(
            run(&add, &[&two, &three]),
            Code::InvalidArgument,
            "Incompatible shapes",
        );
        assert_eq!(run(&add, &[&two, &two]).unwrap(), [2.0, 4.0]);
    }

    /// `HostTensor` lends its bytes for as long as it lives.
    #[test]
    fn no_op_writes_into_a_buffer_that_a_host_tensor_shares() {
        let context = tensorflow();
        let dtype = ("dtype", FLOAT.1);
        let shape = ("shape", Attr::Shape(crate::tf::shape::from_c(None)));
        let name = ("shared_name", Attr::Text(b"shares a buffer".into()));
        let create = call("VarHandleOp", &[dtype.clone(), shape, name]);
        let variable = execute_once(context, &create, &[]).unwrap().remove(0);
        let attrs = [dtype];
        let on_variable = |op, value: Handle| {
            execute_once(context, &call(op, &attrs), &[&variable, &value]).unwrap();
        };
        let first = floats(&[1.0]);
        let shared = first.to_host().unwrap();
        on_variable("AssignVariableOp", first);
        on_variable("AssignAddVariableOp", floats(&[2.0]));
        assert_eq!(
            run(&call("ReadVariableOp", &attrs), &[&variable]).unwrap(),
            [3.0]
        );
        assert_eq!(shared.elements::<f32>(), [1.0]);
    }

    #[test]
    fn emptying_the_kernel_cache_disturbs_no_running_op() {
        tensorflow();
        let context = Context::new(1, false).unwrap();
        let (exp, input) = (call("Exp", &[FLOAT]), floats(&[0.0; 10_000]));
        let compute = || {
            for _ in 0..500 {
                let outputs = execute(context, &exp, &[&input], Options::default()).unwrap();
                assert_eq!(floats_in(&outputs[0])[9_999], 1.0);
            }
        };
        std::thread::scope(|scope| {
            let worker = scope.spawn(compute);
            while !worker.is_finished() {
                // SAFETY: the context is never deleted.
                unsafe { c!(TFE_ContextClearCaches(context.raw)) }
            }
        });
    }

    #[test]
    fn reference_variables_are_refused() {
        assert_fails(
            run(&call("VariableV2", &[]), &[]),
            Code::Unimplemented,
            "reference",
        );
    }
}
