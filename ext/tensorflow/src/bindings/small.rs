//! A few plain elements that TensorFlow has not seen yet, in no more room than a handle takes.
//!
//! A Lite model's output is mostly just read, and a handle for it costs twice what running a tiny model does.

use std::cell::OnceCell;

use super::interop::from_bytes;
use crate::tf::dtype::DType;
use crate::tf::handle::Handle;
use crate::tf::shape::Dims;

pub struct Small {
    pub dtype: DType,
    rank: u8,
    byte_size: u8,
    dims: [u8; 4],
    /// Aligned for any element.
    words: [u64; 5],
    handle: OnceCell<Box<Handle>>,
}

impl Small {
    /// `None` if it does not fit, is empty, or needs checking, as a bool does. The bytes must match the dims.
    pub fn new(bytes: &[u8], dtype: DType, dims: &[i32]) -> Option<Self> {
        let (rank, byte_size) = (dims.len() as u8, bytes.len() as u8);
        let mut small = Self { dtype, rank, byte_size, dims: [0; 4], words: [0; 5], handle: OnceCell::new() };
        bytemuck::cast_slice_mut(&mut small.words).get_mut(..bytes.len())?.copy_from_slice(bytes);
        small.dims.get_mut(..dims.len())?.iter_mut().zip(dims).for_each(|(own, &dim)| *own = dim as u8);
        (!bytes.is_empty() && dtype != DType::BOOL).then_some(small)
    }

    pub fn dims(&self) -> Dims {
        Dims::from_buf_and_len(self.dims.map(i64::from), self.rank.into())
    }

    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.byte_size.into()]
    }

    #[cold]
    pub fn handle(&self) -> Option<&Handle> {
        if self.handle.get().is_none() {
            let handle = Handle::new(&from_bytes(self.bytes(), self.dtype, &self.dims()).ok()?).ok()?;
            self.handle.get_or_init(|| Box::new(handle));
        }
        self.handle.get().map(Box::as_ref)
    }
}
