//! Rows that have been converted to their columns' types, and wait to become tensors.

use std::collections::VecDeque;

use super::cell::{parse, Kind, Notation};
use super::rows::Row;
use super::survey::example;
use crate::error::{invalid, Result};
use crate::host::builder::{NumberBuilder, StringBuilder};
use crate::host::HostTensor;
use crate::tf::dtype::DType;

pub struct Column {
    pub name: String,
    pub dtype: DType,
    /// The user chose the type, so 007 is meant as 7.
    pub given: bool,
    /// It is a string column of booleans with gaps: "true", "false" or "".
    pub spells_booleans: bool,
}

pub struct Queue {
    columns: Vec<Column>,
    decimal_comma: bool,
    /// Each row's values, back to back. A string's length comes before its bytes.
    rows: VecDeque<Box<[u8]>>,
    /// Each row that is taken is drawn from this many at the front.
    shuffle_size: usize,
    random: fastrand::Rng,
    scratch: Vec<u8>,
}

impl Queue {
    pub fn new(columns: Vec<Column>, decimal_comma: bool, shuffle_size: usize, seed: u64) -> Self {
        Self {
            columns,
            decimal_comma,
            rows: VecDeque::new(),
            shuffle_size: shuffle_size.max(1),
            random: fastrand::Rng::with_seed(seed),
            scratch: Vec::new(),
        }
    }

    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// `places` says where in the row each column is.
    pub fn add(&mut self, row: &Row, places: &[usize], notation: &Notation) -> Result<()> {
        assert_eq!(places.len(), self.columns.len());
        self.scratch.clear();
        for (column, &place) in self.columns.iter().zip(places) {
            let cell = row.cells[place];
            if append(
                &mut self.scratch,
                cell,
                column,
                notation,
                self.decimal_comma,
            )
            .is_none()
            {
                return Err(invalid!(
                    "line {}, column {}: {:?} does not fit {}; see types:, missing:, decimal: and thousands:",
                    row.line,
                    column.name,
                    String::from_utf8_lossy(example(cell)),
                    column.dtype
                ));
            }
        }
        self.rows.push_back(self.scratch.as_slice().into());
        Ok(())
    }

    /// One tensor for each column: a vector of `count` rows, or with None the scalars of one row.
    pub fn take(&mut self, count: Option<usize>) -> Result<Vec<HostTensor>> {
        if count.unwrap_or(1) > self.size() {
            return Err(invalid!("only {} rows have been read", self.size()));
        }
        let rows = Vec::from_iter((0..count.unwrap_or(1)).filter_map(|_| self.draw()));
        let mut unread = Vec::from_iter(rows.iter().map(|row| &row[..]));
        let dims = Vec::from_iter(count.map(|count| count as i64));
        let columns = self.columns.iter();
        columns
            .map(|column| next_tensor(&mut unread, column.dtype, &dims))
            .collect()
    }

    fn draw(&mut self) -> Option<Box<[u8]>> {
        let choices = self.shuffle_size.min(self.size());
        self.rows.swap_remove_front(self.random.usize(..choices))
    }
}

/// None if the cell is no value of the column's type.
fn append(
    out: &mut Vec<u8>,
    cell: &[u8],
    column: &Column,
    notation: &Notation,
    decimal_comma: bool,
) -> Option<()> {
    if column.dtype == DType::STRING {
        let text = match notation.is_missing(cell) {
            true => &[],
            false if column.spells_booleans => spelt_boolean(cell, notation)?,
            false => cell,
        };
        out.extend((text.len() as u32).to_ne_bytes());
        out.extend_from_slice(text);
        return Some(());
    }
    let (kind, text) = notation.read(cell);
    let integer = || match kind {
        Kind::Integer | Kind::LongInteger => parse::<i64>(&text),
        Kind::Code if column.given => parse(&text),
        _ => None,
    };
    let float = || float(kind, &text, column.given, decimal_comma);
    match column.dtype {
        DType::INT64 => out.extend(integer()?.to_ne_bytes()),
        DType::INT32 => out.extend(i32::try_from(integer()?).ok()?.to_ne_bytes()),
        DType::DOUBLE => out.extend(float()?.to_ne_bytes()),
        DType::FLOAT => {
            let wide = float()?;
            let narrow = wide as f32;
            (narrow.is_finite() == wide.is_finite()).then(|| out.extend(narrow.to_ne_bytes()))?
        }
        DType::BOOL if kind != Kind::Missing => out.push(boolean(&text)?.into()),
        _ => return None,
    }
    Some(())
}

fn float(kind: Kind, text: &[u8], given: bool, decimal_comma: bool) -> Option<f64> {
    let number: f64 = match kind {
        Kind::Missing | Kind::Gap => return Some(f64::NAN),
        Kind::Bool => boolean(text)?.into(),
        Kind::Integer | Kind::LongInteger | Kind::Float => parse(text)?,
        Kind::Code if given => parse(text)?,
        Kind::Point | Kind::PointOrGroup if !decimal_comma => parse(text)?,
        Kind::Comma | Kind::CommaOrGroup if decimal_comma => {
            let with_point = text.iter().map(|&b| if b == b',' { b'.' } else { b });
            parse(&Vec::from_iter(with_point))?
        }
        _ => return None,
    };
    // Only "inf" is infinite. 1e999 is too large.
    (number.is_finite() || !text.iter().any(u8::is_ascii_digit)).then_some(number)
}

fn spelt_boolean(cell: &[u8], notation: &Notation) -> Option<&'static [u8]> {
    match notation.read(cell) {
        (Kind::Missing | Kind::Gap, _) => Some(b""),
        (_, text) if boolean(&text)? => Some(b"true"),
        _ => Some(b"false"),
    }
}

fn boolean(text: &[u8]) -> Option<bool> {
    let among = |words: [&str; 5]| {
        words
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
    };
    let yes = among(["true", "t", "yes", "y", "1"]);
    (yes || among(["false", "f", "no", "n", "0"])).then_some(yes)
}

/// Takes the next value off the front of each row.
fn next_tensor(rows: &mut [&[u8]], dtype: DType, dims: &[i64]) -> Result<HostTensor> {
    if dtype == DType::STRING {
        let mut builder = StringBuilder::new(dims)?;
        for row in rows {
            let length: u32 = bytemuck::pod_read_unaligned(cut(row, size_of::<u32>()));
            builder.push(cut(row, length as usize));
        }
        return Ok(builder.finish());
    }
    let mut builder = NumberBuilder::<u8>::new(dtype, dims)?;
    for row in rows {
        builder.extend_from_slice(cut(row, dtype.size()));
    }
    Ok(builder.finish())
}

fn cut<'a>(row: &mut &'a [u8], count: usize) -> &'a [u8] {
    let (front, rest) = row.split_at(count);
    *row = rest;
    front
}
