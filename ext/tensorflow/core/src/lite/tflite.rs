//! The C structs of the interpreter inside LiteRT, as in tflite/core/c/common.h. Kernels and
//! delegates are written against them. Where we only ever get a pointer, a struct ends at the last
//! field that we use.

use std::ffi::{c_char, c_int, c_void};
use std::slice;

use super::schema::{Element, ELEMENTS};
use crate::error::{invalid, Result};

pub const OK: c_int = 0;
pub const FAILED: c_int = 1;
pub const ALLOW_DYNAMIC_TENSORS: i64 = 1;
const IN_ARENA: c_int = 2;
const IN_PERSISTENT_ARENA: c_int = 3;
const DYNAMIC_ALLOCATION: c_int = 4;

type Unused = *const c_void;
pub type Kernel = unsafe extern "C" fn(*mut Context, *mut Node) -> c_int;

/// One subgraph.
#[repr(C)]
pub struct Context {
    tensors_size: usize,
    get_execution_plan: Unused,
    tensors: *mut Tensor,
    impl_to_add_tensors: [Unused; 4],
    pub get_node_and_registration:
        unsafe extern "C" fn(*mut Self, c_int, *mut *mut Node, *mut *mut Registration) -> c_int,
    replace_node_subsets: Unused,
    recommended_num_threads: c_int,
    external_context_accessors: [Unused; 2],
    allow_fp32_relax_to_fp16: bool,
    profiler_to_get_model_metadata: [Unused; 10],
    pub acquire_subgraph_context: unsafe extern "C" fn(*mut Self, c_int, *mut *mut Self) -> c_int,
    pub release_subgraph_context: unsafe extern "C" fn(*mut Self, c_int) -> c_int,
}

/// Whole, since a context holds an array of them.
#[repr(C)]
pub struct Tensor {
    kind: c_int,
    data: *mut u8,
    /// A count, and then that many dimensions.
    dims: *const c_int,
    scale: f32,
    zero_point: i32,
    allocation_type: c_int,
    bytes: usize,
    allocation: Unused,
    name: Unused,
    delegate: Unused,
    buffer_handle: c_int,
    data_is_stale: bool,
    is_variable: bool,
    quantization_type: c_int,
    quantization_params: Unused,
    sparsity: Unused,
    dims_signature: Unused,
}

#[repr(C)]
pub struct Node {
    inputs_to_temporaries: [Unused; 4],
    pub user_data: *mut c_void,
}

#[repr(C)]
pub struct Registration {
    init: Unused,
    free: Unused,
    pub prepare: Option<Kernel>,
    pub invoke: Option<Kernel>,
    profiling_string: Unused,
    builtin_code: i32,
    pub custom_name: *const c_char,
}

/// Whole, since we make one.
#[repr(C)]
pub struct Delegate {
    pub data: *mut c_void,
    pub prepare: unsafe extern "C" fn(*mut Context, *mut Self) -> c_int,
    pub buffer_handle_functions: [Unused; 3],
    pub flags: i64,
    pub opaque_delegate_builder: Unused,
}

impl Context {
    /// The array moves as ops add tensors, so this is looked up at each use.
    ///
    /// # Safety
    /// `context` must be live, and nothing else may use its interpreter during `'a`.
    pub unsafe fn tensors<'a>(context: *mut Self) -> &'a mut [Tensor] {
        match (*context).tensors_size {
            0 => &mut [],
            count => slice::from_raw_parts_mut((*context).tensors, count),
        }
    }
}

// A reference to a Tensor comes only from `Context::tensors`, so its pointers are those that the
// interpreter keeps.
impl Tensor {
    pub fn dims(&self) -> &[i32] {
        if self.dims.is_null() {
            return &[];
        }
        // SAFETY: the dimensions follow their count.
        unsafe { slice::from_raw_parts(self.dims.add(1), *self.dims as usize) }
    }

    pub fn element(&self) -> Result<&'static Element> {
        let found = ELEMENTS
            .iter()
            .find(|element| element.in_interpreter == self.kind);
        found.ok_or_else(|| invalid!("LiteRT cannot pass a tensor of type {}", self.kind))
    }

    /// Whether an op sizes it while it runs.
    pub fn is_dynamic(&self) -> bool {
        self.allocation_type == DYNAMIC_ALLOCATION
    }

    pub fn is_state(&self) -> bool {
        self.is_variable
    }

    /// Empty until the tensor is allocated.
    pub fn bytes(&self) -> &[u8] {
        if self.data.is_null() {
            return &[];
        }
        // SAFETY: the interpreter has allocated that many.
        unsafe { slice::from_raw_parts(self.data, self.bytes) }
    }

    /// Empty unless the tensor is in one of the interpreter's arenas: a constant's bytes are the
    /// shared file's.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        if self.data.is_null() || ![IN_ARENA, IN_PERSISTENT_ARENA].contains(&self.allocation_type) {
            return &mut [];
        }
        // SAFETY: as for `bytes`.
        unsafe { slice::from_raw_parts_mut(self.data, self.bytes) }
    }

    /// Gives a state tensor its first value: the bytes that stand for 0.
    pub fn reset(&mut self) {
        let is_int8 = self.element().is_ok_and(|element| element.dtype == "int8");
        let zero = if is_int8 { self.zero_point as u8 } else { 0 };
        self.bytes_mut().fill(zero);
    }
}
