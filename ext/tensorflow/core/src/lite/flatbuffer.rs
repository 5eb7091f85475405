//! Reads a FlatBuffer with every access checked, and writes new tables in front of one.
//!
//! A FlatBuffer's links only point forwards. So a table in front of the file can share any part of
//! it, weights included, and the rest of the file needs no decoding. The `flatbuffers` crate can
//! only build whole buffers.

use crate::error::{Code, Error, Result};

const WORD: usize = 4;

/// Where something starts, counted from the start of the file. What we put in front of the file is
/// negative.
pub type Place = i64;

#[derive(Clone, Copy)]
pub struct Table<'a> {
    file: &'a [u8],
    start: usize,
}

pub fn damaged() -> Error {
    Error::Status(Code::DataLoss, "the file is cut short or damaged".into())
}

fn read<const N: usize>(file: &[u8], at: usize) -> Result<[u8; N]> {
    file.get(at..)
        .and_then(<[u8]>::first_chunk)
        .copied()
        .ok_or_else(damaged)
}

fn follow(file: &[u8], link: usize) -> Result<usize> {
    let target = link + u32::from_le_bytes(read(file, link)?) as usize;
    if target >= file.len() {
        return Err(damaged());
    }
    Ok(target)
}

impl<'a> Table<'a> {
    pub fn root(file: &'a [u8]) -> Result<Self> {
        Ok(Self {
            file,
            start: follow(file, 0)?,
        })
    }

    pub fn place(self) -> Place {
        self.start as Place
    }

    /// Where the field's own bytes are, or `None` if it has its default.
    pub fn position(self, field: usize) -> Result<Option<usize>> {
        let distance = i32::from_le_bytes(read(self.file, self.start)?);
        let vtable = usize::try_from(self.place() - i64::from(distance)).map_err(|_| damaged())?;
        let entry = 4 + 2 * field;
        if entry >= u16::from_le_bytes(read(self.file, vtable)?).into() {
            return Ok(None);
        }
        let offset = u16::from_le_bytes(read(self.file, vtable + entry)?);
        Ok((offset != 0).then_some(self.start + usize::from(offset)))
    }

    /// The little-endian bytes of a number whose default is 0.
    pub fn scalar<const N: usize>(self, field: usize) -> Result<[u8; N]> {
        self.position(field)?
            .map_or(Ok([0; N]), |at| read(self.file, at))
    }

    pub fn index(self, field: usize) -> Result<usize> {
        Ok(u32::from_le_bytes(self.scalar(field)?) as usize)
    }

    pub fn flag(self, field: usize) -> Result<bool> {
        Ok(self.scalar(field)? != [0])
    }

    fn target(self, field: usize) -> Result<Option<usize>> {
        self.position(field)?
            .map(|link| follow(self.file, link))
            .transpose()
    }

    /// A field for a new table that shares this one's table, vector or string.
    pub fn share(self, field: usize) -> Result<Field> {
        Ok(self
            .target(field)?
            .map_or(Field::Absent, |start| Field::Link(start as Place)))
    }

    pub fn table(self, field: usize) -> Result<Option<Self>> {
        Ok(self.target(field)?.map(|start| Self { start, ..self }))
    }

    /// The position of each item of a vector. An absent vector is empty.
    fn items(self, field: usize, item_size: usize) -> Result<impl Iterator<Item = usize>> {
        let (first, count) = match self.target(field)? {
            Some(start) => (
                start + WORD,
                u32::from_le_bytes(read(self.file, start)?) as usize,
            ),
            None => (0, 0),
        };
        if first + count * item_size > self.file.len() {
            return Err(damaged());
        }
        Ok((0..count).map(move |index| first + index * item_size))
    }

    pub fn numbers<T, const N: usize>(
        self,
        field: usize,
        decode: fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        self.items(field, N)?
            .map(|at| read(self.file, at).map(decode))
            .collect()
    }

    pub fn tables(self, field: usize) -> Result<Vec<Self>> {
        self.items(field, WORD)?
            .map(|link| {
                Ok(Self {
                    start: follow(self.file, link)?,
                    ..self
                })
            })
            .collect()
    }

    pub fn text(self, field: usize) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.numbers(field, u8::from_le_bytes)?).into_owned())
    }
}

/// A field of a new table, or an item of a new vector.
#[derive(Clone, Copy)]
pub enum Field {
    Absent,
    /// Also serves a narrower number, which little-endian order puts first.
    Number(u32),
    Link(Place),
}

/// What goes in front of a file. It grows backwards, so a thing must be added before whatever links
/// to it.
#[derive(Default)]
pub struct Prefix {
    reversed_words: Vec<u32>,
}

impl Prefix {
    fn front(&self) -> Place {
        -((self.reversed_words.len() * WORD) as Place)
    }

    fn prepend(&mut self, field: Field) {
        let word = match field {
            Field::Absent => 0,
            Field::Number(number) => number,
            Field::Link(target) => (target - self.front()) as u32 + WORD as u32,
        };
        self.reversed_words.push(word);
    }

    /// Pads the bytes with zeros to whole words.
    fn prepend_bytes(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(WORD).rev() {
            let mut word = [0; WORD];
            word[..chunk.len()].copy_from_slice(chunk);
            self.prepend(Field::Number(u32::from_le_bytes(word)));
        }
    }

    pub fn vector(&mut self, items: &[Field]) -> Field {
        items.iter().rev().for_each(|&item| self.prepend(item));
        self.prepend(Field::Number(items.len() as u32));
        Field::Link(self.front())
    }

    pub fn text(&mut self, text: &str) -> Field {
        self.prepend_bytes(&[text.as_bytes(), b"\0"].concat());
        self.prepend(Field::Number(text.len() as u32));
        Field::Link(self.front())
    }

    /// Takes each field with its number in the schema.
    pub fn table(&mut self, fields: &[(usize, Field)]) -> Field {
        // A vtable holds its own size, its table's size, and then the offset of each field in the
        // table.
        let field_count = fields.iter().map(|(number, _)| number + 1).max();
        let mut vtable = vec![0_u16; 2 + field_count.unwrap_or(0)];
        vtable[0] = (2 * vtable.len()) as u16;
        vtable[1] = (WORD * (1 + fields.len())) as u16;
        for (position, &(number, field)) in fields.iter().enumerate().rev() {
            self.prepend(field);
            if !matches!(field, Field::Absent) {
                vtable[2 + number] = (WORD * (1 + position)) as u16;
            }
        }
        let vtable = Vec::from_iter(vtable.into_iter().flat_map(u16::to_le_bytes));
        self.prepend(Field::Number(vtable.len().next_multiple_of(WORD) as u32));
        let table = Field::Link(self.front());
        self.prepend_bytes(&vtable);
        table
    }

    /// The bytes, as many as keep the file at its `alignment`. The first word is left for a
    /// `root_link`.
    pub fn finish(mut self, identifier: [u8; WORD], alignment: usize) -> Vec<u8> {
        let words = (self.reversed_words.len() + 2).next_multiple_of(alignment / WORD);
        self.reversed_words.resize(words - 2, 0);
        self.prepend_bytes(&identifier);
        self.prepend(Field::Absent);
        self.reversed_words
            .iter()
            .rev()
            .flat_map(|word| word.to_le_bytes())
            .collect()
    }
}

/// The first word of a buffer that starts with a prefix of this length and has this root table.
pub fn root_link(root: Field, prefix_length: usize) -> [u8; WORD] {
    let Field::Link(place) = root else {
        unreachable!("a root is a table")
    };
    ((place + prefix_length as Place) as u32).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_fails, for_each_seed};

    /// A buffer with this root, in front of `file`.
    fn finish(prefix: Prefix, root: Field, file: &[u8]) -> Vec<u8> {
        let mut buffer = prefix.finish(*b"TEST", 16);
        let link = root_link(root, buffer.len());
        buffer[..WORD].copy_from_slice(&link);
        assert_eq!(buffer.len() % 16, 0);
        buffer.extend(file);
        buffer
    }

    fn with_a_name(name: &str) -> Vec<u8> {
        let mut prefix = Prefix::default();
        let name = prefix.text(name);
        let root = prefix.table(&[(0, name)]);
        finish(prefix, root, &[])
    }

    #[test]
    fn what_is_written_reads_back() {
        for_each_seed(|random| {
            let text = String::from_iter((0..random.usize(..10)).map(|_| random.char(..)));
            let numbers = Vec::from_iter((0..random.usize(..10)).map(|_| random.u32(..)));
            let number = random.u32(..);
            let mut fields = [0, 1, 2, 3, 4, 5, 9];
            random.shuffle(&mut fields);
            let [text_at, numbers_at, tables_at, absent_at, unlisted_at, number_at, _] = fields;

            let mut prefix = Prefix::default();
            let inner = prefix.table(&[(number_at, Field::Number(number))]);
            let items = Vec::from_iter(numbers.iter().copied().map(Field::Number));
            let fields = [
                (text_at, prefix.text(&text)),
                (numbers_at, prefix.vector(&items)),
                (tables_at, prefix.vector(&[inner, inner])),
                (absent_at, Field::Absent),
            ];
            let root = prefix.table(&fields);
            let buffer = finish(prefix, root, &[]);

            let root = Table::root(&buffer).unwrap();
            assert_eq!(&buffer[WORD..2 * WORD], b"TEST");
            assert_eq!(root.text(text_at).unwrap(), text);
            assert_eq!(
                root.numbers(numbers_at, u32::from_le_bytes).unwrap(),
                numbers
            );
            assert_eq!(
                root.tables(tables_at).unwrap()[1].index(number_at).unwrap(),
                number as usize
            );
            for field in [absent_at, unlisted_at] {
                assert_eq!(root.position(field).unwrap(), None);
                assert_eq!(root.index(field).unwrap(), 0);
                assert!(root.tables(field).unwrap().is_empty());
            }
        });
    }

    #[test]
    fn a_table_in_front_shares_the_files_fields() {
        let file = with_a_name("shared");
        let name = Table::root(&file).unwrap().share(0).unwrap();
        let mut prefix = Prefix::default();
        let root = prefix.table(&[(3, name)]);
        let buffer = finish(prefix, root, &file);
        assert_eq!(Table::root(&buffer).unwrap().text(3).unwrap(), "shared");
    }

    #[test]
    fn a_cut_before_the_last_needed_byte_is_damage() {
        let file = with_a_name("abcd");
        let end_of_name = file.len() - WORD;
        let read = |length| Table::root(&file[..length])?.text(0);
        assert_eq!(read(end_of_name).unwrap(), "abcd");
        for length in 0..end_of_name {
            assert_fails(read(length), Code::DataLoss, "cut short");
        }
    }

    #[test]
    fn a_length_beyond_the_file_is_damage() {
        let mut file = with_a_name("abc");
        let length_at = file.len() - 2 * WORD;
        file[length_at..][..WORD].fill(0xff);
        assert_fails(
            Table::root(&file).unwrap().text(0),
            Code::DataLoss,
            "damaged",
        );
    }

    /// From a table in front of the file, such a link would wrap round and point back into it.
    #[test]
    fn a_link_beyond_the_file_is_not_shared() {
        let mut file = with_a_name("abc");
        let link_at = Table::root(&file).unwrap().position(0).unwrap().unwrap();
        file[link_at..][..WORD].fill(0xff);
        assert_fails(
            Table::root(&file).unwrap().share(0),
            Code::DataLoss,
            "damaged",
        );
    }
}
