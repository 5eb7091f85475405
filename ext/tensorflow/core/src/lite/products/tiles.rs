//! Cuts a product into tiles of a few rows by one panel, and shares them among threads.

use std::arch::x86_64::{__m256, _mm256_max_ps, _mm256_min_ps, _mm256_set1_ps};
use std::marker::PhantomData;
use std::ops::Range;

use super::crew::{even_part, Crew};
use super::panels::{Panels, WIDTH};
use crate::host_ops::vector_units::{can_fuse_multiply_add, prefetch};

/// Twelve of AVX2's sixteen registers, at two for each row.
const MOST_ROWS_IN_A_TILE: usize = 6;
/// How much of the input meets each panel in turn. It should stay in the second cache.
const BLOCK_BYTES: usize = 192 << 10;
const CACHE_LINE: usize = 64;
/// Of each row of the input, in either kernel.
const INPUT_BYTES_PER_STEP: usize = 16;

/// One row of a tile.
pub type Sums = [__m256; 2];

pub fn cpu_can_run() -> bool {
    can_fuse_multiply_add()
}

/// The two sides of one product.
pub trait Operands: Sync {
    type Step;

    fn panels(&self) -> &Panels<Self::Step>;

    /// The results for `ROWS` rows from `top` on. It calls `ahead.fetch` once for each step.
    ///
    /// # Safety
    /// The CPU must have AVX2 and FMA.
    unsafe fn tile<const ROWS: usize>(
        &self,
        top: usize,
        panel: usize,
        ahead: &mut Ahead,
    ) -> [Sums; ROWS];
}

/// Brings the next panel into the cache, at such a pace that it is there when this one is done.
pub struct Ahead {
    address: *const u8,
    stride: usize,
}

impl Ahead {
    #[inline(always)]
    pub fn fetch(&mut self) {
        prefetch(self.address);
        prefetch(self.address.wrapping_add(CACHE_LINE));
        self.address = self.address.wrapping_add(self.stride);
    }
}

/// `output` has a place for each row of the input and each unit.
///
/// # Safety
/// The CPU must have AVX2 and FMA.
pub unsafe fn multiply<O: Operands>(
    operands: &O,
    limits: (f32, f32),
    output: &mut [f32],
    crew: &Crew,
) {
    let panels = operands.panels();
    let rows = output.len() / panels.units;
    let row_bytes = panels.steps_per_panel * INPUT_BYTES_PER_STEP;
    let rows_in_a_block = (BLOCK_BYTES / row_bytes).max(4 * MOST_ROWS_IN_A_TILE);
    let job = Job {
        operands,
        limits,
        output: output.as_mut_ptr(),
        rows,
        blocks: rows.div_ceil(rows_in_a_block),
        borrow: PhantomData,
    };
    crew.share(job.blocks * panels.count(), |strip| job.fill_strip(strip));
}

/// A strip is one block of rows by one panel.
struct Job<'a, O> {
    operands: &'a O,
    limits: (f32, f32),
    output: *mut f32,
    rows: usize,
    blocks: usize,
    borrow: PhantomData<&'a mut [f32]>,
}

// SAFETY: each strip is taken by one thread, and has places in the output of its own.
unsafe impl<O: Sync> Sync for Job<'_, O> {}

impl<O: Operands> Job<'_, O> {
    /// # Safety
    /// The CPU must have the features, and each strip be filled only once.
    #[target_feature(enable = "avx2,fma")]
    fn fill_strip(&self, strip: usize) {
        let panels = self.operands.panels().count();
        let rows = even_part(0..self.rows, self.blocks, strip / panels);
        let (panel, next_panel) = (strip % panels, (strip + 1) % panels);
        let tiles = rows.len().div_ceil(MOST_ROWS_IN_A_TILE);
        let ahead = &mut Ahead {
            address: self.operands.panels().get(next_panel).as_ptr().cast(),
            stride: size_of::<O::Step>().div_ceil(tiles).min(2 * CACHE_LINE),
        };
        for tile in 0..tiles {
            let own = even_part(rows.clone(), tiles, tile);
            self.fetch_places(own.clone(), panel);
            match own.len() {
                1 => self.store(own.start, panel, &self.tile::<1>(own.start, panel, ahead)),
                2 => self.store(own.start, panel, &self.tile::<2>(own.start, panel, ahead)),
                3 => self.store(own.start, panel, &self.tile::<3>(own.start, panel, ahead)),
                4 => self.store(own.start, panel, &self.tile::<4>(own.start, panel, ahead)),
                5 => self.store(own.start, panel, &self.tile::<5>(own.start, panel, ahead)),
                _ => self.store(own.start, panel, &self.tile::<6>(own.start, panel, ahead)),
            }
        }
    }

    /// A strip crosses the output, in an order that the CPU does not foresee.
    fn fetch_places(&self, rows: Range<usize>, panel: usize) {
        let units = self.operands.panels().units;
        for row in rows {
            prefetch(self.output.wrapping_add(row * units + panel * WIDTH));
        }
    }

    /// Never inlined: anything else that wants a register pushes a sum out, and halves the speed.
    ///
    /// # Safety
    /// The CPU must have the features.
    #[target_feature(enable = "avx2,fma")]
    #[inline(never)]
    fn tile<const ROWS: usize>(&self, top: usize, panel: usize, ahead: &mut Ahead) -> [Sums; ROWS] {
        // SAFETY: this function has the features.
        unsafe { self.operands.tile(top, panel, ahead) }
    }

    /// # Safety
    /// As for `fill_strip`.
    #[target_feature(enable = "avx2,fma")]
    fn store(&self, top: usize, panel: usize, tile: &[Sums]) {
        let units = self.operands.panels().units;
        let first_unit = panel * WIDTH;
        assert!(top + tile.len() <= self.rows && first_unit < units);
        let (least, most) = (_mm256_set1_ps(self.limits.0), _mm256_set1_ps(self.limits.1));
        for (row, sums) in tile.iter().enumerate() {
            // With the limit first, a NaN stays one.
            let limited = sums.map(|sums| _mm256_min_ps(most, _mm256_max_ps(least, sums)));
            // SAFETY: the places are inside the output, and are this strip's.
            unsafe {
                let places = self.output.add((top + row) * units + first_unit);
                match units - first_unit {
                    WIDTH.. => places.cast::<Sums>().write_unaligned(limited),
                    rest => places.copy_from_nonoverlapping(limited.as_ptr().cast(), rest),
                }
            }
        }
    }
}

/// `ROWS` rows of `length`, from row `top` on.
#[inline(always)]
pub fn rows_of<T, const ROWS: usize>(matrix: &[T], length: usize, top: usize) -> [&[T]; ROWS] {
    std::array::from_fn(|row| &matrix[(top + row) * length..][..length])
}
