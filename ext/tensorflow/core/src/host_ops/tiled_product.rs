//! Multiplies matrices a tile at a time, with each tile's sums kept in vector registers.
//!
//! Matrices this small fit in the cache as they are. ndarray's routine first copies them into an
//! order that suits large ones, and takes half as long again.

use ndarray::{s, Array2, ArrayView2, CowArray};

use super::number::Float;
use crate::host::builder::NumberBuilder;

/// Twelve of AVX2's sixteen registers, at two for each row.
const TILE_ROWS: usize = 6;
const TILE_ROW_BYTES: usize = 64;

/// Appends the product's rows.
#[inline(always)]
pub fn multiply<T: Float>(a: ArrayView2<T>, b: ArrayView2<T>, output: &mut NumberBuilder<T>) {
    match TILE_ROW_BYTES / size_of::<T>() {
        16 => multiply_with_width::<T, 16>(a, b, output),
        _ => multiply_with_width::<T, 8>(a, b, output),
    }
}

#[inline(always)]
fn multiply_with_width<T: Float, const WIDTH: usize>(
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    output: &mut NumberBuilder<T>,
) {
    let columns = b.ncols();
    let b = padded(b, WIDTH);
    let (pieces, _) = b.as_slice().expect("it is standard").as_chunks::<WIDTH>();
    let pieces_per_row = b.ncols() / WIDTH;
    let mut band = vec![[T::zero(); WIDTH]; TILE_ROWS * pieces_per_row];
    let mut done = 0;
    while done < a.nrows() {
        let rest = a.slice(s![done.., ..]);
        let height = match rest.nrows() {
            1 => fill_band::<T, 1, WIDTH>(rest, pieces, &mut band),
            2 | 3 => fill_band::<T, 2, WIDTH>(rest, pieces, &mut band),
            // Two rows alone would leave the multipliers waiting.
            4 | 5 | 8 => fill_band::<T, 4, WIDTH>(rest, pieces, &mut band),
            _ => fill_band::<T, TILE_ROWS, WIDTH>(rest, pieces, &mut band),
        };
        for row in band.chunks(pieces_per_row).take(height) {
            output.extend_from_slice(&row.as_flattened()[..columns]);
        }
        done += height;
    }
}

/// The matrix row after row, with zeros to make each a multiple of `width`.
#[inline(always)]
fn padded<T: Float>(matrix: ArrayView2<'_, T>, width: usize) -> CowArray<'_, T, ndarray::Ix2> {
    let (rows, columns) = matrix.dim();
    if columns % width == 0 && matrix.is_standard_layout() {
        return matrix.into();
    }
    let mut copy = Array2::zeros((rows, columns.next_multiple_of(width)));
    copy.slice_mut(s![.., ..columns]).assign(&matrix);
    copy.into()
}

/// Computes the first `HEIGHT` rows of the product into `band`, and returns that number.
#[inline(always)]
fn fill_band<T: Float, const HEIGHT: usize, const WIDTH: usize>(
    a: ArrayView2<T>,
    b: &[[T; WIDTH]],
    band: &mut [[T; WIDTH]],
) -> usize {
    let pieces_per_row = band.len() / TILE_ROWS;
    assert!(a.nrows() >= HEIGHT && b.len() == a.ncols() * pieces_per_row);
    for piece in 0..pieces_per_row {
        let mut tile = [[T::zero(); WIDTH]; HEIGHT];
        for inner in 0..a.ncols() {
            // SAFETY: the assertion covers the index. Checks here would cost as much as the sums.
            let right = unsafe { b.get_unchecked(inner * pieces_per_row + piece) };
            for (row, sums) in tile.iter_mut().enumerate() {
                // SAFETY: as above.
                let left = unsafe { *a.uget((row, inner)) };
                *sums = std::array::from_fn(|column| left.mul_add(right[column], sums[column]));
            }
        }
        for (row, sums) in tile.into_iter().enumerate() {
            band[row * pieces_per_row + piece] = sums;
        }
    }
    HEIGHT
}
