//! A graph frozen into a TensorFlow function, which is called like any other op.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use prost::Message;

use super::api::{c, filled_buffer, TF_Function};
use super::attr::Attr;
use super::call::SEEDS;
use super::context::{config, keep_kernels, Context};
use super::registry::Signature;
use super::status::checked;
use super::xla;
use crate::error::{invalid, Result};
use crate::proto::graph::{FunctionDef, NodeDef};
use crate::proto::ops::{OpDef, Value};

/// A call that brings a config has its graph optimised by Grappler first.
static CONFIG: LazyLock<Attr> = LazyLock::new(|| Attr::Text(config(0).encode_to_vec()));

pub struct Function {
    pub(super) raw: *mut TF_Function,
    pub signature: Arc<Signature>,
    /// The functions that its body calls.
    pub(super) callees: Vec<Arc<Function>>,
    jit_compile: bool,
    /// Whether TensorFlow folds and fuses its ops before its first eager call.
    optimized: bool,
    /// The id of the context that holds it, or 0.
    registered_in: AtomicU32,
}

// SAFETY: a finished function is only read.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

impl Function {
    /// # Safety
    /// `raw` must be a function that the caller owns, with this signature.
    pub(super) unsafe fn from_raw(
        raw: *mut TF_Function,
        signature: Signature,
        callees: Vec<Arc<Function>>,
        jit_compile: bool,
    ) -> Self {
        Self {
            raw,
            signature: Arc::new(signature),
            callees,
            jit_compile,
            optimized: false,
            registered_in: AtomicU32::new(0),
        }
    }

    /// From a SavedModel. `callees` are the functions that it names.
    pub(crate) fn import(definition: &FunctionDef, callees: Vec<Arc<Function>>) -> Result<Self> {
        let declared = OpDef::decode(definition.signature.clone());
        let signature = Signature::new(&declared.map_err(|error| invalid!("{error}"))?)?;
        if definition.node_def.iter().any(has_seed) {
            keep_kernels();
        }
        let bytes = definition.encode_to_vec();
        // SAFETY: the bytes outlive the call, which gives an owned function of that signature.
        let mut function = unsafe {
            let raw = checked(|status| {
                c!(TF_FunctionImportFunctionDef(
                    bytes.as_ptr().cast(),
                    bytes.len(),
                    status
                ))
            })?;
            Self::from_raw(raw, signature, callees, false)
        };
        function.optimized = true;
        Ok(function)
    }

    pub fn name(&self) -> &CStr {
        &self.signature.c_name
    }

    pub(super) fn call_attrs(&self, in_graph: bool) -> impl Iterator<Item = (&CStr, &Attr)> {
        let compile = self.jit_compile && (in_graph || xla::reserve());
        let optimize = !in_graph && self.optimized;
        let attrs = [
            compile.then_some((xla::MUST_COMPILE, &Attr::Bool(true))),
            optimize.then(|| (c"config_proto", &*CONFIG)),
        ];
        attrs.into_iter().flatten()
    }

    /// Adds it to the context, again after each fork.
    pub fn register(&self, context: &Context) -> Result<()> {
        if self.registered_in.load(Relaxed) == context.id {
            return Ok(());
        }
        let dropped = context
            .dropped_functions
            .lock()
            .map(|mut names| std::mem::take(&mut *names));
        for name in dropped.into_iter().flatten() {
            // A failure here is no fault of this call, and must not keep the others.
            // SAFETY: nothing refers to a dropped function, so nothing is running it.
            let _ = checked(|status| unsafe {
                c!(TFE_ContextRemoveFunction(
                    context.raw,
                    name.as_ptr(),
                    status
                ))
            });
        }
        self.callees
            .iter()
            .try_for_each(|callee| callee.register(context))?;
        // SAFETY: we own the function, and the context parses its own copy.
        unsafe {
            let bytes = filled_buffer(|buffer, status| {
                c!(TF_FunctionToFunctionDef(self.raw, buffer, status))
            })?;
            let bytes = xla::make_runnable::<FunctionDef>(&bytes.into())?;
            checked(|status| {
                c!(TFE_ContextAddFunctionDef(
                    context.raw,
                    bytes.as_ptr().cast(),
                    bytes.len(),
                    status
                ))
            })?;
        }
        self.registered_in.store(context.id, Relaxed);
        Ok(())
    }
}

fn has_seed(node: &NodeDef) -> bool {
    let mut seeds = SEEDS.into_iter().filter_map(|name| node.attr_value(name));
    seeds.any(|seed| seed != Value::Int(0))
}

impl Drop for Function {
    fn drop(&mut self) {
        let registered_in = self.registered_in.load(Relaxed);
        if let Some(context) = Context::current().filter(|context| context.id == registered_in) {
            if let Ok(mut names) = context.dropped_functions.lock() {
                names.push(self.name().into());
            }
        }
        // SAFETY: we own the function.
        unsafe { c!(TF_DeleteFunction(self.raw)) }
    }
}
