//! Records an eager op on gradient tapes, as `Scope#perform` would at several times the cost.

use magnus::value::LazyId;
use magnus::{prelude::*, RArray, Ruby, Value};

use super::call::BoundCall;
use super::dependents::Dependents;
use crate::error::{invalid, Result};
use crate::vm::arrays::{item, items};
use crate::vm::trap;
use crate::vm::values::{instance_variable, wrapped};

static LEDGERS: LazyId = LazyId::new("@ledgers");
static OPERATION_FOR: LazyId = LazyId::new("operation_for");

/// A scope that does nothing but record.
pub struct Tapes {
    scope: Value,
    /// For each tape, the tensors that it tracks and the Array of its operations.
    ledgers: RArray,
}

impl Tapes {
    /// `None` if the scope has more to do, or if a `trap` handler may have cut in.
    #[inline]
    pub fn of(ruby: &Ruby, scope: Value) -> Result<Option<Self>> {
        let ledgers = instance_variable(scope, LazyId::get_inner_with(&LEDGERS, ruby));
        match RArray::from_value(ledgers) {
            Some(ledgers) if !trap::is_running(ruby)? => Ok(Some(Self { scope, ledgers })),
            _ => Ok(None),
        }
    }

    /// `call` is the `Native::Call` that gave the outputs.
    pub fn record(&self, ruby: &Ruby, call: Value, outputs: RArray) -> Result<()> {
        let bound = wrapped::<BoundCall>(&call).ok_or_else(|| invalid!("expected a call"))?;
        let inputs = bound.inputs(ruby);
        let mut operation = None;
        for ledger in items(self.ledgers) {
            let (tracked, operations) =
                parts(ledger).ok_or_else(|| invalid!("expected a ledger"))?;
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

fn parts(ledger: Value) -> Option<(Value, RArray)> {
    let ledger = RArray::from_value(ledger)?;
    Some((item(ledger, 0)?, RArray::from_value(item(ledger, 1)?)?))
}
