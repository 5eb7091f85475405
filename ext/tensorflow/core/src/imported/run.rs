//! One run of a `Program`, which can stop between two steps and go on later.

use std::borrow::Borrow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use smallvec::SmallVec;

use super::fusion::Fusion;
use super::program::{Program, Read, Step};
use crate::eager::EagerTensor;
use crate::error::{invalid, Result};
use crate::host::HostTensor;
use crate::host_ops::{self, Outcome};
use crate::tf::context::Context;
use crate::tf::execute::{execute_consuming, Options, Outputs};
use crate::tf::handle::Handle;

pub struct Run<'a> {
    program: &'a Program,
    slots: Vec<Slot<'a>>,
    next_step: usize,
}

#[derive(Default)]
enum Slot<'a> {
    #[default]
    Empty,
    Value(EagerTensor),
    Resource(&'a Handle),
}

/// A kernel may write its output over an input that nothing else holds.
enum Input<'a> {
    Lent(&'a Handle),
    Given(Handle),
}

impl Borrow<Handle> for Input<'_> {
    fn borrow(&self) -> &Handle {
        match self {
            Self::Lent(handle) => handle,
            Self::Given(handle) => handle,
        }
    }
}

impl<'a> Run<'a> {
    /// The caller then sets each argument that the program takes, and each of its reads.
    pub fn new(program: &'a Program) -> Self {
        let mut slots = Vec::new();
        slots.resize_with(program.slot_count, Slot::default);
        for (slot, value) in &program.constants {
            slots[*slot] = Slot::Value(value.clone().into());
        }
        Self {
            program,
            slots,
            next_step: 0,
        }
    }

    pub fn set_argument(&mut self, index: usize, value: HostTensor) {
        self.slots[index] = Slot::Value(value.into());
    }

    pub fn set_resource(&mut self, index: usize, handle: &'a Handle) {
        self.slots[index] = Slot::Resource(handle);
    }

    pub fn set_read(&mut self, read: &Read, value: EagerTensor) {
        self.slots[read.slot] = Slot::Value(value);
    }

    /// Takes steps until none is left, which gives true, or until one ends with `stop` set.
    pub fn advance(&mut self, context: &Context, stop: &AtomicBool) -> Result<bool> {
        while let Some(step) = self.program.steps.get(self.next_step) {
            self.next_step += self.take(context, step).map_err(|error| {
                error.within(format_args!("{} {}", step.call.signature.name, step.name))
            })?;
            if stop.load(Relaxed) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn outputs(&self) -> Result<Vec<HostTensor>> {
        let output = |&slot: &usize| match &self.slots[slot] {
            Slot::Value(value) => value.to_host(),
            _ => Err(invalid!("the run has not ended")),
        };
        self.program.outputs.iter().map(output).collect()
    }

    /// Gives how many steps that was.
    fn take(&mut self, context: &Context, step: &Step) -> Result<usize> {
        let (mut taken, mut count) = (step, 1);
        match self.on_host(step) {
            Some(Outcome::Tensor(output)) => self.store(step, [output]),
            Some(Outcome::Pair(outputs)) => self.store(step, *outputs),
            Some(Outcome::Nothing) => {}
            None => {
                if let Some(fusion) = step.fusion.as_ref().filter(|own| self.suits(own)) {
                    (taken, count) = (&fusion.step, fusion.step_count);
                }
                let outputs = self.in_tensorflow(context, taken)?;
                self.store(taken, outputs);
            }
        }
        for &slot in &taken.frees {
            self.slots[slot] = Slot::Empty;
        }
        Ok(count)
    }

    fn values(&self, step: &Step) -> Option<SmallVec<[&EagerTensor; 4]>> {
        let mut values = SmallVec::new();
        for &slot in &step.inputs {
            match &self.slots[slot] {
                Slot::Value(value) => values.push(value),
                _ => return None,
            }
        }
        Some(values)
    }

    fn suits(&self, fusion: &Fusion) -> bool {
        self.values(&fusion.step).is_some_and(|values| {
            fusion.suits(&Vec::from_iter(values.iter().map(|value| value.dims())))
        })
    }

    fn store(&mut self, step: &Step, outputs: impl IntoIterator<Item: Into<EagerTensor>>) {
        for (slot, output) in self.slots[step.first_output..].iter_mut().zip(outputs) {
            *slot = Slot::Value(output.into());
        }
    }

    fn on_host(&self, step: &Step) -> Option<Outcome> {
        step.call.signature.host_kernel?;
        let values = self.values(step)?;
        host_ops::run(&step.call, values.into_iter(), Options::default())
    }

    fn in_tensorflow(&mut self, context: &Context, step: &Step) -> Result<Outputs> {
        let give_up = |&slot: &usize| self.give_up(step, slot);
        let given: SmallVec<[_; 4]> = step.inputs.iter().map(give_up).collect();
        let mut inputs = SmallVec::<[_; 4]>::new();
        for (&slot, given) in step.inputs.iter().zip(given) {
            inputs.push(match (given, &self.slots[slot]) {
                (Some(handle), _) => Input::Given(handle),
                (None, Slot::Value(value)) => Input::Lent(value.handle(context)?),
                (None, Slot::Resource(handle)) => Input::Lent(handle),
                (None, Slot::Empty) => return Err(invalid!("an input has no value")),
            });
        }
        execute_consuming(context, &step.call, inputs.into_iter(), Options::default())
    }

    /// A kernel's output, if this is its last use.
    fn give_up(&mut self, step: &Step, slot: usize) -> Option<Handle> {
        // The first two inputs are those that kernels write over, and some ops have thousands.
        let is_early = step.inputs.iter().take(2).any(|&own| own == slot);
        let is_only_use = || step.inputs.iter().filter(|&&own| own == slot).count() == 1;
        if !(is_early && step.frees.contains(&slot) && is_only_use()) {
            return None;
        }
        match std::mem::take(&mut self.slots[slot]) {
            Slot::Value(EagerTensor::FromKernel(handle, _)) => Some(handle),
            other => {
                self.slots[slot] = other;
                None
            }
        }
    }
}
