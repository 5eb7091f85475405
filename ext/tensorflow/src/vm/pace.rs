//! Learns when a model may keep the GVL, which beside a busy thread takes 100 ms to get back.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use magnus::{Error, Ruby};
use smallvec::SmallVec;

use super::gvl::without_gvl;

const QUICK: Duration = Duration::from_micros(200);

/// The rank, the dimensions and the byte size of each input in turn.
pub type Extents = SmallVec<[i64; 16]>;

pub fn extents<'a>(inputs: impl Iterator<Item = (&'a [i64], usize)>) -> Extents {
    let mut all = Extents::new();
    for (dims, bytes) in inputs {
        all.push(dims.len() as i64);
        all.extend_from_slice(dims);
        all.push(bytes as i64);
    }
    all
}

/// Only for work whose time follows its inputs' shapes. Of any other, no earlier run says how long the next will be.
#[derive(Default)]
pub struct Pace {
    /// The inputs of a run that was quick, unless a slow one has come since.
    quick_up_to: RefCell<Option<Extents>>,
}

impl Pace {
    /// Keeps the GVL only if a run on inputs at least this large, in every dimension, was quick.
    pub fn run<T, E>(
        &self,
        ruby: &Ruby,
        inputs: Extents,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<Result<T, E>, Error> {
        let covers = |quick: &Extents| quick.len() == inputs.len() && quick.iter().zip(&inputs).all(|(a, b)| a >= b);
        let known_quick = self.quick_up_to.borrow().as_ref().is_some_and(covers);
        let timed = || (Instant::now(), work(), Instant::now());
        let (start, result, end) = if known_quick { timed() } else { without_gvl(ruby, timed)? };
        if end - start >= QUICK {
            self.quick_up_to.replace(None);
        } else if !known_quick && result.is_ok() {
            self.quick_up_to.replace(Some(inputs));
        }
        Ok(result)
    }
}
