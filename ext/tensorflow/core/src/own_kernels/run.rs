//! How TensorFlow calls a kernel of ours, whose tensors are floats on the CPU.

use std::ffi::{c_int, c_void, CStr};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::ptr::{null_mut, NonNull};

use ndarray::{ArrayView, ArrayViewMut, Dimension, IxDyn};

use super::LABEL;
use crate::error::{invalid, Code, Error, Result};
use crate::tf::api::{c, c_string, TF_OpKernelContext, TF_Tensor};
use crate::tf::dtype::DType;
use crate::tf::status::{checked, number};

pub trait Kernel {
    const OP: &CStr;

    fn compute(run: &Run) -> Result<()>;
}

/// One call of a kernel.
pub struct Run(*mut TF_OpKernelContext);

pub struct Input(Floats);
pub struct Output(Floats);

/// Our reference to a tensor of floats.
struct Floats {
    raw: *mut TF_Tensor,
    shape: IxDyn,
}

pub fn register<K: Kernel>() -> Result<()> {
    let (op, device) = (K::OP.as_ptr(), c"CPU".as_ptr());
    // SAFETY: the texts are static, and the registry takes over the builder.
    unsafe {
        let builder = c!(TF_NewKernelBuilder(
            op,
            device,
            null_mut(),
            compute::<K>,
            null_mut()
        ));
        c!(TF_KernelBuilder_Label(builder, LABEL.as_ptr()));
        checked(|status| c!(TF_RegisterKernelBuilder(op, builder, status)))
    }
}

/// # Safety
/// `context` must be the one that TensorFlow lends to this call.
unsafe extern "C" fn compute<K: Kernel>(_state: *mut c_void, context: *mut TF_OpKernelContext) {
    let run = Run(context);
    let (code, message) = match catch_unwind(AssertUnwindSafe(|| K::compute(&run))) {
        Ok(Ok(())) => return,
        Ok(Err(Error::Status(code, message))) => (code, message),
        Ok(Err(other)) => (Code::Internal, other.to_string()),
        Err(_) => (Code::Internal, "a kernel of the gem panicked".into()),
    };
    let message = c_string(message).unwrap_or_default();
    let _ = checked(|status| {
        c!(TF_SetStatus(status, number(code), message.as_ptr()));
        c!(TF_OpKernelContext_Failure(context, status));
    });
}

impl Run {
    pub fn input(&self, index: c_int) -> Result<Input> {
        let mut raw = null_mut();
        // SAFETY: the context is live, and a call that succeeds gives us a tensor.
        unsafe {
            checked(|status| c!(TF_GetInput(self.0, index, &mut raw, status)))?;
            let sizes = (0..c!(TF_NumDims(raw))).map(|axis| c!(TF_Dim(raw, axis)) as usize);
            let shape = IxDyn(&Vec::from_iter(sizes));
            let input = Input(Floats { raw, shape });
            match DType(c!(TF_TensorType(raw))) {
                DType::FLOAT => Ok(input),
                other => Err(invalid!("input {index} must be float, got {other}")),
            }
        }
    }

    /// Filled with zeros.
    pub fn output(&self, index: c_int, shape: &[usize]) -> Result<Output> {
        let dims = Vec::from_iter(shape.iter().map(|&size| size as i64));
        let shape = IxDyn(shape);
        // SAFETY: the context is live, and the tensor that it gives has that many floats.
        unsafe {
            let raw = checked(|status| {
                c!(TF_AllocateOutput(
                    self.0,
                    index,
                    DType::FLOAT.0,
                    dims.as_ptr(),
                    dims.len() as c_int,
                    shape.size() * size_of::<f32>(),
                    status
                ))
            })?;
            let floats = Floats { raw, shape };
            floats.start().write_bytes(0, floats.shape.size());
            Ok(Output(floats))
        }
    }
}

impl Input {
    pub fn shape(&self) -> &[usize] {
        self.0.shape.slice()
    }

    /// Refuses any other shape.
    pub fn view<D: Dimension>(&self, wanted: D) -> Result<ArrayView<'_, f32, D>> {
        if self.shape() != wanted.slice() {
            return Err(invalid!(
                "an input must have shape {:?}, got {:?}",
                wanted.slice(),
                self.shape()
            ));
        }
        // SAFETY: the tensor has that shape, and nothing changes an input during the call.
        Ok(unsafe { ArrayView::from_shape_ptr(wanted, self.0.start()) })
    }
}

impl Output {
    /// Panics if it has another rank.
    pub fn view<D: Dimension>(&mut self) -> ArrayViewMut<'_, f32, D> {
        // SAFETY: the tensor has that shape, and is ours alone until the call ends.
        let view = unsafe { ArrayViewMut::from_shape_ptr(self.0.shape.clone(), self.0.start()) };
        view.into_dimensionality().expect("the ranks agree")
    }
}

impl Floats {
    /// An empty tensor has no address.
    fn start(&self) -> *mut f32 {
        // SAFETY: we own the reference.
        let data = unsafe { c!(TF_TensorData(self.raw)) };
        let start = NonNull::new(data.cast()).unwrap_or(NonNull::dangling());
        start.as_ptr()
    }
}

impl Drop for Floats {
    fn drop(&mut self) {
        // SAFETY: we own the reference.
        unsafe { c!(TF_DeleteTensor(self.raw)) }
    }
}
