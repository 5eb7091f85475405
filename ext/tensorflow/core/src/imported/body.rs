//! A function's nodes in an order in which they can run, with their dtypes checked.
//!
//! Its values are numbered: first the arguments, and then the outputs of each node in turn.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::library::{constant_value, damaged, decode, Library};
use crate::error::{Code, Error, Result};
use crate::host::HostTensor;
use crate::proto::graph::{Attrs, FunctionDef, NodeDef, TextEntry};
use crate::proto::ops::{AttrValue, FunctionAttr, OpDef};
use crate::proto::Bytes;
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::context::Context;
use crate::tf::dtype::DType;
use crate::tf::registry::{AttrKind, Registry, Signature};
use crate::tf::xla::MUST_COMPILE;

#[derive(Default)]
pub struct Body {
    pub argument_count: usize,
    pub argument_names: Vec<String>,
    /// Of each value.
    pub dtypes: Vec<DType>,
    pub nodes: Vec<Node>,
    pub outputs: Vec<usize>,
    /// Whether it or one of its nodes asks for XLA.
    pub compiled: bool,
}

pub struct Node {
    pub name: String,
    pub work: Work,
    pub inputs: Vec<usize>,
    pub outputs: Range<usize>,
    /// The key of its custom gradient.
    pub gradient_type: Option<String>,
}

pub enum Work {
    Constant(HostTensor),
    /// A call of the function with this name.
    Function(String),
    /// The call lacks the attrs that hold functions.
    Op(Call, FunctionAttrs),
}

/// The index of each attr that holds functions, and their names.
pub type FunctionAttrs = Vec<(usize, Vec<String>)>;

fn unsupported(problem: String) -> Error {
    Error::Status(Code::Unimplemented, problem)
}

/// Reads the bodies of one library.
pub struct Reader<'a> {
    pub(super) library: &'a Library,
    pub(super) context: &'a Context,
    registry: &'a Registry,
    /// Nodes of one op share a signature, by which a thread finds the op object that it has kept.
    signatures: HashMap<String, Arc<Signature>>,
}

/// The values behind each "argument", and each "node:output".
type Named = HashMap<String, Range<usize>>;

impl<'a> Reader<'a> {
    pub fn new(library: &'a Library, context: &'a Context, registry: &'a Registry) -> Self {
        Self {
            library,
            context,
            registry,
            signatures: HashMap::new(),
        }
    }

    pub fn read(&mut self, name: &str) -> Result<Body> {
        let definition = self.library.definition(name)?;
        let signature = self.library.signature(name)?;
        let mut body = Body {
            argument_count: signature.input_arg.len(),
            compiled: asks_for_xla(&definition.attr),
            ..Body::default()
        };
        let mut named = Named::new();
        for (index, argument) in signature.input_arg.iter().enumerate() {
            body.dtypes.push(DType(argument.dtype));
            body.argument_names.push(argument.name.clone());
            named.insert(argument.name.clone(), index..index + 1);
        }
        for node in in_order(&definition.node_def)? {
            self.add(node, &mut body, &mut named)?;
        }
        body.outputs = outputs_of(definition, &signature, &named)?;
        let declared = signature.output_arg.iter().map(|arg| DType(arg.dtype));
        body.check_dtypes(name, &body.outputs, declared)?;
        Ok(body)
    }

    /// A call of the op, with no attr set.
    pub(super) fn call(&mut self, op: &str) -> Result<Call> {
        self.call_by(op, Registry::signature)
    }

    pub(super) fn private_call(&mut self, op: &str) -> Result<Call> {
        self.call_by(op, Registry::private_signature)
    }

    fn call_by(
        &mut self,
        op: &str,
        find: fn(&Registry, &str) -> Result<Signature>,
    ) -> Result<Call> {
        if !self.signatures.contains_key(op) {
            let signature = Arc::new(find(self.registry, op)?);
            self.signatures.insert(op.into(), signature);
        }
        Ok(Call::new(Arc::clone(&self.signatures[op]), None))
    }

    fn add(&mut self, node: &NodeDef, body: &mut Body, named: &mut Named) -> Result<()> {
        let (call, functions) = self.bind(node)?;
        let inputs = node.data_inputs().map(|input| find(named, input));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        if inputs.len() != call.input_count() {
            return Err(damaged(format!("{} lacks inputs", node.name)));
        }
        let taken = call
            .signature
            .inputs
            .iter()
            .flat_map(|arg| call.dtypes(arg));
        body.check_dtypes(&node.name, &inputs, taken)?;

        let first = body.dtypes.len();
        for output in &call.signature.outputs {
            let start = body.dtypes.len();
            body.dtypes.extend(call.dtypes(output));
            let key = format!("{}:{}", node.name, output.name);
            named.insert(key, start..body.dtypes.len());
        }
        body.compiled |= asks_for_xla(&node.attr);
        body.nodes.push(Node {
            name: node.name.clone(),
            work: self.work(node, call, functions)?,
            inputs,
            outputs: first..body.dtypes.len(),
            gradient_type: gradient_type(node),
        });
        Ok(())
    }

    fn bind(&mut self, node: &NodeDef) -> Result<(Call, FunctionAttrs)> {
        let mut call = match self.library.contains(&node.op) {
            true => {
                let signature = Signature::new(&self.library.signature(&node.op)?)?;
                Call::new(Arc::new(signature), None)
            }
            false => self.call(&node.op)?,
        };
        let mut functions = Vec::new();
        for (index, spec) in call.signature.attrs.iter().enumerate() {
            let Some(value) = node.attr.get(&spec.name) else {
                if spec.required {
                    return Err(damaged(format!("{} has no {}", node.name, spec.name)));
                }
                continue;
            };
            match spec.kind {
                AttrKind::Func => functions.push((index, decode::<FunctionAttr>(value)?.names())),
                AttrKind::Tensor if node.op == "Const" => {}
                AttrKind::Tensor => {
                    return Err(unsupported(format!("{} has a tensor as an attr", node.op)))
                }
                _ => call.attrs[index] = read_attr(value),
            }
        }
        call.validate_given()?;
        Ok((call, functions))
    }

    fn work(&self, node: &NodeDef, call: Call, functions: FunctionAttrs) -> Result<Work> {
        if node.op == "Const" {
            return constant_value(self.context, self.registry, node).map(Work::Constant);
        }
        if self.library.contains(&node.op) {
            return Ok(Work::Function(node.op.clone()));
        }
        let callee = functions.first().and_then(|(_, names)| names.first());
        Ok(match callee {
            Some(name) if node.is_call() => Work::Function(name.clone()),
            _ => Work::Op(call, functions),
        })
    }
}

impl Body {
    /// The host's kernels count on the dtypes that an op's attrs promise.
    fn check_dtypes(
        &self,
        place: &str,
        values: &[usize],
        wanted: impl Iterator<Item = DType>,
    ) -> Result<()> {
        match values.iter().map(|&value| self.dtypes[value]).eq(wanted) {
            true => Ok(()),
            false => Err(damaged(format!("{place} gets other dtypes than it takes"))),
        }
    }
}

fn read_attr(bytes: &Bytes) -> Option<Attr> {
    Attr::decode(&decode::<AttrValue>(bytes).ok()?)
}

fn asks_for_xla(attrs: &Attrs) -> bool {
    let request = attrs.get(&*MUST_COMPILE.to_string_lossy());
    matches!(request.and_then(read_attr), Some(Attr::Bool(true)))
}

/// On a call, the attr only names the gradient that Python works out for any function.
fn gradient_type(node: &NodeDef) -> Option<String> {
    let attr = read_attr(node.attr.get("_gradient_op_type")?)?;
    let name = String::from_utf8_lossy(attr.as_text()?).into_owned();
    (!node.is_call()).then_some(name)
}

/// The value that "argument" or "node:output:index" names.
fn find(named: &Named, input: &str) -> Result<usize> {
    let (key, index) = input.rsplit_once(':').unwrap_or((input, "0"));
    let value = || named.get(key)?.clone().nth(index.parse().ok()?);
    value().ok_or_else(|| damaged(format!("there is no tensor {input}")))
}

fn outputs_of(definition: &FunctionDef, signature: &OpDef, named: &Named) -> Result<Vec<usize>> {
    let mut sources = HashMap::new();
    for entry in &definition.ret {
        let TextEntry { key, value } = decode(entry)?;
        sources.insert(key, value);
    }
    let names = signature.output_arg.iter().map(|arg| &arg.name);
    names
        .map(|name| match sources.get(name) {
            Some(source) => find(named, source),
            None => Err(damaged(format!("nothing gives the output {name}"))),
        })
        .collect()
}

/// Each node after those that it takes data from or waits for, and otherwise as in the file.
fn in_order(nodes: &[NodeDef]) -> Result<Vec<&NodeDef>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        NotYet,
        Started,
        Done,
    }
    let places: HashMap<_, _> = nodes.iter().map(|node| &node.name[..]).zip(0..).collect();
    // A name by itself is an argument's.
    let producer = |input: &String| -> Option<usize> {
        let data = || Some(input.split_once(':')?.0);
        places.get(input.strip_prefix('^').or_else(data)?).copied()
    };
    let mut visits = vec![Visit::NotYet; nodes.len()];
    let mut ordered = Vec::new();
    let mut waiting: Vec<_> = (0..nodes.len()).rev().collect();
    while let Some(&place) = waiting.last() {
        if visits[place] == Visit::NotYet {
            visits[place] = Visit::Started;
            for earlier in nodes[place].input.iter().filter_map(producer) {
                if visits[earlier] == Visit::Started {
                    return Err(unsupported("it has a loop of TensorFlow 1".into()));
                }
                waiting.push(earlier);
            }
            continue;
        }
        if visits[place] == Visit::Started {
            visits[place] = Visit::Done;
            ordered.push(&nodes[place]);
        }
        waiting.pop();
    }
    Ok(ordered)
}
