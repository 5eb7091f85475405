//! The kernel for float weights. Each sum starts from its bias and adds its terms in order, as
//! LiteRT's does.

use std::arch::x86_64::{_mm256_fmadd_ps, _mm256_set1_ps};

use bytemuck::{cast, Zeroable};

use super::panels::{Panels, INPUTS_PER_STEP, WIDTH};
use super::tiles::{rows_of, Ahead, Operands, Sums};
use crate::error::Result;

/// For each of its inputs, a weight of each unit. Sixteen weights fill one line of the cache.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Step([[f32; WIDTH]; INPUTS_PER_STEP]);

pub fn pack(weights: &[f32], units: usize) -> Result<Panels<Step>> {
    Panels::new(weights, units, |step: &mut Step, place, own| {
        for (line, &weight) in step.0.iter_mut().zip(own) {
            // LiteRT counts these as zero, and some CPUs are very slow on them.
            line[place] = if weight.is_subnormal() { 0.0 } else { weight };
        }
    })
}

pub struct Product<'a> {
    pub input: &'a [f32],
    pub panels: &'a Panels<Step>,
    pub biases: &'a [[f32; WIDTH]],
}

impl Operands for Product<'_> {
    type Step = Step;
    type Input = f32;

    fn panels(&self) -> &Panels<Step> {
        self.panels
    }

    #[inline(always)]
    unsafe fn tile<const ROWS: usize>(
        &self,
        top: usize,
        panel: usize,
        ahead: &mut Ahead,
    ) -> [Sums; ROWS] {
        let steps = self.panels.get(panel);
        let rows =
            rows_of::<[f32; INPUTS_PER_STEP], ROWS>(self.input.as_chunks().0, steps.len(), top);
        let mut tile: [Sums; ROWS] = [cast(self.biases[panel]); ROWS];
        for (index, step) in steps.iter().enumerate() {
            ahead.fetch();
            for (term, &weights) in step.0.iter().enumerate() {
                let [left, right]: Sums = cast(weights);
                for (sums, row) in tile.iter_mut().zip(&rows) {
                    // A row is as long as `steps`. A check would cost as much as the sums.
                    let value = _mm256_set1_ps(row.get_unchecked(index)[term]);
                    sums[0] = _mm256_fmadd_ps(value, left, sums[0]);
                    sums[1] = _mm256_fmadd_ps(value, right, sums[1]);
                }
            }
        }
        tile
    }
}
