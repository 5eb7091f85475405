//! Tells the ops that finish in microseconds from those that may not.
//!
//! Beside a busy Ruby thread, taking the GVL back costs about 100 ms, so quick ops must keep it.

use super::dtype::DType;
use super::handle::Handle;

/// Elements touched; about a millisecond for the slowest elementwise kernels.
const QUICK_WORK: usize = 1 << 17;

/// How an op's work follows from its inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cost {
    Constant,
    /// The sum of the inputs' sizes.
    Linear,
    /// The size of the inputs broadcast together.
    Broadcast,
    MatrixProduct,
    /// At most the product of the inputs' sizes.
    Product,
    /// The product of the integers in one input, times the largest input's size.
    ShapedBy(usize),
    #[default]
    Unbounded,
}

const CONSTANT: &str = "\
    Bitcast BroadcastArgs BroadcastGradientArgs EnsureShape ExpandDims Identity IdentityN NoOp \
    Rank ReadVariableOp Reshape RngReadAndSkip Shape ShapeN Size Squeeze StopGradient Timestamp \
    VarHandleOp VarIsInitializedOp VariableShape";
const LINEAR: &str = "\
    Abs Acos Acosh AddN All Any ArgMax ArgMin Asin Asinh AssignAddVariableOp AssignSubVariableOp \
    AssignVariableOp Atan Atanh BiasAdd BiasAddGrad Cast Ceil ClipByValue ComplexAbs ConcatV2 \
    Conj Cos Cosh Cumprod Cumsum Elu EluGrad Erf Erfc Exp Expm1 Floor Imag Invert \
    InvertPermutation IsFinite IsInf IsNan L2Loss LeakyRelu LeakyReluGrad Log Log1p LogSoftmax \
    LogicalNot Max Mean Min Neg OnesLike Pack Prod Real Reciprocal ReciprocalGrad Relu Relu6 \
    Relu6Grad ReluGrad ReverseV2 Rint Round Rsqrt RsqrtGrad Selu SeluGrad Sigmoid SigmoidGrad \
    Sign Sin Sinh Slice Softmax Softplus SoftplusGrad Softsign SoftsignGrad \
    SparseSoftmaxCrossEntropyWithLogits Split SplitV Sqrt SqrtGrad Square StridedSlice Sum Tan \
    Tanh TanhGrad TopKV2 Transpose Unpack Where ZerosLike";
const BROADCAST: &str = "\
    AddV2 Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Equal FloorDiv FloorMod \
    Greater GreaterEqual LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mul \
    MulNoNan NotEqual Pow RealDiv RightShift SelectV2 SoftmaxCrossEntropyWithLogits \
    SquaredDifference Sub TruncateDiv TruncateMod Xdivy Xlogy";
const SHAPED_BY_FIRST: &str = "\
    Fill StatelessRandomNormalV2 StatelessRandomUniformIntV2 StatelessRandomUniformV2 \
    StatelessTruncatedNormalV2";

/// What the estimate needs to know of a tensor.
pub trait Input {
    fn dims(&self) -> &[i64];
    fn byte_size(&self) -> usize;
    /// For a tensor of sizes. `usize::MAX` for any other.
    fn product_of_values(&self) -> usize;
}

impl Cost {
    pub fn of(op: &str) -> Self {
        let classes = [
            (CONSTANT, Self::Constant),
            (LINEAR, Self::Linear),
            (BROADCAST, Self::Broadcast),
            ("MatMul", Self::MatrixProduct),
            ("GatherNd GatherV2", Self::Product),
            (SHAPED_BY_FIRST, Self::ShapedBy(0)),
            ("BroadcastTo OneHot Tile", Self::ShapedBy(1)),
        ];
        let found = classes
            .into_iter()
            .find(|(names, _)| names.split_ascii_whitespace().any(|name| name == op));
        found.map_or(Self::Unbounded, |(_, cost)| cost)
    }

    #[inline]
    pub fn is_quick(self, inputs: &[&impl Input]) -> bool {
        let sizes = inputs.iter().map(|input| element_work(*input));
        let work = match (self, inputs) {
            (Self::Constant, _) => 0,
            (Self::Linear, _) => sizes.sum(),
            (Self::Broadcast, _) => broadcast_size(inputs).max(sizes.sum()),
            (Self::MatrixProduct, [a, b]) => {
                let longest = b.dims().iter().max().map_or(1, |&dim| dim as usize);
                // Vector units do some 32 multiplications in the time of one elementwise step.
                (element_work(*a).saturating_mul(longest) / 32).max(element_work(*b))
            }
            (Self::Product, _) => sizes.fold(1, usize::saturating_mul),
            (Self::ShapedBy(index), _) if index < inputs.len() => {
                let largest = sizes.max().unwrap_or(1);
                inputs[index].product_of_values().saturating_mul(largest)
            }
            _ => usize::MAX,
        };
        work <= QUICK_WORK
    }
}

/// Empty dimensions count as 1: summing an empty tensor can still fill a large result.
fn element_work(input: &impl Input) -> usize {
    let elements = input.dims().iter().fold(1, |size: usize, &dim| {
        size.saturating_mul(dim.max(1) as usize)
    });
    elements.max(input.byte_size() / 8).min(QUICK_WORK * 64)
}

fn broadcast_size(inputs: &[&impl Input]) -> usize {
    let rank = inputs
        .iter()
        .map(|input| input.dims().len())
        .max()
        .unwrap_or(0);
    let extent = |from_end| {
        inputs
            .iter()
            .filter_map(|input| input.dims().iter().rev().nth(from_end))
            .max()
    };
    (0..rank)
        .filter_map(extent)
        .fold(1, |size, &dim| size.saturating_mul(dim as usize))
}

impl Input for Handle {
    #[inline]
    fn dims(&self) -> &[i64] {
        self.dims()
    }

    #[inline]
    fn byte_size(&self) -> usize {
        self.byte_size()
    }

    fn product_of_values(&self) -> usize {
        let times = |size: usize, dim: i64| size.saturating_mul(dim.unsigned_abs() as usize);
        match (self.dtype(), self.to_host()) {
            (DType::INT32, Ok(host)) => host
                .elements::<i32>()
                .iter()
                .map(|&dim| dim.into())
                .fold(1, times),
            (DType::INT64, Ok(host)) => host.elements::<i64>().iter().copied().fold(1, times),
            _ => usize::MAX,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_each_seed, host, registry};

    const LIMIT: i64 = QUICK_WORK as i64;

    struct Fake {
        dims: Vec<i64>,
        bytes: usize,
        values: usize,
    }

    impl Input for Fake {
        fn dims(&self) -> &[i64] {
            &self.dims
        }

        fn byte_size(&self) -> usize {
            self.bytes
        }

        fn product_of_values(&self) -> usize {
            self.values
        }
    }

    fn shaped(dims: &[i64]) -> Fake {
        Fake {
            dims: dims.into(),
            bytes: 0,
            values: usize::MAX,
        }
    }

    fn is_quick(op: &str, shapes: &[&[i64]]) -> bool {
        let inputs = Vec::from_iter(shapes.iter().map(|dims| shaped(dims)));
        Cost::of(op).is_quick(&Vec::from_iter(&inputs))
    }

    #[test]
    fn each_listed_op_exists_and_is_listed_once() {
        let all = [CONSTANT, LINEAR, BROADCAST, SHAPED_BY_FIRST].join(" ");
        let mut seen = std::collections::HashSet::new();
        for op in all.split_ascii_whitespace() {
            assert!(registry().signature(op).is_ok(), "there is no op {op}");
            assert!(seen.insert(op), "{op} is listed twice");
        }
    }

    #[test]
    fn an_unlisted_op_is_never_quick() {
        assert!(!is_quick("While", &[]));
        assert!(!is_quick("Add", &[&[], &[]]));
    }

    #[test]
    fn work_follows_the_inputs_sizes() {
        assert!(is_quick("Reshape", &[&[1 << 40], &[1]]));
        assert!(is_quick("Exp", &[&[LIMIT]]));
        assert!(!is_quick("Exp", &[&[LIMIT + 1]]));
        assert!(is_quick("MatMul", &[&[100, 100], &[100, 100]]));
        assert!(!is_quick("MatMul", &[&[200, 200], &[200, 200]]));
    }

    #[test]
    fn small_inputs_with_a_large_result_are_not_quick() {
        assert!(is_quick("AddV2", &[&[1000], &[1000]]));
        assert!(!is_quick("AddV2", &[&[1000, 1], &[1000]]));
        assert!(!is_quick("MatMul", &[&[10_000, 1], &[1, 10_000]]));
        assert!(!is_quick("GatherV2", &[&[1, 1000], &[1000], &[]]));
        assert!(!is_quick("Sum", &[&[0, 1 << 30], &[]]));
    }

    #[test]
    fn one_long_string_is_not_quick() {
        let string = Fake {
            bytes: 1 << 30,
            ..shaped(&[])
        };
        assert!(!Cost::Linear.is_quick(&[&string]));
    }

    #[test]
    fn a_shape_input_counts_by_its_values() {
        let fills_quickly = |dims: Handle| Cost::of("Fill").is_quick(&[&dims]);
        let int32s = |dims: [i32; 2]| Handle::new(&host(DType::INT32, &[2], &dims)).unwrap();
        let int64s = |dims: [i64; 2]| Handle::new(&host(DType::INT64, &[2], &dims)).unwrap();
        assert!(fills_quickly(int32s([10, 10])));
        assert!(!fills_quickly(int32s([-1000, 1000])));
        assert!(!fills_quickly(int64s([1 << 32, 1 << 32])));
    }

    #[test]
    fn a_larger_input_is_never_quicker() {
        for_each_seed(|random| {
            let mut dim = || 1_i64 << random.choice([0, 0, 2, 4, 8, 31, 61]).unwrap();
            let (a, b) = ([dim(), dim()], [dim(), dim()]);
            let larger = [a[0] * 2, a[1]];
            for op in ["AddN", "AddV2", "MatMul", "GatherNd"] {
                assert!(
                    is_quick(op, &[&a, &b]) || !is_quick(op, &[&larger, &b]),
                    "{op}"
                );
                assert!(
                    is_quick(op, &[&b, &a]) || !is_quick(op, &[&b, &larger]),
                    "{op}"
                );
            }
        });
    }
}
