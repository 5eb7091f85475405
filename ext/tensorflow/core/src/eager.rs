//! A tensor that has a value: in host memory, behind one of TensorFlow's handles, or both.

use std::cell::OnceCell;

use crate::error::Result;
use crate::host::HostTensor;
use crate::tf::context::Context;
use crate::tf::dtype::DType;
use crate::tf::handle::Handle;

/// It starts in one form, and gets the other when something first needs it.
pub enum EagerTensor {
    /// Once it has been given to a kernel, it is read from that second form. The handle may have a
    /// copy of the elements, and an `Inplace` op changes only those.
    FromHost(HostTensor, OnceCell<Box<(Handle, KeptHost)>>),
    FromKernel(Handle, KeptHost),
}

/// The elements behind a handle, once they have been read.
type KeptHost = OnceCell<Box<HostTensor>>;

impl From<HostTensor> for EagerTensor {
    #[inline]
    fn from(host: HostTensor) -> Self {
        Self::FromHost(host, OnceCell::new())
    }
}

impl From<Handle> for EagerTensor {
    #[inline]
    fn from(handle: Handle) -> Self {
        Self::FromKernel(handle, OnceCell::new())
    }
}

impl EagerTensor {
    #[inline]
    pub fn dtype(&self) -> DType {
        match self {
            Self::FromHost(host, _) => host.dtype(),
            Self::FromKernel(handle, _) => handle.dtype(),
        }
    }

    #[inline]
    pub fn dims(&self) -> &[i64] {
        match self {
            Self::FromHost(host, _) => host.dims(),
            Self::FromKernel(handle, _) => handle.dims(),
        }
    }

    #[inline]
    pub fn element_count(&self) -> usize {
        match self {
            Self::FromHost(host, _) => host.element_count(),
            Self::FromKernel(handle, _) => handle.element_count(),
        }
    }

    /// For strings, the sum of their lengths.
    #[inline]
    pub fn byte_size(&self) -> usize {
        match self {
            Self::FromHost(host, _) => host.byte_size(),
            Self::FromKernel(handle, _) => handle.byte_size(),
        }
    }

    /// The handle that a kernel gave, if that is where the tensor came from.
    #[inline]
    pub fn kernel_output(&self) -> Option<&Handle> {
        match self {
            Self::FromHost(..) => None,
            Self::FromKernel(handle, _) => Some(handle),
        }
    }

    /// The context only shows that the library is loaded.
    #[inline]
    pub fn handle(&self, _: &Context) -> Result<&Handle> {
        match self {
            Self::FromHost(host, given) => {
                let given = get_or_make(given, || Ok((Handle::new(host)?, OnceCell::new())));
                Ok(&given?.0)
            }
            Self::FromKernel(handle, _) => Ok(handle),
        }
    }

    /// Shares the buffer of a tensor on the CPU, and copies any other.
    pub fn to_host(&self) -> Result<HostTensor> {
        match self {
            Self::FromHost(..) => self.kept_host().cloned(),
            Self::FromKernel(handle, _) => handle.to_host(),
        }
    }

    /// As `to_host`, but kept for the next time, so it is only for a tensor on the CPU.
    #[inline]
    pub(crate) fn kept_host(&self) -> Result<&HostTensor> {
        let (handle, kept) = match self {
            Self::FromHost(host, given) => match given.get() {
                Some(given) => (&given.0, &given.1),
                None => return Ok(host),
            },
            Self::FromKernel(handle, kept) => (handle, kept),
        };
        get_or_make(kept, || handle.to_host())
    }
}

#[inline]
fn get_or_make<T>(cell: &OnceCell<Box<T>>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(made) = cell.get() {
        return Ok(made);
    }
    let made = Box::new(make()?);
    Ok(cell.get_or_init(|| made))
}
