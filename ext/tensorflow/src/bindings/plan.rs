//! `Native::Plan`: the tensors that a session's run feeds and fetches, and the ops that it runs.

use std::ffi::CString;

use magnus::{function, prelude::*, RArray, RModule, RString, Ruby};
use tensorflow_core::tf::graph_cost::GraphCost;
use tensorflow_core::tf::session;

use crate::error::{invalid, Result};
use crate::vm::quick_runs::QuickRuns;
use crate::vm::strings;

#[magnus::wrap(class = "TensorFlow::Native::Plan", free_immediately)]
pub struct Plan {
    pub inner: session::Plan,
    /// `None` unless the time of a run is known to follow the shapes of its inputs.
    pub quick_runs: Option<QuickRuns>,
}

type Names = Vec<String>;

pub fn init(ruby: &Ruby, native: RModule) -> Result<(), magnus::Error> {
    let class = super::define_wrapper::<Plan>(ruby, native, "Plan")?;
    class.define_singleton_method("new", function!(Plan::new, 3))?;
    class.define_singleton_method("for_signatures", function!(Plan::for_signatures, 2))
}

impl Plan {
    fn new(feeds: Names, fetches: Names, targets: Names) -> Result<Self> {
        let inner = session::Plan {
            feeds: c_names(feeds)?,
            fetches: c_names(fetches)?,
            targets: c_names(targets)?,
        };
        Ok(Self {
            inner,
            quick_runs: None,
        })
    }

    /// One for each pair of feeds and fetches. What is wrong with a damaged graph is left to the
    /// session to say.
    fn for_signatures(
        ruby: &Ruby,
        graph_def: RString,
        signatures: Vec<(Names, Names)>,
    ) -> Result<RArray> {
        let cost = GraphCost::read(&strings::share(graph_def));
        let plans = ruby.ary_new();
        for (feeds, fetches) in signatures {
            let follows_shapes = cost
                .as_ref()
                .is_some_and(|cost| cost.follows_shapes(&feeds, &fetches));
            let mut plan = Self::new(feeds, fetches, Names::new())?;
            plan.quick_runs = follows_shapes.then(QuickRuns::default);
            plans.push(plan)?;
        }
        Ok(plans)
    }
}

fn c_names(names: Names) -> Result<Vec<CString>> {
    let c_name = |name| CString::new(name).map_err(|_| invalid!("a name holds a NUL byte"));
    names.into_iter().map(c_name).collect()
}
