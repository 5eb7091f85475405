//! Where a host tensor's bytes are.

use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::Arc;

use super::library_tensor::LibraryTensor;

/// What TensorFlow wants of a buffer. It copies any other.
const ALIGNMENT: usize = 64;

#[derive(Clone)]
pub(super) enum Storage {
    /// Scalars, shapes and short vectors need no allocation.
    Inline([u64; 4]),
    /// Each of these has the offset of its first byte in the buffer.
    Own(Arc<Block>, usize),
    Library(Arc<LibraryTensor>, usize),
}

impl Storage {
    pub const INLINE_BYTES: usize = size_of::<[u64; 4]>();

    /// `None` if there is not enough memory.
    #[inline]
    pub fn unwritten(bytes: usize) -> Option<Self> {
        if bytes <= Self::INLINE_BYTES {
            return Some(Self::Inline([0; 4]));
        }
        Some(Self::Own(Arc::new(Block::unwritten(bytes)?), 0))
    }

    #[inline]
    pub fn as_ptr(&self) -> *const u8 {
        match self {
            Self::Inline(words) => words.as_ptr().cast(),
            Self::Own(block, offset) => block.start().wrapping_add(*offset),
            Self::Library(tensor, offset) => tensor.data.as_ptr().wrapping_add(*offset),
        }
    }

    /// Only the builder that made the storage may write through it.
    #[inline]
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        match self {
            Self::Inline(words) => words.as_mut_ptr().cast(),
            shared => shared.as_ptr().cast_mut(),
        }
    }

    /// The same buffer from a later byte on. `None` if there is no buffer to share.
    pub fn skipping(&self, bytes: usize) -> Option<Self> {
        match self {
            Self::Inline(_) => None,
            Self::Own(block, offset) => Some(Self::Own(Arc::clone(block), offset + bytes)),
            Self::Library(tensor, offset) => {
                Some(Self::Library(Arc::clone(tensor), offset + bytes))
            }
        }
    }

    /// How many bytes it keeps alive.
    pub fn buffer_size(&self) -> usize {
        match self {
            Self::Inline(_) => Self::INLINE_BYTES,
            Self::Own(block, _) => block.size,
            Self::Library(tensor, _) => tensor.len * tensor.dtype.size(),
        }
    }
}

/// An aligned buffer. It comes from plain `malloc`, which is several times as quick as asking for
/// the alignment.
pub(super) struct Block {
    allocation: NonNull<MaybeUninit<u8>>,
    size: usize,
    /// What the elements of a string tensor point to.
    pub long_strings: Vec<Vec<u8>>,
}

// SAFETY: it owns its memory, which nothing here writes to once it is shared.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    fn unwritten(size: usize) -> Option<Self> {
        // SAFETY: it has no preconditions.
        Self::new(size, |padded| unsafe { libc::malloc(padded) })
    }

    pub fn zeroed(size: usize) -> Option<Self> {
        // SAFETY: it has no preconditions.
        Self::new(size, |padded| unsafe { libc::calloc(1, padded) })
    }

    fn new(size: usize, allocate: impl FnOnce(usize) -> *mut libc::c_void) -> Option<Self> {
        let allocation = allocate(size.checked_add(ALIGNMENT)?);
        Some(Self {
            allocation: NonNull::new(allocation.cast())?,
            size,
            long_strings: Vec::new(),
        })
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        let unaligned = self.allocation.as_ptr().cast::<u8>();
        unaligned.map_addr(|address| address.next_multiple_of(ALIGNMENT))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it came from malloc or calloc, and we own it.
        unsafe { libc::free(self.allocation.as_ptr().cast()) }
    }
}
