//! Multiplies matrices a tile at a time, with each tile's sums kept in vector registers.
//!
//! Matrices this small fit in the cache as they are. ndarray's routine first copies them into an
//! order that suits large ones, and takes half as long again.

use std::borrow::Cow;
use std::mem::MaybeUninit;
use std::ops::Range;

use ndarray::{ArrayView2, Axis};

use super::number::Float;
use super::second_thread::{with_both, MIN_SHARED_ELEMENTS};
use super::vector_units::{prefetch, with_vector_units};
use crate::host::builder::NumberBuilder;

/// Twelve of AVX2's sixteen registers, at two for each row.
const TILE_ROWS: usize = 6;
const TILE_ROW_BYTES: usize = 64;
/// How many rows of the right matrix are used at a time, so that they stay in the nearest cache.
const TERMS_PER_PASS: usize = 48;
/// A product of fewer is over before half of it could be handed to another thread.
const MIN_SHARED_MULTIPLICATIONS: usize = 1 << 19;

/// `output` must be empty, and have the product's size.
pub fn multiply<T: Float>(a: ArrayView2<T>, b: ArrayView2<T>, output: &mut NumberBuilder<T>) {
    match TILE_ROW_BYTES / size_of::<T>() {
        16 => multiply_in_pieces::<T, 16>(a, b, output),
        _ => multiply_in_pieces::<T, 8>(a, b, output),
    }
}

fn multiply_in_pieces<T: Float, const WIDTH: usize>(
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    output: &mut NumberBuilder<T>,
) {
    let columns = b.ncols();
    let padded_columns = columns.next_multiple_of(WIDTH);
    let right = with_columns(b, padded_columns);
    let product = Product::<T, WIDTH> {
        left: a.reborrow(),
        right: right.as_chunks().0,
        pieces_per_row: padded_columns / WIDTH,
    };
    if padded_columns == columns {
        // SAFETY: `write_to` writes to every place.
        return unsafe {
            output.fill_rest(|places| {
                product.write_to(places);
            })
        };
    }
    let mut places = Box::new_uninit_slice(a.nrows() * padded_columns);
    for row in product.write_to(&mut places).chunks(padded_columns) {
        output.extend_from_slice(&row[..columns]);
    }
}

/// The matrix row after row, each filled up with zeros.
fn with_columns<T: Float>(matrix: ArrayView2<'_, T>, columns: usize) -> Cow<'_, [T]> {
    if let Some(elements) = matrix.to_slice().filter(|_| matrix.ncols() == columns) {
        return elements.into();
    }
    let mut copy = vec![T::zero(); matrix.nrows() * columns];
    for (row, places) in matrix.outer_iter().zip(copy.chunks_exact_mut(columns)) {
        match row.as_slice() {
            Some(elements) => places[..elements.len()].copy_from_slice(elements),
            None => (0..row.len()).for_each(|column| places[column] = row[column]),
        }
    }
    copy.into()
}

/// A piece is `WIDTH` neighbours in a row.
#[derive(Clone, Copy)]
struct Product<'a, T, const WIDTH: usize> {
    left: ArrayView2<'a, T>,
    right: &'a [[T; WIDTH]],
    pieces_per_row: usize,
}

impl<T: Float, const WIDTH: usize> Product<'_, T, WIDTH> {
    /// A large right matrix is halved by its rows. Elementwise ops halve it there too, so each half
    /// of a layer's weights stays in one core's cache. That changes the order of the sums, so it
    /// must not depend on the left matrix: a row has the same result in a batch of any size.
    fn write_to(self, places: &mut [MaybeUninit<T>]) -> &[T] {
        let depth = self.left.ncols();
        if self.right.len() * WIDTH >= MIN_SHARED_ELEMENTS && depth >= 2 * TERMS_PER_PASS {
            self.write_by_halves_of_terms(places)
        } else if places.len() * depth >= MIN_SHARED_MULTIPLICATIONS {
            self.write_by_halves_of_rows(places)
        } else {
            self.write_whole(places)
        }
    }

    fn write_by_halves_of_rows(self, places: &mut [MaybeUninit<T>]) -> &[T] {
        let middle = self.left.nrows() / 2;
        let (top, bottom) = self.left.split_at(Axis(0), middle);
        let (upper, lower) = places.split_at_mut(middle * self.pieces_per_row * WIDTH);
        with_both([(top, upper), (bottom, lower)], &|(left, places)| {
            Self { left, ..self }.write_whole(places);
        });
        // SAFETY: both halves are written.
        unsafe { written(places) }
    }

    fn write_by_halves_of_terms(self, places: &mut [MaybeUninit<T>]) -> &[T] {
        let middle = self.left.ncols() / 2;
        let lefts = self.left.split_at(Axis(1), middle);
        let rights = self.right.split_at(middle * self.pieces_per_row);
        let mut spare = Box::new_uninit_slice(places.len());
        let halves = [
            (lefts.0, rights.0, &mut *places),
            (lefts.1, rights.1, &mut *spare),
        ];
        with_both(halves, &|(left, right, places)| {
            let half = Self {
                left,
                right,
                ..self
            };
            half.write_whole(places);
        });
        // SAFETY: each half wrote to all of its places.
        let (sums, rest) = unsafe { (written(places), written(&mut spare)) };
        for (sum, more) in sums.iter_mut().zip(rest) {
            *sum = *sum + *more;
        }
        sums
    }

    fn write_whole(self, places: &mut [MaybeUninit<T>]) -> &mut [T] {
        let (rows, depth) = self.left.dim();
        assert!(depth > 0 && self.right.len() == depth * self.pieces_per_row);
        assert_eq!(places.len(), rows * self.pieces_per_row * WIDTH);
        let pieces = places.as_chunks_mut().0;
        with_vector_units(
            #[inline(always)]
            || {
                for first in (0..depth).step_by(TERMS_PER_PASS) {
                    self.add_pass(first..depth.min(first + TERMS_PER_PASS), pieces);
                }
            },
        );
        // SAFETY: the first pass wrote to every place.
        unsafe { written(places) }
    }

    #[inline(always)]
    fn add_pass(&self, terms: Range<usize>, pieces: &mut [[MaybeUninit<T>; WIDTH]]) {
        let rows = self.left.nrows();
        let mut top = 0;
        while top < rows {
            let pieces = &mut pieces[top * self.pieces_per_row..];
            top += match rows - top {
                1 => self.add_terms::<1>(top, &terms, pieces),
                2 | 3 => self.add_terms::<2>(top, &terms, pieces),
                // Eight rows go as two fours, since two alone leave the multipliers waiting.
                4 | 5 | 8 => self.add_terms::<4>(top, &terms, pieces),
                _ => self.add_terms::<TILE_ROWS>(top, &terms, pieces),
            };
        }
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
        let next_rows = pieces.as_ptr_range().end;
        for piece in 0..per_row {
            let mut tile = [[T::zero(); WIDTH]; HEIGHT];
            if terms.start > 0 {
                for (row, sums) in tile.iter_mut().enumerate() {
                    // SAFETY: `write_whole` starts with the first term, and that pass wrote them.
                    *sums = unsafe { *pieces[row * per_row + piece].as_ptr().cast() };
                }
            }
            for term in terms.clone() {
                // SAFETY: the assertions here and in `write_whole` cover the index. A check of each
                // would cost as much as the sums.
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
                // Tiles cross the next rows out of order, which the CPU does not foresee. So they
                // are asked for ahead, in order.
                prefetch(next_rows.wrapping_add(piece * HEIGHT + row));
            }
        }
        HEIGHT
    }
}

/// # Safety
/// Each place must have been written.
unsafe fn written<T>(places: &mut [MaybeUninit<T>]) -> &mut [T] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(places.as_mut_ptr().cast(), places.len()) }
}
