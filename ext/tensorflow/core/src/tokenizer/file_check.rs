//! Refuses the files on which the library would abort, which nothing can catch.

use serde_json::Value;

/// A Unigram model is a tree with a level for each byte, and freeing it recurses.
const MAX_PIECE_BYTES: usize = 256;

pub fn check(json: &str) -> tokenizers::Result<()> {
    let file: Value = json.parse()?;
    let pieces = file["model"]["vocab"].as_array().into_iter().flatten();
    let mut pieces = pieces.filter_map(|entry| entry[0].as_str());
    if pieces.any(|piece| piece.len() > MAX_PIECE_BYTES) {
        return Err(format!("a token is longer than {MAX_PIECE_BYTES} bytes").into());
    }
    check_normalizer(&file["normalizer"])
}

/// A character map starts with its size, which the library allocates without a look at the rest.
fn check_normalizer(normalizer: &Value) -> tokenizers::Result<()> {
    if let Some(encoded) = normalizer["precompiled_charsmap"].as_str() {
        let map = base64::decode(encoded)?;
        match map.split_first_chunk() {
            Some((&size, rest)) if u32::from_le_bytes(size) as usize <= rest.len() => {}
            _ => return Err("its character map is cut short".into()),
        }
    }
    let mut steps = normalizer["normalizers"].as_array().into_iter().flatten();
    steps.try_for_each(check_normalizer)
}
