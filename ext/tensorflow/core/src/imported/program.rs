//! A function that only computes, as a flat list of ops to run one after another.
//!
//! TensorFlow hands each call of a function to another thread, which takes longer than a small model
//! does, and can stop the call only in a loop. A program needs no other thread, uses the host's
//! kernels for small tensors, and can stop between any two ops.

use super::body::Reader;
use super::fusion::Fusion;
use super::planner::Planner;
use crate::host::HostTensor;
use crate::tf::call::Call;
use crate::tf::dtype::DType;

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
    /// A quicker way to take it and the next ones, for some shapes.
    pub fusion: Option<Box<Fusion>>,
}

impl Program {
    /// `None` for a function that loops, branches, changes state or asks for XLA. Also for a damaged
    /// one, of which TensorFlow then says what is wrong.
    pub fn plan(mut reader: Reader, name: &str) -> Option<Self> {
        let body = reader.read(name).ok()?;
        let takes_variant = body.dtypes[..body.argument_count].contains(&DType::VARIANT);
        if takes_variant || body.outputs.iter().any(|&at| body.dtypes[at].is_opaque()) {
            return None;
        }
        let mut program = Planner::plan(&mut reader, &body)?;
        program.drop_what_is_unused();
        for place in 0..program.steps.len() {
            let fusion = Fusion::find(&mut reader, &program.steps[place..]);
            program.steps[place].fusion = fusion.map(Box::new);
        }
        Some(program)
    }

    /// Whether a step takes the argument itself, and not only a variable's value.
    pub fn takes(&self, argument: usize) -> bool {
        let is_input = |step: &Step| step.inputs.contains(&argument);
        self.outputs.contains(&argument) || self.steps.iter().any(is_input)
    }

    /// How many of its steps need TensorFlow, however small their tensors are.
    pub fn kernel_count(&self) -> usize {
        let needs_kernel = |step: &&Step| step.call.signature.host_kernel.is_none();
        self.steps.iter().filter(needs_kernel).count()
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
