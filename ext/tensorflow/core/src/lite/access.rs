//! Reaches the tensors of the interpreter inside LiteRT, and supplies the kernel of the op that
//! `rewrite` adds.
//!
//! LiteRT shows its interpreter only to an accelerator's delegate. Ours notes each subgraph's
//! context, and installs that kernel and those of `products`. LiteRT's own custom ops would not do,
//! as they refuse empty tensors and overflow on high ranks.

use std::ffi::{c_int, c_void, CStr};
use std::ptr::{null, null_mut, NonNull};
use std::sync::Arc;
use std::time::Instant;

use super::api::{api, check, fetch_raw, Raw, Status, CPU, SUCCESS};
use super::gpu::Setup;
use super::outline::Outline;
use super::products::Products;
use super::rewrite::COLLECT_OP;
use super::schema::Element;
use super::tflite::{self, Context, Delegate, Node, Registration, Tensor};
use crate::error::{invalid, Result};
use crate::host::HostTensor;
use crate::tf::{dtype::DType, shape::Dims};

/// Names the accelerator, and the option through which it finds one compilation's delegate.
const NAME: &CStr = c"tensorflow_ruby";

/// A copy of an output, made when the op that gives it had run.
#[derive(Clone)]
pub struct Output {
    pub element: &'static Element,
    pub dims: Vec<i32>,
    pub bytes: Vec<u8>,
}

impl Output {
    pub fn to_host(&self) -> Result<HostTensor> {
        let dtype = DType::from_name(self.element.dtype).expect("each element has a dtype's name");
        let dims: Dims = self.dims.iter().map(|&dim| i64::from(dim)).collect();
        HostTensor::from_bytes(&self.bytes, dtype, &dims)
    }
}

/// One interpreter's subgraphs. It must outlive that interpreter, which points into it.
pub struct Access(NonNull<Shared>);

// SAFETY: we own what it points to, and an interpreter may move between threads.
unsafe impl Send for Access {}

/// What both the callbacks and `Access` use, though never at the same time.
struct Shared {
    delegate: Delegate,
    outline: Arc<Outline>,
    /// One for each subgraph, once the delegate has been applied.
    contexts: Vec<*mut Context>,
    signature: usize,
    collected: Option<Result<()>>,
    outputs: Vec<Output>,
    gpu: Option<Setup>,
    products: Option<Products>,
}

/// Makes LiteRT apply our delegate after those that it has so far, in each compilation whose
/// options `Access::add_to` has seen.
///
/// # Safety
/// `environment` must be live.
pub unsafe fn register(environment: Raw) -> Result<()> {
    /// # Safety
    /// `out` must be writable.
    unsafe extern "C" fn name(_: Raw, out: *mut *const libc::c_char) -> Status {
        *out = NAME.as_ptr();
        SUCCESS
    }
    /// # Safety
    /// `out` must be writable.
    unsafe extern "C" fn hardware(_: Raw, out: *mut c_int) -> Status {
        *out = CPU;
        SUCCESS
    }
    let api = api();
    let accelerator = fetch_raw(|out| (api.LiteRtCreateAccelerator)(out))?;
    check((api.LiteRtSetAcceleratorGetName)(accelerator, name))?;
    check((api.LiteRtSetAcceleratorGetHardwareSupport)(
        accelerator,
        hardware,
    ))?;
    check((api.LiteRtSetDelegateFunction)(accelerator, find_delegate))?;
    check((api.LiteRtRegisterAccelerator)(
        environment,
        accelerator,
        null_mut(),
        do_not_free,
    ))
}

/// The destructor for what LiteRT only borrows.
pub extern "C" fn do_not_free(_: Raw) {}

/// # Safety
/// `options` must be live, and `wrapper` writable.
unsafe extern "C" fn find_delegate(
    _: Raw,
    _: Raw,
    _: Raw,
    options: Raw,
    wrapper: *mut Raw,
) -> Status {
    let api = api();
    let delegate = fetch_raw(|out| (api.LiteRtGetOpaqueOptions)(options, out)).and_then(|list| {
        fetch_raw(|out| (api.LiteRtFindOpaqueOptionsData)(list, NAME.as_ptr(), out))
    });
    match delegate {
        Ok(delegate) => (api.LiteRtWrapDelegate)(delegate, do_not_free, wrapper),
        // LiteRT skips an accelerator that leaves the wrapper null.
        Err(_) => SUCCESS,
    }
}

/// Called for each subgraph in turn, though the first call can do them all.
///
/// # Safety
/// `delegate` must be that of a live `Access`, and `context` must belong to its interpreter.
unsafe extern "C" fn prepare_delegate(context: *mut Context, delegate: *mut Delegate) -> c_int {
    let shared = (*delegate).data.cast::<Shared>();
    let outline = Arc::clone(&(*shared).outline);
    let mut contexts = Vec::new();
    for (index, subgraph) in outline.subgraphs.iter().enumerate() {
        let mut own = null_mut();
        if ((*context).acquire_subgraph_context)(context, index as c_int, &mut own) != tflite::OK {
            return tflite::FAILED;
        }
        let collects = outline
            .signatures
            .iter()
            .any(|signature| signature.subgraph == index);
        let ready = !collects || install_kernel(own, subgraph.operator_count, shared);
        let gpu = (*shared).gpu.as_mut();
        let ready = ready && gpu.is_none_or(|gpu| gpu.visit(&outline, index, own));
        let products = (*shared).products.as_mut();
        let ready = ready && products.is_none_or(|products| products.take_nodes(own).is_ok());
        ((*context).release_subgraph_context)(context, index as c_int);
        if !ready {
            return tflite::FAILED;
        }
        contexts.push(own);
    }
    (*shared).contexts = contexts;
    tflite::OK
}

/// # Safety
/// `context` must be live, and `shared` must outlive its interpreter.
unsafe fn install_kernel(context: *mut Context, node_index: usize, shared: *mut Shared) -> bool {
    let mut node = null_mut::<Node>();
    let mut registration = null_mut::<Registration>();
    let find = (*context).get_node_and_registration;
    if find(context, node_index as c_int, &mut node, &mut registration) != tflite::OK {
        return false;
    }
    let name = (*registration).custom_name;
    if name.is_null() || CStr::from_ptr(name) != COLLECT_OP {
        return false;
    }
    (*registration).prepare = Some(tflite::do_nothing);
    (*registration).invoke = Some(collect);
    (*node).user_data = shared.cast();
    true
}

/// # Safety
/// `install_kernel` must have seen this node of this context, and nothing may be borrowing its
/// `Shared`.
unsafe extern "C" fn collect(context: *mut Context, node: *mut Node) -> c_int {
    let shared = &mut *(*node).user_data.cast::<Shared>();
    let subgraph = shared.outline.signatures[shared.signature].subgraph;
    // One signature's graph may call another's, whose outputs are not wanted.
    if shared.contexts[subgraph] == context {
        shared.collected = Some(shared.copy_outputs(Context::tensors(context)));
    }
    tflite::OK
}

impl Shared {
    /// Keeps the last run's memory, to spare a tiny model the allocations.
    fn copy_outputs(&mut self, tensors: &[Tensor]) -> Result<()> {
        let slots = &self.outline.signatures[self.signature].outputs;
        self.outputs.truncate(slots.len());
        for (index, slot) in slots.iter().enumerate() {
            let tensor = &tensors[slot.tensor];
            let element = tensor.element()?;
            if index == self.outputs.len() {
                self.outputs.push(Output {
                    element,
                    dims: Vec::new(),
                    bytes: Vec::new(),
                });
            }
            let output = &mut self.outputs[index];
            output.element = element;
            tensor.dims().clone_into(&mut output.dims);
            output.bytes.clear();
            output
                .bytes
                .try_reserve(tensor.bytes().len())
                .map_err(|_| super::api::out_of_memory())?;
            output.bytes.extend_from_slice(tensor.bytes());
        }
        Ok(())
    }
}

impl Access {
    pub fn new(outline: Arc<Outline>, gpu: Option<Setup>, products: Option<Products>) -> Self {
        let delegate = Delegate {
            data: null_mut(),
            prepare: prepare_delegate,
            buffer_handle_functions: [null(); 3],
            flags: tflite::ALLOW_DYNAMIC_TENSORS,
            opaque_delegate_builder: null(),
        };
        let shared = Shared {
            delegate,
            outline,
            contexts: vec![],
            signature: 0,
            collected: None,
            outputs: vec![],
            gpu,
            products,
        };
        let mut access = Self(NonNull::from(Box::leak(Box::new(shared))));
        access.shared().delegate.data = access.0.as_ptr().cast();
        access
    }

    pub fn gpu(&mut self) -> Option<&mut Setup> {
        self.shared().gpu.as_mut()
    }

    pub fn products(&mut self) -> Option<&mut Products> {
        self.shared().products.as_mut()
    }

    fn shared(&mut self) -> &mut Shared {
        // SAFETY: the callbacks run only inside calls to the interpreter, whose owner borrows us
        // for them.
        unsafe { self.0.as_mut() }
    }

    /// # Safety
    /// `options` must be live, and serve one compilation, whose interpreter is dropped before us.
    pub unsafe fn add_to(&mut self, options: Raw) -> Result<()> {
        let delegate: *mut c_void = (&raw mut (*self.0.as_ptr()).delegate).cast();
        let option = fetch_raw(|out| {
            (api().LiteRtCreateOpaqueOptions)(NAME.as_ptr(), delegate, do_not_free, out)
        })?;
        check((api().LiteRtAddOpaqueOptions)(options, option))
    }

    /// # Safety
    /// The interpreter must be live.
    pub unsafe fn tensors(&mut self, subgraph: usize) -> Result<&mut [Tensor]> {
        let context = self.shared().contexts.get(subgraph).copied();
        let context = context.ok_or_else(|| invalid!("LiteRT did not show its interpreter"))?;
        Ok(Context::tensors(context))
    }

    /// The outputs of the one run of `signature` that `run` makes.
    pub fn collect_outputs(
        &mut self,
        signature: usize,
        run: impl FnOnce() -> Result<()>,
    ) -> Result<&[Output]> {
        self.shared().signature = signature;
        self.shared().collected = None;
        let started = Instant::now();
        run().map_err(|error| {
            self.products()
                .and_then(Products::take_failure)
                .unwrap_or(error)
        })?;
        if let Some(products) = self.products() {
            products.note_run(started);
        }
        let shared = self.shared();
        match shared.collected.take() {
            Some(copied) => copied.map(|()| &shared.outputs[..]),
            None => Err(invalid!("the model ended without giving its outputs")),
        }
    }
}

impl Drop for Access {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and the caller of `add_to` has dropped the interpreter.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
