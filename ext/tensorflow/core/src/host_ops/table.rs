//! Every op that can run without TensorFlow: its name, its definition and its kernel.
//!
//! definition.rs explains the second. A new row also needs inputs in comparison_with_kernels/.

use super::arithmetic::{float, integer};
use super::cast::cast;
use super::elementwise::{bias_add, binary, select, unary};
use super::matmul::matmul;
use super::number::{by_dtype, Float, Truth};
use super::{joining, reductions, shaping, slicing, softmax, Arguments, Kernel};
use crate::host::HostTensor;

pub struct Row {
    pub name: &'static str,
    pub definition: &'static str,
    pub kernel: Kernel,
}

pub fn find(op: &str) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.name == op)
}

const fn row(
    name: &'static str,
    definition: &'static str,
    kernel: fn(&Arguments) -> Option<HostTensor>,
) -> Row {
    Row {
        name,
        definition,
        kernel: Kernel::One(kernel),
    }
}

const fn row_with_two_outputs(
    name: &'static str,
    definition: &'static str,
    kernel: fn(&Arguments) -> Option<[HostTensor; 2]>,
) -> Row {
    Row {
        name,
        definition,
        kernel: Kernel::Two(kernel),
    }
}

/// A kernel for each group of dtypes, chosen by the first input's. `T` is its element.
macro_rules! typed {
    ($($group:ident => $kernel:expr),+) => {
        |arguments| by_dtype!(arguments.inputs[0].dtype(), T, $($group => $kernel(arguments)),+)
    };
}

/// As `typed`, from the rule for one element.
macro_rules! each {
    ($loop:ident, $($group:ident => $rule:expr),+) => {
        |arguments| by_dtype!(arguments.inputs[0].dtype(), T,
            $($group => $loop::<T, _>(arguments, $rule)),+
        )
    };
}

const OF_TWO_NUMBERS: &str = "x: T, y: T -> z: T; T: numbers";
const OF_TWO_REALS: &str = "x: T, y: T -> z: T; T: reals";
const OF_TWO_INTEGERS: &str = "x: T, y: T -> z: T; T: integers";
const OF_TWO_BOOLS: &str = "x: bool, y: bool -> z: bool";
const OF_A_FLOAT: &str = "x: T -> y: T; T: floats";
const TEST_OF_A_FLOAT: &str = "x: T -> y: bool; T: floats";
const ORDER: &str = "x: T, y: T -> z: bool; T: reals";
const EQUALITY: &str = "x: T, y: T -> z: bool; T: type; incompatible_shape_error: bool = true";
const TOTAL: &str = "input: T, reduction_indices: Tidx -> output: T; keep_dims: bool = false; \
    T: numbers quantized; Tidx: indices = int32";
const EXTREME: &str = "input: T, reduction_indices: Tidx -> output: T; keep_dims: bool = false; \
    T: reals quantized; Tidx: indices = int32";
const QUANTIFIER: &str = "input: bool, reduction_indices: Tidx -> output: bool; \
    keep_dims: bool = false; Tidx: indices = int32";

fn truth(flag: bool) -> Option<Truth> {
    Some(flag.into())
}

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    // Arithmetic
    row("AddV2", OF_TWO_NUMBERS,
        each!(binary, floats => float::add, integers => |x, y| Some(x.wrapping_add(y)))),
    row("Sub", OF_TWO_NUMBERS,
        each!(binary, floats => float::subtract, integers => |x, y| Some(x.wrapping_sub(y)))),
    row("Mul", OF_TWO_NUMBERS,
        each!(binary, floats => float::multiply, integers => |x, y| Some(x.wrapping_mul(y)))),
    row("Div", OF_TWO_NUMBERS,
        each!(binary, floats => float::divide, integers => integer::divide)),
    row("RealDiv", OF_TWO_NUMBERS,
        each!(binary, floats => float::divide)),
    row("FloorDiv", OF_TWO_NUMBERS,
        each!(binary, floats => float::floor_divide, integers => integer::floor_divide)),
    row("FloorMod", OF_TWO_REALS,
        each!(binary, floats => float::floor_modulo, integers => integer::floor_modulo)),
    row("Maximum", OF_TWO_REALS,
        each!(binary, floats => float::maximum, integers => |x, y| Some(x.max(y)))),
    row("Minimum", OF_TWO_REALS,
        each!(binary, floats => float::minimum, integers => |x, y| Some(x.min(y)))),
    row("SquaredDifference", "x: T, y: T -> z: T; T: floats complex int32 int64",
        each!(binary, floats => float::squared_difference)),
    row("Neg", "x: T -> y: T; T: floats signed complex",
        each!(unary, floats => |x| Some(-x), signed => |x| Some(x.wrapping_neg()))),
    row("Abs", "x: T -> y: T; T: floats signed",
        each!(unary, floats => |x| Some(x.abs()), signed => |x| Some(x.wrapping_abs()))),
    row("Square", "x: T -> y: T; T: numbers",
        each!(unary, floats => |x| Some(x * x), integers => |x| Some(x.wrapping_mul(x)))),
    row("Sqrt", "x: T -> y: T; T: floats complex",
        each!(unary, floats => |x| float::unless_nan(x.sqrt()))),
    row("Floor", OF_A_FLOAT,
        each!(unary, floats => |x| float::unless_nan(x.floor()))),
    row("Ceil", OF_A_FLOAT,
        each!(unary, floats => |x| float::unless_nan(x.ceil()))),
    row("Round", "x: T -> y: T; T: floats signed complex",
        each!(unary, floats => |x| float::unless_nan(Float::round_ties_even(x)))),
    row("Relu", "features: T -> activations: T; T: reals qint8",
        each!(unary, floats => |x| float::maximum(x, 0.0))),
    row("Relu6", "features: T -> activations: T; T: reals",
        each!(unary, floats => |x| float::maximum(x, 0.0).map(|y| if y < 6.0 { y } else { 6.0 }))),
    row("BiasAdd",
        "value: T, bias: T -> output: T; T: numbers quantized; data_format: 'NHWC' 'NCHW' = 'NHWC'",
        typed!(floats => bias_add::<T>)),
    row("ReluGrad", "gradients: T, features: T -> backprops: T; T: reals",
        |arguments| {
            // This op does not broadcast.
            let same_shape = arguments.inputs[0].dims() == arguments.inputs[1].dims();
            by_dtype!(same_shape.then_some(arguments.inputs[0].dtype())?, T,
                floats => binary::<T, _>(arguments, float::relu_gradient))
        }),

    // Comparisons and logic
    row("Less", ORDER, each!(binary, numbers => |x, y| truth(x < y))),
    row("LessEqual", ORDER, each!(binary, numbers => |x, y| truth(x <= y))),
    row("Greater", ORDER, each!(binary, numbers => |x, y| truth(x > y))),
    row("GreaterEqual", ORDER, each!(binary, numbers => |x, y| truth(x >= y))),
    row("Equal", EQUALITY,
        each!(binary, numbers => |x, y| truth(x == y), bool => |x, y| truth(x == y))),
    row("NotEqual", EQUALITY,
        each!(binary, numbers => |x, y| truth(x != y), bool => |x, y| truth(x != y))),
    row("IsNan", TEST_OF_A_FLOAT, each!(unary, floats => |x| truth(x.is_nan()))),
    row("IsInf", TEST_OF_A_FLOAT, each!(unary, floats => |x| truth(x.is_infinite()))),
    row("IsFinite", TEST_OF_A_FLOAT, each!(unary, floats => |x| truth(x.is_finite()))),
    row("LogicalAnd", OF_TWO_BOOLS, each!(binary, bool => |x, y| truth(x.holds() & y.holds()))),
    row("LogicalOr", OF_TWO_BOOLS, each!(binary, bool => |x, y| truth(x.holds() | y.holds()))),
    row("LogicalNot", "x: bool -> y: bool", each!(unary, bool => |x| truth(!x.holds()))),
    row("BitwiseAnd", OF_TWO_INTEGERS, each!(binary, integers => |x, y| Some(x & y))),
    row("BitwiseOr", OF_TWO_INTEGERS, each!(binary, integers => |x, y| Some(x | y))),
    row("BitwiseXor", OF_TWO_INTEGERS, each!(binary, integers => |x, y| Some(x ^ y))),
    row("Invert", "x: T -> y: T; T: integers", each!(unary, integers => |x| Some(!x))),
    row("SelectV2", "condition: bool, t: T, e: T -> output: T; T: type",
        |arguments| by_dtype!(arguments.inputs[1].dtype(), T,
            numbers => select::<T>(arguments), bool => select::<T>(arguments))),
    row("Cast", "x: SrcT -> y: DstT; SrcT: type; DstT: type; Truncate: bool = false", cast),

    // Reductions and products
    row("Sum", TOTAL,
        typed!(floats => reductions::float_sum::<T>, integers => reductions::integer_sum::<T>)),
    row("Mean", TOTAL, typed!(floats => reductions::float_mean::<T>)),
    row("Prod", TOTAL, typed!(integers => reductions::integer_product::<T>)),
    row("Max", EXTREME,
        typed!(floats => reductions::float_max::<T>, integers => reductions::integer_max::<T>)),
    row("Min", EXTREME,
        typed!(floats => reductions::float_min::<T>, integers => reductions::integer_min::<T>)),
    row("All", QUANTIFIER, reductions::all),
    row("Any", QUANTIFIER, reductions::any),
    row("ArgMax",
        "input: T, dimension: Tidx -> output: output_type; T: reals quantized bool; \
         Tidx: int16 indices = int32; output_type: int16 uint16 indices = int64",
        typed!(numbers => reductions::argmax::<T>)),
    row("ArgMin",
        "input: T, dimension: Tidx -> output: output_type; T: reals quantized bool; \
         Tidx: indices = int32; output_type: indices = int64",
        typed!(numbers => reductions::argmin::<T>)),
    row("MatMul",
        "a: T, b: T -> product: T; transpose_a: bool = false; transpose_b: bool = false; \
         T: floats complex int32 int64 uint8 uint16 uint32 uint64; \
         grad_a: bool = false; grad_b: bool = false",
        typed!(floats => matmul::<T>)),
    row("Softmax", "logits: T -> softmax: T; T: floats", typed!(floats => softmax::softmax::<T>)),
    row("LogSoftmax", "logits: T -> logsoftmax: T; T: floats",
        typed!(floats => softmax::log_softmax::<T>)),
    row_with_two_outputs("SoftmaxCrossEntropyWithLogits",
        "features: T, labels: T -> loss: T, backprop: T; T: floats",
        typed!(floats => softmax::cross_entropy::<T>)),
    row_with_two_outputs("SparseSoftmaxCrossEntropyWithLogits",
        "features: T, labels: Tlabels -> loss: T, backprop: T; T: floats; Tlabels: indices = int64",
        typed!(floats => softmax::sparse_cross_entropy::<T>)),

    // Shapes and parts
    row("Reshape", "tensor: T, shape: Tshape -> output: T; T: type; Tshape: indices = int32",
        shaping::reshape),
    row("ExpandDims", "input: T, dim: Tdim -> output: T; T: type; Tdim: indices = int32",
        shaping::expand_dims),
    row("Squeeze", "input: T -> output: T; T: type; squeeze_dims: list(int) >= 0 = []",
        shaping::squeeze),
    row("Transpose", "x: T, perm: Tperm -> y: T; T: type; Tperm: indices = int32",
        shaping::transpose),
    row("BroadcastTo", "input: T, shape: Tidx -> output: T; T: type; Tidx: indices = int32",
        shaping::broadcast_to),
    row("Fill", "dims: index_type, value: T -> output: T; T: type; index_type: indices = int32",
        shaping::fill),
    row("Shape", "input: T -> output: out_type; T: type; out_type: indices = int32",
        shaping::shape),
    row("Range",
        "start: Tidx, limit: Tidx, delta: Tidx -> output: Tidx; \
         Tidx: floats signed uint16 uint32 uint64 = int32",
        shaping::range),
    row("Pack", "values: N * T -> output: T; N: int >= 1; T: type; axis: int = 0", joining::pack),
    row("ConcatV2",
        "values: N * T, axis: Tidx -> output: T; N: int >= 2; T: type; Tidx: indices = int32",
        joining::concat),
    row("StridedSlice",
        "input: T, begin: Index, end: Index, strides: Index -> output: T; T: type; \
         Index: int16 indices; begin_mask: int = 0; end_mask: int = 0; ellipsis_mask: int = 0; \
         new_axis_mask: int = 0; shrink_axis_mask: int = 0",
        slicing::strided_slice),
    row("GatherV2",
        "params: Tparams, indices: Tindices, axis: Taxis -> output: Tparams; batch_dims: int = 0; \
         Tparams: type; Tindices: int16 indices; Taxis: indices",
        slicing::gather),
];
