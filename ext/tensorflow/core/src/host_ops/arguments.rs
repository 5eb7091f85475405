//! The inputs and attrs of one call, as a kernel reads them. `None` always means "decline".

use super::MAX_RANK;
use crate::host::HostTensor;
use crate::tf::attr::Attr;
use crate::tf::call::Call;
use crate::tf::dtype::DType;
use crate::tf::shape::Dims;

/// No shape, list of axes or slice of a small tensor is longer.
const MAX_LIST_LENGTH: usize = 16;

pub struct Arguments<'a> {
    call: &'a Call,
    pub inputs: &'a [&'a HostTensor],
}

impl<'a> Arguments<'a> {
    #[inline]
    pub(super) fn new(call: &'a Call, inputs: &'a [&'a HostTensor]) -> Option<Self> {
        // TensorFlow lacks some kernels for quantized dtypes, and size must not decide what works.
        let suits =
            |input: &&HostTensor| input.dims().len() <= MAX_RANK && !input.dtype().is_quantized();
        let all_suit = inputs.len() == call.input_count() && inputs.iter().all(suits);
        all_suit.then_some(Self { call, inputs })
    }

    /// An input that is one integer.
    pub fn scalar(&self, index: usize) -> Option<i64> {
        let is_scalar = self.inputs[index].dims().is_empty();
        is_scalar.then_some(*self.integers(index)?.first()?)
    }

    /// An input that is a short list of integers.
    pub fn vector(&self, index: usize) -> Option<Dims> {
        let is_vector = self.inputs[index].dims().len() == 1;
        self.integers(index).filter(|_| is_vector)
    }

    /// An input that is either of those.
    pub fn integers(&self, index: usize) -> Option<Dims> {
        let input = self.inputs[index];
        let is_short = input.dims().len() <= 1 && input.element_count() <= MAX_LIST_LENGTH;
        is_short.then(|| all_integers(input))?
    }

    pub fn attr(&self, name: &str) -> Option<&Attr> {
        self.call.attr(self.call.signature.attr_index(name)?)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        match self.attr(name)? {
            Attr::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.attr(name)?.as_int()
    }

    pub fn dtype(&self, name: &str) -> Option<DType> {
        self.attr(name)?.as_type()
    }
}

/// The elements of an int32 or an int64 tensor.
pub fn all_integers(tensor: &HostTensor) -> Option<Dims> {
    match tensor.dtype() {
        DType::INT32 => Some(
            tensor
                .elements::<i32>()
                .iter()
                .map(|&int| int.into())
                .collect(),
        ),
        DType::INT64 => Some(Dims::from_slice(tensor.elements())),
        _ => None,
    }
}

/// The position of an axis, which counts from the end if it is negative.
pub fn axis_in(axis: i64, rank: usize) -> Option<usize> {
    let rank = rank as i64;
    (-rank..rank)
        .contains(&axis)
        .then(|| axis.rem_euclid(rank) as usize)
}
