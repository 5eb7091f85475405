//! Tells whether two calls are the same op with the same attrs.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::attr::Attr;
use super::call::Call;
use super::registry::Signature;

const MAX_WORDS: usize = 32;

/// What the lowest bits of an attr's first word say about it.
enum Kind {
    Default,
    Type,
    Bool,
    Float,
    Int,
    Text,
    List,
}

impl Kind {
    const BITS: u32 = 3;
}

/// Each attr as a word with its kind and its value or length, and then any words of content.
#[derive(Default)]
pub struct OpKey(SmallVec<[u64; MAX_WORDS]>);

/// A key that outlives its call. Holding the signature keeps another from taking its address.
pub struct KeptKey {
    words: Box<[u64]>,
    _signature: Arc<Signature>,
}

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
                None => self.push(Kind::Default as u64)?,
            }
        }
        Some(self)
    }

    pub fn hash(&self) -> usize {
        FxBuildHasher.hash_one(&self.0[..]) as usize
    }

    pub fn matches(&self, kept: &KeptKey) -> bool {
        self.0[..] == kept.words[..]
    }

    pub fn keep(&self, call: &Call) -> KeptKey {
        KeptKey {
            words: self.0[..].into(),
            _signature: Arc::clone(&call.signature),
        }
    }

    /// `None` once the key is full.
    fn push(&mut self, word: u64) -> Option<()> {
        if self.0.len() == MAX_WORDS {
            return None;
        }
        self.0.push(word);
        Some(())
    }

    fn push_attr(&mut self, attr: &Attr) -> Option<()> {
        let head = |kind: Kind, value: u64| (value << Kind::BITS) | kind as u64;
        match attr {
            Attr::Type(dtype) => self.push(head(Kind::Type, dtype.0 as u64)),
            Attr::Bool(flag) => self.push(head(Kind::Bool, (*flag).into())),
            Attr::Float(float) => self.push(head(Kind::Float, float.to_bits().into())),
            Attr::Int(int) => {
                self.push(head(Kind::Int, 0))?;
                self.push(*int as u64)
            }
            Attr::Text(text) => {
                self.push(head(Kind::Text, text.len() as u64))?;
                let word = |bytes: &[u8]| {
                    bytes
                        .iter()
                        .fold(0, |word, &byte| (word << 8) | u64::from(byte))
                };
                text.chunks(8).try_for_each(|bytes| self.push(word(bytes)))
            }
            Attr::List(items) => {
                self.push(head(Kind::List, items.len() as u64))?;
                items.iter().try_for_each(|item| self.push_attr(item))
            }
            Attr::Shape(_) | Attr::Tensor(_) | Attr::Func(_) => None,
        }
    }
}
