//! Multiplies matrices a tile at a time, with each tile's sums kept in vector registers.
//!
//! Matrices this small fit in the cache as they are. ndarray's routine first copies them into an
//! order that suits large ones, and takes half as long again.

use std::mem::MaybeUninit;
use std::ops::Range;

use ndarray::{s, Array2, ArrayView2, CowArray, Ix2};

use super::number::Float;
use super::vector_units::prefetch;
use crate::host::builder::NumberBuilder;

/// Twelve of AVX2's sixteen registers, at two for each row.
const TILE_ROWS: usize = 6;
const TILE_ROW_BYTES: usize = 64;
/// How many rows of the right matrix are used at a time, so that they stay in the nearest cache.
const TERMS_PER_PASS: usize = 48;

/// `output` must be empty, and have the product's size.
#[inline(always)]
pub fn multiply<T: Float>(a: ArrayView2<T>, b: ArrayView2<T>, output: &mut NumberBuilder<T>) {
    match TILE_ROW_BYTES / size_of::<T>() {
        16 => multiply_in_pieces::<T, 16>(a, b, output),
        _ => multiply_in_pieces::<T, 8>(a, b, output),
    }
}

#[inline(always)]
fn multiply_in_pieces<T: Float, const WIDTH: usize>(
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    output: &mut NumberBuilder<T>,
) {
    let columns = b.ncols();
    let b = padded(b, WIDTH);
    let product = Product::<T, WIDTH>::new(a, &b);
    if b.ncols() == columns {
        // SAFETY: `write_to` writes to every place.
        return unsafe {
            output.fill_rest(
                #[inline(always)]
                |places| {
                    product.write_to(places);
                },
            )
        };
    }
    let mut places = Box::new_uninit_slice(a.nrows() * b.ncols());
    for row in product.write_to(&mut places).chunks(b.ncols()) {
        output.extend_from_slice(&row[..columns]);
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

/// A piece is `WIDTH` neighbours in a row.
struct Product<'a, T, const WIDTH: usize> {
    left: ArrayView2<'a, T>,
    right: &'a [[T; WIDTH]],
    pieces_per_row: usize,
}

impl<'a, T: Float, const WIDTH: usize> Product<'a, T, WIDTH> {
    #[inline(always)]
    fn new<'left: 'a>(left: ArrayView2<'left, T>, right: &'a CowArray<T, Ix2>) -> Self {
        assert!(
            left.ncols() == right.nrows()
                && left.ncols() > 0
                && right.ncols().is_multiple_of(WIDTH)
        );
        Self {
            left: left.reborrow(),
            right: right.as_slice().expect("it is padded").as_chunks().0,
            pieces_per_row: right.ncols() / WIDTH,
        }
    }

    #[inline(always)]
    fn write_to<'p>(&self, places: &'p mut [MaybeUninit<T>]) -> &'p [T] {
        let (rows, depth) = self.left.dim();
        assert_eq!(places.len(), rows * self.pieces_per_row * WIDTH);
        for first in (0..depth).step_by(TERMS_PER_PASS) {
            let terms = first..depth.min(first + TERMS_PER_PASS);
            let mut top = 0;
            while top < rows {
                let pieces = &mut places.as_chunks_mut().0[top * self.pieces_per_row..];
                top += match rows - top {
                    1 => self.add_terms::<1>(top, &terms, pieces),
                    2 | 3 => self.add_terms::<2>(top, &terms, pieces),
                    // Eight rows go as two fours, since two alone leave the multipliers waiting.
                    4 | 5 | 8 => self.add_terms::<4>(top, &terms, pieces),
                    _ => self.add_terms::<TILE_ROWS>(top, &terms, pieces),
                };
            }
        }
        // SAFETY: the first pass wrote to every place.
        unsafe { std::slice::from_raw_parts(places.as_ptr().cast(), places.len()) }
    }

    /// For `HEIGHT` rows from `top` on, whose sums start `pieces`. Returns `HEIGHT`.
    #[inline(always)]
    fn add_terms<const HEIGHT: usize>(
        &self,
        top: usize,
        terms: &Range<usize>,
        pieces: &mut [[MaybeUninit<T>; WIDTH]],
    ) -> usize {
        let per_row = self.pieces_per_row;
        assert!(top + HEIGHT <= self.left.nrows() && terms.end <= self.left.ncols());
        let pieces = &mut pieces[..HEIGHT * per_row];
        for piece in 0..per_row {
            let mut tile = [[T::zero(); WIDTH]; HEIGHT];
            if terms.start > 0 {
                for (row, sums) in tile.iter_mut().enumerate() {
                    // SAFETY: `write_to` starts with the first term, and that pass wrote them.
                    *sums = unsafe { *pieces[row * per_row + piece].as_ptr().cast() };
                }
            }
            for term in terms.clone() {
                // SAFETY: the assertions here and in `new` cover the index. A check of each would
                // cost as much as the sums.
                let right = unsafe { self.right.get_unchecked(term * per_row + piece) };
                for (row, sums) in tile.iter_mut().enumerate() {
                    // SAFETY: as above.
                    let left = unsafe { *self.left.uget((top + row, term)) };
                    *sums = std::array::from_fn(|at| left.mul_add(right[at], sums[at]));
                }
            }
            for (row, sums) in tile.iter().enumerate() {
                pieces[row * per_row + piece] =
                    std::array::from_fn(|at| MaybeUninit::new(sums[at]));
                // The CPU does not foresee the next rows, since tiles cross them out of order.
                prefetch(
                    pieces
                        .as_ptr()
                        .wrapping_add((HEIGHT + row) * per_row + piece),
                );
            }
        }
        HEIGHT
    }
}
