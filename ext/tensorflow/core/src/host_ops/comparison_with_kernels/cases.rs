//! Random inputs and attrs for each op of the table. Most are valid, and some are just off.

use super::values::{integers, tensor};
use crate::host::HostTensor;
use crate::host_ops::table::{find, Row};
use crate::testing::Rng;
use crate::tf::attr::Attr;
use crate::tf::dtype::DType;

pub struct Case {
    pub inputs: Vec<HostTensor>,
    pub attrs: Vec<(&'static str, Attr)>,
}

impl Case {
    pub fn of(inputs: impl Into<Vec<HostTensor>>) -> Self {
        Self {
            inputs: inputs.into(),
            attrs: Vec::new(),
        }
    }

    fn with(mut self, name: &'static str, attr: Attr) -> Self {
        self.attrs.push((name, attr));
        self
    }
}

/// TensorFlow names the first input of such an op `x`, apart from the activations.
pub fn is_elementwise(row: &Row) -> bool {
    let is_activation = row.name.starts_with("Relu");
    is_activation || (row.definition.starts_with("x: ") && row.name != "Transpose")
}

/// One for each dtype that a cast can give, and else just one.
pub fn of_one_operand(op: &str, x: HostTensor) -> Vec<Case> {
    if op != "Cast" {
        return vec![Case::of([x])];
    }
    let cast_to = |dtype| Case::of([x.clone()]).with("DstT", Attr::Type(dtype));
    super::plain_dtypes().map(cast_to).collect()
}

pub fn random(random: &mut Rng, op: &str, dtype: DType) -> Case {
    let index_dtype = random.choice([DType::INT32, DType::INT64]).unwrap();
    let mut maker = Maker {
        random,
        dtype,
        index_dtype,
    };
    let dims = maker.dims();
    let row = find(op).unwrap();
    match op {
        "ReluGrad" if !maker.rarely() => Case::of([maker.tensor(&dims), maker.tensor(&dims)]),
        _ if is_elementwise(row) && row.definition.contains(", ") => maker.broadcast_pair(&dims),
        _ if is_elementwise(row) => {
            let cases = of_one_operand(op, maker.tensor(&dims));
            maker.random.choice(cases).unwrap()
        }
        "BiasAdd" => {
            let format = if maker.rarely() { "NCHW" } else { "NHWC" };
            let last = &dims[dims.len().saturating_sub(1)..];
            Case::of([maker.tensor(&dims), maker.tensor(last)])
                .with("data_format", Attr::Text(format.into()))
        }
        "SelectV2" => maker.select(&dims),
        "Sum" | "Mean" | "Prod" | "Max" | "Min" | "All" | "Any" => maker.reduction(&dims),
        "ArgMax" | "ArgMin" => Case::of([maker.tensor(&dims), maker.axis_tensor(dims.len())])
            .with("output_type", Attr::Type(index_dtype)),
        "MatMul" => maker.matmul(),
        "Softmax" | "LogSoftmax" => Case::of([maker.tensor(&dims)]),
        "SoftmaxCrossEntropyWithLogits" => maker.cross_entropy(),
        "SparseSoftmaxCrossEntropyWithLogits" => maker.sparse_cross_entropy(),
        "Reshape" => maker.reshape(&dims),
        "ExpandDims" => Case::of([maker.tensor(&dims), maker.axis_tensor(dims.len() + 1)]),
        "Squeeze" => maker.squeeze(&dims),
        "Transpose" => maker.transpose(&dims),
        "BroadcastTo" => Case::of([maker.operand(&dims), maker.vector(&dims)]),
        "Fill" => Case::of([maker.vector(&dims), maker.tensor(&[])]),
        "Shape" => Case::of([maker.tensor(&dims)]).with("out_type", Attr::Type(index_dtype)),
        "Range" if dtype == DType::BOOL => Case::of([(); 3].map(|()| maker.tensor(&[]))),
        "Range" => maker.range(),
        "Pack" => maker.pack(&dims),
        "ConcatV2" => maker.concat(&dims),
        "StridedSlice" => maker.strided_slice(&dims),
        "GatherV2" => maker.gather(&dims),
        _ => panic!("{op} has no cases"),
    }
}

struct Maker<'a> {
    random: &'a mut Rng,
    dtype: DType,
    index_dtype: DType,
}

impl Maker<'_> {
    fn rarely(&mut self) -> bool {
        self.random.u8(..25) == 0
    }

    /// Some have one long axis, which fills vector registers and outlasts a repeated operand.
    fn dims(&mut self) -> Vec<i64> {
        let rank = if self.rarely() {
            6
        } else {
            self.random.usize(..=5)
        };
        let mut dims = Vec::from_iter((0..rank).map(|_| self.random.i64(1..4)));
        let longest = match rank {
            0 => return dims,
            1 | 2 => 600,
            _ => 12,
        };
        if self.random.u8(..3) == 0 {
            dims[self.random.usize(..rank)] = self.random.i64(0..longest);
        }
        dims
    }

    /// The same shape, but now and then with one size changed.
    fn about(&mut self, dims: &[i64]) -> Vec<i64> {
        let mut dims = dims.to_vec();
        if !dims.is_empty() && self.rarely() {
            let axis = self.random.usize(..dims.len());
            dims[axis] = self.random.i64(0..4);
        }
        dims
    }

    fn tensor(&mut self, dims: &[i64]) -> HostTensor {
        let dims = self.about(dims);
        tensor(self.random, self.dtype, &dims)
    }

    fn vector(&mut self, ints: &[i64]) -> HostTensor {
        integers(self.index_dtype, &[ints.len() as i64], ints)
    }

    fn axis(&mut self, rank: usize) -> i64 {
        let rank = rank as i64;
        match rank == 0 || self.rarely() {
            true => self.random.i64(-rank - 1..=rank),
            false => self.random.i64(-rank..rank),
        }
    }

    fn axis_tensor(&mut self, rank: usize) -> HostTensor {
        let axis = self.axis(rank);
        integers(self.index_dtype, &[], &[axis])
    }

    /// A shape that broadcasts to `dims`.
    fn narrower(&mut self, dims: &[i64]) -> Vec<i64> {
        let dropped = self.random.usize(..=dims.len()) * usize::from(self.random.bool());
        let narrow = |&dim: &i64| if self.random.u8(..4) == 0 { 1 } else { dim };
        dims[dropped..].iter().map(narrow).collect()
    }

    fn operand(&mut self, dims: &[i64]) -> HostTensor {
        let own = self.narrower(dims);
        self.tensor(&own)
    }

    fn broadcast_pair(&mut self, dims: &[i64]) -> Case {
        Case::of([self.operand(dims), self.operand(dims)])
    }

    fn select(&mut self, dims: &[i64]) -> Case {
        let own = self.narrower(dims);
        let condition = tensor(self.random, DType::BOOL, &own);
        Case::of([condition, self.operand(dims), self.operand(dims)])
    }

    fn reduction(&mut self, dims: &[i64]) -> Case {
        let count = self.random.usize(..=dims.len().min(3));
        let axes = match self.random.u8(..4) {
            0 => self.axis_tensor(dims.len()),
            1 => self.vector(&Vec::from_iter(0..dims.len() as i64)),
            _ => {
                let axes = Vec::from_iter((0..count).map(|_| self.axis(dims.len())));
                self.vector(&axes)
            }
        };
        Case::of([self.tensor(dims), axes]).with("keep_dims", Attr::Bool(self.random.bool()))
    }

    fn matmul(&mut self) -> Case {
        let sizes = [1, 1, 2, 3, 5, 8, 13, 16, 17, 32, 33];
        let [rows, inner, columns] = [(); 3].map(|()| self.random.choice(sizes).unwrap());
        // So deep a product is computed in several strips.
        let inner = if self.rarely() { 700 } else { inner };
        let flips = [self.random.bool(), self.random.bool()];
        let a = if flips[0] {
            [inner, rows]
        } else {
            [rows, inner]
        };
        let b = if flips[1] {
            [columns, inner]
        } else {
            [inner, columns]
        };
        Case::of([self.tensor(&a), self.tensor(&b)])
            .with("transpose_a", Attr::Bool(flips[0]))
            .with("transpose_b", Attr::Bool(flips[1]))
    }

    fn cross_entropy(&mut self) -> Case {
        let dims = [self.random.i64(1..9), self.random.i64(1..40)];
        Case::of([self.tensor(&dims), self.tensor(&dims)])
    }

    fn sparse_cross_entropy(&mut self) -> Case {
        let dims = [self.random.i64(1..9), self.random.i64(1..40)];
        let rows = self.about(&dims[..1]);
        let mut class = |_| match self.rarely() {
            true => self.random.choice([-1, dims[1]]).unwrap(),
            false => self.random.i64(0..dims[1]),
        };
        let classes = Vec::from_iter((0..rows[0]).map(|row: i64| class(row)));
        let labels = integers(self.index_dtype, &rows, &classes);
        Case::of([self.tensor(&dims), labels])
    }

    fn reshape(&mut self, dims: &[i64]) -> Case {
        let mut wanted = dims.to_vec();
        self.random.shuffle(&mut wanted);
        for dim in &mut wanted {
            if self.random.u8(..5) == 0 {
                *dim = -1;
            }
        }
        Case::of([self.tensor(dims), self.vector(&wanted)])
    }

    fn squeeze(&mut self, dims: &[i64]) -> Case {
        let count = self.random.usize(..3);
        let axes = (0..count).map(|_| Attr::Int(self.axis(dims.len())));
        let axes = Attr::List(axes.collect());
        Case::of([self.tensor(dims)]).with("squeeze_dims", axes)
    }

    fn transpose(&mut self, dims: &[i64]) -> Case {
        let mut order = Vec::from_iter(0..dims.len() as i64);
        self.random.shuffle(&mut order);
        let order = self.about(&order);
        Case::of([self.tensor(dims), self.vector(&order)])
    }

    fn range(&mut self) -> Case {
        let bases = [0, 0, i32::MAX.into(), i32::MIN.into(), i64::MAX, i64::MIN];
        let base = self.random.choice(bases).unwrap();
        let [start, limit] = [(); 2].map(|()| base.wrapping_add(self.random.i64(-30..30)));
        let step = self
            .random
            .choice([0, 1, 1, 2, 7, i32::MAX.into()])
            .unwrap();
        let step = if limit < start && !self.rarely() {
            -step
        } else {
            step
        };
        Case::of([start, limit, step].map(|int| integers(self.dtype, &[], &[int])))
    }

    fn pack(&mut self, dims: &[i64]) -> Case {
        let count = self.random.i64(1..5);
        let parts = Vec::from_iter((0..count).map(|_| self.tensor(dims)));
        let axis = Attr::Int(self.axis(dims.len() + 1));
        Case::of(parts)
            .with("N", Attr::Int(count))
            .with("axis", axis)
    }

    fn concat(&mut self, dims: &[i64]) -> Case {
        let count = self.random.i64(2..5);
        let axis = self.axis(dims.len());
        let mut inputs = Vec::new();
        for _ in 0..count {
            let mut own = dims.to_vec();
            if let Some(dim) = own.get_mut(axis.rem_euclid(dims.len().max(1) as i64) as usize) {
                *dim = self.random.i64(0..4);
            }
            inputs.push(self.tensor(&own));
        }
        inputs.push(integers(self.index_dtype, &[], &[axis]));
        Case::of(inputs).with("N", Attr::Int(count))
    }

    fn strided_slice(&mut self, dims: &[i64]) -> Case {
        const MASKS: [&str; 5] = [
            "begin_mask",
            "end_mask",
            "ellipsis_mask",
            "new_axis_mask",
            "shrink_axis_mask",
        ];
        // As bits of those: ranges with both, one or no open end, and each other kind of index.
        const KINDS: [i64; 10] = [0, 0, 1, 2, 3, 3, 4, 8, 16, 16];
        let mut masks = [0; 5];
        let [mut begins, mut ends, mut steps] = [(); 3].map(|()| Vec::new());
        for index in 0..self.random.usize(..=dims.len() + 1) {
            let kind = match self.rarely() {
                true => self.random.i64(0..32),
                false => self.random.choice(KINDS).unwrap(),
            };
            for (bit, mask) in masks.iter_mut().enumerate() {
                *mask |= ((kind >> bit) & 1) << index;
            }
            let step = self.random.choice([1, 1, 1, 1, 1, 1, -1, 2, -3]).unwrap();
            let far = i64::from(i32::MAX);
            let begin = self
                .random
                .choice([0, 0, -1, 1, -2, -9 * step, -far])
                .unwrap();
            let end = self
                .random
                .choice([begin + step, 2, -1, 9 * step, far])
                .unwrap();
            begins.push(begin);
            ends.push(end);
            steps.push(if self.rarely() {
                self.random.choice([0, far, -far]).unwrap()
            } else {
                step
            });
        }
        let [begins, ends, steps] = [begins, ends, steps].map(|ints| self.vector(&ints));
        Case {
            inputs: vec![self.tensor(dims), begins, ends, steps],
            attrs: MASKS.into_iter().zip(masks.map(Attr::Int)).collect(),
        }
    }

    fn gather(&mut self, dims: &[i64]) -> Case {
        let shapes: [&[i64]; 4] = [&[], &[1], &[3], &[2, 2]];
        let own = self.random.choice(shapes).unwrap();
        let mut position = |_| match self.rarely() {
            true => self.random.i64(-1..5),
            false => self.random.i64(0..2),
        };
        let positions = Vec::from_iter((0..own.iter().product()).map(|at: i64| position(at)));
        let indices = integers(self.index_dtype, own, &positions);
        Case::of([self.tensor(dims), indices, self.axis_tensor(dims.len())])
    }
}
