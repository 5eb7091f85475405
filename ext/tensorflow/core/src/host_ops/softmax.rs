//! Softmax along the last axis, and the cross-entropies that are built on it.
//!
//! Each result depends on a sum over a row, so it agrees with TensorFlow's to rounding.

use super::arguments::all_integers;
use super::number::Float;
use super::{small_output, Arguments};
use crate::host::HostTensor;

/// TensorFlow computes several exponentials at once. docs/performance.md has the measurement.
const MAX_EXPONENTIALS: usize = 1 << 9;

/// The probabilities of all rows of logits, and their logarithms.
struct Distributions<T> {
    classes: usize,
    probabilities: Vec<T>,
    logarithms: Vec<T>,
}

impl<T: Float> Distributions<T> {
    fn of(logits: &HostTensor) -> Option<Self> {
        let count = logits.element_count();
        if !(1..=MAX_EXPONENTIALS).contains(&count) {
            return None;
        }
        let mut all = Self {
            classes: *logits.dims().last()? as usize,
            probabilities: Vec::with_capacity(count),
            logarithms: Vec::with_capacity(count),
        };
        for row in logits.elements().chunks_exact(all.classes) {
            all.add_row(row);
        }
        all.logarithms.iter().all(|x| x.is_finite()).then_some(all)
    }

    fn add_row(&mut self, logits: &[T]) {
        let start = self.probabilities.len();
        // Without this shift, large logits would overflow.
        let largest = logits.iter().copied().fold(T::neg_infinity(), T::max);
        let shifted = logits.iter().map(|&logit| logit - largest);
        self.probabilities.extend(shifted.clone().map(T::exp));

        let powers = &mut self.probabilities[start..];
        let total = T::nearest_to(powers.iter().map(|power| power.as_()).sum());
        for power in powers {
            *power = *power / total;
        }
        let log_total = total.ln();
        self.logarithms.extend(shifted.map(|x| x - log_total));
    }
}

pub fn softmax<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let logits = arguments.inputs[0];
    let all = Distributions::<T>::of(logits)?;
    result(logits.dims(), all.probabilities)
}

pub fn log_softmax<T: Float>(arguments: &Arguments) -> Option<HostTensor> {
    let logits = arguments.inputs[0];
    let all = Distributions::<T>::of(logits)?;
    result(logits.dims(), all.logarithms)
}

/// The loss of each row, and its gradient. The labels are a distribution for each row.
pub fn cross_entropy<T: Float>(arguments: &Arguments) -> Option<[HostTensor; 2]> {
    let (logits, labels) = (arguments.inputs[0], arguments.inputs[1]);
    if logits.dims().len() != 2 || labels.dims() != logits.dims() {
        return None;
    }
    let all = Distributions::<T>::of(logits)?;
    let labels = labels.elements::<T>();
    let loss = |(labels, logarithms): (&[T], &[T])| {
        let terms = labels.iter().zip(logarithms);
        T::nearest_to(terms.map(|(&label, &log)| (label * -log).as_()).sum())
    };
    let label_rows = labels.chunks_exact(all.classes);
    let losses = label_rows.zip(all.logarithms.chunks_exact(all.classes));
    let gradients = all.probabilities.iter().zip(labels);
    Some([
        result(&logits.dims()[..1], losses.map(loss))?,
        result(logits.dims(), gradients.map(|(&own, &label)| own - label))?,
    ])
}

/// As `cross_entropy`, but each label is the index of a class.
pub fn sparse_cross_entropy<T: Float>(arguments: &Arguments) -> Option<[HostTensor; 2]> {
    let (logits, labels) = (arguments.inputs[0], arguments.inputs[1]);
    if logits.dims().len() != 2 || labels.dims() != &logits.dims()[..1] {
        return None;
    }
    let all = Distributions::<T>::of(logits)?;
    let mut losses = Vec::with_capacity(labels.element_count());
    let mut gradients = all.probabilities;
    for (row, label) in all_integers(labels)?.into_iter().enumerate() {
        let class = usize::try_from(label).ok().filter(|&at| at < all.classes)?;
        let position = row * all.classes + class;
        losses.push(T::zero() - all.logarithms[position]);
        gradients[position] = gradients[position] - T::one();
    }
    Some([
        result(labels.dims(), losses)?,
        result(logits.dims(), gradients)?,
    ])
}

/// Declines unless all is finite. Like TensorFlow, it gives zero for what is subnormal.
fn result<T: Float>(dims: &[i64], elements: impl IntoIterator<Item = T>) -> Option<HostTensor> {
    let mut output = small_output::<T>(T::DTYPE, dims)?;
    for x in elements {
        x.is_finite().then_some(())?;
        output.push(if x.is_subnormal() { T::zero() } else { x });
    }
    Some(output.finish())
}
