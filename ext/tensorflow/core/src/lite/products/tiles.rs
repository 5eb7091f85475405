//! Cuts a product into tiles of a few rows by one panel, and shares them among threads.

use std::arch::x86_64::{__m256, _mm256_max_ps, _mm256_min_ps, _mm256_set1_ps};
use std::marker::PhantomData;
use std::ops::Range;

use super::panels::{Panels, WIDTH};
use crate::crew::{even_part, Crew};
use crate::host_ops::vector_units::{can_fuse_multiply_add, prefetch};

/// Twelve of AVX2's sixteen registers, at two for each row.
const MOST_ROWS_IN_A_TILE: usize = 6;
/// How much of the input meets each panel in turn. It should stay in the second cache.
const BLOCK_BYTES: usize = 288 << 10;
const CACHE_LINE: usize = 64;

/// One row of a tile.
pub type Sums = [__m256; 2];

/// Where a tile's first row goes, and how far apart its rows are.
type Places = (*mut f32, usize);

pub fn cpu_can_run() -> bool {
    can_fuse_multiply_add()
}

/// The two sides of one product.
pub trait Operands: Sync {
    type Step;
    type Input;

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
    /// No more lines than the pace needs, since each request takes the place of a multiplication.
    #[inline(always)]
    pub fn fetch(&mut self) {
        let fetch_line = |line| prefetch(self.address.wrapping_add(line * CACHE_LINE));
        fetch_line(0);
        if self.stride > CACHE_LINE {
            fetch_line(1);
            if self.stride > 2 * CACHE_LINE {
                fetch_line(2);
                fetch_line(3);
            }
        }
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
    let row_bytes = panels.depth * size_of::<O::Input>();
    let rows_in_a_block = (BLOCK_BYTES / row_bytes).max(4 * MOST_ROWS_IN_A_TILE);
    let job = Job {
        operands,
        limits,
        output: output.as_mut_ptr(),
        rows,
        tiles: rows.div_ceil(MOST_ROWS_IN_A_TILE),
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
    /// Beside each panel. Their heights differ by at most 1, and so do the blocks' shares of them.
    tiles: usize,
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
        let tiles = even_part(0..self.tiles, self.blocks, strip / panels);
        let (panel, next_panel) = (strip % panels, (strip + 1) % panels);
        let ahead = &mut Ahead {
            address: self.operands.panels().get(next_panel).as_ptr().cast(),
            stride: size_of::<O::Step>()
                .div_ceil(tiles.len())
                .min(4 * CACHE_LINE),
        };
        let units = self.operands.panels().units;
        let width = WIDTH.min(units - panel * WIDTH);
        let mut spare = [[0.0; WIDTH]; MOST_ROWS_IN_A_TILE];
        for tile in tiles {
            let rows = even_part(0..self.rows, self.tiles, tile);
            let start_of = |row| self.output.wrapping_add(row * units + panel * WIDTH);
            // A strip crosses the output, in an order that the CPU does not foresee.
            rows.clone().for_each(|row| prefetch(start_of(row)));
            // SAFETY: these places are inside the output, and are this strip's.
            unsafe {
                if width == WIDTH {
                    self.fill_tile(&rows, panel, ahead, (start_of(rows.start), units));
                    continue;
                }
                self.fill_tile(&rows, panel, ahead, (spare.as_mut_ptr().cast(), WIDTH));
                for (row, results) in rows.zip(&spare) {
                    start_of(row).copy_from_nonoverlapping(results.as_ptr(), width);
                }
            }
        }
    }

    /// # Safety
    /// The CPU must have the features, and `places` have room for `WIDTH` results in each row.
    #[inline(always)]
    unsafe fn fill_tile(
        &self,
        rows: &Range<usize>,
        panel: usize,
        ahead: &mut Ahead,
        places: Places,
    ) {
        match rows.len() {
            1 => self.fill_rows::<1>(rows.start, panel, ahead, places),
            2 => self.fill_rows::<2>(rows.start, panel, ahead, places),
            3 => self.fill_rows::<3>(rows.start, panel, ahead, places),
            4 => self.fill_rows::<4>(rows.start, panel, ahead, places),
            5 => self.fill_rows::<5>(rows.start, panel, ahead, places),
            6 => self.fill_rows::<6>(rows.start, panel, ahead, places),
            _ => unreachable!("a tile has one to six rows"),
        }
    }

    /// Never inlined: anything else that wants a register pushes a sum out, and halves the speed.
    ///
    /// # Safety
    /// As for `fill_tile`.
    #[target_feature(enable = "avx2,fma")]
    #[inline(never)]
    unsafe fn fill_rows<const ROWS: usize>(
        &self,
        top: usize,
        panel: usize,
        ahead: &mut Ahead,
        (corner, stride): Places,
    ) {
        let tile = self.operands.tile::<ROWS>(top, panel, ahead);
        let (least, most) = (_mm256_set1_ps(self.limits.0), _mm256_set1_ps(self.limits.1));
        // With the limit first, a NaN stays one.
        let limit = |sums| _mm256_min_ps(most, _mm256_max_ps(least, sums));
        for (row, &[left, right]) in tile.iter().enumerate() {
            let place = corner.add(row * stride).cast::<Sums>();
            place.write_unaligned([limit(left), limit(right)]);
        }
    }
}

/// `ROWS` rows of `length`, from row `top` on.
#[inline(always)]
pub fn rows_of<T, const ROWS: usize>(matrix: &[T], length: usize, top: usize) -> [&[T]; ROWS] {
    std::array::from_fn(|row| &matrix[(top + row) * length..][..length])
}
