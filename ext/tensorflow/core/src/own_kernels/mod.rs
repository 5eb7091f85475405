//! Kernels of the gem's own, for ops that TensorFlow has. A node gets one only by asking.

mod lstm_gradient;
#[allow(unsafe_code)]
mod run;
#[cfg(test)]
mod tests;

use std::ffi::CStr;

use crate::error::Result;
use crate::tf::attr::Attr;

const LABEL: &CStr = c"tensorflow_ruby";

/// The name and the serialised value of the attr by which a node asks.
pub(crate) fn label<'a>() -> (&'a CStr, Vec<u8>) {
    (c"_kernel", Attr::Text(LABEL.to_bytes().into()).encode())
}

/// TensorFlow keeps them for the life of the process.
pub(crate) fn register() -> Result<()> {
    run::register::<lstm_gradient::LstmGradient>()
}
