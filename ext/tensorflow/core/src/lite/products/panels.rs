//! A layer's weights in the order in which the kernels read them.
//!
//! A panel has the weights of `WIDTH` units. It is a run of steps, and a step has what those units
//! multiply the next few inputs by. Steps are this long so that a kernel spends little on its loop.

use bytemuck::Zeroable;

use crate::error::Result;
use crate::lite::api::out_of_memory;

/// Two vectors of eight.
pub const WIDTH: usize = 16;
/// A layer must have a multiple of so many inputs.
pub const INPUTS_PER_STEP: usize = 8;

pub struct Panels<Step> {
    steps: Vec<Step>,
    pub units: usize,
    /// The number of inputs.
    pub depth: usize,
    pub steps_per_panel: usize,
}

impl<Step: Zeroable> Panels<Step> {
    /// `weights` has a row for each unit. `put` gives a step one unit's weights, by the unit's place
    /// in the panel. The last panel is filled up with zeros.
    pub fn new<T>(
        weights: &[T],
        units: usize,
        put: impl Fn(&mut Step, usize, &[T; INPUTS_PER_STEP]),
    ) -> Result<Self> {
        let depth = weights.len() / units;
        assert!(depth.is_multiple_of(INPUTS_PER_STEP));
        let steps_per_panel = depth / INPUTS_PER_STEP;
        let count = units.div_ceil(WIDTH) * steps_per_panel;
        let mut steps = bytemuck::try_zeroed_vec(count).map_err(|()| out_of_memory())?;
        let panels = steps.chunks_mut(steps_per_panel);
        for (panel, rows) in panels.zip(weights.chunks(WIDTH * depth)) {
            for (place, row) in rows.chunks(depth).enumerate() {
                for (step, weights) in panel.iter_mut().zip(row.as_chunks().0) {
                    put(step, place, weights);
                }
            }
        }
        Ok(Self {
            steps,
            units,
            depth,
            steps_per_panel,
        })
    }
}

impl<Step> Panels<Step> {
    pub fn count(&self) -> usize {
        self.units.div_ceil(WIDTH)
    }

    pub fn get(&self, index: usize) -> &[Step] {
        &self.steps[index * self.steps_per_panel..][..self.steps_per_panel]
    }
}
