//! An eager tensor, on whichever device holds it.

use tensorflow::Code;

use super::api::{c, copy_text, TFE_TensorHandle, TF_Tensor};
use super::dtype::DType;
use super::host::HostTensor;
use super::shape::{check_rank, Dims};
use super::status::{checked, Status};
use crate::error::{invalid, Error, Result};
use crate::lineage::generation;

pub struct Handle {
    pub(super) raw: *mut TFE_TensorHandle,
    dtype: DType,
    generation: u32,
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
        // SAFETY: the handle takes its own reference to the tensor's buffer.
        let raw = checked(|status| unsafe { c!(TFE_NewTensorHandle(host.raw, status)) })?;
        let (dtype, dims, byte_size) = (host.dtype(), host.dims().into(), host.byte_size());
        Ok(Self { raw, dtype, generation: generation(), remote: false, dims, byte_size })
    }

    /// # Safety
    /// `raw` must be null or a handle that the caller owns.
    pub(super) unsafe fn from_raw(raw: *mut TFE_TensorHandle, status: &Status, clustered: bool) -> Result<Self> {
        if raw.is_null() {
            return Err(invalid!("the kernel left an output unset"));
        }
        let dtype = DType(c!(TFE_TensorHandleDataType(raw)));
        let mut handle = Self { raw, dtype, generation: generation(), remote: false, dims: Dims::new(), byte_size: 0 };
        handle.remote = clustered && !handle.device()?.starts_with("/job:localhost/");
        let rank = status.check(|status| c!(TFE_TensorHandleNumDims(raw, status)))?;
        check_rank(rank as usize)?;
        for axis in 0..rank {
            handle.dims.push(status.check(|status| c!(TFE_TensorHandleDim(raw, axis, status)))?);
        }
        handle.byte_size = match dtype {
            DType::STRING => handle.to_host()?.byte_size(),
            _ => handle.len() * dtype.size(),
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

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn dims(&self) -> &[i64] {
        &self.dims
    }

    pub fn len(&self) -> usize {
        self.dims.iter().product::<i64>() as usize
    }

    /// For strings, the sum of their lengths.
    pub fn byte_size(&self) -> usize {
        self.byte_size
    }

    /// Whether an ancestor of this process made it.
    pub fn is_inherited(&self) -> bool {
        self.generation != generation()
    }

    /// Whether it lives on a worker, so that using it waits for the network.
    pub fn is_remote(&self) -> bool {
        self.remote
    }

    /// A forked child has no connection to the workers.
    pub fn check_reachable(&self) -> Result<()> {
        let message = || "this tensor lives on a worker, which a forked child cannot reach".into();
        (!self.remote || !self.is_inherited())
            .then_some(())
            .ok_or_else(|| Error::Status(Code::FailedPrecondition, message()))
    }

    pub fn device(&self) -> Result<String> {
        // SAFETY: the name lives as long as the handle.
        unsafe { checked(|status| c!(TFE_TensorHandleDeviceName(self.raw, status))).map(|name| copy_text(name)) }
    }

    /// Shares the buffer of a tensor on the CPU, and copies any other.
    pub fn to_host(&self) -> Result<HostTensor> {
        self.check_reachable()?;
        if self.dtype.is_opaque() {
            return Err(invalid!("a {} tensor has no value that Ruby can read", self.dtype));
        }
        // SAFETY: resolving gives an owned tensor of the handle's dtype and dims.
        unsafe {
            let raw = checked(|status| c!(TFE_TensorHandleResolve(self.raw, status)))?;
            HostTensor::from_raw(raw, self.dtype, &self.dims)
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // An inherited resource, such as an iterator, would wait for the parent's threads.
        if !self.is_inherited() || !(self.dtype.is_opaque() || self.remote) {
            // SAFETY: we own one reference.
            unsafe { c!(TFE_DeleteTensorHandle(self.raw)) }
        }
    }
}
