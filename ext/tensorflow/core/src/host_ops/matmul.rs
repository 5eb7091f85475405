//! Products of floats and doubles: `MatMul`, and that of two vectors.

use ndarray::linalg::general_mat_vec_mul;
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1};

use super::number::{least_headroom, Float};
use super::second_thread::{with_both, MIN_SHARED_ELEMENTS};
use super::vector_units::{can_fuse_multiply_add, with_vector_units};
use super::{small_count, small_output, tiled_product, Arguments};
use crate::host::HostTensor;

/// Above this many, TensorFlow's kernel makes up for its dispatch.
const MAX_MULTIPLICATIONS: usize = 1 << 22;

pub fn matmul<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let a = matrix::<T>(arguments.inputs[0], arguments.flag("transpose_a")?)?;
    let b = matrix::<T>(arguments.inputs[1], arguments.flag("transpose_b")?)?;
    let (rows, columns) = (a.nrows(), b.ncols());
    if a.ncols() != b.nrows() || a.len() * columns > MAX_MULTIPLICATIONS {
        return None;
    }
    if may_meet_subnormals::<T>(arguments.inputs[0], arguments.inputs[1]) {
        return None;
    }

    let mut output = small_output::<T>(T::DTYPE, &[rows as i64, columns as i64])?;
    let (one, zero) = (T::one(), T::zero());
    // Tiles would pad a vector to their own width, or copy the matrix first.
    if columns == 1 && a.is_standard_layout() {
        let mut product = ArrayViewMut1::from(output.rest_as_zeros());
        general_mat_vec_mul(one, &a, &b.column(0), zero, &mut product);
    } else if rows == 1 && b.t().is_standard_layout() {
        let mut product = ArrayViewMut1::from(output.rest_as_zeros());
        general_mat_vec_mul(one, &b.t(), &a.row(0), zero, &mut product);
    } else if can_fuse_multiply_add() {
        tiled_product::multiply(a, b, &mut output);
    } else {
        return None;
    }
    Some(output.finish())
}

/// The sum of the products of two vectors, as a scalar.
pub fn dot<T: Float>(a: &HostTensor, b: &HostTensor) -> Option<HostTensor> {
    small_count(a.dims())?;
    if a.dims().len() != 1 || a.dims() != b.dims() || may_meet_subnormals::<T>(a, b) {
        return None;
    }
    let mut output = small_output::<T>(T::DTYPE, &[])?;
    output.push(ArrayView1::from(a.elements::<T>()).dot(&ArrayView1::from(b.elements::<T>())));
    Some(output.finish())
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

/// Whether an element, a term or a partial sum could be subnormal, which TensorFlow takes for zero.
/// No sum is finer than the last digit of the product of the two smallest elements.
fn may_meet_subnormals<T: Float>(a: &HostTensor, b: &HostTensor) -> bool {
    let (a, b) = (headroom::<T>(a), headroom::<T>(b));
    // Exponents add up. Each headroom may be one more than its exponent's.
    let product = (a + b).saturating_sub(T::one().headroom() + 2);
    a == 0 || b == 0 || product < 2 * T::MANTISSA_DIGITS
}

fn headroom<T: Float>(tensor: &HostTensor) -> u32 {
    let scan = |elements: &[T]| {
        with_vector_units(
            #[inline(always)]
            || least_headroom(elements),
        )
    };
    let elements = tensor.elements::<T>();
    if elements.len() < MIN_SHARED_ELEMENTS {
        return scan(elements);
    }
    let [one, other] = with_both(elements.split_at(elements.len() / 2).into(), &scan);
    one.min(other)
}
