//! Learns when a model may keep the GVL, which beside a busy thread takes 100 ms to get back.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use magnus::{Error, Ruby};
use smallvec::SmallVec;

use super::gvl::{until_interrupted, without_gvl};

const QUICK: Duration = Duration::from_micros(200);

/// The rank, the dimensions and the byte size of each input in turn.
pub struct InputSizes(SmallVec<[i64; 16]>);

impl InputSizes {
    /// Takes each input's dims and byte size.
    pub fn new<'a>(inputs: impl Iterator<Item = (&'a [i64], usize)>) -> Self {
        let mut all = SmallVec::new();
        for (dims, bytes) in inputs {
            all.push(dims.len() as i64);
            all.extend_from_slice(dims);
            all.push(bytes as i64);
        }
        Self(all)
    }

    fn fit_within(&self, limits: &Self) -> bool {
        let mut pairs = self.0.iter().zip(&limits.0);
        self.0.len() == limits.0.len() && pairs.all(|(size, limit)| size <= limit)
    }
}

/// Only for work whose time follows its inputs' shapes. Of any other, no earlier run says how long
/// the next will be.
#[derive(Default)]
pub struct QuickRuns {
    /// The inputs of a run that was quick, unless a slow one has come since.
    quick_up_to: RefCell<Option<InputSizes>>,
}

impl QuickRuns {
    /// Keeps the GVL only if a run on inputs at least this large, in every dimension, was quick.
    pub fn run<T: Send, E: Send>(
        &self,
        ruby: &Ruby,
        inputs: InputSizes,
        work: impl FnOnce() -> Result<T, E> + Send,
    ) -> Result<Result<T, E>, Error> {
        let known_quick = self.is_known_quick(&inputs);
        let timed = || {
            let start = Instant::now();
            let result = work();
            (result, start.elapsed())
        };
        let (result, duration) = if known_quick {
            timed()
        } else {
            without_gvl(ruby, timed)?
        };
        self.note(inputs, duration, result.is_ok());
        Ok(result)
    }

    /// Learns from a run. One that failed early says nothing about one that does not.
    fn note(&self, inputs: InputSizes, duration: Duration, succeeded: bool) {
        if duration >= QUICK {
            self.quick_up_to.replace(None);
        } else if succeeded && !self.is_known_quick(&inputs) {
            self.quick_up_to.replace(Some(inputs));
        }
    }

    fn is_known_quick(&self, inputs: &InputSizes) -> bool {
        self.quick_up_to
            .borrow()
            .as_ref()
            .is_some_and(|quick| inputs.fit_within(quick))
    }
}

/// Calls `advance` until it gives a result. It gives `None` to pause, as when its flag is set. Ruby then
/// handles the thread's interrupts, and only one that raises or kills ends the work.
pub fn in_stages<T: Send, E: Send>(
    ruby: &Ruby,
    quick_runs: Option<&QuickRuns>,
    inputs: InputSizes,
    mut advance: impl FnMut(&AtomicBool) -> Result<Option<T>, E> + Send,
) -> Result<Result<T, E>, Error> {
    let keeps_gvl = quick_runs.is_some_and(|runs| runs.is_known_quick(&inputs));
    let mut duration = Duration::ZERO;
    let mut timed = |stop: &AtomicBool| {
        let start = Instant::now();
        let outcome = advance(stop);
        duration += start.elapsed();
        outcome.transpose()
    };
    let result = loop {
        let outcome = match keeps_gvl {
            true => timed(&AtomicBool::new(false)),
            false => until_interrupted(ruby, &mut timed)?,
        };
        match outcome {
            Some(result) => break result,
            // Ruby 3.1 tells no thread of a signal that comes just as the last other one ends. Only a
            // sleep looks for it.
            None => ruby.thread_sleep(Duration::from_micros(1))?,
        }
    };
    if let Some(runs) = quick_runs {
        runs.note(inputs, duration, result.is_ok());
    }
    Ok(result)
}
