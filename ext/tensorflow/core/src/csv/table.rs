//! The rows below a header: checks that each has the table's shape.

use super::rows::{Row, Rows};
use crate::error::{invalid, Result};

pub struct Table {
    pub rows: Rows,
    pub shape: Shape,
}

pub struct Shape {
    /// The number of columns. Any cell to the right of them must be empty.
    pub columns: usize,
    /// The numbers of cells that a row may have. None is below `columns`.
    pub widths: Vec<usize>,
    /// The header's cells, if it has any.
    pub header: Vec<String>,
}

impl Table {
    /// As `Rows::push`. Each row that is visited has a cell for every column.
    pub fn push(
        &mut self,
        text: &[u8],
        last: bool,
        mut visit: impl FnMut(Row) -> Result<bool>,
    ) -> Result<()> {
        self.rows.push(text, last, |row| {
            self.shape.check(&row)?;
            visit(row)
        })
    }
}

impl Shape {
    fn check(&self, &Row { line, cells, .. }: &Row) -> Result<()> {
        const ADVICE: &str = "mend the row, or pass separator: or skip: if the header was misread";
        let (width, columns) = (cells.len(), self.columns);
        if width < columns || !self.widths.contains(&width) {
            return Err(invalid!(
                "line {line}: expected {} cells, got {width}; {ADVICE}",
                self.widths.first().unwrap_or(&columns)
            ));
        }
        if let Some(extra) = cells[columns..].iter().position(|cell| !cell.is_empty()) {
            return Err(invalid!(
                "line {line}: cell {} has a value, but its column has no name; \
                 pass names:, or skip: if the header was misread",
                columns + extra + 1
            ));
        }
        let names = self.header.iter().map(String::as_bytes);
        if columns > 1 && names.eq(cells.iter().copied()) {
            return Err(invalid!(
                "line {line}: the header comes again; pass each table as a file of its own"
            ));
        }
        Ok(())
    }
}
