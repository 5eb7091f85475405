//! Multiplies matrices a tile at a time, with each tile's sums kept in vector registers.
//!
//! Matrices this small fit in the cache as they are. ndarray's routine first copies them into an
//! order that suits large ones, and takes half as long again.

use std::mem::MaybeUninit;
use std::ops::Range;

use ndarray::{s, Array2, ArrayView2, CowArray, Ix2};

use super::number::Float;
use crate::host::builder::NumberBuilder;

/// Twelve of AVX2's sixteen registers, at two for each row.
const TILE_ROWS: usize = 6;
const TILE_ROW_BYTES: usize = 64;
/// How much of the right matrix is used at a time, so that it stays in the cache.
const STRIP_BYTES: usize = 64 << 10;

/// `output` must be empty, and have the product's size.
#[inline(always)]
pub fn multiply<T: Float>(a: ArrayView2<T>, b: ArrayView2<T>, output: &mut NumberBuilder<T>) {
    // SAFETY: the tiles cover every row and column, and `Product::new` checks the size.
    unsafe {
        output.fill_rest(
            #[inline(always)]
            |places| match TILE_ROW_BYTES / size_of::<T>() {
                16 => Product::<T, 16>::new(a, &padded(b, 16), b.ncols(), places).compute(),
                _ => Product::<T, 8>::new(a, &padded(b, 8), b.ncols(), places).compute(),
            },
        )
    }
}

/// The matrix row after row, with zeros to make each a multiple of `width`.
fn padded<T: Float>(matrix: ArrayView2<'_, T>, width: usize) -> CowArray<'_, T, Ix2> {
    let (rows, columns) = matrix.dim();
    if columns % width == 0 && matrix.is_standard_layout() {
        return matrix.into();
    }
    let mut copy = Array2::zeros((rows, columns.next_multiple_of(width)));
    copy.slice_mut(s![.., ..columns]).assign(&matrix);
    copy.into()
}

/// A piece is `WIDTH` neighbouring columns.
struct Product<'a, T, const WIDTH: usize> {
    left: ArrayView2<'a, T>,
    right: &'a [[T; WIDTH]],
    pieces_per_row: usize,
    columns: usize,
    places: &'a mut [MaybeUninit<T>],
}

impl<'a, T: Float, const WIDTH: usize> Product<'a, T, WIDTH> {
    #[inline(always)]
    fn new<'left: 'a>(
        left: ArrayView2<'left, T>,
        right: &'a CowArray<T, Ix2>,
        columns: usize,
        places: &'a mut [MaybeUninit<T>],
    ) -> Self {
        let (right, _) = right.as_slice().expect("it is padded").as_chunks();
        let pieces_per_row = columns.div_ceil(WIDTH);
        assert_eq!(right.len(), left.ncols() * pieces_per_row);
        assert_eq!(places.len(), left.nrows() * columns);
        Self {
            left: left.reborrow(),
            right,
            pieces_per_row,
            columns,
            places,
        }
    }

    #[inline(always)]
    fn compute(mut self) {
        let (rows, depth) = self.left.dim();
        let pieces_per_strip = STRIP_BYTES.div_ceil(depth * TILE_ROW_BYTES);
        for first in (0..self.pieces_per_row).step_by(pieces_per_strip) {
            let end = self.pieces_per_row.min(first + pieces_per_strip);
            let mut top = 0;
            while top < rows {
                top += match rows - top {
                    1 => self.compute_tiles::<1>(top, first..end),
                    2 | 3 => self.compute_tiles::<2>(top, first..end),
                    // Eight rows go as two fours, since two alone leave the multipliers waiting.
                    4 | 5 | 8 => self.compute_tiles::<4>(top, first..end),
                    _ => self.compute_tiles::<TILE_ROWS>(top, first..end),
                };
            }
        }
    }

    /// Returns `HEIGHT`.
    #[inline(always)]
    fn compute_tiles<const HEIGHT: usize>(&mut self, top: usize, pieces: Range<usize>) -> usize {
        for piece in pieces {
            let first_column = piece * WIDTH;
            for (row, sums) in (top..).zip(self.tile::<HEIGHT>(top, piece)) {
                let row = &mut self.places[row * self.columns..][first_column..self.columns];
                let sums = sums.map(MaybeUninit::new);
                match row.first_chunk_mut() {
                    Some(whole_piece) => *whole_piece = sums,
                    None => row.copy_from_slice(&sums[..row.len()]),
                }
            }
        }
        HEIGHT
    }

    #[inline(always)]
    fn tile<const HEIGHT: usize>(&self, top: usize, piece: usize) -> [[T; WIDTH]; HEIGHT] {
        assert!(top + HEIGHT <= self.left.nrows() && piece < self.pieces_per_row);
        let mut tile = [[T::zero(); WIDTH]; HEIGHT];
        for inner in 0..self.left.ncols() {
            // SAFETY: this assertion and the one in `new` cover the index. A check for each would
            // cost as much as the sums.
            let right = unsafe {
                self.right
                    .get_unchecked(inner * self.pieces_per_row + piece)
            };
            for (row, sums) in tile.iter_mut().enumerate() {
                // SAFETY: as above.
                let left = unsafe { *self.left.uget((top + row, inner)) };
                *sums = std::array::from_fn(|column| left.mul_add(right[column], sums[column]));
            }
        }
        tile
    }
}
