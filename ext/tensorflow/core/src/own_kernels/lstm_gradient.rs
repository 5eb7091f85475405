//! The gradient of an LSTM without peepholes that ran all its steps. So it does not read the op's
//! `seq_len_max` or `use_peephole`.
//!
//! At each step, TensorFlow's kernel transposes the weights and adds to their gradient. Here a step
//! does only what the one before it waits for. The rest is a few large products at the end.

use std::ffi::{c_int, CStr};

use ndarray::linalg::general_mat_mul;
use ndarray::{s, ArrayView2, ArrayViewMut2, Axis, Ix1, Ix2, Ix3};

use super::run::{Input, Kernel, Run};
use crate::error::{invalid, Code, Error, Result};

const GATES: usize = 4;

/// Places among the op's inputs.
mod given {
    use super::c_int;

    pub const X: c_int = 1;
    pub const FIRST_C: c_int = 2;
    pub const FIRST_H: c_int = 3;
    pub const WEIGHTS: c_int = 4;
    /// In the order of the fields of `Steps`.
    pub const STEPS: [c_int; 9] = [9, 10, 11, 12, 13, 14, 15, 16, 17];
}

/// Places among its outputs.
mod found {
    use super::c_int;

    pub const X: c_int = 0;
    pub const FIRST_C: c_int = 1;
    pub const FIRST_H: c_int = 2;
    pub const WEIGHTS: c_int = 3;
    pub const PEEPHOLES: [c_int; 3] = [4, 5, 6];
    pub const BIAS: c_int = 7;
}

pub struct LstmGradient;

/// Has a row for each sample, step after step.
type Rows<'a> = ArrayView2<'a, f32>;

/// What the forward pass gave, and the gradients of its c and h.
struct Steps<'a> {
    input_gate: Rows<'a>,
    c: Rows<'a>,
    forget_gate: Rows<'a>,
    output_gate: Rows<'a>,
    candidate: Rows<'a>,
    tanh_of_c: Rows<'a>,
    h: Rows<'a>,
    of_c: Rows<'a>,
    of_h: Rows<'a>,
}

/// The gradients of the state, on their way back from the last step to the first.
struct Carried<'a> {
    of_c: ArrayViewMut2<'a, f32>,
    of_h: ArrayViewMut2<'a, f32>,
}

impl Kernel for LstmGradient {
    const OP: &CStr = c"BlockLSTMGradV2";

    fn compute(run: &Run) -> Result<()> {
        let (x, first_c) = (run.input(given::X)?, run.input(given::FIRST_C)?);
        let (&[count, batch, features], &[_, units]) = (x.shape(), first_c.shape()) else {
            return Err(invalid!("the sequences need rank 3, and the state rank 2"));
        };
        let (first_h, weights) = (run.input(given::FIRST_H)?, run.input(given::WEIGHTS)?);
        let of_steps = given::STEPS.map(|place| run.input(place));
        let of_steps = of_steps.into_iter().collect::<Result<Vec<_>>>()?;

        let x = rows(&x, Ix3(count, batch, features))?;
        let first_c = first_c.view(Ix2(batch, units))?;
        let first_h = first_h.view(Ix2(batch, units))?;
        let weights = weights.view(Ix2(features + units, GATES * units))?;
        let (kernel, recurrent_kernel) = weights.split_at(Axis(0), features);
        let steps = Steps::new(&of_steps, Ix3(count, batch, units))?;

        let mut of_x = run.output(found::X, &[count, batch, features])?;
        let mut of_first_c = run.output(found::FIRST_C, first_c.shape())?;
        let mut of_first_h = run.output(found::FIRST_H, first_h.shape())?;
        let mut of_weights = run.output(found::WEIGHTS, weights.shape())?;
        let mut of_bias = run.output(found::BIAS, &[GATES * units])?;
        for place in found::PEEPHOLES {
            run.output(place, &[units])?;
        }
        if steps.h.is_empty() {
            return Ok(());
        }

        let mut room = zeros(count * batch * GATES * units)?;
        let of_sums = ArrayViewMut2::from_shape((count * batch, GATES * units), &mut room);
        let mut of_sums = of_sums.expect("the sizes agree");
        let carried = Carried {
            of_c: of_first_c.view(),
            of_h: of_first_h.view(),
        };
        steps.go_back(first_c, recurrent_kernel, carried, of_sums.view_mut());

        let of_x = of_x.view::<Ix3>().into_shape_with_order(x.dim());
        add_product(of_sums.view(), kernel.t(), of_x.expect("the sizes agree"));
        let (of_kernel, mut of_recurrent) = of_weights.view::<Ix2>().split_at(Axis(0), features);
        add_product(x.t(), of_sums.view(), of_kernel);
        // Each step multiplied the h of the one before.
        let (of_first_sums, of_later_sums) = of_sums.view().split_at(Axis(0), batch);
        let earlier_h = steps.h.slice(s![..(count - 1) * batch, ..]);
        add_product(first_h.t(), of_first_sums, of_recurrent.view_mut());
        add_product(earlier_h.t(), of_later_sums, of_recurrent);
        of_bias.view::<Ix1>().assign(&of_sums.sum_axis(Axis(0)));
        Ok(())
    }
}

impl<'a> Steps<'a> {
    fn new(inputs: &'a [Input], shape: Ix3) -> Result<Self> {
        let nth = |place: usize| rows(&inputs[place], shape);
        Ok(Self {
            input_gate: nth(0)?,
            c: nth(1)?,
            forget_gate: nth(2)?,
            output_gate: nth(3)?,
            candidate: nth(4)?,
            tanh_of_c: nth(5)?,
            h: nth(6)?,
            of_c: nth(7)?,
            of_h: nth(8)?,
        })
    }

    /// Fills `of_sums` with the gradients of what each gate's activation was given.
    fn go_back(
        &self,
        first_c: Rows,
        recurrent_kernel: ArrayView2<f32>,
        mut carried: Carried,
        mut of_sums: ArrayViewMut2<f32>,
    ) {
        let batch = first_c.nrows();
        let transposed = recurrent_kernel.t();
        let transposed = transposed.as_standard_layout();
        let each_step = of_sums.axis_chunks_iter_mut(Axis(0), batch);
        for (step, mut of_sums) in each_step.enumerate().rev() {
            for sample in 0..batch {
                let row = step * batch + sample;
                let c_before = match step {
                    0 => row_of(&first_c, sample),
                    _ => row_of(&self.c, row - batch),
                };
                self.through_gates(
                    row,
                    c_before,
                    row_of_mut(&mut carried.of_h, sample),
                    row_of_mut(&mut carried.of_c, sample),
                    row_of_mut(&mut of_sums, sample),
                );
            }
            general_mat_mul(1.0, &of_sums, &transposed, 0.0, &mut carried.of_h);
        }
    }

    /// For one sample at one step. It leaves in `carried_c` the gradient of the c before.
    #[inline(never)]
    fn through_gates(
        &self,
        row: usize,
        c_before: &[f32],
        carried_h: &[f32],
        carried_c: &mut [f32],
        of_sums: &mut [f32],
    ) {
        // With one length for all, the compiler drops the checks of indices and uses vectors.
        let units = c_before.len();
        let own = |rows| &row_of(rows, row)[..units];
        let (input, forget) = (own(&self.input_gate), own(&self.forget_gate));
        let (candidate, output) = (own(&self.candidate), own(&self.output_gate));
        let (tanh_of_c, given_c, given_h) =
            (own(&self.tanh_of_c), own(&self.of_c), own(&self.of_h));
        let (carried_h, carried_c) = (&carried_h[..units], &mut carried_c[..units]);
        let (of_input, rest) = of_sums.split_at_mut(units);
        let (of_forget, rest) = rest.split_at_mut(units);
        let (of_candidate, rest) = rest.split_at_mut(units);
        let of_output = &mut rest[..units];

        for at in 0..units {
            let of_h = given_h[at] + carried_h[at];
            let through_h = of_h * output[at] * tanh_slope(tanh_of_c[at]);
            let of_c = through_h + given_c[at] + carried_c[at];
            of_input[at] = of_c * candidate[at] * sigmoid_slope(input[at]);
            of_forget[at] = of_c * c_before[at] * sigmoid_slope(forget[at]);
            of_candidate[at] = of_c * input[at] * tanh_slope(candidate[at]);
            of_output[at] = of_h * tanh_of_c[at] * sigmoid_slope(output[at]);
            carried_c[at] = of_c * forget[at];
        }
    }
}

fn sigmoid_slope(result: f32) -> f32 {
    result * (1.0 - result)
}

fn tanh_slope(result: f32) -> f32 {
    1.0 - result * result
}

fn rows(input: &Input, shape: Ix3) -> Result<Rows<'_>> {
    let merged = (shape[0] * shape[1], shape[2]);
    let rows = input.view(shape)?.into_shape_with_order(merged);
    Ok(rows.expect("the sizes agree"))
}

fn row_of<'a>(rows: &'a Rows, index: usize) -> &'a [f32] {
    rows.row(index).to_slice().expect("a row is in one piece")
}

fn row_of_mut<'a>(rows: &'a mut ArrayViewMut2<f32>, index: usize) -> &'a mut [f32] {
    let row = rows.row_mut(index).into_slice();
    row.expect("a row is in one piece")
}

fn add_product(a: ArrayView2<f32>, b: ArrayView2<f32>, mut sum: ArrayViewMut2<f32>) {
    general_mat_mul(1.0, &a, &b, 1.0, &mut sum);
}

fn zeros(count: usize) -> Result<Vec<f32>> {
    let message = "not enough memory for the gradients of an LSTM's gates";
    bytemuck::try_zeroed_vec(count)
        .map_err(|()| Error::Status(Code::ResourceExhausted, message.into()))
}
