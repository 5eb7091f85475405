//! The C structs of the interpreter inside LiteRT, as in tflite/core/c/common.h. Kernels and
//! delegates are written against them. Where we only ever get a pointer, a struct ends at the last
//! field that we use.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
use std::slice;

use super::schema::{Element, ELEMENTS};
use crate::error::{invalid, Result};

pub const OK: c_int = 0;
pub const FAILED: c_int = 1;
pub const SHAPE_NOT_KNOWN: c_int = 9;
pub const ALLOW_DYNAMIC_TENSORS: i64 = 1;
const CONSTANT: c_int = 1;
const IN_ARENA: c_int = 2;
const IN_PERSISTENT_ARENA: c_int = 3;
const DYNAMIC_ALLOCATION: c_int = 4;
const COMPUTED_WHILE_PREPARING: c_int = 5;
const AFFINE: c_int = 1;

type Unused = *const c_void;
pub type Kernel = unsafe extern "C" fn(*mut Context, *mut Node) -> c_int;

/// One subgraph.
#[repr(C)]
pub struct Context {
    tensors_size: usize,
    get_execution_plan: unsafe extern "C" fn(*mut Self, *mut Indices) -> c_int,
    tensors: *mut Tensor,
    implementation: Unused,
    resize_tensor: unsafe extern "C" fn(*mut Self, *mut Tensor, *mut c_int) -> c_int,
    report_error_and_add_tensors: [Unused; 2],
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
    quantization_params: *const AffineQuantization,
    sparsity: Unused,
    dims_signature: Unused,
}

#[repr(C)]
struct AffineQuantization {
    /// A count, and then that many floats.
    scales: *const c_int,
    zero_points: Indices,
    axis: c_int,
}

/// A count, and then that many indices.
#[repr(transparent)]
pub struct Indices(*mut c_int);

#[repr(C)]
pub struct Node {
    pub inputs: Indices,
    pub outputs: Indices,
    intermediates: Unused,
    pub temporaries: Indices,
    pub user_data: *mut c_void,
    pub builtin_data: *const c_void,
    pub custom_initial_data: *const c_void,
}

#[repr(C)]
pub struct Registration {
    init: Unused,
    free: Unused,
    pub prepare: Option<Kernel>,
    pub invoke: Option<Kernel>,
    profiling_string: Unused,
    pub builtin_code: i32,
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

    /// Gives whether it worked.
    ///
    /// # Safety
    /// As for `tensors`. The tensor must exist, and each dimension fit a `c_int`.
    pub unsafe fn resize(context: *mut Self, tensor: usize, shape: &[i64]) -> bool {
        // A count and the dimensions, which the interpreter frees.
        let array = libc::calloc(1 + shape.len(), size_of::<c_int>()).cast::<c_int>();
        if array.is_null() {
            return false;
        }
        *array = shape.len() as c_int;
        for (axis, &size) in shape.iter().enumerate() {
            *array.add(1 + axis) = size as c_int;
        }
        ((*context).resize_tensor)(context, (*context).tensors.add(tensor), array) == OK
    }

    /// Gives a tensor memory now, and not a place in an arena later. Gives whether it worked.
    ///
    /// # Safety
    /// As for `tensors`. The tensor must exist.
    pub unsafe fn allocate_on_heap(context: *mut Self, index: usize) -> bool {
        let tensor = &mut Self::tensors(context)[index];
        if !tensor.is_in_arena() || tensor.dims.is_null() {
            return true;
        }
        tensor.allocation_type = DYNAMIC_ALLOCATION;
        tensor.data = null_mut();
        let shape = Vec::from_iter(tensor.dims().iter().map(|&dim| i64::from(dim)));
        Self::resize(context, index, &shape)
    }

    /// The nodes that a run goes through, each with its kernel.
    ///
    /// # Safety
    /// `context` must be live, and lent to a delegate.
    pub unsafe fn plan(context: *mut Self) -> Vec<(*mut Node, *mut Registration)> {
        let mut plan = Indices(null_mut());
        ((*context).get_execution_plan)(context, &mut plan);
        let find = |index: usize| {
            let (mut node, mut kernel) = (null_mut(), null_mut());
            let get = (*context).get_node_and_registration;
            (get(context, index as c_int, &mut node, &mut kernel) == OK).then_some((node, kernel))
        };
        plan.indices().filter_map(find).collect()
    }
}

pub extern "C" fn do_nothing(_: *mut Context, _: *mut Node) -> c_int {
    OK
}

// One comes only from the interpreter, so it is null or points to a whole array.
impl Indices {
    /// Without the -1 of an optional input that is left out.
    pub fn indices(&self) -> impl Iterator<Item = usize> + '_ {
        let all = self.with_gaps().iter();
        all.filter_map(|&index| index.try_into().ok())
    }

    pub fn with_gaps(&self) -> &[c_int] {
        if self.0.is_null() {
            return &[];
        }
        // SAFETY: the indices follow their count.
        unsafe { slice::from_raw_parts(self.0.add(1), *self.0 as usize) }
    }

    pub fn clear(&mut self) {
        // SAFETY: it points to the count.
        if let Some(count) = unsafe { self.0.as_mut() } {
            *count = 0;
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

    pub fn has_shape(&self, shape: &[i64]) -> bool {
        let dims = self.dims().iter().map(|&dim| i64::from(dim));
        dims.eq(shape.iter().copied())
    }

    pub fn element(&self) -> Result<&'static Element> {
        let found = ELEMENTS
            .iter()
            .find(|element| element.in_interpreter == self.kind);
        found.ok_or_else(|| invalid!("LiteRT cannot pass a tensor of type {}", self.kind))
    }

    pub fn is_of(&self, dtype: &str) -> bool {
        self.element().is_ok_and(|element| element.dtype == dtype)
    }

    /// Whether an op sizes it while it runs.
    pub fn is_dynamic(&self) -> bool {
        self.allocation_type == DYNAMIC_ALLOCATION
    }

    pub fn is_empty(&self) -> bool {
        self.dims().iter().any(|&dim| dim <= 0)
    }

    pub fn is_constant(&self) -> bool {
        self.allocation_type == CONSTANT
    }

    fn is_in_arena(&self) -> bool {
        [IN_ARENA, IN_PERSISTENT_ARENA].contains(&self.allocation_type)
    }

    /// Makes a tensor on the heap count as one of the file's constants. The caller gets its memory,
    /// which is from `malloc`, and must keep that as long as the interpreter.
    pub fn make_constant(&mut self) -> Option<*mut u8> {
        let on_heap = [DYNAMIC_ALLOCATION, COMPUTED_WHILE_PREPARING];
        on_heap.contains(&self.allocation_type).then(|| {
            self.allocation_type = CONSTANT;
            self.data
        })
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
        if self.data.is_null() || !self.is_in_arena() {
            return &mut [];
        }
        // SAFETY: as for `bytes`.
        unsafe { slice::from_raw_parts_mut(self.data, self.bytes) }
    }

    /// The bytes of one of the file's constants, unless it is stored sparsely.
    pub fn dense_constant(&self) -> Option<&[u8]> {
        (self.is_constant() && self.sparsity.is_null()).then(|| self.bytes())
    }

    /// What 1 stands for in each row, or in all of them, provided that 0 stands for 0.
    pub fn scales_of_rows(&self) -> Option<&[f32]> {
        if self.quantization_type != AFFINE {
            return None;
        }
        // SAFETY: the parameters are of that type, and the scales follow their count.
        let (own, scales) = unsafe {
            let own = self.quantization_params.as_ref()?;
            let count = *own.scales.as_ref()? as usize;
            (own, slice::from_raw_parts(own.scales.add(1).cast(), count))
        };
        let is_symmetric = own.zero_points.with_gaps().iter().all(|&zero| zero == 0);
        (is_symmetric && own.axis == 0).then_some(scales)
    }

    /// The floats that a kernel reads, and those that it writes. `None` if they overlap, as only a
    /// damaged file can make them.
    pub fn operand_and_result<'a>(
        operand: &'a Self,
        result: &'a mut Self,
    ) -> Option<(&'a [f32], &'a mut [f32])> {
        let (read, written) = (
            operand.bytes().as_ptr_range(),
            result.bytes().as_ptr_range(),
        );
        if result.is_constant() || (read.start < written.end && written.start < read.end) {
            return None;
        }
        let values = match operand.bytes() {
            [] => &[],
            bytes => bytemuck::try_cast_slice(bytes).ok()?,
        };
        if written.is_empty() {
            return Some((values, &mut []));
        }
        // SAFETY: the interpreter has allocated that many, and they are not the file's.
        let room = unsafe { slice::from_raw_parts_mut(result.data, result.bytes) };
        Some((values, bytemuck::try_cast_slice_mut(room).ok()?))
    }

    /// Gives a state tensor its first value: the bytes that stand for 0.
    pub fn reset(&mut self) {
        let is_int8 = self.is_of("int8");
        let zero = if is_int8 { self.zero_point as u8 } else { 0 };
        self.bytes_mut().fill(zero);
    }
}
