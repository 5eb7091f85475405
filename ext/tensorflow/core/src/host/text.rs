//! One element of a string tensor, laid out as `TF_TString` in tsl/platform/ctstring_internal.h.
//!
//! The library has functions for this, but a string must not need the library.

use std::slice;

/// The two lowest bits of the first byte tell the kind, and the length stands above them.
const KIND_BITS: u32 = 2;
/// The bytes follow a length of one byte.
const SMALL: u8 = 0;
/// Three words: the length, the capacity and a pointer.
const LARGE: u8 = 1;
/// Two 32-bit words: the length, and how far from this element the bytes are.
const OFFSET: u8 = 2;
/// What is left beside the length and a closing NUL.
const SMALL_CAPACITY: usize = size_of::<Text>() - 2;

/// Zeros are an empty string. A "view", the fourth kind, is a length and a pointer.
#[repr(C)]
pub union Text {
    bytes: [u8; 24],
    halves: [u32; 6],
    words: [usize; 3],
}

impl Text {
    /// A long string points to a copy that is added to `long_strings`, which must outlive it.
    pub(super) fn new(content: &[u8], long_strings: &mut Vec<Vec<u8>>) -> Self {
        let length = content.len();
        if length <= SMALL_CAPACITY {
            let mut bytes = [0; 24];
            bytes[0] = ((length as u8) << KIND_BITS) | SMALL;
            bytes[1..=length].copy_from_slice(content);
            return Self { bytes };
        }
        let copy = [content, b"\0"].concat();
        let address = copy.as_ptr().expose_provenance();
        long_strings.push(copy);
        let words = [(length << KIND_BITS) | usize::from(LARGE), length, address];
        Self { words }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        let own = std::ptr::from_ref(self).cast::<u8>();
        let at = std::ptr::with_exposed_provenance::<u8>;
        // SAFETY: each kind has written the fields that are read for it, and its bytes live as long
        // as its tensor.
        unsafe {
            let (start, marked_length) = match self.bytes[0] & ((1 << KIND_BITS) - 1) {
                SMALL => (own.add(1), self.bytes[0].into()),
                LARGE => (at(self.words[2]), self.words[0]),
                OFFSET => (
                    at(own.addr() + self.halves[1] as usize),
                    self.halves[0] as usize,
                ),
                _ => (at(self.words[1]), self.words[0]),
            };
            match marked_length >> KIND_BITS {
                0 => &[],
                length => slice::from_raw_parts(start, length),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::host::builder::StringBuilder;
    use crate::testing::{call, for_each_seed, random_bytes, tensorflow};
    use crate::tf::attr::Attr;
    use crate::tf::dtype::DType;
    use crate::tf::execute::{execute, Options};
    use crate::tf::handle::Handle;

    #[test]
    fn tensorflow_reads_our_strings_and_we_read_its() {
        let join = call("Add", &[("T", Attr::Type(DType::STRING))]);
        for_each_seed(|random| {
            let parts = [(); 2].map(|()| {
                let length = random.usize(..40);
                random_bytes(random, length)
            });
            let [left, right] = parts.each_ref().map(|part| {
                let mut builder = StringBuilder::new(&[]).unwrap();
                builder.push(part);
                Handle::new(&builder.finish()).unwrap()
            });
            let joined = execute(tensorflow(), &join, &[&left, &right], Options::default());
            let joined = joined.unwrap()[0].to_host().unwrap();
            assert_eq!(joined.strings()[0].bytes(), parts.concat());
        });
    }
}
