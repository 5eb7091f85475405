//! Which calls of an op Ruby must check before they run. The checks are in dispatch/guards/.

use magnus::{prelude::*, RArray, Ruby, Symbol};

use super::tensor::Tensor;
use super::types;
use crate::error::Result;
use crate::hooks;
use crate::vm::arrays::items;
use crate::vm::rooted::Rooted;

#[derive(Clone, Copy)]
pub enum Guard {
    Never,
    Always,
    /// Those whose first input has one of these dtypes, each of which is a bit.
    ByDtype(u64),
}

impl Guard {
    pub fn of(ruby: &Ruby, op: Symbol) -> Result<Self> {
        let coverage = hooks::get(ruby)?.guarded_calls(ruby, op)?;
        let Some(dtypes) = RArray::from_value(coverage) else {
            return Ok(if coverage.to_bool() {
                Self::Always
            } else {
                Self::Never
            });
        };
        let mut bits = 0;
        for dtype in items(dtypes) {
            bits |= 1 << types::dtype(dtype)?.0;
        }
        Ok(Self::ByDtype(bits))
    }

    #[inline]
    pub fn covers(self, inputs: &Rooted) -> bool {
        match self {
            Self::Never => false,
            Self::Always => true,
            Self::ByDtype(bits) => inputs
                .wrapped::<Tensor>(0)
                .is_some_and(|first| bits.unbounded_shr(first.dtype().0 as u32) & 1 == 1),
        }
    }
}
