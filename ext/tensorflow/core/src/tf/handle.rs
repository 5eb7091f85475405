//! An eager tensor, on whichever device holds it.

use super::api::{c, copy_text, TFE_TensorHandle, TF_Tensor};
use super::context::{has_lost_gpu, refuse_after_losing_gpu};
use super::dtype::DType;
use super::shape::{check_rank, Dims};
use super::status::{checked, Status};
use crate::error::{invalid, Code, Error, Result};
use crate::host::library_tensor::LibraryTensor;
use crate::host::HostTensor;
use crate::process::Generation;

pub struct Handle {
    pub(super) raw: *mut TFE_TensorHandle,
    dtype: DType,
    generation: Generation,
    remote: bool,
    dims: Dims,
    byte_size: usize,
}

// SAFETY: a handle is immutable, and its reference count is atomic.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub fn new(host: &HostTensor) -> Result<Self> {
        let tensor = host.to_library()?;
        // SAFETY: the handle takes its own reference to the tensor's buffer.
        let raw = checked(|status| unsafe { c!(TFE_NewTensorHandle(tensor.raw, status)) })?;
        Ok(Self {
            raw,
            dtype: host.dtype(),
            generation: Generation::current(),
            remote: false,
            dims: host.dims().into(),
            byte_size: host.byte_size(),
        })
    }

    /// # Safety
    /// `raw` must be null or a handle that the caller owns.
    pub(super) unsafe fn from_raw(
        raw: *mut TFE_TensorHandle,
        status: &Status,
        clustered: bool,
    ) -> Result<Self> {
        if raw.is_null() {
            return Err(invalid!("the kernel left an output unset"));
        }
        let dtype = DType(c!(TFE_TensorHandleDataType(raw)));
        let mut handle = Self {
            raw,
            dtype,
            generation: Generation::current(),
            remote: false,
            dims: Dims::new(),
            byte_size: 0,
        };
        handle.remote = clustered && !handle.device()?.starts_with("/job:localhost/");
        let rank = status.check(|status| c!(TFE_TensorHandleNumDims(raw, status)))?;
        check_rank(rank as usize)?;
        for axis in 0..rank {
            handle
                .dims
                .push(status.check(|status| c!(TFE_TensorHandleDim(raw, axis, status)))?);
        }
        handle.byte_size = match dtype {
            DType::STRING => handle.to_host()?.byte_size(),
            _ => handle.element_count() * dtype.size(),
        };
        Ok(handle)
    }

    /// # Safety
    /// `tensor` must be one that the caller owns; it is deleted here.
    pub(super) unsafe fn from_tensor(tensor: *mut TF_Tensor) -> Result<Self> {
        let status = Status::new();
        let raw = status.check(|status| c!(TFE_NewTensorHandle(tensor, status)));
        c!(TF_DeleteTensor(tensor));
        Self::from_raw(raw?, &status, false)
    }

    #[inline]
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    #[inline]
    pub fn dims(&self) -> &[i64] {
        &self.dims
    }

    #[inline]
    pub fn element_count(&self) -> usize {
        self.dims.iter().product::<i64>() as usize
    }

    /// For strings, the sum of their lengths.
    #[inline]
    pub fn byte_size(&self) -> usize {
        self.byte_size
    }

    /// Whether an ancestor of this process made it.
    #[inline]
    pub fn is_inherited(&self) -> bool {
        self.generation.is_inherited()
    }

    /// Whether it lives on a worker, so that using it waits for the network.
    #[inline]
    pub fn is_remote(&self) -> bool {
        self.remote
    }

    /// A forked child has no connection to the workers, and none of the memory that CUDA manages.
    pub fn check_reachable(&self) -> Result<()> {
        if self.is_inherited() {
            refuse_after_losing_gpu()?;
        }
        if self.remote && self.is_inherited() {
            let message = "this tensor lives on a worker, which a forked child cannot reach";
            return Err(Error::Status(Code::FailedPrecondition, message.into()));
        }
        Ok(())
    }

    pub fn device(&self) -> Result<String> {
        // SAFETY: the name lives as long as the handle.
        unsafe {
            checked(|status| c!(TFE_TensorHandleDeviceName(self.raw, status)))
                .map(|name| copy_text(name))
        }
    }

    /// Shares the buffer of a tensor on the CPU, and copies any other.
    pub fn to_host(&self) -> Result<HostTensor> {
        self.check_reachable()?;
        if self.dtype.is_opaque() {
            return Err(invalid!(
                "a {} tensor has no value that Ruby can read",
                self.dtype
            ));
        }
        // SAFETY: resolving gives an owned tensor of the handle's dtype and dims.
        unsafe {
            let raw = checked(|status| c!(TFE_TensorHandleResolve(self.raw, status)))?;
            LibraryTensor::from_raw(raw, self.dtype, &self.dims).map(HostTensor::from_library)
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // An inherited resource, such as an iterator, would wait for the parent's threads.
        if self.is_inherited() && (self.dtype.is_opaque() || self.remote || has_lost_gpu()) {
            return;
        }
        // SAFETY: we own one reference.
        unsafe { c!(TFE_DeleteTensorHandle(self.raw)) }
    }
}
