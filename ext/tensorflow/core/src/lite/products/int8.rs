//! The kernel for int8 weights. As in LiteRT, each row of the input is rounded to 256 levels of its
//! own range, and the sums of the whole numbers are scaled back.

use std::arch::x86_64::{
    __m128i, _mm256_add_epi32, _mm256_cvtepi32_ps, _mm256_cvtepi8_epi16, _mm256_fmadd_ps,
    _mm256_madd_epi16, _mm256_mul_ps, _mm256_set1_epi32, _mm256_set1_ps, _mm256_setzero_si256,
};

use bytemuck::{cast, cast_slice, Zeroable};

use super::panels::{Panels, WIDTH};
use super::tiles::{rows_of, Ahead, Operands, Sums};
use crate::error::Result;
use crate::lite::api::out_of_memory;

/// So many products of 255 and 128 fit in 32 bits.
pub const MAX_DEPTH: usize = 1 << 16;
const LEVELS: f32 = 255.0;

/// One instruction adds the products of two inputs.
type Pair<T> = [T; 2];

/// For each of four pairs of inputs, two weights of each unit.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Step([[Pair<i8>; WIDTH]; 4]);

pub fn pack(weights: &[i8], units: usize) -> Result<Panels<Step>> {
    Panels::new(weights, units, |step: &mut Step, place, own| {
        for (line, &pair) in step.0.iter_mut().zip(own.as_chunks().0) {
            line[place] = pair;
        }
    })
}

/// An input in whole numbers.
pub struct Rounded {
    whole: Vec<i16>,
    /// For each row, what 1 stands for.
    scales: Vec<f32>,
}

impl Rounded {
    /// # Safety
    /// The CPU must have the features.
    #[target_feature(enable = "avx2,fma")]
    pub fn new(input: &[f32], depth: usize) -> Result<Self> {
        let mut whole = bytemuck::try_zeroed_vec(input.len()).map_err(|()| out_of_memory())?;
        let mut scales = Vec::with_capacity(input.len() / depth);
        for (row, places) in input.chunks(depth).zip(whole.chunks_mut(depth)) {
            scales.push(round_row(row, places));
        }
        Ok(Self { whole, scales })
    }
}

/// Gives the row's scale, which is NaN unless all of it is finite.
#[inline(always)]
fn round_row(row: &[f32], whole: &mut [i16]) -> f32 {
    let (below, above) = reach(row);
    if !(below + above).is_finite() {
        return f32::NAN;
    }
    let factor = LEVELS / (below + above);
    if factor.is_infinite() {
        return 0.0;
    }
    // Zero must be one of the levels, which may cost one end half a level.
    let lowest = -(below * factor).round_ties_even() as i32;
    let highest = lowest + LEVELS as i32;
    for (value, place) in row.iter().zip(whole) {
        // SAFETY: it is between -256 and 256.
        let level: i32 = unsafe { (value * factor).round_ties_even().to_int_unchecked() };
        *place = level.max(lowest).min(highest) as i16;
    }
    factor.recip()
}

/// How far the values go below and above zero. Their bits compare as their sizes do, NaN being the
/// greatest, and integers compare eight at a time.
#[inline(always)]
fn reach(row: &[f32]) -> (f32, f32) {
    let furthest = |flip: i32| {
        let bits = row.iter().map(|value| value.to_bits() as i32 ^ flip);
        f32::from_bits(bits.fold(0, i32::max) as u32)
    };
    (furthest(i32::MIN), furthest(0))
}

pub struct Product<'a> {
    pub input: &'a Rounded,
    pub panels: &'a Panels<Step>,
    pub biases: &'a [[f32; WIDTH]],
    pub scales: &'a [[f32; WIDTH]],
}

impl Operands for Product<'_> {
    type Step = Step;
    type Input = i16;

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
        let rows = rows_of::<[Pair<i16>; 4], ROWS>(cast_slice(&self.input.whole), steps.len(), top);
        let mut whole = [[_mm256_setzero_si256(); 2]; ROWS];
        for (index, step) in steps.iter().enumerate() {
            ahead.fetch();
            for (term, &weights) in step.0.iter().enumerate() {
                let [left, right]: [__m128i; 2] = cast(weights);
                let (left, right) = (_mm256_cvtepi8_epi16(left), _mm256_cvtepi8_epi16(right));
                for (sums, row) in whole.iter_mut().zip(&rows) {
                    // A row is as long as `steps`. A check would cost as much as the sums.
                    let pair = _mm256_set1_epi32(cast(row.get_unchecked(index)[term]));
                    sums[0] = _mm256_add_epi32(sums[0], _mm256_madd_epi16(pair, left));
                    sums[1] = _mm256_add_epi32(sums[1], _mm256_madd_epi16(pair, right));
                }
            }
        }

        let unit_scales: Sums = cast(self.scales[panel]);
        let mut tile: [Sums; ROWS] = [cast(self.biases[panel]); ROWS];
        for (row, sums) in tile.iter_mut().enumerate() {
            let row_scale = _mm256_set1_ps(self.input.scales[top + row]);
            for half in 0..2 {
                let scaled = _mm256_mul_ps(_mm256_cvtepi32_ps(whole[row][half]), row_scale);
                sums[half] = _mm256_fmadd_ps(scaled, unit_scales[half], sums[half]);
            }
        }
        tile
    }
}
