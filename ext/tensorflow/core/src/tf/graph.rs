//! A graph under construction. Nodes go by name, so no pointer to one ever leaves this file.

use std::collections::HashMap;
use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use prost::Message;

use super::api::{c, c_string, filled_buffer, TF_Buffer, TF_Graph, TF_Operation, TF_Output};
use super::attr::shape_proto;
use super::call::Call;
use super::dtype::DType;
use super::function::Function;
use super::registry::{Arg, ArgType, Signature};
use super::shape::{self, PartialShape};
use super::status::checked;
use crate::error::{invalid, Result};
use crate::own_kernels;
use crate::proto::ops::{HandleData, HandleShapeAndType};
use crate::stack::on_large_stack;

/// A node's name and the index of one of its outputs.
pub type Endpoint = (String, usize);

pub struct Node<'a> {
    pub name: &'a str,
    pub call: &'a Call,
    pub inputs: &'a [Endpoint],
    /// Nodes that must run first.
    pub after: &'a [String],
    pub device: Option<&'a str>,
    /// Whether it runs on one of `own_kernels`. No other program can load such a graph.
    pub own_kernel: bool,
}

pub struct Body<'a> {
    pub inputs: &'a [Endpoint],
    pub outputs: &'a [Endpoint],
    /// Nodes that run even though no output needs them.
    pub effects: &'a [String],
}

pub struct Graph {
    raw: *mut TF_Graph,
    functions: HashMap<CString, Arc<Function>>,
}

// SAFETY: a TF_Graph locks itself.
unsafe impl Send for Graph {}

impl Default for Graph {
    fn default() -> Self {
        // SAFETY: it has no preconditions.
        let raw = unsafe { c!(TF_NewGraph()) };
        Self {
            raw,
            functions: HashMap::new(),
        }
    }
}

impl Graph {
    pub fn import(graph_def: &[u8]) -> Result<Self> {
        let graph = Self::default();
        let buffer = TF_Buffer {
            data: graph_def.as_ptr().cast(),
            length: graph_def.len(),
            data_deallocator: None,
        };
        // SAFETY: the options and the bytes outlive the call that reads them.
        on_large_stack(|| unsafe {
            let options = c!(TF_NewImportGraphDefOptions());
            let imported =
                checked(|status| c!(TF_GraphImportGraphDef(graph.raw, &buffer, options, status)));
            c!(TF_DeleteImportGraphDefOptions(options));
            imported
        })?;
        Ok(graph)
    }

    /// The dtype and the inferred shape of each of a node's outputs.
    pub fn describe(&self, name: &str) -> Result<Vec<(DType, PartialShape)>> {
        let oper = self.node(name)?;
        let mut specs = Vec::new();
        // SAFETY: the node is in this graph, and has each of these outputs.
        unsafe {
            for index in 0..c!(TF_OperationNumOutputs(oper)) {
                let output = TF_Output { oper, index };
                specs.push((dtype_of(output), self.shape_of(output)?));
            }
        }
        Ok(specs)
    }

    /// Returns each output's dtype and inferred shape. A node that TensorFlow refuses is not added.
    pub fn add(&mut self, node: &Node) -> Result<Vec<(DType, PartialShape)>> {
        on_large_stack(|| self.add_node(node))?;
        self.describe(node.name)
    }

    fn add_node(&mut self, node: &Node) -> Result<()> {
        let call = node.call;
        let name = c_string(node.name)?;
        let device = node.device.map(c_string).transpose()?;
        let inputs = self.outputs(node.inputs)?;
        let after = self.nodes(node.after)?;
        call.check_input_count(inputs.len())?;
        super::context::keep_kernels_if_needed(call);
        call.functions()
            .try_for_each(|function| self.include(function))?;
        // SAFETY: inputs and controls are nodes of this graph, and TF_FinishOperation frees the
        // description.
        unsafe {
            let description = c!(TF_NewOperation(
                self.raw,
                call.signature.c_name.as_ptr(),
                name.as_ptr()
            ));
            let mut rest = &inputs[..];
            for arg in &call.signature.inputs {
                let (own, others) = rest.split_at(call.arg_len(arg));
                rest = others;
                match arg.is_list() {
                    true => c!(TF_AddInputList(description, own.as_ptr(), own.len() as i32)),
                    false => c!(TF_AddInput(description, own[0])),
                }
            }
            for &control in &after {
                c!(TF_AddControlInput(description, control));
            }
            if let Some(device) = &device {
                c!(TF_SetDevice(description, device.as_ptr()));
            }
            let label = node.own_kernel.then(own_kernels::label);
            let attrs = call
                .encoded_attrs(true)
                .chain(label)
                .try_for_each(|(name, value)| {
                    checked(|status| {
                        c!(TF_SetAttrValueProto(
                            description,
                            name.as_ptr(),
                            value.as_ptr().cast(),
                            value.len(),
                            status
                        ))
                    })
                });
            checked(|status| c!(TF_FinishOperation(description, status)))?;
            attrs
        }
    }

    /// Merges what the caller knows into what was inferred.
    pub fn refine_shape(&self, endpoint: &Endpoint, known: &PartialShape) -> Result<PartialShape> {
        let output = self.output(endpoint)?;
        if let Some(dims) = shape::to_c(known) {
            // SAFETY: the output is in this graph.
            checked(|status| unsafe {
                c!(TF_GraphSetTensorShape(
                    self.raw,
                    output,
                    dims.as_ptr(),
                    dims.len() as i32,
                    status
                ))
            })?;
        }
        // SAFETY: the output is in this graph.
        unsafe { self.shape_of(output) }
    }

    /// Says what variable a resource refers to, so that reads and assignments get checked.
    pub fn describe_resource(
        &self,
        endpoint: &Endpoint,
        dtype: DType,
        shape: &PartialShape,
    ) -> Result<()> {
        let output = self.output(endpoint)?;
        let shape_and_type = vec![HandleShapeAndType {
            shape: Some(shape_proto(shape)),
            dtype: dtype.0,
        }];
        let data = HandleData {
            is_set: true,
            shape_and_type,
        }
        .encode_to_vec();
        // SAFETY: the output is in this graph, which copies the data.
        checked(|status| unsafe {
            c!(TF_SetHandleShapeAndType(
                self.raw,
                output,
                data.as_ptr().cast(),
                data.len(),
                status
            ))
        })
    }

    pub fn to_graph_def(&self) -> Result<Vec<u8>> {
        // SAFETY: we own the graph.
        filled_buffer(|buffer, status| unsafe { c!(TF_GraphToGraphDef(self.raw, buffer, status)) })
    }

    pub fn to_function(&self, name: &str, body: &Body, jit_compile: bool) -> Result<Function> {
        let inputs = self.outputs(body.inputs)?;
        let outputs = self.outputs(body.outputs)?;
        let effects = self.nodes(body.effects)?;
        let args = |outputs: &[TF_Output]| {
            let arg = |(index, &output)| Arg {
                name: format!("argument {index}"),
                // SAFETY: `Self::outputs` has checked it.
                dtype: ArgType::Fixed(unsafe { dtype_of(output) }),
                length_attr: None,
            };
            outputs.iter().enumerate().map(arg).collect()
        };
        let signature = Signature {
            name: name.into(),
            c_name: c_string(name)?,
            inputs: args(&inputs),
            outputs: args(&outputs),
            stateful: !effects.is_empty(),
            ..Signature::default()
        };
        const ALL_NODES: i32 = -1;
        // SAFETY: every node is in this graph, and each count is its array's length.
        on_large_stack(|| unsafe {
            #[rustfmt::skip]
            let raw = checked(|status| c!(TF_GraphToFunctionWithControlOutputs(
                self.raw, signature.c_name.as_ptr(), 0, ALL_NODES, null(),
                inputs.len() as i32, inputs.as_ptr(),
                outputs.len() as i32, outputs.as_ptr(), null(),
                effects.len() as i32, effects.as_ptr(), null(),
                null(), null(), status,
            )))?;
            let callees = self.functions.values().cloned().collect();
            Ok(Function::from_raw(raw, signature, callees, jit_compile))
        })
    }

    fn include(&mut self, function: &Arc<Function>) -> Result<()> {
        if !self.functions.contains_key(function.name()) {
            function
                .callees
                .iter()
                .try_for_each(|callee| self.include(callee))?;
            // SAFETY: the graph takes its own copy.
            checked(|status| unsafe {
                c!(TF_GraphCopyFunction(
                    self.raw,
                    function.raw,
                    null_mut(),
                    status
                ))
            })?;
            self.functions
                .insert(function.name().into(), Arc::clone(function));
        }
        Ok(())
    }

    fn node(&self, name: &str) -> Result<*mut TF_Operation> {
        let c_name = c_string(name)?;
        // SAFETY: the name outlives the call.
        let node = unsafe { c!(TF_GraphOperationByName(self.raw, c_name.as_ptr())) };
        if node.is_null() {
            return Err(invalid!("the graph has no node {name}"));
        }
        Ok(node)
    }

    fn nodes(&self, names: &[String]) -> Result<Vec<*mut TF_Operation>> {
        names.iter().map(|name| self.node(name)).collect()
    }

    fn output(&self, (name, index): &Endpoint) -> Result<TF_Output> {
        let oper = self.node(name)?;
        // SAFETY: the node is in this graph.
        let output_count = unsafe { c!(TF_OperationNumOutputs(oper)) };
        if *index >= output_count as usize {
            return Err(invalid!("node {name} has no output {index}"));
        }
        Ok(TF_Output {
            oper,
            index: *index as i32,
        })
    }

    fn outputs(&self, endpoints: &[Endpoint]) -> Result<Vec<TF_Output>> {
        endpoints
            .iter()
            .map(|endpoint| self.output(endpoint))
            .collect()
    }

    /// # Safety
    /// `output` must be one of this graph's.
    unsafe fn shape_of(&self, output: TF_Output) -> Result<PartialShape> {
        let rank = checked(|status| c!(TF_GraphGetTensorNumDims(self.raw, output, status)))?;
        let Ok(length) = usize::try_from(rank) else {
            return Ok(shape::from_c(None));
        };
        shape::check_rank(length)?;
        let mut dims = vec![0; length];
        checked(|status| {
            c!(TF_GraphGetTensorShape(
                self.raw,
                output,
                dims.as_mut_ptr(),
                rank,
                status
            ))
        })?;
        Ok(shape::from_c(Some(dims)))
    }
}

/// # Safety
/// `output` must be one of a live graph's.
unsafe fn dtype_of(output: TF_Output) -> DType {
    let code = c!(TF_OperationOutputType(output));
    // TensorFlow 1 adds 100 for a reference.
    DType(code % 100)
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: we own the graph.
        unsafe { c!(TF_DeleteGraph(self.raw)) }
    }
}
