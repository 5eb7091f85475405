//! The functions and the constants of a serialised graph.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::Arc;

use prost::Message;

use super::gathers;
use crate::error::{Code, Error, Result};
use crate::host::builder::StringBuilder;
use crate::host::HostTensor;
use crate::proto::graph::{FunctionDef, GraphDef, NodeDef, RegisteredGradient};
use crate::proto::ops::{AttrValue, FunctionAttr, OpDef, TensorAttr};
use crate::proto::Bytes;
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::context::Context;
use crate::tf::execute::{execute, Options};
use crate::tf::function::Function;
use crate::tf::graph_cost::functions_follow_shapes;
use crate::tf::handle::Handle;
use crate::tf::registry::Registry;

/// Far deeper than models call. Functions that call each other in a circle end here.
pub(super) const MAX_CALL_DEPTH: usize = 100;
const ROW_UPDATES: [&str; 2] = ["ResourceScatter", "ResourceSparseApply"];

pub struct Library {
    definitions: HashMap<String, FunctionDef>,
    /// The graph's own Const nodes.
    constants: HashMap<String, NodeDef>,
    /// The function for each `_gradient_op_type`.
    gradients: HashMap<String, String>,
    /// Whether a function changes single rows of a variable, after which a read copies all of it.
    pub(super) updates_rows: bool,
    /// All models share one context, so each library's functions get names of their own there.
    suffix: String,
}

/// The functions that `Library::import` has made, by their names in the file.
pub type Imported = HashMap<String, Arc<Function>>;

pub(super) fn damaged(problem: impl std::fmt::Display) -> Error {
    Error::Status(Code::DataLoss, format!("its graph is damaged: {problem}"))
}

pub(super) fn decode<M: Message + Default>(bytes: &Bytes) -> Result<M> {
    M::decode(bytes.clone()).map_err(damaged)
}

impl Library {
    pub fn read(graph_def: &Bytes) -> Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let graph: GraphDef = decode(graph_def)?;
        let library = graph.library.unwrap_or_default();
        let mut definitions = HashMap::new();
        for function in library.function {
            definitions.insert(decode::<OpDef>(&function.signature)?.name, function);
        }
        let mut gradients = HashMap::new();
        for entry in &library.registered_gradients {
            let gradient: RegisteredGradient = decode(entry)?;
            gradients.insert(gradient.registered_op_type, gradient.gradient_func);
        }
        let mut nodes = definitions.values().flat_map(|own| &own.node_def);
        let updates_rows = nodes.any(|node| ROW_UPDATES.iter().any(|op| node.op.starts_with(op)));
        let constants = graph.node.into_iter().filter(|node| node.op == "Const");
        Ok(Self {
            definitions,
            constants: constants.map(|node| (node.name.clone(), node)).collect(),
            gradients,
            updates_rows,
            suffix: format!("_loaded{}", COUNT.fetch_add(1, Relaxed)),
        })
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    pub(super) fn definition(&self, name: &str) -> Result<&FunctionDef> {
        let missing = || damaged(format!("there is no function {name}"));
        self.definitions.get(name).ok_or_else(missing)
    }

    pub(super) fn signature(&self, name: &str) -> Result<OpDef> {
        decode(&self.definition(name)?.signature)
    }

    /// The name of the function that was saved for a custom gradient.
    pub fn gradient_function(&self, op_type: &str) -> Option<&str> {
        self.gradients.get(op_type).map(String::as_str)
    }

    /// Whether the shapes of the function's inputs decide how long it runs.
    pub fn follows_shapes(&self, name: &str) -> bool {
        functions_follow_shapes(&self.definitions, vec![name.into()])
    }

    /// The ops of these functions, and of all that they call.
    pub fn op_types(&self, mut waiting: Vec<String>) -> Result<BTreeSet<&str>> {
        let mut seen = BTreeSet::new();
        let mut types = BTreeSet::new();
        while let Some(name) = waiting.pop() {
            let nodes = &self.definition(&name)?.node_def;
            if !seen.insert(name) {
                continue;
            }
            for node in nodes {
                match self.contains(&node.op) {
                    true => waiting.push(node.op.clone()),
                    false => drop(types.insert(node.op.as_str())),
                }
                for attr in node.attr.values() {
                    waiting.extend(decode::<FunctionAttr>(attr)?.names());
                }
            }
        }
        Ok(types)
    }

    /// The value of one of the graph's own Const nodes.
    pub fn constant(
        &self,
        context: &Context,
        registry: &Registry,
        name: &str,
    ) -> Result<HostTensor> {
        let missing = || damaged(format!("there is no constant {name}"));
        let node = self.constants.get(name).ok_or_else(missing)?;
        constant_value(context, registry, node)
    }

    /// One of its functions as TensorFlow's own.
    pub fn import(&self, name: &str, imported: &mut Imported) -> Result<Arc<Function>> {
        self.import_at(name, imported, 0)
    }

    fn import_at(
        &self,
        name: &str,
        imported: &mut Imported,
        depth: usize,
    ) -> Result<Arc<Function>> {
        if let Some(function) = imported.get(name) {
            return Ok(Arc::clone(function));
        }
        if depth > MAX_CALL_DEPTH {
            return Err(damaged("its functions call each other without end"));
        }
        let (mut definition, callee_names) = self.renamed(name)?;
        if !self.updates_rows {
            gathers::make_plain(&mut definition)?;
        }
        let import = |callee: &String| self.import_at(callee, imported, depth + 1);
        let callees = callee_names.iter().map(import).collect::<Result<_>>()?;
        let function = Arc::new(Function::import(&definition, callees)?);
        imported.insert(name.into(), Arc::clone(&function));
        Ok(function)
    }

    /// The definition with the suffix on each function's name, and the names of those it calls.
    fn renamed(&self, name: &str) -> Result<(FunctionDef, BTreeSet<String>)> {
        let mut definition = self.definition(name)?.clone();
        let mut callees = BTreeSet::new();
        let mut rename = |callee: &mut String| {
            callees.insert(callee.clone());
            callee.push_str(&self.suffix);
        };
        for node in &mut definition.node_def {
            if self.contains(&node.op) {
                rename(&mut node.op);
            }
            for attr in node.attr.values_mut() {
                let mut value: FunctionAttr = decode(attr)?;
                if value.names_mut().map(&mut rename).count() > 0 {
                    *attr = value.encode_to_vec().into();
                }
            }
        }
        // Joining two messages merges them, which keeps the fields that `OpDef` does not declare.
        let new_name = OpDef {
            name: format!("{name}{}", self.suffix),
            ..OpDef::default()
        };
        let joined = [&definition.signature[..], &new_name.encode_to_vec()].concat();
        definition.signature = joined.into();
        Ok((definition, callees))
    }
}

/// TensorFlow parses it, since a TensorProto has many ways to hold its elements.
pub(super) fn constant_value(
    context: &Context,
    registry: &Registry,
    node: &NodeDef,
) -> Result<HostTensor> {
    let attr = |name| {
        let missing = || damaged(format!("the constant {} has no {name}", node.name));
        node.attr.get(name).ok_or_else(missing)
    };
    let mut parse = Call::new(Arc::new(registry.signature("ParseTensor")?), None);
    parse.attrs[0] = Attr::decode(&decode::<AttrValue>(attr("dtype")?)?);
    let mut serialised = StringBuilder::new(&[])?;
    serialised.push(&decode::<TensorAttr>(attr("value")?)?.tensor);
    let input = Handle::new(&serialised.finish())?;
    execute(context, &parse, &[&input], Options::default())?[0].to_host()
}
