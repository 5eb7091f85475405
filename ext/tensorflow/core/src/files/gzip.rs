//! Inflates a gzip file that comes in pieces. Ruby's own zlib fails if a signal arrives meanwhile.

use std::io::Write;

use flate2::write::MultiGzDecoder;

use super::parsing;
use crate::error::Result;

pub struct Inflater(MultiGzDecoder<Vec<u8>>);

impl Default for Inflater {
    fn default() -> Self {
        Self(MultiGzDecoder::new(Vec::new()))
    }
}

impl Inflater {
    /// The contents that are ready. The last piece must complete the file.
    pub fn push(&mut self, bytes: &[u8], last: bool) -> Result<Vec<u8>> {
        parsing(|| self.0.write_all(bytes))?;
        if last {
            parsing(|| self.0.try_finish())?;
        }
        Ok(std::mem::take(self.0.get_mut()))
    }
}
