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
        if let Some(library) = &mut self.library {
            for function in &mut library.function {
                need = need.max(function.turn_off_requests());
            }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::graph::FunctionDefLibrary;
    use crate::proto::ops::NameAttrList;
    use crate::proto::saved_model::SavedModel;
    use crate::testing::{assert_fails, fixture, in_child};

    fn request(compile: bool) -> Attrs {
        [("_XlaMustCompile".into(), encode(Value::Bool(compile)))].into()
    }

    fn node(op: &str, attr: Attrs) -> NodeDef {
        NodeDef {
            op: op.into(),
            attr,
            ..Default::default()
        }
    }

    fn graph(node: Vec<NodeDef>, function: Vec<FunctionDef>) -> Bytes {
        let library = Some(FunctionDefLibrary {
            function,
            ..Default::default()
        });
        GraphDef {
            node,
            library,
            ..Default::default()
        }
        .encode_to_vec()
        .into()
    }

    /// A graph for each place that can hold a request.
    fn requests(compile: bool) -> [Bytes; 4] {
        let call = || node("PartitionedCall", request(compile));
        let callee = Value::Func(NameAttrList {
            name: "f".into(),
            attr: request(compile),
        });
        let function = |attr, node_def| FunctionDef {
            attr,
            node_def,
            ..Default::default()
        };
        [
            graph(vec![call()], vec![]),
            graph(
                vec![node(
                    "PartitionedCall",
                    [("f".into(), encode(callee))].into(),
                )],
                vec![],
            ),
            graph(vec![], vec![function(request(compile), vec![])]),
            graph(vec![], vec![function(Attrs::new(), vec![call()])]),
        ]
    }

    fn without_xla(graph: &Bytes) -> Result<Bytes> {
        make_runnable_if::<GraphDef>(graph, || false)
    }

    #[test]
    fn every_request_is_turned_off_where_xla_is_taken() {
        for (on, off) in requests(true).iter().zip(requests(false)) {
            assert_eq!(without_xla(on).unwrap(), off);
            assert_eq!(make_runnable_if::<GraphDef>(on, || true).unwrap(), on);
        }
    }

    #[test]
    fn a_graph_that_asks_for_nothing_leaves_xla_to_the_children() {
        let damaged = Bytes::from_static(b"\xff_XlaMustCompile");
        for graph in requests(false)
            .into_iter()
            .chain([graph(vec![], vec![]), damaged])
        {
            let runnable = make_runnable_if::<GraphDef>(&graph, || panic!("XLA was reserved"));
            assert_eq!(runnable.unwrap().as_ptr(), graph.as_ptr());
        }
    }

    #[test]
    fn a_constant_that_holds_a_requests_bytes_is_left_alone() {
        let lookalike = Value::Text(requests(true)[0].to_vec());
        let constant = || {
            node(
                "Const",
                [("value".into(), encode(lookalike.clone()))].into(),
            )
        };
        let with_call = |compile| graph(vec![constant(), node("f", request(compile))], vec![]);
        assert_eq!(without_xla(&with_call(true)).unwrap(), with_call(false));
    }

    #[test]
    fn what_runs_only_through_xla_is_refused_where_it_is_taken() {
        let exported = graph(vec![node(CALL_MODULE, Attrs::new())], vec![]);
        assert_fails(
            without_xla(&exported),
            Code::FailedPrecondition,
            "after the fork",
        );
    }

    #[test]
    fn pythons_requests_are_found() {
        let file = fixture("models/compiled/saved_model.pb");
        let graph = &SavedModel::decode(&file[..]).unwrap().meta_graphs[0].graph_def;
        let need = |graph: &Bytes| GraphDef::decode(graph.clone()).unwrap().turn_off_requests();
        assert_eq!(need(graph), Need::Optional);
        assert_eq!(need(&without_xla(graph).unwrap()), Need::None);
    }

    #[test]
    fn the_first_user_keeps_xla_from_its_descendants_only() {
        let may_use = || u8::from(reserve());
        // SAFETY: the children only change an atomic.
        let answers =
            unsafe { in_child(|| [in_child(may_use), may_use(), may_use(), in_child(may_use)]) };
        assert_eq!(answers, [1, 1, 1, 0]);
    }
}
