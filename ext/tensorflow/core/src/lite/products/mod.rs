//! Takes a model's large dense layers from LiteRT, on CPUs whose widest vectors are AVX2's.
//!
//! On a few rows, such as the tokens of a sentence, LiteRT's kernel first waits for some weights to
//! come from memory and then multiplies by them. Ours asks for the next weights while it multiplies.
//! It also packs them once for all of a model's interpreters.

mod crew;
mod float;
mod int8;
mod layer;
mod node;
mod panels;
mod tiles;

use std::collections::{HashMap, HashSet};
use std::ffi::{c_int, CStr};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use self::crew::Crew;
use self::layer::{Layer, Weights};
use self::node::{DenseNode, WeightsKey};
use super::schema::builtin::CUSTOM;
use super::tflite::{self, Context, Node};
use crate::error::Result;

const NAME: &CStr = c"TensorFlowRubyDense";
/// With fewer weights in all, they stay in the cache, and LiteRT does better to keep the graph whole.
const LEAST_WEIGHTS_IN_A_GRAPH: usize = 2 << 20;

/// One model's packed weights.
#[derive(Default)]
pub struct Packed(Mutex<HashMap<WeightsKey, Arc<Weights>>>);

/// One interpreter's layers. It must outlive that interpreter, whose nodes point into it.
pub struct Products {
    packed: Arc<Packed>,
    crew: Arc<Crew>,
    kernels: Vec<Arc<Kernel>>,
    /// From one kernel to the next, on average in the last run.
    time_between: Duration,
}

struct Kernel {
    layer: Layer,
    input: usize,
    output: usize,
    crew: Arc<Crew>,
    /// In this run.
    nanoseconds: AtomicU64,
}

impl Products {
    /// `None` on a CPU with AVX-512, for which LiteRT has wider kernels.
    pub fn new(packed: &Arc<Packed>, threads: usize) -> Option<Self> {
        let is_widest = tiles::cpu_can_run() && !is_x86_feature_detected!("avx512f");
        is_widest.then(|| Self {
            packed: Arc::clone(packed),
            crew: Arc::new(Crew::new(threads)),
            kernels: Vec::new(),
            time_between: Duration::ZERO,
        })
    }

    pub fn note_run(&mut self, started: Instant) {
        let mut elsewhere = started.elapsed();
        let mut used = 0;
        for kernel in &self.kernels {
            let own = Duration::from_nanos(kernel.nanoseconds.swap(0, Relaxed));
            elsewhere = elsewhere.saturating_sub(own);
            used += u32::from(!own.is_zero());
        }
        self.time_between = elsewhere / used.max(1);
    }

    /// `None` if it has taken no node.
    pub fn time_between(&self) -> Option<Duration> {
        (!self.kernels.is_empty()).then_some(self.time_between)
    }

    /// Each node that it takes keeps LiteRT's preparation, which checks and sizes its tensors.
    ///
    /// # Safety
    /// `context` must be lent to a delegate, and be of the model that `packed` is for.
    pub unsafe fn take_nodes(&mut self, context: *mut Context) -> Result<()> {
        let tensors = Context::tensors(context);
        let mut found = Vec::new();
        for (node, registration) in Context::plan(context) {
            let dense = DenseNode::read(&*node, &*registration, tensors);
            found.extend(dense.map(|dense| (node, registration, dense)));
        }
        let keys: HashSet<_> = found.iter().map(|(_, _, dense)| dense.key()).collect();
        if keys.iter().map(WeightsKey::count).sum::<usize>() < LEAST_WEIGHTS_IN_A_GRAPH {
            return Ok(());
        }
        for (node, registration, dense) in found {
            let kernel = Arc::new(Kernel {
                layer: dense.layer(self.packed.weights_of(&dense)?),
                input: dense.input,
                output: dense.output,
                crew: Arc::clone(&self.crew),
                nanoseconds: 0.into(),
            });
            (*node).custom_initial_data = Arc::as_ptr(&kernel).cast();
            self.kernels.push(kernel);
            // The next delegate leaves an op alone that it does not know.
            (*registration).builtin_code = CUSTOM;
            (*registration).custom_name = NAME.as_ptr();
            (*registration).invoke = Some(invoke);
        }
        Ok(())
    }
}

impl Packed {
    fn weights_of(&self, dense: &DenseNode) -> Result<Arc<Weights>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(weights) = all.get(&dense.key()) {
            return Ok(Arc::clone(weights));
        }
        let weights = Arc::new(dense.pack()?);
        all.insert(dense.key(), Arc::clone(&weights));
        Ok(weights)
    }
}

/// # Safety
/// `take_nodes` must have taken this node of this context.
unsafe extern "C" fn invoke(context: *mut Context, node: *mut Node) -> c_int {
    let kernel = &*(*node).custom_initial_data.cast::<Kernel>();
    let started = Instant::now();
    let both = Context::tensors(context).get_disjoint_mut([kernel.input, kernel.output]);
    let floats = both
        .ok()
        .and_then(|[input, output]| input.floats_beside(output));
    let done = floats.map(|(input, output)| kernel.layer.apply(input, output, &kernel.crew));
    let elapsed = started.elapsed().as_nanos() as u64;
    kernel.nanoseconds.fetch_add(elapsed, Relaxed);
    match done {
        Some(Ok(())) => tflite::OK,
        _ => tflite::FAILED,
    }
}
