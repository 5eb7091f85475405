//! Learns whether a model is quick enough to keep the GVL, which beside a busy thread takes 100 ms to get back.

use std::cell::Cell;
use std::time::{Duration, Instant};

use magnus::{Error, Ruby};

use super::gvl::without_gvl;

const QUICK: Duration = Duration::from_micros(200);

/// The size of the input with which the last run was quick, if it was.
#[derive(Default)]
pub struct Pace(Cell<Option<usize>>);

impl Pace {
    pub fn run<T>(&self, ruby: &Ruby, input_bytes: usize, work: impl FnOnce() -> T) -> Result<T, Error> {
        let timed = || (Instant::now(), work(), Instant::now());
        let known_quick = self.0.get().filter(|&bytes| input_bytes <= bytes);
        let (start, result, end) = if known_quick.is_some() { timed() } else { without_gvl(ruby, timed)? };
        self.0.set((end - start < QUICK).then_some(known_quick.unwrap_or(input_bytes)));
        Ok(result)
    }
}
