//! Tells whether two calls are the same op with the same attrs.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::attr::Attr;
use super::call::Call;
use super::registry::Signature;

const MAX_WORDS: usize = 32;

/// Each attr as a word with its kind and its value or length, and then any words of content.
#[derive(Default)]
pub struct OpKey(SmallVec<[u64; MAX_WORDS]>);

/// A key that outlives its call. Holding the signature keeps another from taking its address.
pub struct KeptKey(Box<[u64]>, #[expect(dead_code)] Arc<Signature>);

impl OpKey {
    /// `None` for a call with a function, a tensor, a shape or long attrs.
    pub fn fill(&mut self, call: &Call) -> Option<&Self> {
        if call.callee.is_some() {
            return None;
        }
        self.push(Arc::as_ptr(&call.signature) as u64)?;
        for attr in &call.attrs {
            match attr {
                Some(attr) => self.push_attr(attr)?,
                None => self.push(0)?,
            }
        }
        Some(self)
    }

    pub fn hash(&self) -> usize {
        FxBuildHasher.hash_one(&self.0[..]) as usize
    }

    pub fn matches(&self, kept: &KeptKey) -> bool {
        self.0[..] == kept.0[..]
    }

    pub fn keep(&self, call: &Call) -> KeptKey {
        KeptKey(self.0[..].into(), Arc::clone(&call.signature))
    }

    fn push(&mut self, word: u64) -> Option<()> {
        (self.0.len() < MAX_WORDS).then(|| self.0.push(word))
    }

    fn push_attr(&mut self, attr: &Attr) -> Option<()> {
        let head = |kind: u64, value: u64| value << 3 | kind;
        match attr {
            Attr::Type(dtype) => self.push(head(1, dtype.0 as u64)),
            Attr::Bool(flag) => self.push(head(2, (*flag).into())),
            Attr::Float(float) => self.push(head(3, float.to_bits().into())),
            Attr::Int(int) => self.push(head(4, 0)).and_then(|()| self.push(*int as u64)),
            Attr::Text(text) => {
                self.push(head(5, text.len() as u64))?;
                let word = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
                text.chunks(8).try_for_each(|bytes| self.push(word(bytes)))
            }
            Attr::List(items) => {
                self.push(head(6, items.len() as u64))?;
                items.iter().try_for_each(|item| self.push_attr(item))
            }
            Attr::Shape(_) | Attr::Tensor(_) | Attr::Func(_) => None,
        }
    }
}
