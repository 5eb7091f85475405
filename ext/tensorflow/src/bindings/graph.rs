//! `Native::Graph`: a graph under construction.

use std::cell::RefCell;

use magnus::{function, method, prelude::*, RArray, RModule, RString, Ruby, Value};
use tensorflow_core::tf::dtype::DType;
use tensorflow_core::tf::graph::{self, Body, Endpoint, Node};
use tensorflow_core::tf::shape::PartialShape;

use super::call::BoundCall;
use super::dispatch::explain;
use super::function::Function;
use super::runtime::context;
use super::types::{self, dtype_symbol, shape_array};
use crate::error::Result;
use crate::vm::gvl::without_gvl;
use crate::vm::memory::ReportedMemory;
use crate::vm::rooted::Rooted;
use crate::vm::strings;

/// A rough native size, so that the garbage collector finds abandoned graphs in time.
const NODE_BYTES: usize = 4 << 10;

#[magnus::wrap(class = "TensorFlow::Native::Graph", free_immediately)]
struct Graph {
    inner: RefCell<graph::Graph>,
    memory: ReportedMemory,
}

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("describe_nodes", function!(describe_nodes, 2))?;
    let class = super::define_wrapper::<Graph>(ruby, native, "Graph")?;
    class.define_singleton_method("new", function!(Graph::new, 0))?;
    class.define_method("add", method!(Graph::add, 6))?;
    class.define_method("refine_shape", method!(Graph::refine_shape, 2))?;
    class.define_method("describe_resource", method!(Graph::describe_resource, 3))?;
    class.define_method("to_graph_def", method!(Graph::to_graph_def, 0))?;
    class.define_method("to_function", method!(Graph::to_function, 5))
}

impl Graph {
    fn new(ruby: &Ruby) -> Result<Self> {
        context(ruby)?;
        Ok(Self {
            inner: RefCell::default(),
            memory: ReportedMemory::default(),
        })
    }

    /// Returns a dtype and a shape for each output.
    #[allow(clippy::too_many_arguments)]
    fn add(
        ruby: &Ruby,
        graph: &Self,
        name: String,
        bound: &BoundCall,
        inputs: Vec<Endpoint>,
        after: Vec<String>,
        device: Option<String>,
        own_kernel: bool,
    ) -> Result<RArray> {
        let mut tensors = Rooted::new(ruby);
        bound.root_inputs(ruby, &mut tensors)?;
        let node = Node {
            name: &name,
            call: &bound.call,
            inputs: &inputs,
            after: &after,
            device: device.as_deref(),
            own_kernel,
        };
        let added = graph.inner.borrow_mut().add(&node);
        let outputs = added.map_err(|error| explain(error.into(), &bound.call, &tensors))?;
        graph
            .memory
            .add(ruby, NODE_BYTES + bound.call.constant_bytes() * 2);
        Ok(specs(ruby, &outputs))
    }

    fn refine_shape(
        ruby: &Ruby,
        graph: &Self,
        endpoint: Endpoint,
        shape: Value,
    ) -> Result<Option<RArray>> {
        let known = types::partial_shape(shape)?;
        let merged = graph.inner.borrow().refine_shape(&endpoint, &known)?;
        Ok(shape_array(ruby, &merged))
    }

    fn describe_resource(&self, endpoint: Endpoint, dtype: Value, shape: Value) -> Result<()> {
        let dtype = types::dtype(dtype)?;
        let shape = types::partial_shape(shape)?;
        Ok(self
            .inner
            .borrow()
            .describe_resource(&endpoint, dtype, &shape)?)
    }

    fn to_graph_def(ruby: &Ruby, graph: &Self) -> Result<Value> {
        let bytes = graph.inner.borrow().to_graph_def()?;
        Ok(strings::new_binary(ruby, &bytes)?)
    }

    fn to_function(
        ruby: &Ruby,
        graph: &Self,
        name: String,
        inputs: Vec<Endpoint>,
        outputs: Vec<Endpoint>,
        effects: Vec<String>,
        jit_compile: bool,
    ) -> Result<Function> {
        let body = Body {
            inputs: &inputs,
            outputs: &outputs,
            effects: &effects,
        };
        let inner = graph
            .inner
            .borrow()
            .to_function(&name, &body, jit_compile)?;
        Ok(Function::new(ruby, inner.into(), graph.memory.bytes()))
    }
}

fn specs(ruby: &Ruby, outputs: &[(DType, PartialShape)]) -> RArray {
    ruby.ary_from_iter(
        outputs
            .iter()
            .map(|(dtype, shape)| (dtype_symbol(ruby, *dtype), shape_array(ruby, shape))),
    )
}

/// The dtype and shape of each output of these nodes of a serialised graph.
fn describe_nodes(ruby: &Ruby, graph_def: RString, names: Vec<String>) -> Result<RArray> {
    context(ruby)?;
    let bytes = strings::share(graph_def);
    let nodes = without_gvl(ruby, || {
        let graph = graph::Graph::import(&bytes)?;
        names
            .iter()
            .map(|name| graph.describe(name))
            .collect::<Result<Vec<_>, _>>()
    })??;
    Ok(ruby.ary_from_iter(nodes.iter().map(|outputs| specs(ruby, outputs))))
}
