//! Takes a model's large dense layers from LiteRT, on CPUs whose widest vectors are AVX2's.
//!
//! On a few rows, such as the tokens of a sentence, LiteRT's kernel first waits for some weights to
//! come from memory and then multiplies by them. Ours asks for the next weights while it multiplies.
//! It also packs them once for all of a model's interpreters.

mod float;
mod int8;
mod layer;
mod node;
mod panels;
mod tiles;

use std::collections::{HashMap, HashSet};
use std::ffi::{c_int, CStr};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use self::layer::{Layer, Weights};
use self::node::{DenseNode, WeightsKey};
use super::flatbuffer::damaged;
use super::schema::builtin::CUSTOM;
use super::tflite::{self, Context, Node, Tensor};
use crate::crew::Crew;
use crate::error::{Error, Result};
use crate::locking::lock;

const NAME: &CStr = c"TensorFlowRubyDense";
/// About the time from one product to the next, on a sentence.
const STAY_AWAKE: Duration = Duration::from_micros(200);
/// With fewer weights in all, they stay in the cache, and LiteRT does better to keep the graph whole.
const LEAST_WEIGHTS_IN_A_GRAPH: usize = 2 << 20;

/// One model's packed weights.
#[derive(Default)]
pub struct Packed(Mutex<HashMap<WeightsKey, Arc<Weights>>>);

/// One interpreter's layers. It must outlive that interpreter, whose nodes point into it.
pub struct Products {
    packed: Arc<Packed>,
    /// LiteRT lends its own threads to no one.
    crew: Arc<Crew>,
    nodes: Vec<Arc<TakenNode>>,
    /// From one kernel to the next, on average in the last run.
    time_between: Duration,
}

struct TakenNode {
    layer: Layer,
    input: usize,
    output: usize,
    crew: Arc<Crew>,
    /// In this run.
    nanoseconds: AtomicU64,
    failure: Mutex<Option<Error>>,
}

impl Products {
    /// `None` on a CPU with AVX-512, for which LiteRT has wider kernels.
    pub fn new(packed: &Arc<Packed>, threads: usize) -> Option<Self> {
        let is_widest = tiles::cpu_can_run() && !is_x86_feature_detected!("avx512f");
        is_widest.then(|| Self {
            packed: Arc::clone(packed),
            crew: Arc::new(Crew::new(threads, STAY_AWAKE)),
            nodes: Vec::new(),
            time_between: Duration::ZERO,
        })
    }

    pub fn note_run(&mut self, started: Instant) {
        let mut elsewhere = started.elapsed();
        let mut used = 0;
        for node in &self.nodes {
            let own = Duration::from_nanos(node.nanoseconds.swap(0, Relaxed));
            elsewhere = elsewhere.saturating_sub(own);
            used += u32::from(!own.is_zero());
        }
        self.time_between = elsewhere / used.max(1);
    }

    /// Why one of its nodes ended the last run, of which LiteRT knows only that it failed.
    pub fn take_failure(&mut self) -> Option<Error> {
        let take = |node: &Arc<TakenNode>| node.failure.lock().ok()?.take();
        self.nodes.iter().find_map(take)
    }

    /// `None` if it has taken no node.
    pub fn time_between(&self) -> Option<Duration> {
        (!self.nodes.is_empty()).then_some(self.time_between)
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
            let taken = Arc::new(TakenNode {
                layer: dense.layer(self.packed.weights_of(&dense)?),
                input: dense.input,
                output: dense.output,
                crew: Arc::clone(&self.crew),
                nanoseconds: 0.into(),
                failure: None.into(),
            });
            (*node).custom_initial_data = Arc::as_ptr(&taken).cast();
            self.nodes.push(taken);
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
        let mut all = lock(&self.0);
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
    let taken = &*(*node).custom_initial_data.cast::<TakenNode>();
    match taken.run(Context::tensors(context)) {
        Ok(()) => tflite::OK,
        Err(error) => {
            *lock(&taken.failure) = Some(error);
            tflite::FAILED
        }
    }
}

impl TakenNode {
    fn run(&self, tensors: &mut [Tensor]) -> Result<()> {
        let started = Instant::now();
        let both = tensors.get_disjoint_mut([self.input, self.output]);
        let [input, output] = both.map_err(|_| damaged())?;
        let (input, output) = Tensor::operand_and_result(input, output).ok_or_else(damaged)?;
        self.layer.apply(input, output, &self.crew)?;
        let elapsed = started.elapsed().as_nanos() as u64;
        self.nanoseconds.fetch_add(elapsed, Relaxed);
        Ok(())
    }
}
