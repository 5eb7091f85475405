//! Keeps a forked child away from XLA if an ancestor has used it.
//!
//! XLA's compiler makes one thread pool and never another, so it would hang in such a child. There,
//! functions run uncompiled.

use std::ffi::CStr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use memchr::memmem;
use prost::Message;

use crate::error::{Code, Error, Result};
use crate::process::Generation;
use crate::proto::graph::{Attrs, FunctionDef, GraphDef, NodeDef};
use crate::proto::ops::{AttrValue, Value};
use crate::proto::Bytes;

/// The attr that asks for XLA.
pub const MUST_COMPILE: &CStr = c"_XlaMustCompile";
/// The op that JAX exports, which has no uncompiled form.
const CALL_MODULE: &str = "XlaCallModule";

/// The number of the generation that used XLA first, or 0.
static FIRST_USER: AtomicU32 = AtomicU32::new(0);

/// Whether this process may use XLA. If so, its descendants may not.
pub fn reserve() -> bool {
    let own = Generation::current().number();
    match FIRST_USER.compare_exchange(0, own, Relaxed, Relaxed) {
        Ok(_) => true,
        Err(first_user) => first_user == own,
    }
}

/// A graph or a function.
pub trait Definition: Message + Default {
    /// Returns what it asked of XLA, and turns off each request that can be.
    fn turn_off_requests(&mut self) -> Need;
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Need {
    None,
    /// It asks to be compiled, but also runs without.
    Optional,
    Required,
}

/// The serialised definition in a form that this process can run.
pub fn make_runnable<D: Definition>(serialised: &Bytes) -> Result<Bytes> {
    make_runnable_if::<D>(serialised, reserve)
}

fn make_runnable_if<D: Definition>(
    serialised: &Bytes,
    reserve: impl FnOnce() -> bool,
) -> Result<Bytes> {
    let mentions = |name: &[u8]| memmem::find(serialised, name).is_some();
    // Most graphs hold neither name anywhere, and need not be decoded.
    if !mentions(MUST_COMPILE.to_bytes()) && !mentions(CALL_MODULE.as_bytes()) {
        return Ok(serialised.clone());
    }
    // What is wrong with a damaged one is left to TensorFlow to say.
    let Ok(mut definition) = D::decode(serialised.clone()) else {
        return Ok(serialised.clone());
    };
    let need = definition.turn_off_requests();
    if need == Need::None || reserve() {
        return Ok(serialised.clone());
    }
    if need == Need::Required {
        let message = "this model runs only through XLA, which a parent process has used; \
                       load it only after the fork";
        return Err(Error::Status(Code::FailedPrecondition, message.into()));
    }
    Ok(definition.encode_to_vec().into())
}

impl Definition for GraphDef {
    fn turn_off_requests(&mut self) -> Need {
        let mut need = turn_off_in_nodes(&mut self.node);
        for function in self
            .library
            .iter_mut()
            .flat_map(|library| &mut library.function)
        {
            need = need.max(function.turn_off_requests());
        }
        need
    }
}

impl Definition for FunctionDef {
    fn turn_off_requests(&mut self) -> Need {
        turn_off(&mut self.attr).max(turn_off_in_nodes(&mut self.node_def))
    }
}

fn turn_off_in_nodes(nodes: &mut [NodeDef]) -> Need {
    let mut need = Need::None;
    for node in nodes {
        if node.op == CALL_MODULE {
            return Need::Required;
        }
        need = need.max(turn_off(&mut node.attr));
        need = need.max(turn_off_in_callee(&mut node.attr));
    }
    need
}

/// A call names its function in the attr `f`, which can carry attrs of its own.
fn turn_off_in_callee(attrs: &mut Attrs) -> Need {
    let Some(serialised) = attrs.get_mut("f") else {
        return Need::None;
    };
    let Some(Value::Func(mut callee)) = decode(serialised) else {
        return Need::None;
    };
    let need = turn_off(&mut callee.attr);
    *serialised = encode(Value::Func(callee));
    need
}

fn turn_off(attrs: &mut Attrs) -> Need {
    match attrs.get_mut(&*MUST_COMPILE.to_string_lossy()) {
        Some(request) if decode(request) == Some(Value::Bool(true)) => {
            *request = encode(Value::Bool(false));
            Need::Optional
        }
        _ => Need::None,
    }
}

fn decode(attr: &Bytes) -> Option<Value> {
    AttrValue::decode(attr.clone()).ok()?.value
}

fn encode(value: Value) -> Bytes {
    AttrValue { value: Some(value) }.encode_to_vec().into()
}
