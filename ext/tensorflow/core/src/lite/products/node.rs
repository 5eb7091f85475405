//! Reads a FULLY_CONNECTED node of the interpreter, if it is one that our kernels can take.

use std::arch::x86_64::__cpuid_count;
use std::ffi::c_int;
use std::sync::{Arc, LazyLock};

use bytemuck::try_cast_slice;

use super::layer::{Layer, Weights};
use super::panels::INPUTS_PER_STEP;
use super::{float, int8};
use crate::error::Result;
use crate::lite::schema::builtin::FULLY_CONNECTED;
use crate::lite::tflite::{Node, Registration, Tensor};

/// A smaller layer is not worth a cut in LiteRT's graph.
const LEAST_WEIGHTS: usize = 1 << 16;
/// Fewer would leave much of the last panel empty.
const LEAST_UNITS: usize = 64;
/// The least and the most that a result may be, by the number of the fused activation: none, relu,
/// relu from -1 to 1, and relu6.
const LIMITS: [(f32, f32); 4] = [
    (f32::NEG_INFINITY, f32::INFINITY),
    (0.0, f32::INFINITY),
    (-1.0, 1.0),
    (0.0, 6.0),
];
const PLAIN_WEIGHTS: c_int = 0;

/// Whether the CPU has AVX-VNNI, for which LiteRT has a quicker int8 kernel.
#[allow(unused_unsafe)]
static HAS_BYTE_PRODUCTS: LazyLock<bool> = LazyLock::new(|| {
    // SAFETY: every x86-64 CPU has the instruction. Newer compilers know that.
    let features = unsafe { __cpuid_count(7, 1) };
    features.eax & (1 << 4) != 0
});

/// The start of `TfLiteFullyConnectedParams`.
#[repr(C)]
struct Options {
    activation: c_int,
    weights_format: c_int,
}

pub struct DenseNode<'a> {
    pub input: usize,
    pub output: usize,
    units: usize,
    values: Values<'a>,
    bias: &'a [f32],
    limits: (f32, f32),
}

/// One row for each unit.
enum Values<'a> {
    Float(&'a [f32]),
    Int8 { whole: &'a [i8], scales: &'a [f32] },
}

/// Equal for nodes that share their weights, as the steps of an unrolled loop do.
#[derive(PartialEq, Eq, Hash)]
pub struct WeightsKey {
    address: usize,
    count: usize,
    units: usize,
    is_float: bool,
}

impl WeightsKey {
    pub fn count(&self) -> usize {
        self.count
    }
}

impl<'a> DenseNode<'a> {
    /// # Safety
    /// All three must be of one subgraph.
    pub unsafe fn read(node: &Node, kernel: &Registration, tensors: &'a [Tensor]) -> Option<Self> {
        if kernel.builtin_code != FULLY_CONNECTED {
            return None;
        }
        let options = node.builtin_data.cast::<Options>().as_ref()?;
        let (input, weights, bias) = match *node.inputs.with_gaps() {
            [input, weights] | [input, weights, -1] => (input, weights, None),
            [input, weights, bias] => (input, weights, Some(bias)),
            _ => return None,
        };
        let &[output] = node.outputs.with_gaps() else {
            return None;
        };
        let tensor = |index: c_int| tensors.get(usize::try_from(index).ok()?);
        let (units, values) = read_weights(tensor(weights)?)?;
        let bias = match bias {
            Some(bias) => constant_floats(tensor(bias)?).filter(|bias| bias.len() == units)?,
            None => &[],
        };
        let is_plain = options.weights_format == PLAIN_WEIGHTS;
        let is_float = tensor(input)?.is_of("float") && tensor(output)?.is_of("float");
        (is_plain && is_float).then_some(Self {
            input: input as usize,
            output: output as usize,
            units,
            values,
            bias,
            limits: *LIMITS.get(options.activation as usize)?,
        })
    }

    pub fn key(&self) -> WeightsKey {
        let (address, count, is_float) = match self.values {
            Values::Float(floats) => (floats.as_ptr().addr(), floats.len(), true),
            Values::Int8 { whole, .. } => (whole.as_ptr().addr(), whole.len(), false),
        };
        WeightsKey {
            address,
            count,
            units: self.units,
            is_float,
        }
    }

    pub fn pack(&self) -> Result<Weights> {
        Ok(match self.values {
            Values::Float(floats) => Weights::Float(float::pack(floats, self.units)?),
            Values::Int8 { whole, .. } => Weights::Int8(int8::pack(whole, self.units)?),
        })
    }

    pub fn layer(&self, weights: Arc<Weights>) -> Layer {
        let scales = match self.values {
            Values::Float(_) => &[],
            Values::Int8 { scales, .. } => scales,
        };
        Layer::new(weights, self.bias, scales, self.limits)
    }
}

/// Gives the number of units too.
fn read_weights(tensor: &Tensor) -> Option<(usize, Values<'_>)> {
    let &[units, depth] = tensor.dims() else {
        return None;
    };
    let (units, depth) = (usize::try_from(units).ok()?, usize::try_from(depth).ok()?);
    if units < LEAST_UNITS || units * depth < LEAST_WEIGHTS || depth % INPUTS_PER_STEP != 0 {
        return None;
    }
    if let Some(floats) = constant_floats(tensor) {
        return (floats.len() == units * depth).then_some((units, Values::Float(floats)));
    }
    if !tensor.is_of("int8") || depth > int8::MAX_DEPTH || *HAS_BYTE_PRODUCTS {
        return None;
    }
    let whole = try_cast_slice(tensor.dense_constant()?).ok()?;
    let scales = tensor.scales_of_rows()?;
    let fits = whole.len() == units * depth && [1, units].contains(&scales.len());
    fits.then_some((units, Values::Int8 { whole, scales }))
}

fn constant_floats(tensor: &Tensor) -> Option<&[f32]> {
    let bytes = tensor.dense_constant().filter(|_| tensor.is_of("float"))?;
    try_cast_slice(bytes).ok()
}
