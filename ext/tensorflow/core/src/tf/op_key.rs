//! Tells whether two calls are the same op with the same attrs.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::attr::Attr;
use super::call::Call;
use super::registry::Signature;

const MAX_WORDS: usize = 48;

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_each_seed, Rng};
    use crate::tf::{dtype::DType, shape};

    fn call(signature: &Arc<Signature>, attrs: Vec<Option<Attr>>) -> Call {
        Call {
            signature: Arc::clone(signature),
            attrs: attrs.into(),
            callee: None,
        }
    }

    fn kept(call: &Call) -> Option<KeptKey> {
        OpKey::default().fill(call).map(|key| key.keep(call))
    }

    /// Drawn from few values, whose bits resemble each other's.
    fn random_attr(random: &mut Rng, kind: u8) -> Attr {
        let bit = random.u8(..2);
        match kind {
            0 => Attr::Type(DType(bit.into())),
            1 => Attr::Bool(bit == 1),
            2 => Attr::Float(f32::from_bits(
                u32::from(bit) << random.choice([0, 31]).unwrap(),
            )),
            3 => Attr::Int(i64::from(bit) << random.choice([0, 63]).unwrap()),
            4 => {
                let zeros = vec![0; random.choice([0, 1, 7, 8]).unwrap()];
                Attr::Text([zeros, vec![bit]].concat())
            }
            _ => {
                let kind = random.u8(..5);
                Attr::List(
                    (0..random.usize(..3))
                        .map(|_| random_attr(random, kind))
                        .collect(),
                )
            }
        }
    }

    fn random_attrs(random: &mut Rng) -> Vec<Option<Attr>> {
        let attr = |_| {
            let kind = random.u8(..7);
            (kind < 6).then(|| random_attr(random, kind))
        };
        (0..2).map(attr).collect()
    }

    #[test]
    fn keys_match_exactly_when_tensorflow_would_get_the_same_attrs() {
        let signature = Arc::default();
        let encoded = |call: &Call| {
            Vec::from_iter(
                call.attrs
                    .iter()
                    .map(|attr| attr.as_ref().map(Attr::encode)),
            )
        };
        for_each_seed(|random| {
            let calls = Vec::from_iter((0..20).map(|_| call(&signature, random_attrs(random))));
            let seen = Vec::from_iter(
                calls
                    .iter()
                    .map(|call| (kept(call).unwrap(), encoded(call))),
            );
            for (call, (_, attrs)) in calls.iter().zip(&seen) {
                let mut key = OpKey::default();
                let key = key.fill(call).unwrap();
                for (other_key, other_attrs) in &seen {
                    assert_eq!(key.matches(other_key), attrs == other_attrs);
                }
            }
        });
    }

    #[test]
    fn another_op_has_another_key_even_after_the_first_is_dropped() {
        let first = kept(&call(&Arc::default(), vec![])).unwrap();
        let second = call(&Arc::default(), vec![]);
        assert!(!OpKey::default().fill(&second).unwrap().matches(&first));
    }

    #[test]
    fn a_shape_or_a_long_attr_has_no_key() {
        let has_key = |attr| kept(&call(&Arc::default(), vec![Some(attr)])).is_some();
        let longest = (MAX_WORDS - 2) * 8;
        assert!(has_key(Attr::Text(vec![0; longest])));
        assert!(!has_key(Attr::Text(vec![0; longest + 1])));
        assert!(!has_key(Attr::Shape(shape::from_c(None))));
    }
}
