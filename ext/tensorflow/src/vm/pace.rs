//! Learns whether a model is quick enough to keep the GVL, which beside a busy thread takes 100 ms to get back.

use std::cell::Cell;
use std::time::{Duration, Instant};

use magnus::{Error, Ruby};

use super::gvl::without_gvl;

const QUICK: Duration = Duration::from_micros(200);
/// Reading the clock shows in a run this short, so a few after it go untimed.
const TINY: Duration = Duration::from_micros(4);
const UNTIMED_RUNS: u8 = 7;

#[derive(Default)]
pub struct Pace {
    /// The size of the input with which the last run was quick, if it was.
    quick_up_to: Cell<Option<usize>>,
    untimed: Cell<u8>,
}

impl Pace {
    pub fn quick_up_to(&self) -> Option<usize> {
        self.quick_up_to.get()
    }

    #[inline]
    pub fn run<T>(&self, ruby: &Ruby, input_bytes: usize, work: impl FnOnce() -> T) -> Result<T, Error> {
        let known_quick = self.quick_up_to().filter(|&bytes| input_bytes <= bytes);
        if known_quick.is_some() && self.untimed.get() > 0 {
            self.untimed.set(self.untimed.get() - 1);
            return Ok(work());
        }
        let timed = || (Instant::now(), work(), Instant::now());
        let (start, result, end) = if known_quick.is_some() { timed() } else { without_gvl(ruby, timed)? };
        self.quick_up_to.set((end - start < QUICK).then_some(known_quick.unwrap_or(input_bytes)));
        self.untimed.set(if end - start < TINY { UNTIMED_RUNS } else { 0 });
        Ok(result)
    }
}
