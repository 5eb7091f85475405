//! In the place of this module on CPUs other than x86-64, where LiteRT keeps every op.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::tflite::Context;
use crate::error::{Error, Result};

pub type Packed = ();

pub enum Products {}

impl Products {
    pub fn new(_: &Arc<Packed>, _threads: usize) -> Option<Self> {
        None
    }

    pub fn note_run(&mut self, _started: Instant) {}

    pub fn take_failure(&mut self) -> Option<Error> {
        None
    }

    pub fn time_between(&self) -> Option<Duration> {
        None
    }

    /// # Safety
    /// It cannot be called.
    pub unsafe fn take_nodes(&mut self, _: *mut Context) -> Result<()> {
        match *self {}
    }
}
