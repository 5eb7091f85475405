//! Counts the kinds of cell in a column, so that its type follows from every row.

use super::cell::{Kind, KIND_NAMES};

/// Enough to recognise a cell by.
const EXAMPLE_BYTES: usize = 40;

/// The cells of one kind in one column.
pub struct Sighting {
    pub count: usize,
    /// Those of the first one.
    pub line: usize,
    pub text: Vec<u8>,
    /// Whether any has another text.
    pub varied: bool,
}

#[derive(Default)]
pub struct Survey([Option<Sighting>; KIND_NAMES.len()]);

impl Survey {
    pub fn add(&mut self, kind: Kind, cell: &[u8], line: usize) {
        let text = example(cell);
        let seen = self.0[kind as usize].get_or_insert_with(|| Sighting {
            count: 0,
            line,
            text: text.to_vec(),
            varied: false,
        });
        seen.count += 1;
        seen.varied = seen.varied || seen.text != text;
    }

    pub fn sightings(&self) -> impl Iterator<Item = (&'static str, &Sighting)> {
        let named = KIND_NAMES.into_iter().zip(&self.0);
        named.filter_map(|(name, seen)| Some((name, seen.as_ref()?)))
    }
}

pub fn example(cell: &[u8]) -> &[u8] {
    &cell[..cell.len().min(EXAMPLE_BYTES)]
}
