//! `Native::Tokenizer`: text into token ids, without the GVL. Threads may share one.

use magnus::{function, method, prelude::*, RArray, RModule, Ruby};
use tensorflow_core::tokenizer;

use crate::error::Result;
use crate::vm::gvl::{until_interrupted, without_gvl};

#[magnus::wrap(class = "TensorFlow::Native::Tokenizer", free_immediately)]
pub struct Tokenizer(tokenizer::Tokenizer);

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Tokenizer>(ruby, native, "Tokenizer")?;
    class.define_singleton_method("new", function!(Tokenizer::new, 1))?;
    class.define_method("encode", method!(Tokenizer::encode, 3))
}

impl Tokenizer {
    fn new(ruby: &Ruby, json: String) -> Result<Self> {
        let parsed = without_gvl(ruby, || tokenizer::Tokenizer::parse(&json))??;
        Ok(Self(parsed))
    }

    fn encode(
        ruby: &Ruby,
        own: &Self,
        texts: Vec<String>,
        seconds: Option<Vec<String>>,
        max_length: usize,
    ) -> Result<RArray> {
        let (tokenizer, seconds) = (&own.0, seconds.as_deref());
        let mut done = Vec::with_capacity(texts.len());
        loop {
            until_interrupted(ruby, |stop| {
                tokenizer.encode(&texts, seconds, max_length, &mut done, stop)
            })??;
            if done.len() == texts.len() {
                break;
            }
            ruby.thread_check_ints()?;
        }
        let encoded = ruby.ary_new_capa(done.len());
        for tokens in done {
            encoded.push(tokens)?;
        }
        Ok(encoded)
    }
}
