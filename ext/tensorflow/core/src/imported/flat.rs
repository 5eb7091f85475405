//! Cuts a function for each signature out of a flat graph, so that it needs no session.
//!
//! Only a session can run a graph that changes TensorFlow 1's reference variables, or whose kernels
//! own state, such as a table or a random sequence. And only a session frees TensorFlow 1's tensor
//! arrays after each run. For those, and for a damaged graph, the answer is `None`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use prost::Message;

use super::library::{decode, Library};
use crate::proto::graph::{FunctionDef, GraphDef, NodeDef, TextEntry};
use crate::proto::ops::{ArgDef, AttrValue, OpDef, Value};
use crate::proto::Bytes;
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::dtype::DType;
use crate::tf::registry::{AttrKind, Registry, Signature};

const RESOURCE_VARIABLE: &str = "VarHandleOp";
const REFERENCE_VARIABLES: [&str; 2] = ["Variable", "VariableV2"];
const PLACEHOLDERS: [&str; 2] = ["Placeholder", "PlaceholderV2"];
/// They count as stateful, but their kernels own nothing. Nor do those that take a resource.
const WITHOUT_OWN_STATE: [&str; 8] = [
    "Assert",
    "Case",
    "CheckNumerics",
    "If",
    "Print",
    "PrintV2",
    "StatefulPartitionedCall",
    "While",
];
/// They speak of nodes that may be cut off, and of shapes that a feed may change.
const STALE_ATTRS: [&str; 2] = ["_class", "_output_shapes"];

/// The names of the tensors that a signature feeds, and of those that it fetches.
pub type Ends = (Vec<String>, Vec<String>);

pub struct Cut {
    /// A serialised graph with nothing but functions.
    pub library: Bytes,
    /// For each signature: its function, and the variables that it takes after its feeds, by their
    /// places in `variables`.
    pub functions: Vec<(String, Vec<usize>)>,
    pub variables: Vec<Variable>,
    /// A serialised graph to append to the original, with the nodes that read resource variables.
    pub readers: Vec<u8>,
}

pub struct Variable {
    /// The tensor with its value.
    pub value: String,
    /// Whether functions take its handle. Of any other they take the value.
    pub is_resource: bool,
}

pub fn cut(graph_def: &Bytes, signatures: &[Ends], registry: &Registry) -> Option<Cut> {
    let mut graph: GraphDef = decode(graph_def).ok()?;
    let mut library = graph.library.take().unwrap_or_default();
    let mut cutter = Cutter::new(&graph.node, &library.function, registry)?;
    let mut functions = Vec::new();
    for (index, (feeds, fetches)) in signatures.iter().enumerate() {
        let name = format!("cut_signature_{index}");
        let (definition, variables) = cutter.function(&name, feeds, fetches)?;
        library.function.push(definition);
        functions.push((name, variables));
    }
    let (variables, readers) = cutter.variables_and_readers()?;
    let only_functions = GraphDef {
        library: Some(library),
        ..GraphDef::default()
    };
    let library = only_functions.encode_to_vec().into();

    let read = Library::read(&library).ok()?;
    let names = functions.iter().map(|(name, _)| name.clone()).collect();
    let suits = |op| registry.signature(op).is_ok_and(|own| suits_function(&own));
    let is_fit = read.op_types(names).ok()?.into_iter().all(suits);
    is_fit.then_some(Cut {
        library,
        functions,
        variables,
        readers,
    })
}

fn suits_function(op: &Signature) -> bool {
    let name = op.name.as_str();
    let mut input_dtypes = op.inputs.iter().map(|input| input.fixed_dtype());
    let takes_resource = input_dtypes.any(|dtype| dtype == Some(DType::RESOURCE));
    let owns_state = op.stateful && !takes_resource && !WITHOUT_OWN_STATE.contains(&name);
    // Only a graph can say that it is older than an op's removal.
    !(owns_state || op.uses_refs || op.is_removed || PLACEHOLDERS.contains(&name))
}

/// A node's name and the index of one of its outputs.
type Endpoint<'a> = (&'a str, usize);

fn endpoint(tensor: &str) -> Option<Endpoint<'_>> {
    let (node, index) = tensor.split_once(':').unwrap_or((tensor, "0"));
    Some((node, index.parse().ok()?))
}

fn is_variable(node: &NodeDef) -> bool {
    node.op == RESOURCE_VARIABLE || REFERENCE_VARIABLES.contains(&node.op.as_str())
}

struct Cutter<'a> {
    nodes: HashMap<&'a str, &'a NodeDef>,
    registry: &'a Registry,
    /// Of the graph's functions, and of each op that has come up.
    signatures: HashMap<String, Arc<Signature>>,
    variables: Vec<&'a NodeDef>,
}

/// One function, as it grows from its fetches back to its feeds.
#[derive(Default)]
struct Growing<'a> {
    arguments: Vec<ArgDef>,
    /// The place of the argument that stands for each of these tensors.
    replaced: HashMap<Endpoint<'a>, usize>,
    variables: Vec<usize>,
    waiting: Vec<&'a NodeDef>,
}

impl<'a> Cutter<'a> {
    fn new(
        nodes: &'a [NodeDef],
        functions: &[FunctionDef],
        registry: &'a Registry,
    ) -> Option<Self> {
        let mut signatures = HashMap::new();
        for function in functions {
            let signature = Signature::new(&decode(&function.signature).ok()?).ok()?;
            signatures.insert(signature.name.clone(), Arc::new(signature));
        }
        let by_name: HashMap<_, _> = nodes.iter().map(|node| (&node.name[..], node)).collect();
        (by_name.len() == nodes.len()).then_some(Self {
            nodes: by_name,
            registry,
            signatures,
            variables: Vec::new(),
        })
    }

    fn function(
        &mut self,
        name: &str,
        feeds: &'a [String],
        fetches: &'a [String],
    ) -> Option<(FunctionDef, Vec<usize>)> {
        if fetches.is_empty() || self.signatures.contains_key(name) {
            return None;
        }
        let mut function = Growing::default();
        for feed in feeds {
            let fed = endpoint(feed)?;
            let (_, dtype) = self.output(fed).filter(|(_, dtype)| !dtype.is_opaque())?;
            self.add_argument(&mut function, fed, dtype)?;
        }
        let (mut output_arg, mut ret) = (Vec::new(), Vec::new());
        for fetch in fetches {
            let fetched = endpoint(fetch)?;
            let (_, dtype) = self.output(fetched).filter(|own| !own.1.is_opaque())?;
            let result = self.declare("cut_result", output_arg.len(), dtype)?;
            let (key, value) = (result.name.clone(), self.value(&mut function, fetched)?);
            ret.push(TextEntry { key, value }.encode_to_vec().into());
            output_arg.push(result);
        }
        let node_def = self.body(&mut function)?;
        let signature = OpDef {
            name: name.into(),
            input_arg: function.arguments,
            output_arg,
            is_stateful: true,
            ..OpDef::default()
        };
        let definition = FunctionDef {
            signature: signature.encode_to_vec().into(),
            node_def,
            ret,
            ..FunctionDef::default()
        };
        Some((definition, function.variables))
    }

    /// The waiting nodes, and all that they need.
    fn body(&mut self, function: &mut Growing<'a>) -> Option<Vec<NodeDef>> {
        let mut seen = HashSet::new();
        let mut body = Vec::new();
        while let Some(node) = function.waiting.pop() {
            if !seen.insert(&node.name) {
                continue;
            }
            let mut copy = node.clone();
            copy.input.clear();
            for input in &node.input {
                match input.strip_prefix('^') {
                    Some(earlier) => copy.input.extend(self.order(function, earlier)?),
                    None => copy.input.push(self.value(function, endpoint(input)?)?),
                }
            }
            copy.attr.retain(|name, _| !STALE_ATTRS.contains(&&**name));
            // The cluster on which it was trained is not here.
            if copy.device.contains("job:") {
                copy.device.clear();
            }
            body.push(copy);
        }
        // The file's order is that of the graph's building, in which values die soonest.
        body.sort_by_key(|copy| std::ptr::from_ref(self.nodes[&copy.name[..]]));
        Some(body)
    }

    /// The input that waits for a node. An argument is there from the start, and needs none.
    fn order(&self, function: &mut Growing<'a>, name: &'a str) -> Option<Option<String>> {
        let node = *self.nodes.get(name)?;
        let is_fed =
            node.op.starts_with("Placeholder") && function.replaced.contains_key(&(name, 0));
        if is_fed || is_variable(node) {
            return Some(None);
        }
        function.waiting.push(node);
        Some(Some(format!("^{name}")))
    }

    /// A tensor's name inside the function.
    fn value(&mut self, function: &mut Growing<'a>, tensor: Endpoint<'a>) -> Option<String> {
        if let Some(&place) = function.replaced.get(&tensor) {
            return Some(function.arguments[place].name.clone());
        }
        let (name, dtype) = self.output(tensor)?;
        let node = self.nodes[tensor.0];
        if !is_variable(node) {
            function.waiting.push(node);
            return Some(name);
        }
        let known = self.variables.iter().position(|own| own.name == node.name);
        function.variables.push(known.unwrap_or_else(|| {
            self.variables.push(node);
            self.variables.len() - 1
        }));
        self.add_argument(function, tensor, dtype)
    }

    /// Gives its name.
    fn add_argument(
        &self,
        function: &mut Growing<'a>,
        tensor: Endpoint<'a>,
        dtype: DType,
    ) -> Option<String> {
        let place = function.arguments.len();
        let argument = self.declare("cut_argument", place, dtype)?;
        let name = argument.name.clone();
        function.arguments.push(argument);
        let is_new = function.replaced.insert(tensor, place).is_none();
        is_new.then_some(name)
    }

    fn declare(&self, kind: &str, place: usize, dtype: DType) -> Option<ArgDef> {
        Some(ArgDef {
            name: self.unused(format!("{kind}_{place}"))?,
            dtype: dtype.0,
            ..ArgDef::default()
        })
    }

    fn unused(&self, name: String) -> Option<String> {
        (!self.nodes.contains_key(&name[..])).then_some(name)
    }

    /// The tensor as "node:output:index", and its dtype.
    fn output(&mut self, (name, mut index): Endpoint) -> Option<(String, DType)> {
        let call = self.with_types(self.nodes.get(name)?)?;
        for output in &call.signature.outputs {
            let length = call.arg_len(output);
            if index < length {
                let dtype = call
                    .dtypes(output)
                    .nth(index)
                    .filter(|own| own.is_known())?;
                return Some((format!("{name}:{}:{index}", output.name), dtype));
            }
            index -= length;
        }
        None
    }

    /// The node's op, with the attrs that decide how many outputs it has, and of what dtypes.
    fn with_types(&mut self, node: &NodeDef) -> Option<Call> {
        if !self.signatures.contains_key(&node.op) {
            let signature = self.registry.signature(&node.op).ok()?;
            self.signatures.insert(node.op.clone(), Arc::new(signature));
        }
        let mut call = Call::new(Arc::clone(&self.signatures[&node.op]), None);
        for (spec, slot) in call.signature.attrs.iter().zip(&mut call.attrs) {
            if matches!(spec.kind, AttrKind::Int | AttrKind::Type) {
                let value = node.attr_value(&spec.name);
                *slot = Attr::decode(&AttrValue { value });
            }
        }
        call.validate_given().is_ok().then_some(call)
    }

    fn variables_and_readers(&self) -> Option<(Vec<Variable>, Vec<u8>)> {
        let mut variables = Vec::new();
        let mut readers = GraphDef::default();
        let mut shared_names = HashSet::new();
        for (place, node) in self.variables.iter().enumerate() {
            let is_resource = node.op == RESOURCE_VARIABLE;
            let mut source = node.name.clone();
            if is_resource {
                // Two nodes with one shared name are one variable.
                let is_alone = match node.attr_value("shared_name") {
                    Some(Value::Text(name)) if !name.is_empty() => shared_names.insert(name),
                    _ => true,
                };
                source = self.unused(format!("cut_read_{place}"))?;
                readers
                    .node
                    .push(reader(node, &source).filter(|_| is_alone)?);
            }
            let value = format!("{source}:0");
            variables.push(Variable { value, is_resource });
        }
        Some((variables, readers.encode_to_vec()))
    }
}

/// `None` unless the variable is a plain tensor of one shape, as the gem's own variables are.
fn reader(variable: &NodeDef, name: &str) -> Option<NodeDef> {
    let (Value::Type(dtype), Value::Shape(shape)) =
        (variable.attr_value("dtype")?, variable.attr_value("shape")?)
    else {
        return None;
    };
    let has_one_shape = !shape.unknown_rank && shape.dim.iter().all(|dim| dim.size >= 0);
    (has_one_shape && !DType(dtype).is_opaque()).then(|| NodeDef {
        name: name.into(),
        op: "ReadVariableOp".into(),
        input: vec![variable.name.clone()],
        attr: [("dtype".into(), variable.attr["dtype"].clone())].into(),
        ..NodeDef::default()
    })
}
