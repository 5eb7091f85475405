//! Memory that LiteRT reads inputs from and writes outputs to.

use std::ptr::null_mut;

use tensorflow::Code;

use super::api::{api, Layout, Owned, Raw, TensorType};
use super::model::Slot;
use crate::error::{Error, Result};

const ALIGNMENT: usize = 64;
/// XNNPACK's kernels read a little past the end of a tensor.
const SLACK: usize = 128;
const MARKER: u8 = 0xa5;
const MARKED_BYTES: usize = 16;

pub(super) struct Bytes {
    block: Vec<u8>,
    range: std::ops::Range<usize>,
}

pub(super) struct Buffer {
    raw: Owned,
    pub layout: Layout,
    pub bytes: Bytes,
    /// What its first bytes are set to before a run, until a run is seen to change them.
    marker: Option<u8>,
}

fn out_of_memory() -> Error {
    Error::Status(Code::ResourceExhausted, "not enough memory for a Lite tensor".into())
}

impl Bytes {
    pub fn zeroed(length: usize) -> Result<Self> {
        let block: Vec<u8> =
            bytemuck::try_zeroed_vec(length.saturating_add(ALIGNMENT + SLACK)).map_err(|()| out_of_memory())?;
        let start = block.as_ptr().align_offset(ALIGNMENT);
        Ok(Self { block, range: start..start + length })
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.block[self.range.clone()]
    }
}

impl AsMut<[u8]> for Bytes {
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.block[self.range.clone()]
    }
}

pub(super) fn byte_size(slot: &Slot, layout: &Layout) -> Result<usize> {
    let times = |size: usize, &dim| size.checked_mul(usize::try_from(dim).ok()?);
    layout.dims().iter().try_fold(slot.element_size, times).ok_or_else(out_of_memory)
}

impl Buffer {
    pub fn new(slot: &Slot, layout: Layout) -> Result<Self> {
        let length = byte_size(slot, &layout)?;
        let mut bytes = Bytes::zeroed(length)?;
        let (kind, address) = (TensorType { layout, ..slot.declared }, bytes.as_mut().as_mut_ptr().cast());
        // SAFETY: the bytes are aligned, longer than the size given, and outlive the handle.
        let raw = unsafe {
            Owned::new(api().LiteRtDestroyTensorBuffer, |out| {
                (api().LiteRtCreateTensorBufferFromHostMemory)(&kind, address, length.max(1), null_mut(), out)
            })?
        };
        Ok(Self { raw, layout, bytes, marker: Some(MARKER) })
    }

    /// The marker alternates, so a result that happens to equal it passes on the next run.
    pub fn mark(&mut self) {
        if let Some(marker) = &mut self.marker {
            *marker = !*marker;
            self.bytes.as_mut().iter_mut().take(MARKED_BYTES).for_each(|byte| *byte = *marker);
        }
    }

    /// LiteRT reports success even where it could not write to the buffer.
    pub fn was_written(&mut self) -> bool {
        self.marker.take_if(|marker| self.bytes.as_ref().iter().take(MARKED_BYTES).any(|byte| byte != marker));
        self.marker.is_none()
    }

    pub fn raw(&self) -> Raw {
        self.raw.0
    }
}
