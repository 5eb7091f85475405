//! Tensors of ordinary and of awkward values.

use bytemuck::{bytes_of, Pod};

use crate::host::HostTensor;
use crate::testing::{host, random_bytes, Rng};
use crate::tf::dtype::DType;

macro_rules! float_edges {
    ($float:ty) => {{
        let least = <$float>::MIN_POSITIVE;
        let infinity = <$float>::INFINITY;
        let nan = <$float>::NAN;
        let other_nan = <$float>::from_bits(nan.to_bits() | 5);
        let signalling_nan = <$float>::from_bits(infinity.to_bits() | 1);
        let subnormals = [<$float>::from_bits(1), least / 2.0, least.next_down()];
        let small = [least, least.next_up(), least * 2.0, least.sqrt()];
        let near_one = [0.5, (1.0 as $float).next_down(), 1.0, 1.5, 2.5, 3.0];
        let integer_limits = [127.5, 128.0, 256.0, 65536.0, 2147483648.0, 4294967296.0];
        let large = [8388609.0, i64::MAX as $float, <$float>::MAX, infinity];
        let others = [0.0, nan, other_nan, signalling_nan];
        // Narrowed to a float, these become subnormal and infinite.
        let beyond_floats = [1e-40_f64, 1e39].map(|wide| wide as $float);
        let groups: [&[$float]; 7] = [
            &subnormals,
            &small,
            &near_one,
            &integer_limits,
            &large,
            &others,
            &beyond_floats,
        ];
        Vec::from_iter(
            groups
                .concat()
                .into_iter()
                .flat_map(|x| [bytes(x), bytes(-x)]),
        )
    }};
}

fn bytes<T: Pod>(element: T) -> Vec<u8> {
    bytes_of(&element).to_vec()
}

/// The low bytes of an integer, which on these little-endian machines wraps it.
fn wrapped(int: i128, dtype: DType) -> Vec<u8> {
    int.to_le_bytes()[..dtype.size()].to_vec()
}

/// Each as the bytes of one element.
pub fn edges(dtype: DType) -> Vec<Vec<u8>> {
    match dtype {
        DType::FLOAT => float_edges!(f32),
        DType::DOUBLE => float_edges!(f64),
        DType::BOOL => vec![vec![0], vec![1]],
        _ => {
            let sign_bit = 1_i128 << (8 * dtype.size().min(8) - 1);
            // Rounding this to a double first would give another float.
            let rounds_twice = (1 << 60) + (1 << 36) + 1;
            let ints = [0, 1, -1, 2, -2, 7, -7, sign_bit, sign_bit - 1, rounds_twice];
            ints.map(|int| wrapped(int, dtype)).to_vec()
        }
    }
}

fn ordinary(random: &mut Rng, dtype: DType, is_whole: bool) -> Vec<u8> {
    let real = match is_whole {
        true => random.i32(1..6).into(),
        false => (random.f64() - 0.5) * 10_f64.powi(random.i32(-3..4)),
    };
    match dtype {
        DType::FLOAT => bytes(real as f32),
        DType::DOUBLE => bytes(real),
        DType::BOOL => bytes(u8::from(random.bool())),
        _ if is_whole => wrapped(real as i128, dtype),
        _ => random_bytes(random, dtype.size()),
    }
}

/// Small whole numbers, which often tie, or any numbers. Some have an edge value here and there.
pub fn tensor(random: &mut Rng, dtype: DType, dims: &[i64]) -> HostTensor {
    let is_whole = random.bool();
    let edge = random.choice(edges(dtype)).filter(|_| random.u8(..3) == 0);
    let mut elements = Vec::new();
    for _ in 0..dims.iter().product() {
        match &edge {
            Some(edge) if random.u8(..4) == 0 => elements.extend(edge),
            _ => elements.extend(ordinary(random, dtype, is_whole)),
        }
    }
    host(dtype, dims, &elements)
}

pub fn integers(dtype: DType, dims: &[i64], ints: &[i64]) -> HostTensor {
    let elements = ints.iter().flat_map(|&int| wrapped(int.into(), dtype));
    host(dtype, dims, &Vec::from_iter(elements))
}

/// Empty unless it is a tensor of floats or doubles.
pub fn doubles(tensor: &HostTensor) -> Vec<f64> {
    match tensor.dtype() {
        DType::FLOAT => tensor.elements::<f32>().iter().map(|&x| x.into()).collect(),
        DType::DOUBLE => tensor.elements().to_vec(),
        _ => Vec::new(),
    }
}

/// Leaves a tensor of integers, such as axes, as it is.
pub fn magnitudes(tensor: &HostTensor) -> HostTensor {
    let all = doubles(tensor).into_iter().map(f64::abs);
    match tensor.dtype() {
        DType::FLOAT => host(
            DType::FLOAT,
            tensor.dims(),
            &Vec::from_iter(all.map(|x| x as f32)),
        ),
        DType::DOUBLE => host(DType::DOUBLE, tensor.dims(), &Vec::from_iter(all)),
        _ => tensor.clone(),
    }
}

/// Whether it has finite elements that could overflow in a sum or a product.
pub fn has_huge_elements(tensor: &HostTensor) -> bool {
    doubles(tensor)
        .iter()
        .any(|x| x.is_finite() && x.abs() > 1e18)
}

pub fn describe(tensor: &HostTensor) -> String {
    let (dtype, dims, bytes) = (tensor.dtype(), tensor.dims(), tensor.bytes());
    format!("{dtype}{dims:?} {:?} {bytes:02x?}", doubles(tensor))
}
