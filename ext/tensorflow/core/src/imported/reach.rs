//! Which ops a run of a graph would reach.

use std::collections::{BTreeSet, HashMap};

use super::library::{damaged, decode, Library};
use crate::error::Result;
use crate::proto::graph::{node_name, GraphDef, NodeDef};
use crate::proto::ops::FunctionAttr;
use crate::proto::Bytes;
use crate::tf::registry::Registry;

/// Those that the fetched tensors depend on, also within functions, and whether each has state or
/// effects. An unknown op counts as having them.
pub fn reached_ops(
    graph_def: &Bytes,
    fetches: &[String],
    registry: &Registry,
) -> Result<Vec<(String, bool)>> {
    let graph: GraphDef = decode(graph_def)?;
    let library = Library::read(graph_def)?;
    let mut types = BTreeSet::new();
    let mut functions = Vec::new();
    for node in needed_nodes(&graph.node, fetches)? {
        if library.contains(&node.op) {
            functions.push(node.op.clone());
        } else {
            types.insert(node.op.as_str());
        }
        for attr in node.attr.values() {
            functions.extend(decode::<FunctionAttr>(attr)?.names());
        }
    }
    types.extend(library.op_types(functions)?);
    let is_pure = |op: &str| {
        let signature = registry.signature(op);
        signature.is_ok_and(|own| !own.stateful && !own.uses_refs)
    };
    Ok(types.iter().map(|&op| (op.into(), !is_pure(op))).collect())
}

fn needed_nodes<'a>(nodes: &'a [NodeDef], fetches: &'a [String]) -> Result<Vec<&'a NodeDef>> {
    let by_name: HashMap<_, _> = nodes.iter().map(|node| (&node.name[..], node)).collect();
    let mut waiting = Vec::from_iter(fetches);
    let mut needed = HashMap::new();
    while let Some(input) = waiting.pop() {
        let name = node_name(input);
        let missing = || damaged(format!("there is no node {name}"));
        let node = *by_name.get(name).ok_or_else(missing)?;
        if needed.insert(name, node).is_none() {
            waiting.extend(&node.input);
        }
    }
    Ok(needed.into_values().collect())
}
