//! Records an eager op on gradient tapes, as `Scope#perform` would at several times the cost.

use magnus::value::LazyId;
use magnus::{prelude::*, RArray, Ruby, Value};

use super::call::BoundCall;
use super::dependents::Dependents;
use crate::error::{invalid, Result};
use crate::vm::arrays::{item, items};
use crate::vm::trap;
use crate::vm::values::{instance_variable, wrapped, Wrapped};

static LOGS: LazyId = LazyId::new("@logs");
static OPERATION_FOR: LazyId = LazyId::new("operation_for");

/// A scope that does nothing but record.
pub struct Tapes {
    scope: Value,
    /// For each tape, the tensors that it tracks and the Array of its operations.
    logs: RArray,
}

impl Tapes {
    /// `None` if the scope has more to do, or if a `trap` handler may have cut in.
    #[inline]
    pub fn of(ruby: &Ruby, scope: Value) -> Result<Option<Self>> {
        let logs = instance_variable(scope, LazyId::get_inner_with(&LOGS, ruby));
        match RArray::from_value(logs) {
            Some(logs) if !trap::is_running(ruby)? => Ok(Some(Self { scope, logs })),
            _ => Ok(None),
        }
    }

    /// `call` is the `Native::Call` that gave the outputs.
    pub fn record(&self, ruby: &Ruby, call: Value, outputs: RArray) -> Result<()> {
        let inputs = BoundCall::inputs(ruby, Wrapped::try_convert(call)?);
        let mut operation = None;
        for log in items(self.logs) {
            let (tracked, operations) = parts(log).ok_or_else(|| invalid!("expected a log"))?;
            let follows = |tracked: &Dependents| tracked.follow(inputs, outputs);
            if wrapped(&tracked).is_some_and(follows) {
                let own: Value = match operation {
                    Some(made) => made,
                    None => self.scope.funcall(*OPERATION_FOR, (call, outputs))?,
                };
                operations.push(*operation.insert(own))?;
            }
        }
        Ok(())
    }
}

fn parts(log: Value) -> Option<(Value, RArray)> {
    let log = RArray::from_value(log)?;
    Some((item(log, 0)?, RArray::from_value(item(log, 1)?)?))
}
