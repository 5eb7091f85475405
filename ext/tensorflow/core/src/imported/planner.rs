//! Turns a function and all that it calls into the steps of a `Program`.

use std::collections::HashMap;
use std::rc::Rc;

use super::body::{Body, Node, Reader, Work};
use super::library::MAX_CALL_DEPTH;
use super::program::{Program, Read, Step};
use crate::host::HostTensor;
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::dtype::DType;
use crate::tf::execute::{execute_consuming, Options};
use crate::tf::handle::Handle;
use crate::tf::registry::AttrKind;

/// What follows from constants is computed once, unless it is this much larger than they are.
const MAX_FOLDED_GROWTH: usize = 1 << 20;
/// Functions that call each other twice over would otherwise grow without bound.
const MAX_NODES: usize = 1_000_000;
/// They hand their inputs on, or do nothing.
const WITHOUT_WORK: [&str; 5] = [
    "Identity",
    "IdentityN",
    "NoOp",
    "PreventGradient",
    "StopGradient",
];
/// They count as stateful, but change nothing.
const WITHOUT_EFFECT: [&str; 7] = [
    "Assert",
    "CheckNumerics",
    "LookupTableFindV2",
    "LookupTableSizeV2",
    "ResourceGather",
    "ResourceGatherNd",
    "VariableShape",
];
/// TensorFlow 1's branches, which only its executor can follow.
const BRANCHES: [&str; 2] = ["Merge", "Switch"];

pub(super) struct Planner<'a, 'b> {
    reader: &'a mut Reader<'b>,
    program: Program,
    /// By slot.
    constants: HashMap<usize, HostTensor>,
    bodies: HashMap<String, Rc<Body>>,
    node_count: usize,
}

impl<'a, 'b> Planner<'a, 'b> {
    /// A program with all of the body's steps, needed or not.
    pub fn plan(reader: &'a mut Reader<'b>, body: &Body) -> Option<Program> {
        let program = Program {
            argument_dtypes: body.dtypes[..body.argument_count].to_vec(),
            slot_count: body.argument_count,
            ..Program::default()
        };
        let mut planner = Self {
            reader,
            program,
            constants: HashMap::new(),
            bodies: HashMap::new(),
            node_count: 0,
        };
        let outputs = planner.inline(body, (0..body.argument_count).collect(), 0)?;
        Some(Program {
            outputs,
            constants: planner.constants.into_iter().collect(),
            ..planner.program
        })
    }

    /// Takes the slots of the body's arguments, and gives those of its outputs.
    fn inline(&mut self, body: &Body, arguments: Vec<usize>, depth: usize) -> Option<Vec<usize>> {
        self.node_count += body.nodes.len();
        if body.compiled || depth > MAX_CALL_DEPTH || self.node_count > MAX_NODES {
            return None;
        }
        let mut slots = arguments;
        for node in &body.nodes {
            let inputs = node.inputs.iter().map(|&value| slots[value]).collect();
            slots.extend(match &node.work {
                Work::Constant(value) => vec![self.constant(value.clone())],
                Work::Op(call, _) => self.op(&node.name, call, inputs)?,
                Work::Function(name) => {
                    let callee = self.body(name).filter(|own| fits(own, node, body))?;
                    self.inline(&callee, inputs, depth + 1)?
                }
            });
        }
        Some(body.outputs.iter().map(|&value| slots[value]).collect())
    }

    fn body(&mut self, name: &str) -> Option<Rc<Body>> {
        if !self.bodies.contains_key(name) {
            let body = self.reader.read(name).ok()?;
            self.bodies.insert(name.into(), Rc::new(body));
        }
        self.bodies.get(name).cloned()
    }

    fn op(&mut self, name: &str, call: &Call, inputs: Vec<usize>) -> Option<Vec<usize>> {
        let signature = &call.signature;
        let op = signature.name.as_str();
        let calls_functions = signature.attrs.iter().any(|own| own.kind == AttrKind::Func);
        match op {
            "ReadVariableOp" => Some(vec![self.read(call, inputs[0])?]),
            "ResourceGather" if !self.reader.library.updates_rows => {
                self.gather(name, call, &inputs)
            }
            _ if WITHOUT_WORK.contains(&op) => Some(inputs),
            _ if calls_functions || signature.uses_refs || BRANCHES.contains(&op) => None,
            _ if signature.stateful && !WITHOUT_EFFECT.contains(&op) => None,
            _ => Some(self.step(name, call.clone(), inputs)),
        }
    }

    /// `like` is a call with the variable's dtype.
    fn read(&mut self, like: &Call, argument: usize) -> Option<usize> {
        let mut call = self.reader.call("ReadVariableOp").ok()?;
        let dtype = like.named_attr("dtype")?.as_type()?;
        call.set_attr("dtype", Attr::Type(dtype));
        if argument >= self.program.argument_dtypes.len() || dtype.is_opaque() {
            return None;
        }
        let mut reads = self.program.reads.iter();
        if let Some(read) = reads.find(|read| read.argument == argument) {
            return (read.call.named_attr("dtype")?.as_type()? == dtype).then_some(read.slot);
        }
        let slot = self.new_slots(1);
        self.program.reads.push(Read {
            argument,
            call,
            slot,
        });
        Some(slot)
    }

    /// As a read and a plain gather, for the reason that `gathers` gives.
    fn gather(&mut self, name: &str, call: &Call, inputs: &[usize]) -> Option<Vec<usize>> {
        let batch_dims = call.named_attr("batch_dims")?.as_int()?;
        let axis = u32::try_from(batch_dims).ok().map(i64::from)?;
        let axis = HostTensor::from_bytes(&axis.to_ne_bytes(), DType::INT64, &[]).ok()?;
        let mut gather = self.reader.call("GatherV2").ok()?;
        gather.set_attr("batch_dims", Attr::Int(batch_dims));
        gather.set_attr("Tparams", call.named_attr("dtype")?.clone());
        gather.set_attr("Tindices", call.named_attr("Tindices")?.clone());
        gather.set_attr("Taxis", Attr::Type(DType::INT64));
        let inputs = vec![self.read(call, inputs[0])?, inputs[1], self.constant(axis)];
        Some(self.step(name, gather, inputs))
    }

    fn constant(&mut self, value: HostTensor) -> usize {
        let slot = self.new_slots(1);
        self.constants.insert(slot, value);
        slot
    }

    fn step(&mut self, name: &str, call: Call, inputs: Vec<usize>) -> Vec<usize> {
        if let Some(values) = self.fold(&call, &inputs) {
            return values.into_iter().map(|own| self.constant(own)).collect();
        }
        let first_output = self.new_slots(call.output_count());
        self.program.steps.push(Step {
            name: name.into(),
            call,
            inputs,
            first_output,
            frees: Vec::new(),
            fusion: None,
        });
        (first_output..self.program.slot_count).collect()
    }

    /// The call's results, if its inputs are constants. A failure is left for the run to report.
    fn fold(&self, call: &Call, inputs: &[usize]) -> Option<Vec<HostTensor>> {
        let values = inputs.iter().map(|slot| self.constants.get(slot));
        let values = values.collect::<Option<Vec<_>>>()?;
        if call.signature.stateful {
            return None;
        }
        let handles = values.iter().map(|value| Handle::new(value).ok());
        let handles = handles.collect::<Option<Vec<_>>>()?.into_iter();
        let outputs = execute_consuming(self.reader.context, call, handles, Options::default());
        let outputs = outputs.ok()?;
        let given: usize = values.iter().map(|value| value.byte_size()).sum();
        if outputs.iter().map(Handle::byte_size).sum::<usize>() > given + MAX_FOLDED_GROWTH {
            return None;
        }
        outputs.iter().map(|output| output.to_host().ok()).collect()
    }

    /// Gives the first of them.
    fn new_slots(&mut self, count: usize) -> usize {
        self.program.slot_count += count;
        self.program.slot_count - count
    }
}

/// Whether the callee takes and gives the dtypes that the caller's node says.
fn fits(callee: &Body, node: &Node, caller: &Body) -> bool {
    let given = node.inputs.iter().map(|&value| &caller.dtypes[value]);
    let returned = callee.outputs.iter().map(|&value| &callee.dtypes[value]);
    given.eq(&callee.dtypes[..callee.argument_count])
        && returned.eq(&caller.dtypes[node.outputs.clone()])
}
