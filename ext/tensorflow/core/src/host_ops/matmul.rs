//! `MatMul` of floats and doubles.

use ndarray::linalg::{general_mat_mul, general_mat_vec_mul};
use ndarray::{ArrayView2, ArrayViewMut2};

use super::number::Float;
use super::reductions::any_may_be_flushed;
use super::vector_units::with_vector_units;
use super::{small_count, small_output, Arguments};
use crate::host::HostTensor;

/// Above this many, TensorFlow's kernel makes up for its dispatch.
const MAX_MULTIPLICATIONS: usize = 1 << 24;

pub fn matmul<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let a = matrix::<T>(arguments.inputs[0], arguments.flag("transpose_a")?)?;
    let b = matrix::<T>(arguments.inputs[1], arguments.flag("transpose_b")?)?;
    let (rows, columns) = (a.nrows(), b.ncols());
    if a.ncols() != b.nrows() || a.len() * columns > MAX_MULTIPLICATIONS {
        return None;
    }
    let mut output = small_output::<T>(T::DTYPE, &[rows as i64, columns as i64])?;
    let mut product = ArrayViewMut2::from_shape((rows, columns), output.rest_as_zeros()).ok()?;
    let (one, zero) = (T::one(), T::zero());
    // The general routine would pad a vector to a whole tile, and copy the matrix first.
    if columns == 1 && a.is_standard_layout() {
        general_mat_vec_mul(one, &a, &b.column(0), zero, &mut product.column_mut(0));
    } else if rows == 1 && b.t().is_standard_layout() {
        general_mat_vec_mul(one, &b.t(), &a.row(0), zero, &mut product.row_mut(0));
    } else {
        general_mat_mul(one, &a, &b, zero, &mut product);
    }
    let product = output.finish();
    let tensors = [arguments.inputs[0], arguments.inputs[1], &product];
    let in_doubt = tensors.into_iter().any(is_in_doubt::<T>);
    (!in_doubt).then_some(product)
}

fn matrix<T: Float>(tensor: &HostTensor, transposed: bool) -> Option<ArrayView2<'_, T>> {
    let &[rows, columns] = tensor.dims() else {
        return None;
    };
    small_count(tensor.dims())?;
    let view = ArrayView2::from_shape((rows as usize, columns as usize), tensor.elements()).ok()?;
    Some(if transposed {
        view.reversed_axes()
    } else {
        view
    })
}

fn is_in_doubt<T: Float>(tensor: &HostTensor) -> bool {
    with_vector_units(
        #[inline(always)]
        || any_may_be_flushed::<T>(tensor.elements()),
    )
}
