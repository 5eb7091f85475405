//! Shapes, and the limits that keep TensorFlow from aborting on one.

use smallvec::SmallVec;
pub use tensorflow::Shape as PartialShape;

use crate::error::{invalid, Result};

/// TensorFlow aborts near rank 254. No op can get there from inputs of this rank.
pub const MAX_RANK: usize = 64;

pub type Dims = SmallVec<[i64; 4]>;

pub fn check_rank(rank: usize) -> Result<()> {
    if rank > MAX_RANK {
        return Err(invalid!("rank {rank} is above the limit of {MAX_RANK}"));
    }
    Ok(())
}

/// Multiplies from the left, as TensorFlow does: it aborts on an overflow even if a later dimension
/// is 0.
pub fn element_count(dims: &[i64]) -> Result<usize> {
    check_rank(dims.len())?;
    if dims.iter().any(|&dim| dim < 0) {
        return Err(invalid!("shape {dims:?} has a negative dimension"));
    }
    let count = dims
        .iter()
        .try_fold(1i64, |count, &dim| count.checked_mul(dim));
    count
        .map(|count| count as usize)
        .ok_or_else(|| invalid!("shape {dims:?} has too many elements"))
}

/// The C API's form: -1 for an unknown dimension, and `None` for an unknown rank.
pub fn to_c(shape: &PartialShape) -> Option<Vec<i64>> {
    shape
        .dims()
        .map(|rank| (0..rank).map(|axis| shape[axis].unwrap_or(-1)).collect())
}

/// As Ruby would print it.
pub fn describe(shape: &PartialShape) -> String {
    match to_c(shape) {
        Some(dims) => format!("{dims:?}").replace("-1", "nil"),
        None => " of unknown rank".into(),
    }
}

pub fn from_c(dims: Option<Vec<i64>>) -> PartialShape {
    let known = |dim: i64| (dim >= 0).then_some(dim);
    PartialShape::new(dims.map(|dims| dims.into_iter().map(known).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;
    use crate::testing::{assert_fails, for_each_seed};

    #[test]
    fn a_count_is_exact_or_refused() {
        for_each_seed(|random| {
            let dims = [(); 3].map(|()| 1 + (random.i64(0..1 << 42) >> random.u32(..42)));
            let exact: i128 = dims.iter().map(|&dim| i128::from(dim)).product();
            let counted = element_count(&dims).ok().map(|count| count as i64);
            assert_eq!(counted, i64::try_from(exact).ok());
        });
    }

    #[test]
    fn what_tensorflow_would_abort_on_is_refused() {
        assert_eq!(element_count(&[]).unwrap(), 1);
        assert_eq!(element_count(&[1; MAX_RANK]).unwrap(), 1);
        assert_eq!(element_count(&[0, 1 << 62, 4]).unwrap(), 0);
        assert_fails(
            element_count(&[1 << 62, 4, 0]),
            Code::InvalidArgument,
            "too many",
        );
        assert_fails(element_count(&[-1, -1]), Code::InvalidArgument, "negative");
        assert_fails(
            element_count(&[1; MAX_RANK + 1]),
            Code::InvalidArgument,
            "rank 65",
        );
    }

    #[test]
    fn partial_shapes_convert_both_ways_and_print_as_ruby() {
        let cases = [
            (None, " of unknown rank"),
            (Some(vec![]), "[]"),
            (Some(vec![-1, 0, 11]), "[nil, 0, 11]"),
        ];
        for (dims, text) in cases {
            let shape = from_c(dims.clone());
            assert_eq!(to_c(&shape), dims);
            assert_eq!(describe(&shape), text);
        }
    }
}
