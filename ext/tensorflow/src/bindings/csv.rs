//! The readers of a CSV file, each of which Ruby pushes the file's pieces to. A piece is small, so
//! they keep the GVL, and Ruby handles interrupts between pieces.

use std::cell::RefCell;

use magnus::{function, method, prelude::*, RArray, RModule, RString, Ruby, Value};
use tensorflow_core::csv::cell::Notation;
use tensorflow_core::csv::queue::{Column, Queue};
use tensorflow_core::csv::rows::Rows;
use tensorflow_core::csv::survey::Survey;
use tensorflow_core::csv::table::{Shape, Table};
use tensorflow_core::files::gzip;

use super::tensor::Tensor;
use super::types;
use crate::error::{invalid, Result};
use crate::vm::arrays::items;
use crate::vm::strings;

/// The separator, whether quotes count, and the lines to skip.
type Dialect = (u8, bool, usize);
/// The fields of a `Shape`, and of a `Notation`.
type ShapeFields = (usize, Vec<usize>, Vec<String>);
type NotationFields = (Option<String>, Vec<String>, Vec<String>);
/// A kind's name, and the fields of its `Sighting`.
type SightingFields = (&'static str, usize, usize, String, bool);

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Inflater>(ruby, native, "Inflater")?;
    class.define_singleton_method("new", function!(Inflater::default, 0))?;
    class.define_method("push", method!(Inflater::push, 2))?;

    let class = super::define_wrapper::<CsvHead>(ruby, native, "CsvHead")?;
    class.define_singleton_method("new", function!(CsvHead::new, 2))?;
    class.define_method("push", method!(CsvHead::push, 2))?;
    class.define_method("last_line", method!(CsvHead::last_line, 0))?;
    class.define_method("rows", method!(CsvHead::rows, 0))?;

    let class = super::define_wrapper::<CsvTable>(ruby, native, "CsvTable")?;
    class.define_singleton_method("new", function!(CsvTable::new, 4))?;
    class.define_method("survey", method!(CsvTable::survey, 2))?;
    class.define_method("last_line", method!(CsvTable::last_line, 0))?;
    class.define_method("sightings", method!(CsvTable::sightings, 0))?;

    let class = super::define_wrapper::<CsvQueue>(ruby, native, "CsvQueue")?;
    class.define_singleton_method("new", function!(CsvQueue::new, 5))?;
    class.define_method("push", method!(CsvQueue::push, 3))?;
    class.define_method("size", method!(CsvQueue::size, 0))?;
    class.define_method("take", method!(CsvQueue::take, 1))
}

fn text_of(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).into_owned()
}

/// One gzip file.
#[derive(Default)]
#[magnus::wrap(class = "TensorFlow::Native::Inflater", free_immediately)]
struct Inflater(RefCell<gzip::Inflater>);

impl Inflater {
    fn push(ruby: &Ruby, own: &Self, bytes: RString, last: bool) -> Result<Value> {
        let plain = own.0.borrow_mut().push(&strings::to_vec(bytes), last)?;
        Ok(strings::new_binary(ruby, &plain)?)
    }
}

/// The first rows of a file, as text.
#[magnus::wrap(class = "TensorFlow::Native::CsvHead", free_immediately)]
struct CsvHead {
    reader: RefCell<Rows>,
    found: RefCell<Vec<(usize, usize, Vec<String>)>>,
    wanted: usize,
}

impl CsvHead {
    fn new((separator, quotes, skip): Dialect, wanted: usize) -> Self {
        Self {
            reader: Rows::new(separator, quotes, skip).into(),
            found: RefCell::default(),
            wanted,
        }
    }

    /// False once it has enough.
    fn push(&self, text: RString, last: bool) -> Result<bool> {
        let mut found = self.found.borrow_mut();
        self.reader
            .borrow_mut()
            .push(&strings::to_vec(text), last, |row| {
                let cells = row.cells.iter().copied().map(text_of);
                found.push((row.line, row.last_line, cells.collect()));
                Ok(found.len() < self.wanted)
            })?;
        Ok(found.len() < self.wanted)
    }

    fn last_line(&self) -> usize {
        self.reader.borrow().last_line()
    }

    fn rows(&self) -> Vec<(usize, usize, Vec<String>)> {
        self.found.take()
    }
}

/// Some columns of the rows below one file's header.
#[magnus::wrap(class = "TensorFlow::Native::CsvTable", free_immediately)]
struct CsvTable {
    table: RefCell<Table>,
    places: Vec<usize>,
    notation: Notation,
    surveys: RefCell<Vec<Survey>>,
}

impl CsvTable {
    fn new(
        (separator, quotes, skip): Dialect,
        (columns, widths, header): ShapeFields,
        places: Vec<usize>,
        (thousands, missing, gaps): NotationFields,
    ) -> Result<Self> {
        if places.iter().any(|&place| place >= columns) {
            return Err(invalid!("the table has only {columns} columns"));
        }
        let rows = Rows::new(separator, quotes, skip);
        let shape = Shape {
            columns,
            widths,
            header,
        };
        Ok(Self {
            table: Table { rows, shape }.into(),
            places,
            notation: Notation {
                thousands,
                missing,
                gaps,
            },
            surveys: RefCell::default(),
        })
    }

    fn survey(&self, text: RString, last: bool) -> Result<()> {
        let mut surveys = self.surveys.borrow_mut();
        surveys.resize_with(self.places.len(), Survey::default);
        Ok(self
            .table
            .borrow_mut()
            .push(&strings::to_vec(text), last, |row| {
                for (survey, &place) in surveys.iter_mut().zip(&self.places) {
                    let cell = row.cells[place];
                    survey.add(self.notation.read(cell).0, cell, row.line);
                }
                Ok(true)
            })?)
    }

    fn last_line(&self) -> usize {
        self.table.borrow().rows.last_line()
    }

    fn sightings(&self) -> Vec<Vec<SightingFields>> {
        let fields = |survey: &Survey| {
            Vec::from_iter(survey.sightings().map(|(kind, seen)| {
                (
                    kind,
                    seen.count,
                    seen.line,
                    text_of(&seen.text),
                    seen.varied,
                )
            }))
        };
        self.surveys.borrow().iter().map(fields).collect()
    }
}

/// The rows of one pass, from one table after another.
#[magnus::wrap(class = "TensorFlow::Native::CsvQueue", free_immediately)]
struct CsvQueue {
    queue: RefCell<Queue>,
    /// How many rows are still to be passed over, and how many to be kept after those.
    wanted: RefCell<(usize, usize)>,
}

impl CsvQueue {
    fn new(
        columns: RArray,
        decimal_comma: bool,
        wanted: (usize, usize),
        shuffle_size: usize,
        seed: u64,
    ) -> Result<Self> {
        let mut all = Vec::new();
        for column in items(columns) {
            let (name, dtype, given, spells_booleans) =
                <(String, Value, bool, bool)>::try_convert(column)?;
            let dtype = types::dtype(dtype)?;
            all.push(Column {
                name,
                dtype,
                given,
                spells_booleans,
            });
        }
        Ok(Self {
            queue: Queue::new(all, decimal_comma, shuffle_size, seed).into(),
            wanted: wanted.into(),
        })
    }

    /// False once it has enough.
    fn push(&self, from: &CsvTable, text: RString, last: bool) -> Result<bool> {
        let mut queue = self.queue.borrow_mut();
        let (skip, keep) = &mut *self.wanted.borrow_mut();
        from.table
            .borrow_mut()
            .push(&strings::to_vec(text), last, |row| {
                if *skip > 0 {
                    *skip -= 1;
                } else if *keep > 0 {
                    *keep -= 1;
                    queue.add(&row, &from.places, &from.notation)?;
                }
                Ok(*keep > 0)
            })?;
        Ok(*keep > 0)
    }

    fn size(&self) -> usize {
        self.queue.borrow().size()
    }

    fn take(ruby: &Ruby, own: &Self, count: Option<usize>) -> Result<RArray> {
        let tensors = own.queue.borrow_mut().take(count)?;
        let array = ruby.ary_new_capa(tensors.len());
        for tensor in tensors {
            array.push(Tensor::wrap(ruby, tensor))?;
        }
        Ok(array)
    }
}
