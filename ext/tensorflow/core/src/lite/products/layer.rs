//! A dense layer with packed weights: a product, a bias, and limits on each result.

use std::sync::Arc;

use super::panels::{Panels, WIDTH};
use super::{float, int8, tiles};
use crate::crew::Crew;
use crate::error::{invalid, Result};

pub enum Weights {
    Float(Panels<float::Step>),
    Int8(Panels<int8::Step>),
}

pub struct Layer {
    weights: Arc<Weights>,
    /// Both have a value for each place in each panel.
    biases: Vec<[f32; WIDTH]>,
    scales: Vec<[f32; WIDTH]>,
    limits: (f32, f32),
}

impl Weights {
    fn units_and_depth(&self) -> (usize, usize) {
        match self {
            Self::Float(panels) => (panels.units, panels.depth),
            Self::Int8(panels) => (panels.units, panels.depth),
        }
    }
}

impl Layer {
    /// `bias` may be empty. `scales` are for int8 weights, and one may stand for all.
    pub fn new(weights: Arc<Weights>, bias: &[f32], scales: &[f32], limits: (f32, f32)) -> Self {
        assert!(tiles::cpu_can_run());
        let (units, _) = weights.units_and_depth();
        let by_panel = |values: &[f32]| {
            let mut panels = vec![[0.0; WIDTH]; units.div_ceil(WIDTH)];
            let places = panels.as_flattened_mut().iter_mut();
            for (place, value) in places.zip(values.iter().cycle()) {
                *place = *value;
            }
            panels
        };
        Self {
            biases: by_panel(bias),
            scales: by_panel(scales),
            weights,
            limits,
        }
    }

    pub fn apply(&self, input: &[f32], output: &mut [f32], crew: &Crew) -> Result<()> {
        let (units, depth) = self.weights.units_and_depth();
        if !input.len().is_multiple_of(depth) || output.len() != input.len() / depth * units {
            return Err(invalid!(
                "{} values do not fit a dense layer that takes rows of {depth}",
                input.len()
            ));
        }
        let biases = &self.biases;
        // SAFETY: `new` has checked the CPU.
        unsafe {
            match &*self.weights {
                Weights::Float(panels) => {
                    let product = float::Product {
                        input,
                        panels,
                        biases,
                    };
                    tiles::multiply(&product, self.limits, output, crew);
                }
                Weights::Int8(panels) => {
                    let product = int8::Product {
                        input: &int8::Rounded::new(input, depth)?,
                        panels,
                        biases,
                        scales: &self.scales,
                    };
                    tiles::multiply(&product, self.limits, output, crew);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::STAY_AWAKE;
    use super::*;
    use crate::error::Code;
    use crate::lite::products::panels::INPUTS_PER_STEP;
    use crate::testing::{assert_fails, for_each_seed, Rng};

    const NO_LIMITS: (f32, f32) = (f32::NEG_INFINITY, f32::INFINITY);

    fn floats(random: &mut Rng, count: usize) -> Vec<f32> {
        (0..count).map(|_| random.f32() - 0.5).collect()
    }

    /// Rows, inputs and units. Some have several blocks of rows.
    fn sizes(random: &mut Rng) -> (usize, usize, usize) {
        match random.u8(..20) {
            0 => (random.usize(25..60), 4096, random.usize(1..20)),
            _ => {
                let depth = INPUTS_PER_STEP * random.usize(1..8);
                (random.usize(..20), depth, random.usize(1..50))
            }
        }
    }

    fn crew_of(threads: usize) -> Crew {
        Crew::new(threads, STAY_AWAKE)
    }

    fn results(layer: &Layer, input: &[f32], crew: &Crew) -> Vec<f32> {
        let (units, depth) = layer.weights.units_and_depth();
        let mut output = vec![f32::MAX; input.len() / depth * units];
        layer.apply(input, &mut output, crew).unwrap();
        output
    }

    fn of_floats(weights: &[f32], units: usize, bias: &[f32], limits: (f32, f32)) -> Layer {
        let weights = Weights::Float(float::pack(weights, units).unwrap());
        Layer::new(weights.into(), bias, &[], limits)
    }

    fn of_int8(weights: &[i8], units: usize, bias: &[f32], scales: &[f32]) -> Layer {
        let weights = Weights::Int8(int8::pack(weights, units).unwrap());
        Layer::new(weights.into(), bias, scales, NO_LIMITS)
    }

    #[test]
    fn float_results_are_the_bias_and_then_each_term_in_order() {
        if !tiles::cpu_can_run() {
            return;
        }
        let crews = [1, 3].map(crew_of);
        for_each_seed(|random| {
            let (rows, depth, units) = sizes(random);
            let [input, weights, bias] =
                [rows * depth, units * depth, units].map(|count| floats(random, count));
            let (least, most) = [NO_LIMITS, (0.0, 0.25)][random.usize(..2)];
            let mut expected = Vec::new();
            for row in input.chunks(depth) {
                for (own, &bias) in weights.chunks(depth).zip(&bias) {
                    let terms = row.iter().zip(own);
                    let sum = terms.fold(bias, |sum, (x, &weight)| x.mul_add(weight, sum));
                    expected.push(sum.clamp(least, most));
                }
            }
            let layer = of_floats(&weights, units, &bias, (least, most));
            assert_eq!(results(&layer, &input, &crews[random.usize(..2)]), expected);
        });
    }

    /// Each row spans 255 levels of a power of two, so rounding it loses nothing.
    #[test]
    fn int8_results_are_exact_for_inputs_that_lie_on_levels() {
        if !tiles::cpu_can_run() {
            return;
        }
        let crew = crew_of(2);
        for_each_seed(|random| {
            let (rows, depth, units) = sizes(random);
            let weights = Vec::from_iter((0..units * depth).map(|_| random.i8(..)));
            let scale_count = [1, units][random.usize(..2)];
            let scales = floats(random, scale_count);
            let bias = floats(random, units);
            let (mut input, mut expected) = (Vec::new(), Vec::new());
            for _ in 0..rows {
                let (lowest, level) = (random.i32(-255..=0), 2_f32.powi(random.i32(-9..9)));
                let mut row = Vec::from_iter((0..depth).map(|_| lowest + random.i32(0..=255)));
                row[..2].copy_from_slice(&[lowest, lowest + 255]);
                input.extend(row.iter().map(|&whole| whole as f32 * level));
                for (unit, own) in weights.chunks(depth).enumerate() {
                    let sum: i32 = row.iter().zip(own).map(|(x, &w)| x * i32::from(w)).sum();
                    expected
                        .push((sum as f32 * level).mul_add(scales[unit % scale_count], bias[unit]));
                }
            }
            let layer = of_int8(&weights, units, &bias, &scales);
            assert_eq!(results(&layer, &input, &crew), expected);
        });
    }

    #[test]
    fn a_row_that_is_not_finite_spoils_only_its_own_results() {
        if !tiles::cpu_can_run() {
            return;
        }
        let relu = of_floats(&[1.0; 8], 1, &[2.0], (0.0, f32::INFINITY));
        for layer in [relu, of_int8(&[1; 8], 1, &[2.0], &[1.0])] {
            for bad in [f32::NAN, -f32::NAN, f32::INFINITY] {
                let mut input = [0.0; 16];
                input[3] = bad;
                let output = results(&layer, &input, &crew_of(1));
                assert!(!output[0].is_finite());
                assert_eq!(output[1], 2.0);
            }
        }
    }

    #[test]
    fn tensors_of_other_sizes_are_refused() {
        if !tiles::cpu_can_run() {
            return;
        }
        let layer = of_floats(&[1.0; 16], 2, &[], NO_LIMITS);
        for (inputs, outputs) in [(9, 2), (8, 1), (8, 4)] {
            let done = layer.apply(&vec![0.0; inputs], &mut vec![0.0; outputs], &crew_of(1));
            assert_fails(done, Code::InvalidArgument, "do not fit");
        }
    }
}
