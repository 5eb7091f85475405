//! Checks the quotes before the `csv` crate sees them. That crate never refuses anything: after a
//! stray quote it takes the next rows for one cell.

use memchr::{memchr, memrchr2};

/// The whole rows at the start of some text.
pub struct WholeRows {
    /// Without the spaces around quoted cells, where the crate would take the quotes for text.
    pub text: Vec<u8>,
    /// How many bytes of the input they took.
    pub used: usize,
    /// Where a bad quoted cell starts in the input, and what is wrong with it.
    pub fault: Option<(usize, &'static str)>,
}

pub fn whole_rows(input: &[u8], separator: u8, quotes: bool, last: bool) -> WholeRows {
    // A CR at the end may be the first half of a CRLF.
    let input = match input {
        [rest @ .., b'\r'] if !last => rest,
        _ => input,
    };
    let is_space = |byte: &&u8| **byte == b' ' && separator != b' ';
    let ends_cell = |byte: &u8| [separator, b'\r', b'\n'].contains(byte);
    let mut text = Vec::with_capacity(input.len());
    let (mut at, mut used, mut whole, mut fault) = (0, 0, 0, None);
    loop {
        let quote = memchr(b'"', &input[at..]).filter(|_| quotes);
        let plain = &input[at..][..quote.unwrap_or(input.len() - at)];
        if let Some(end) = memrchr2(b'\r', b'\n', plain) {
            (used, whole) = (at + end + 1, text.len() + end + 1);
        }
        text.extend_from_slice(plain);
        if quote.is_none() {
            if last {
                (used, whole) = (input.len(), text.len());
            }
            break;
        }
        let open = at + plain.len();
        let spaces = plain.iter().rev().take_while(is_space).count();
        if !input[..open - spaces].last().is_none_or(ends_cell) {
            // Inside a cell it is text, as in `5" nails`.
            text.push(b'"');
            at = open + 1;
            continue;
        }
        let Some(end) = end_of_quoted(input, open) else {
            fault = last.then_some((open, "a quote is never closed"));
            break;
        };
        at = end + input[end..].iter().take_while(is_space).count();
        if !input.get(at).is_none_or(ends_cell) {
            fault = Some((open, "a cell goes on after its closing quote"));
            break;
        }
        text.truncate(text.len() - spaces);
        text.extend_from_slice(&input[open..end]);
    }
    text.truncate(whole);
    WholeRows { text, used, fault }
}

/// The place after the closing quote. Two quotes in a row stand for one.
fn end_of_quoted(input: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    loop {
        at += memchr(b'"', &input[at..])? + 1;
        if input.get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}
