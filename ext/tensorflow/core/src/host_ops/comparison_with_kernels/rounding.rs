//! How far a result may be from the kernel's bits: by the order of a sum, or in which of two zeros
//! or NaNs is the extreme.

use super::cases::Case;
use super::{on_tensorflow, values};
use crate::host::HostTensor;
use crate::tf::call::Call;
use crate::tf::dtype::DType;

pub fn agree_to_rounding(call: &Call, case: &Case, ours: &HostTensor, theirs: &HostTensor) -> bool {
    let (epsilon, least, largest) = match ours.dtype() {
        DType::FLOAT => (
            f32::EPSILON.into(),
            f32::MIN_POSITIVE.into(),
            f32::MAX.into(),
        ),
        DType::DOUBLE => (f64::EPSILON, f64::MIN_POSITIVE, f64::MAX),
        _ => return false,
    };
    let Some(scales) = scales(call, case, theirs, least / epsilon) else {
        return false;
    };
    let terms = case.inputs[0].element_count() as f64;
    let pairs = values::doubles(ours)
        .into_iter()
        .zip(values::doubles(theirs));
    pairs.zip(scales).all(|((ours, theirs), scale)| {
        let overflows_in_some_order = scale > largest / 2.0 || scale.is_nan();
        let are_both_nan = ours.is_nan() && theirs.is_nan();
        let has_huge_inputs = || case.inputs.iter().any(values::has_huge_elements);
        ours == theirs
            || are_both_nan
            || (overflows_in_some_order && has_huge_inputs())
            || (scale.is_finite() && (ours - theirs).abs() <= scale * epsilon * terms.min(64.0))
    })
}

/// For each element, the size of which its error is a few roundings. `None` allows no error.
fn scales(call: &Call, case: &Case, theirs: &HostTensor, tiny: f64) -> Option<Vec<f64>> {
    let own_size_plus = |more: f64| {
        let sizes = values::doubles(theirs).into_iter();
        sizes.map(|x| x.abs() + more).collect()
    };
    Some(match call.signature.name.as_str() {
        "Max" | "Min" => vec![0.0; theirs.element_count()],
        // The same op on the inputs' magnitudes bounds the error of any order of summing.
        "Sum" | "Mean" | "MatMul" => {
            let magnitudes = Vec::from_iter(case.inputs.iter().map(values::magnitudes));
            values::doubles(&on_tensorflow(call, &magnitudes).unwrap()[0])
        }
        "Softmax" => own_size_plus(tiny),
        "SoftmaxCrossEntropyWithLogits" if theirs.dims().len() == 1 => {
            scales_of_weighted_losses(call, case)
        }
        // A sum near 1 has gone into these, and its error stays however small they are.
        "LogSoftmax" | "SoftmaxCrossEntropyWithLogits" | "SparseSoftmaxCrossEntropyWithLogits" => {
            own_size_plus(1.0)
        }
        _ => return None,
    })
}

/// Each label weights a logarithm, and with it that logarithm's error.
fn scales_of_weighted_losses(call: &Call, case: &Case) -> Vec<f64> {
    let weights = values::magnitudes(&case.inputs[1]);
    let classes = weights.dims()[1] as usize;
    let losses = on_tensorflow(call, &[case.inputs[0].clone(), weights.clone()]).unwrap();
    let weights = values::doubles(&weights);
    let totals = weights.chunks(classes).map(|row| row.iter().sum::<f64>());
    let losses = values::doubles(&losses[0]).into_iter();
    losses
        .zip(totals)
        .map(|(loss, total)| loss + total + 1.0)
        .collect()
}
