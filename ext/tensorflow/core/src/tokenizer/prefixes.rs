//! Where a long text can be cut without changing the tokens before the cut. Splitting a text into
//! words takes about a hundred times its size in memory, and a model reads only its start.
//!
//! A cut goes before a space that stands between two plain letters. The words before it stay the
//! same if the normalizer looks at one grapheme at a time and keeps the space, the splitter ends a
//! word there, and no added token reaches across. A model then tokenizes each word alone.

use tokenizers::{NormalizedString, Normalizer, NormalizerWrapper, PreTokenizerWrapper, Tokenizer};

/// Enough for most texts, so that the first prefix serves.
const BYTES_PER_TOKEN: usize = 8;
const GROWTH: usize = 4;

/// Whether this tokenizer is known to meet the conditions above.
pub fn keep_their_tokens(tokenizer: &Tokenizer) -> bool {
    use NormalizerWrapper::{BertNormalizer, Precompiled};

    let normalizer = tokenizer.get_normalizer();
    let splits_at_spaces = match tokenizer.get_pre_tokenizer() {
        // Its pattern joins runs of spaces, which a normalizer could make.
        Some(PreTokenizerWrapper::ByteLevel(bytes)) => bytes.use_regex && normalizer.is_none(),
        Some(PreTokenizerWrapper::Sequence(steps)) => {
            steps.as_ref().first().is_some_and(drops_spaces)
        }
        other => other.is_some_and(drops_spaces),
    };
    let normalized = |text: &str| {
        let mut text = NormalizedString::from(text);
        if let Some(normalizer) = normalizer {
            normalizer.normalize(&mut text).ok()?;
        }
        Some(text.get().to_owned())
    };
    let is_one_word = |text: &str| {
        !text.contains(' ') && normalized(text).is_some_and(|text| !text.contains(' '))
    };
    let added = tokenizer.get_added_vocabulary().get_vocab();
    splits_at_spaces
        && matches!(normalizer, None | Some(BertNormalizer(_) | Precompiled(_)))
        && normalized(" ").as_deref() == Some(" ")
        && added.keys().all(|token| is_one_word(token))
}

fn drops_spaces(splitter: &PreTokenizerWrapper) -> bool {
    use PreTokenizerWrapper::{BertPreTokenizer, WhitespaceSplit};

    matches!(splitter, BertPreTokenizer(_) | WhitespaceSplit(_))
}

/// Ever longer prefixes of `text`, of which the first is likely to have `count` tokens.
pub fn growing(text: &str, count: usize) -> impl Iterator<Item = &str> {
    let mut least = count.saturating_mul(BYTES_PER_TOKEN);
    std::iter::from_fn(move || {
        let end = (least..text.len()).find(|&index| is_cut(text, index))?;
        least = end.saturating_mul(GROWTH);
        Some(&text[..end])
    })
}

fn is_cut(text: &str, index: usize) -> bool {
    text.as_bytes()[index] == b' '
        && text[..index].ends_with(is_plain_letter)
        && text[index + 1..].starts_with(is_plain_letter)
}

/// Letters that never form one grapheme with a space. Not all do: some marks count as letters.
fn is_plain_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
        || matches!(letter,
            '\u{3b1}'..='\u{3c9}' // Greek
            | '\u{410}'..='\u{44f}' // Cyrillic
            | '\u{5d0}'..='\u{5ea}' // Hebrew
            | '\u{627}'..='\u{64a}' // Arabic
            | '\u{904}'..='\u{939}' // Devanagari
            | '\u{4e00}'..='\u{9fff}' // Han
            | '\u{ac00}'..='\u{d7a3}' // Hangul
        )
}
