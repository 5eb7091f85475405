//! The signatures of a flat graph: as functions, and which ops they reach.

use magnus::{function, prelude::*, RModule, RString, Ruby, Value};
use tensorflow_core::imported::flat::{self, Ends};
use tensorflow_core::imported::reach;

use super::ops;
use super::runtime::context;
use crate::error::Result;
use crate::vm::gvl::without_gvl;
use crate::vm::strings;

pub fn init(native: RModule) -> Result<(), magnus::Error> {
    native.define_singleton_method("cut_graph", function!(cut_graph, 2))?;
    native.define_singleton_method("reached_ops", function!(reached_ops, 2))
}

/// The fields of a `Cut` in order, or nil for a graph that needs a session.
fn cut_graph(ruby: &Ruby, graph_def: RString, signatures: Vec<Ends>) -> Result<Option<Value>> {
    context(ruby)?;
    let (bytes, registry) = (strings::share(graph_def), ops::loaded_registry()?);
    let Some(cut) = without_gvl(ruby, || flat::cut(&bytes, &signatures, &registry))? else {
        return Ok(None);
    };
    let library = strings::new_binary(ruby, &cut.library)?;
    let readers = strings::new_binary(ruby, &cut.readers)?;
    let variables = cut.variables.into_iter();
    let variables = Vec::from_iter(variables.map(|own| (own.value, own.is_resource)));
    let fields = (library, cut.functions, variables, readers);
    Ok(Some(ruby.into_value(fields)))
}

fn reached_ops(
    ruby: &Ruby,
    graph_def: RString,
    fetches: Vec<String>,
) -> Result<Vec<(String, bool)>> {
    context(ruby)?;
    let (bytes, registry) = (strings::share(graph_def), ops::loaded_registry()?);
    let find = || reach::reached_ops(&bytes, &fetches, &registry);
    Ok(without_gvl(ruby, find)??)
}
