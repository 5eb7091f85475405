//! A function that only computes, as a flat list of ops to run one after another.
//!
//! TensorFlow hands each call of a function to another thread, which takes longer than a small model
//! does, and can stop the call only in a loop. A program needs no other thread, uses the host's
//! kernels for small tensors, and can stop between any two ops.

use std::collections::HashMap;
use std::rc::Rc;

use super::body::{Body, Node, Reader, Work};
use super::library::MAX_CALL_DEPTH;
use crate::host::HostTensor;
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::dtype::DType;
use crate::tf::registry::AttrKind;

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
const WITHOUT_EFFECT: [&str; 6] = [
    "Assert",
    "CheckNumerics",
    "LookupTableFindV2",
    "LookupTableSizeV2",
    "ResourceGatherNd",
    "VariableShape",
];
/// TensorFlow 1's branches, which only its executor can follow.
const BRANCHES: [&str; 2] = ["Merge", "Switch"];

/// Its values lie in numbered slots, of which the first hold the arguments.
#[derive(Default)]
pub struct Program {
    pub argument_dtypes: Vec<DType>,
    /// The variables that are read once, before the first step.
    pub reads: Vec<Read>,
    /// The slots that hold something from the start.
    pub(super) constants: Vec<(usize, HostTensor)>,
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<usize>,
    pub(super) slot_count: usize,
}

pub struct Read {
    /// The argument with the variable's handle.
    pub argument: usize,
    pub call: Call,
    pub(super) slot: usize,
}

pub(super) struct Step {
    pub name: String,
    pub call: Call,
    pub inputs: Vec<usize>,
    pub first_output: usize,
    /// The slots that nothing needs afterwards.
    pub frees: Vec<usize>,
}

impl Program {
    /// `None` for a function that loops, branches, changes state or asks for XLA. Also for a damaged
    /// one, of which TensorFlow then says what is wrong.
    pub fn plan(mut reader: Reader, name: &str) -> Option<Self> {
        let body = reader.read(name).ok()?;
        let argument_dtypes = body.dtypes[..body.argument_count].to_vec();
        let gives_opaque = body.outputs.iter().any(|&at| body.dtypes[at].is_opaque());
        if gives_opaque || argument_dtypes.contains(&DType::VARIANT) {
            return None;
        }
        let program = Self {
            slot_count: argument_dtypes.len(),
            argument_dtypes,
            ..Self::default()
        };
        let mut planner = Planner {
            reader,
            program,
            bodies: HashMap::new(),
            node_count: 0,
        };
        let outputs = planner.inline(&body, (0..body.argument_count).collect(), 0)?;
        let mut program = planner.program;
        program.outputs = outputs;
        program.drop_what_is_unused();
        Some(program)
    }

    /// Whether a step takes the argument itself, and not only a variable's value.
    pub fn takes(&self, argument: usize) -> bool {
        let is_input = |step: &Step| step.inputs.contains(&argument);
        self.outputs.contains(&argument) || self.steps.iter().any(is_input)
    }

    pub fn constant_bytes(&self) -> usize {
        self.constants.iter().map(|(_, own)| own.byte_size()).sum()
    }

    /// Goes backwards, so the first use of a slot that it meets is the last.
    fn drop_what_is_unused(&mut self) {
        let mut needed = vec![false; self.slot_count];
        self.outputs.iter().for_each(|&slot| needed[slot] = true);
        self.steps.reverse();
        self.steps.retain_mut(|step| {
            let outputs = step.first_output..step.first_output + step.call.output_count();
            if !step.call.signature.stateful && !outputs.clone().any(|slot| needed[slot]) {
                return false;
            }
            step.frees = outputs.filter(|&slot| !needed[slot]).collect();
            for &slot in &step.inputs {
                if !std::mem::replace(&mut needed[slot], true) {
                    step.frees.push(slot);
                }
            }
            true
        });
        self.steps.reverse();
        self.reads.retain(|read| needed[read.slot]);
        self.constants.retain(|(slot, _)| needed[*slot]);
    }
}

struct Planner<'a> {
    reader: Reader<'a>,
    program: Program,
    bodies: HashMap<String, Rc<Body>>,
    node_count: usize,
}

impl Planner<'_> {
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
            "ResourceGather" => self.gather(name, call, &inputs),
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

    /// As a read and a plain gather. TensorFlow's own op first copies a table whose buffer is shared,
    /// as it is in a forked child.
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
        self.program.constants.push((slot, value));
        slot
    }

    fn step(&mut self, name: &str, call: Call, inputs: Vec<usize>) -> Vec<usize> {
        let first_output = self.new_slots(call.output_count());
        self.program.steps.push(Step {
            name: name.into(),
            call,
            inputs,
            first_output,
            frees: Vec::new(),
        });
        (first_output..self.program.slot_count).collect()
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
