//! Splits text into rows of cells, each row with the line that it starts on.

use std::ops::Range;

use csv::{ByteRecord, ReaderBuilder};
use memchr::{memchr, memchr2_iter, memchr_iter};

use super::quotes::whole_rows;
use crate::error::{invalid, Error, Result};

const MAX_ROW_MEGABYTES: usize = 8;
const MAX_ROW_BYTES: usize = MAX_ROW_MEGABYTES << 20;
/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

pub struct Row<'a> {
    /// The first and the last line. They differ if a cell holds a line break.
    pub line: usize,
    pub last_line: usize,
    pub cells: &'a [&'a [u8]],
}

pub struct Rows {
    separator: u8,
    quotes: bool,
    /// The lines up to this one are passed over, whatever they hold.
    skip: usize,
    /// The text that is not yet a whole row, and the line that it starts on.
    pending: Vec<u8>,
    line: usize,
    /// A long row is looked at again only once it has doubled, which keeps the work linear.
    wanted_bytes: usize,
}

impl Rows {
    pub fn new(separator: u8, quotes: bool, skip: usize) -> Self {
        Self {
            separator,
            quotes,
            skip,
            pending: Vec::new(),
            line: 1,
            wanted_bytes: 0,
        }
    }

    /// The line that the text so far ends on.
    pub fn last_line(&self) -> usize {
        self.line_at(self.pending.len())
    }

    /// Visits each row that is now whole, except blank ones. `visit` gives false to stop for good.
    pub fn push(
        &mut self,
        text: &[u8],
        last: bool,
        visit: impl FnMut(Row) -> Result<bool>,
    ) -> Result<()> {
        self.pending.extend_from_slice(text);
        if !last && self.pending.len() < self.wanted_bytes {
            return Ok(());
        }
        self.skip_lines(last);
        if self.line > self.skip {
            let whole = whole_rows(&self.pending, self.separator, self.quotes, last);
            if !self.split(&whole.text, visit)? {
                return Ok(());
            }
            if let Some((place, fault)) = whole.fault {
                let line = self.line_at(place);
                return Err(invalid!(
                    "line {line}: {fault}; if quotes are plain text in this file, pass quotes: false"
                ));
            }
            self.consume(whole.used);
        }
        if self.pending.len() > MAX_ROW_BYTES {
            return Err(too_long(self.line));
        }
        self.wanted_bytes = (self.pending.len() * 2).min(MAX_ROW_BYTES);
        Ok(())
    }

    fn line_at(&self, place: usize) -> usize {
        self.line + line_ends(&self.pending, 0..place)
    }

    fn consume(&mut self, count: usize) {
        self.line = self.line_at(count);
        self.pending.drain(..count);
    }

    fn skip_lines(&mut self, last: bool) {
        let text = &self.pending;
        let is_line_end = |&at: &usize| match text.get(at + 1) {
            Some(&next) => text[at] == b'\n' || next != b'\n',
            None => text[at] == b'\n' || last,
        };
        let ends = memchr2_iter(b'\r', b'\n', text).filter(is_line_end);
        if let Some(end) = ends.take((self.skip + 1).saturating_sub(self.line)).last() {
            self.consume(end + 1);
        }
    }

    fn split(&self, text: &[u8], mut visit: impl FnMut(Row) -> Result<bool>) -> Result<bool> {
        let unreadable = first_unreadable(text);
        // The crate drops a byte order mark from its first read, wherever in the file that is.
        let (first, rest) = text.split_at(text.len().min(1));
        let mut reader = ReaderBuilder::new()
            .delimiter(self.separator)
            .quoting(self.quotes)
            .has_headers(false)
            .flexible(true)
            .from_reader(std::io::Read::chain(first, rest));
        let mut record = ByteRecord::new();
        let (mut at, mut line) = (0, self.line);
        while reader
            .read_byte_record(&mut record)
            .map_err(|error| invalid!("line {line}: {error}"))?
        {
            let end = reader.position().byte() as usize;
            let breaks = text[at..end].iter().take_while(|b| b"\r\n".contains(b));
            let start = at + breaks.count();
            line += line_ends(text, at..start);
            if let Some(place) = unreadable.filter(|&place| place < end) {
                return Err(not_utf8(line + line_ends(text, start..place), text[place]));
            }
            if end - start > MAX_ROW_BYTES {
                return Err(too_long(line));
            }
            if record.len() > MAX_COLUMNS {
                return Err(invalid!(
                    "line {line}: a row has at most {MAX_COLUMNS} cells"
                ));
            }
            let last_line = line + line_ends(text, start..end - 1);
            let raw = &text[start..end];
            let cells = &self.cells(&record, raw);
            // In a table of one column, `""` is how an empty cell is written.
            let blank =
                cells.iter().all(|cell| cell.is_empty()) && (cells.len() > 1 || raw[0] != b'"');
            if !blank
                && !visit(Row {
                    line,
                    last_line,
                    cells,
                })?
            {
                return Ok(false);
            }
            (at, line) = (end, last_line + line_ends(text, end - 1..end));
        }
        Ok(true)
    }

    /// Spaces around a cell are dropped, unless they are in quotes.
    fn cells<'a>(&self, record: &'a ByteRecord, raw: &[u8]) -> Vec<&'a [u8]> {
        let mut at = 0;
        Vec::from_iter(record.iter().map(|cell| {
            let quoted = self.quotes && raw.get(at) == Some(&b'"');
            at += cell.len() + 1;
            if !quoted {
                return cell.trim_ascii();
            }
            at += 2 + memchr_iter(b'"', cell).count();
            cell
        }))
    }
}

/// LF, CRLF and CR each end one line.
fn line_ends(text: &[u8], range: Range<usize>) -> usize {
    let start = range.start;
    memchr2_iter(b'\r', b'\n', &text[range])
        .filter(|&at| !text[..=start + at].ends_with(b"\r\n"))
        .count()
}

/// A NUL is valid UTF-8, but in a table it means UTF-16 or no text at all.
fn first_unreadable(text: &[u8]) -> Option<usize> {
    let invalid = std::str::from_utf8(text)
        .err()
        .map(|error| error.valid_up_to());
    invalid.into_iter().chain(memchr(0, text)).min()
}

fn not_utf8(line: usize, byte: u8) -> Error {
    let likely = if byte == 0 {
        "UTF-16LE"
    } else {
        "Windows-1252"
    };
    invalid!(
        "line {line}: the byte 0x{byte:02X} is not UTF-8 text; \
         pass the file's encoding, such as encoding: \"{likely}\""
    )
}

fn too_long(line: usize) -> Error {
    invalid!("line {line}: a row has at most {MAX_ROW_MEGABYTES} MB; is a quote never closed?")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_each_seed;

    type Found = Vec<(usize, Vec<Vec<u8>>)>;

    fn read(text: &[u8], piece: usize, skip: usize) -> Result<Found, String> {
        let (mut rows, mut found) = (Rows::new(b',', true, skip), Vec::new());
        for piece in text.chunks(piece).chain([&[][..]]) {
            let pushed = rows.push(piece, piece.is_empty(), |row| {
                found.push((
                    row.line,
                    Vec::from_iter(row.cells.iter().map(|cell| cell.to_vec())),
                ));
                Ok(true)
            });
            pushed.map_err(|error| error.to_string())?;
        }
        Ok(found)
    }

    #[test]
    fn a_row_knows_its_line() {
        let found = read(b"title \"\r\n\r\n a , \" b\r\n\"\"\" \r,\nc", 100, 1).unwrap();
        let first = vec![b"a".to_vec(), b" b\r\n\"".to_vec()];
        assert_eq!(found, [(3, first), (6, vec![b"c".to_vec()])]);
    }

    #[test]
    fn any_text_reads_the_same_in_pieces_of_any_size() {
        let parts = [
            "a",
            "é",
            "\u{feff}",
            ",",
            " ",
            "\r",
            "\n",
            "\"",
            ",\"x\n\"\"\",",
        ];
        for_each_seed(|random| {
            for _ in 0..10 {
                let count = random.usize(..16);
                let text = String::from_iter((0..count).map(|_| *random.choice(&parts).unwrap()));
                let (piece, skip) = (random.usize(1..5), random.usize(..3));
                let whole = read(text.as_bytes(), 1000, skip);
                assert_eq!(read(text.as_bytes(), piece, skip), whole, "{text:?}");
            }
        });
    }
}
