//! Turns a graph's arithmetic on shapes into constants.
//!
//! The GPU takes only a graph whose sizes are all known before it runs. A model with an open batch
//! computes them as it goes, as in `reshape(x, [shape(x)[0], 8])`. But a compilation for the GPU
//! serves one set of input shapes, so those ops always give the same. Each is run once, when LiteRT
//! first prepares it, and then does nothing.

use std::ffi::{c_int, c_void};

use super::not_for_gpu;
use crate::error::{invalid, Error};
use crate::lite::schema::builtin::*;
use crate::lite::tflite::{self, Context, Kernel, Node, Registration, Tensor};

/// Pure ops, which shapes commonly go through.
const ARITHMETIC: [i32; 25] = [
    ADD,
    BROADCAST_ARGS,
    CAST,
    CONCATENATION,
    DIV,
    EXPAND_DIMS,
    FILL,
    FLOOR_DIV,
    FLOOR_MOD,
    GATHER,
    MAXIMUM,
    MINIMUM,
    MUL,
    PACK,
    RANGE,
    REDUCE_PROD,
    RESHAPE,
    SLICE,
    SPLIT,
    SQUEEZE,
    STRIDED_SLICE,
    SUB,
    SUM,
    UNPACK,
    UNSORTED_SEGMENT_PROD,
];

/// It must outlive its interpreter, whose new constants it owns.
pub struct FixedSizes {
    /// Nodes point into it, so it never grows.
    hooks: Vec<Hook>,
}

/// Stands in for one op's first preparation.
struct Hook {
    kernel: *mut Registration,
    own_prepare: Kernel,
    own_data: *const c_void,
    /// From `malloc`.
    constants: Vec<*mut u8>,
    obstacle: Option<Error>,
}

impl FixedSizes {
    /// # Safety
    /// `context` must be lent to a delegate, and be prepared next, before any node is added.
    pub unsafe fn install(context: *mut Context) -> Self {
        let mut nodes = Vec::new();
        let mut hooks = Vec::new();
        for (node, kernel) in Context::plan(context) {
            let own_prepare = (*kernel)
                .prepare
                .filter(|_| (*kernel).builtin_code != CUSTOM);
            let Some(own_prepare) = own_prepare else {
                continue;
            };
            nodes.push(node);
            hooks.push(Hook {
                kernel,
                own_prepare,
                own_data: (*node).custom_initial_data,
                constants: Vec::new(),
                obstacle: None,
            });
        }
        for (node, hook) in nodes.into_iter().zip(&mut hooks) {
            (*hook.kernel).prepare = Some(prepare);
            (*node).custom_initial_data = std::ptr::from_mut(hook).cast();
        }
        Self { hooks }
    }

    /// Why the graph could not be prepared for the GPU.
    pub fn obstacle(&mut self) -> Option<Error> {
        self.hooks.iter_mut().find_map(|hook| hook.obstacle.take())
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        for &constant in &self.constants {
            // SAFETY: we own it, and its interpreter is gone.
            unsafe { libc::free(constant.cast()) };
        }
    }
}

/// # Safety
/// `install` must have hooked this node of this context.
unsafe extern "C" fn prepare(context: *mut Context, node: *mut Node) -> c_int {
    let hook = &mut *(*node).custom_initial_data.cast_mut().cast::<Hook>();
    (*node).custom_initial_data = hook.own_data;
    (*hook.kernel).prepare = Some(hook.own_prepare);

    let mut status = (hook.own_prepare)(context, node);
    if status == tflite::OK && is_fixed(context, node, (*hook.kernel).builtin_code) {
        status = hook.make_constant(context, node);
    }
    let tensors = Context::tensors(context);
    let outputs = || (*node).outputs.indices().map(|index| &tensors[index]);
    hook.obstacle = if status == tflite::SHAPE_NOT_KNOWN || outputs().any(Tensor::is_dynamic) {
        Some(not_for_gpu("some of its sizes are known only during a run"))
    } else if status != tflite::OK {
        Some(invalid!(
            "one of the model's ops refuses inputs of these shapes"
        ))
    } else if outputs().any(Tensor::is_empty) {
        Some(invalid!(
            "inputs of these shapes give an empty tensor, which the GPU cannot hold"
        ))
    } else {
        return tflite::OK;
    };
    tflite::FAILED
}

/// Whether the op gives the same integers in every run.
///
/// # Safety
/// The node must be of this context, and prepared.
unsafe fn is_fixed(context: *mut Context, node: *mut Node, code: i32) -> bool {
    let tensors = Context::tensors(context);
    let mut inputs = (*node).inputs.indices().map(|index| &tensors[index]);
    let mut outputs = (*node).outputs.indices().map(|index| &tensors[index]);
    let holds_sizes = |tensor: &Tensor| {
        let element = tensor.element();
        element.is_ok_and(|element| ["int32", "int64"].contains(&element.dtype))
    };
    let is_arithmetic = ARITHMETIC.contains(&code) && inputs.all(Tensor::is_constant);
    (code == SHAPE || is_arithmetic) && outputs.all(holds_sizes)
}

impl Hook {
    /// # Safety
    /// The node must be this hook's, and `is_fixed`.
    unsafe fn make_constant(&mut self, context: *mut Context, node: *mut Node) -> c_int {
        let mut written = (*node)
            .outputs
            .indices()
            .chain((*node).temporaries.indices());
        if !written.all(|index| Context::allocate_on_heap(context, index)) {
            return tflite::FAILED;
        }
        let status = (*self.kernel)
            .invoke
            .map_or(tflite::FAILED, |run| run(context, node));
        if status != tflite::OK {
            return status;
        }
        for index in (*node).outputs.indices() {
            let output = &mut Context::tensors(context)[index];
            self.constants.extend(output.make_constant());
        }
        (*node).inputs.clear();
        (*node).outputs.clear();
        (*node).temporaries.clear();
        // No delegate takes a custom op that it does not know.
        (*self.kernel).builtin_code = CUSTOM;
        (*self.kernel).custom_name = c"TensorFlowRubyConstant".as_ptr();
        (*self.kernel).prepare = Some(tflite::do_nothing);
        (*self.kernel).invoke = Some(tflite::do_nothing);
        tflite::OK
    }
}
