//! Text into a model's token ids, as a Hugging Face tokenizer.json describes it.

mod failures;
mod file_check;
mod prefixes;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokenizers::{
    truncate_encodings, Encoding, Model, ModelWrapper, OffsetReferential, OffsetType,
    PostProcessor, PreTokenizedString, PreTokenizer, TruncationDirection, TruncationParams,
};

use crate::error::{invalid, Code, Error, Result};

/// The ids of a text's tokens, and the type of each, which tells the halves of a pair apart.
pub type Tokens = (Vec<u32>, Vec<u32>);

/// It never calls the library's batch or padding functions, which start a pool of threads.
pub struct Tokenizer {
    library: tokenizers::Tokenizer,
    may_cut: bool,
}

impl Tokenizer {
    pub fn parse(json: &str) -> Result<Self> {
        failures::caught(|| Self::load(json)).map_err(|cause| {
            let message = format!("the tokenizer is damaged or unsupported ({cause})");
            Error::Status(Code::DataLoss, message)
        })
    }

    fn load(json: &str) -> tokenizers::Result<Self> {
        file_check::check(json)?;
        let mut library: tokenizers::Tokenizer = json.parse()?;
        library.with_padding(None).with_truncation(None)?;
        if let ModelWrapper::BPE(model) = library.get_model() {
            // Its cache of words belongs to each thread, and would outlive the tokenizer.
            let mut model = model.clone();
            model.resize_cache(0);
            library.with_model(model);
        }
        let may_cut = prefixes::keep_their_tokens(&library);
        Ok(Self { library, may_cut })
    }

    /// Appends the tokens of the texts that `done` lacks, until `stop` is set: one text at least.
    pub fn encode(
        &self,
        texts: &[String],
        seconds: Option<&[String]>,
        max_length: usize,
        done: &mut Vec<Tokens>,
        stop: &AtomicBool,
    ) -> Result<()> {
        if let Some(seconds) = seconds.filter(|seconds| seconds.len() != texts.len()) {
            let (firsts, seconds) = (texts.len(), seconds.len());
            return Err(invalid!("{firsts} texts cannot pair with {seconds}"));
        }
        let processor = self.library.get_post_processor();
        let special = processor.map_or(0, |processor| processor.added_tokens(seconds.is_some()));
        let room = max_length.checked_sub(special).ok_or_else(|| {
            invalid!("a length of {max_length} cannot hold the {special} special tokens")
        })?;
        for index in done.len()..texts.len() {
            let second = seconds.map(|seconds| seconds[index].as_str());
            let tokens = failures::caught(|| self.tokens(&texts[index], second, max_length, room));
            done.push(tokens.map_err(|cause| invalid!("cannot tokenize text {index}: {cause}"))?);
            if stop.load(Relaxed) {
                break;
            }
        }
        Ok(())
    }

    /// The steps of the library's `encode`, which takes its limit only from the shared tokenizer.
    fn tokens(
        &self,
        first: &str,
        second: Option<&str>,
        max_length: usize,
        room: usize,
    ) -> tokenizers::Result<Tokens> {
        let mut count = max_length;
        let (first, second) = loop {
            let first = self.leading_tokens(first, 0, count)?;
            let second = second.map(|text| self.leading_tokens(text, 1, count));
            let second = second.transpose()?;
            // An odd token goes to the longer text, which is known only once the shorter is whole.
            let shorter = first.len().min(second.as_ref().map_or(0, Encoding::len));
            if room.is_multiple_of(2) || shorter < count {
                break (first, second);
            }
            count = count.saturating_mul(4);
        };
        let longest_first = TruncationParams {
            max_length: room,
            ..Default::default()
        };
        let (mut first, mut second) = truncate_encodings(first, second, &longest_first)?;
        // Otherwise each piece that was cut off one text is joined with each of the other's.
        first.take_overflowing();
        second.as_mut().map(Encoding::take_overflowing);
        let whole = self.library.post_process(first, second, true)?;
        Ok((whole.get_ids().to_vec(), whole.get_type_ids().to_vec()))
    }

    /// The tokens of as many words as it takes to have `count`, from a prefix if one has enough.
    fn leading_tokens(&self, text: &str, kind: u32, count: usize) -> tokenizers::Result<Encoding> {
        let model = self.library.get_model();
        let limit = Some((count, TruncationDirection::Right));
        if self.may_cut {
            for prefix in prefixes::growing(text, count) {
                let mut words = self.words(prefix)?;
                let offered = word_count(&words);
                model.tokenize_in_pretokenized(&mut words, limit)?;
                if word_count(&words) < offered {
                    return words.into_encoding(None, kind, OffsetType::None);
                }
            }
        }
        let mut words = self.words(text)?;
        model.tokenize_in_pretokenized(&mut words, limit)?;
        words.into_encoding(None, kind, OffsetType::None)
    }

    fn words(&self, text: &str) -> tokenizers::Result<PreTokenizedString> {
        let added = self.library.get_added_vocabulary();
        let mut words = added.extract_and_normalize(self.library.get_normalizer(), text);
        if let Some(splitter) = self.library.get_pre_tokenizer() {
            splitter.pre_tokenize(&mut words)?;
        }
        Ok(words)
    }
}

fn word_count(words: &PreTokenizedString) -> usize {
    words
        .get_splits(OffsetReferential::Normalized, OffsetType::None)
        .len()
}
