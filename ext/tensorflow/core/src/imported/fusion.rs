//! A convolution or a matrix product, with the bias or the normalization and the activation after
//! it, as one of TensorFlow's fused kernels. That spares two passes over the result.

use super::body::Reader;
use super::program::Step;
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::dtype::DType;

const ACTIVATIONS: [&str; 3] = ["Elu", "Relu", "Relu6"];
const CONVOLUTION_ATTRS: [&str; 3] = ["strides", "padding", "dilations"];
const PRODUCT_ATTRS: [&str; 2] = ["transpose_a", "transpose_b"];

/// What can stand in for several steps.
pub(super) struct Fusion {
    pub step: Step,
    pub step_count: usize,
    /// Of the second input, which the vectors after it must match.
    output_axis: usize,
}

impl Fusion {
    /// For the steps at the start of the list.
    pub fn find(reader: &mut Reader, steps: &[Step]) -> Option<Self> {
        let (first, second) = (steps.first()?, steps.get(1)?);
        let is_float = |step: &Step| dtype(step) == Some(DType::FLOAT);
        if !(is_float(first) && only_feeds(first, second) && is_channels_last(second)) {
            return None;
        }
        let is_activation = |third: &&Step| ACTIVATIONS.contains(&op(third));
        let activation = steps.get(2).filter(is_activation);
        let activation = activation.filter(|third| only_feeds(second, third));
        let covered = &steps[..2 + usize::from(activation.is_some())];

        let (mut call, output_axis) = fused_call(reader, first, second)?;
        let names = [second_name(second)?].into_iter().chain(activation.map(op));
        let names = names.map(|name| Attr::Text(name.into())).collect();
        call.set_attr("fused_ops", Attr::List(names));
        call.set_attr("T", Attr::Type(DType::FLOAT));
        call.set_attr("num_args", Attr::Int(second.inputs.len() as i64 - 1));
        if op(second) != "BiasAdd" {
            call.set_attr("epsilon", second.call.named_attr("epsilon")?.clone());
        }
        let last = covered.last()?;
        let step = Step {
            name: first.name.clone(),
            call,
            inputs: [&first.inputs[..], &second.inputs[1..]].concat(),
            first_output: last.first_output,
            frees: covered.iter().flat_map(|own| &own.frees).copied().collect(),
            fusion: None,
        };
        gives_one_result(last).then_some(Self {
            step,
            step_count: covered.len(),
            output_axis,
        })
    }

    /// The fused kernels lack groups, and some of the plain ones' checks.
    pub fn suits(&self, inputs: &[&[i64]]) -> bool {
        let [x, weights, vectors @ ..] = inputs else {
            return false;
        };
        let fit = match (x, weights) {
            ([_, _, _, channels], [_, _, taken, _]) => self.output_axis == 3 && channels == taken,
            ([_, _], [_, _]) => self.output_axis < 2,
            _ => false,
        };
        let is_empty = x.contains(&0) || weights.contains(&0);
        fit && !is_empty
            && vectors
                .iter()
                .all(|own| *own == [weights[self.output_axis]])
    }
}

/// With the attrs of the first step, and the axis of its weights that has the outputs.
fn fused_call(reader: &mut Reader, first: &Step, second: &Step) -> Option<(Call, usize)> {
    let copy = |call: &mut Call, names: &[&str]| -> Option<()> {
        for name in names {
            call.set_attr(name, first.call.named_attr(name)?.clone());
        }
        Some(())
    };
    match op(first) {
        "Conv2D" if is_channels_last(first) && text(first, "padding")? != b"EXPLICIT" => {
            let mut call = reader.private_call("_FusedConv2D").ok()?;
            copy(&mut call, &CONVOLUTION_ATTRS)?;
            let dtypes = vec![Attr::Type(DType::FLOAT); second.inputs.len() - 1];
            call.set_attr("TArgs", Attr::List(dtypes));
            Some((call, 3))
        }
        "MatMul" if op(second) == "BiasAdd" => {
            let mut call = reader.private_call("_FusedMatMul").ok()?;
            copy(&mut call, &PRODUCT_ATTRS)?;
            Some((call, usize::from(!flag(first, "transpose_b"))))
        }
        _ => None,
    }
}

/// What the fused kernels call the second step.
fn second_name(step: &Step) -> Option<&'static str> {
    match op(step) {
        "BiasAdd" => Some("BiasAdd"),
        "FusedBatchNorm" | "FusedBatchNormV3" if !flag(step, "is_training") => {
            Some("FusedBatchNorm")
        }
        _ => None,
    }
}

/// Whether nothing needs the step's results but the next step, as its first input.
fn only_feeds(step: &Step, next: &Step) -> bool {
    let result = step.first_output;
    let is_first_input = next.inputs.iter().rposition(|&slot| slot == result) == Some(0);
    is_first_input && next.frees.contains(&result) && gives_one_result(step)
}

/// A normalization also gives its statistics, which must then be unused.
fn gives_one_result(step: &Step) -> bool {
    let mut others = (1..step.call.output_count()).map(|index| step.first_output + index);
    others.all(|slot| step.frees.contains(&slot))
}

fn op(step: &Step) -> &str {
    &step.call.signature.name
}

fn dtype(step: &Step) -> Option<DType> {
    step.call.named_attr("T")?.as_type()
}

fn text<'a>(step: &'a Step, name: &str) -> Option<&'a [u8]> {
    step.call.named_attr(name)?.as_text()
}

fn flag(step: &Step, name: &str) -> bool {
    matches!(step.call.named_attr(name), Some(Attr::Bool(true)))
}

fn is_channels_last(step: &Step) -> bool {
    text(step, "data_format") == Some(b"NHWC")
}
