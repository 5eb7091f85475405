//! Finds the ops of a converted model that trust a value which comes from its inputs.
//!
//! Where TensorFlow raises or wraps, LiteRT's slices and mirrored pads read outside their tensor,
//! and its division of the least integer by -1 ends the process. Its floored division of floats
//! also rounds otherwise. Values that come only from constants and shapes are no danger: a
//! comparison with TensorFlow on one input of the same shapes shows what they do.

use std::collections::{BTreeSet, HashSet};

use super::flatbuffer::{damaged, Table};
use super::outline::builtin_code;
use super::schema::{builtin, if_options, model, operator, subgraph, tensor, while_options};
use crate::error::Result;

const FLOAT_IN_FILE: [u8; 1] = [0];
const MAX_DEPTH: usize = 100;

/// For each of some tensors, whether its values follow those of the model's inputs.
type Follows = Vec<bool>;

struct Search<'a> {
    graphs: Vec<Table<'a>>,
    codes: Vec<Table<'a>>,
    found: BTreeSet<&'static str>,
    depth: usize,
}

/// Takes a file with one signature.
pub fn unchecked_ops(file: &[u8]) -> Result<Vec<&'static str>> {
    let root = Table::root(file)?;
    let mut search = Search {
        graphs: root.tables(model::SUBGRAPHS)?,
        codes: root.tables(model::OPERATOR_CODES)?,
        found: BTreeSet::new(),
        depth: 0,
    };
    let inputs = indices(
        *search.graphs.first().ok_or_else(damaged)?,
        subgraph::INPUTS,
    )?;
    search.graph(0, &vec![true; inputs.len()])?;
    Ok(Vec::from_iter(search.found))
}

fn indices(table: Table, field: usize) -> Result<Vec<i32>> {
    table.numbers(field, i32::from_le_bytes)
}

fn either(a: &[bool], b: &[bool]) -> Follows {
    a.iter().zip(b).map(|(a, b)| a | b).collect()
}

fn chosen<'a>(tensors: Vec<i32>, follows: &'a [bool]) -> impl Iterator<Item = i32> + 'a {
    let pairs = tensors.into_iter().zip(follows);
    pairs.filter_map(|(tensor, &follows)| follows.then_some(tensor))
}

impl Search<'_> {
    /// Goes from a graph's inputs to its outputs.
    fn graph(&mut self, index: usize, inputs: &[bool]) -> Result<Follows> {
        let graph = *self.graphs.get(index).ok_or_else(damaged)?;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(damaged());
        }
        let mut following =
            HashSet::<_>::from_iter(chosen(indices(graph, subgraph::INPUTS)?, inputs));
        let look_up = |following: &HashSet<i32>, tensors: Vec<i32>| {
            Follows::from_iter(tensors.iter().map(|tensor| following.contains(tensor)))
        };
        let tensors = graph.tables(subgraph::TENSORS)?;
        for op in graph.tables(subgraph::OPERATORS)? {
            let inputs = look_up(&following, indices(op, operator::INPUTS)?);
            let outputs = self.op(op, &tensors, &inputs)?;
            following.extend(chosen(indices(op, operator::OUTPUTS)?, &outputs));
        }
        self.depth -= 1;
        Ok(look_up(&following, indices(graph, subgraph::OUTPUTS)?))
    }

    fn op(&mut self, op: Table, tensors: &[Table], inputs: &[bool]) -> Result<Follows> {
        let code = self.codes.get(op.index(operator::OPCODE_INDEX)?);
        let kind = builtin_code(*code.ok_or_else(damaged)?)?;
        let outputs = indices(op, operator::OUTPUTS)?;
        let any = inputs.contains(&true);
        let any_but_the_first = inputs.iter().skip(1).any(|&follows| follows);
        let result = outputs.first().and_then(|&at| tensors.get(at as usize));
        let is_float =
            result.map(|own| own.scalar(tensor::TYPE)).transpose()? == Some(FLOAT_IN_FILE);
        let danger = match kind {
            builtin::WHILE => return self.repeat(op, inputs),
            builtin::IF => return self.branch(op, inputs),
            builtin::SHAPE | builtin::RANK => return Ok(vec![false]),
            builtin::STRIDED_SLICE if any_but_the_first => Some("a slice"),
            builtin::MIRROR_PAD if any_but_the_first => Some("a mirrored pad"),
            builtin::FLOOR_DIV | builtin::FLOOR_MOD if any && is_float => {
                Some("a floored division")
            }
            builtin::DIV | builtin::FLOOR_DIV | builtin::FLOOR_MOD
                if any_but_the_first && !is_float =>
            {
                Some("a division of integers")
            }
            _ => None,
        };
        self.found.extend(danger);
        Ok(vec![any; outputs.len()])
    }

    fn repeat(&mut self, op: Table, inputs: &[bool]) -> Result<Follows> {
        let options = op.table(operator::BUILTIN_OPTIONS)?.ok_or_else(damaged)?;
        let mut carried = inputs.to_vec();
        loop {
            let condition =
                self.graph(options.index(while_options::COND_SUBGRAPH_INDEX)?, &carried)?;
            let body = self.graph(options.index(while_options::BODY_SUBGRAPH_INDEX)?, &carried)?;
            let next = either(&carried, &body);
            // The values decide the number of rounds, and through that all that is carried.
            let next = either(&next, &vec![condition.contains(&true); next.len()]);
            if next == carried {
                return Ok(carried);
            }
            carried = next;
        }
    }

    fn branch(&mut self, op: Table, inputs: &[bool]) -> Result<Follows> {
        let options = op.table(operator::BUILTIN_OPTIONS)?.ok_or_else(damaged)?;
        let (&condition, arguments) = inputs.split_first().ok_or_else(damaged)?;
        let taken = self.graph(options.index(if_options::THEN_SUBGRAPH_INDEX)?, arguments)?;
        let other = self.graph(options.index(if_options::ELSE_SUBGRAPH_INDEX)?, arguments)?;
        Ok(either(
            &either(&taken, &other),
            &vec![condition; taken.len()],
        ))
    }
}
