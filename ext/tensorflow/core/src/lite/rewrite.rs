//! Puts a new root in front of a .tflite file. In it, each signature's graph has no outputs, and
//! ends in an op that takes the real outputs as inputs. Everything else is shared with the file.

use std::ffi::CStr;

use super::flatbuffer::{root_link, Field, Prefix, Table};
use super::outline::{Outline, Signature};
use super::schema::{
    self, builtin, model, operator, operator_code, signature_def, subgraph, tensor_map,
};
use crate::error::Result;

pub const COLLECT_OP: &CStr = c"TensorFlowRubyCollect";
const SCHEMA_VERSION: u32 = 3;
/// The most that any kernel asks of its weights.
pub const ALIGNMENT: usize = 64;
/// LiteRT shows no delegate a graph whose name starts so.
const UNDELEGATED: &str = "VALIDATION:";

/// What goes in front of a file, and the links that make each of its roots the root.
pub struct Front {
    pub bytes: Vec<u8>,
    pub real_root: Link,
    /// That of a model with nothing in it.
    pub empty_root: Link,
    /// In each, delegates see only one signature's graph.
    pub signature_roots: Vec<Link>,
}

/// The first bytes of a FlatBuffer.
pub type Link = [u8; 4];

impl Front {
    pub fn new(root: Table, outline: &Outline) -> Result<Self> {
        let mut prefix = Prefix::default();
        let (real_root, signature_roots) = new_roots(&mut prefix, root, outline)?;
        let empty_root = empty_model(&mut prefix);
        let bytes = prefix.finish(schema::IDENTIFIER, ALIGNMENT);
        let link = |root| root_link(root, bytes.len());
        Ok(Self {
            real_root: link(real_root),
            empty_root: link(empty_root),
            signature_roots: signature_roots.into_iter().map(link).collect(),
            bytes,
        })
    }
}

/// A model with nothing in it.
pub fn empty_file() -> Vec<u8> {
    let mut prefix = Prefix::default();
    let root = empty_model(&mut prefix);
    let mut file = prefix.finish(schema::IDENTIFIER, ALIGNMENT);
    let link = root_link(root, file.len());
    file[..link.len()].copy_from_slice(&link);
    file
}

/// The real root, and that of each signature.
fn new_roots(prefix: &mut Prefix, root: Table, outline: &Outline) -> Result<(Field, Vec<Field>)> {
    let mut codes = links(root.tables(model::OPERATOR_CODES)?);
    let collect_index = codes.len();
    codes.push(collect_code(prefix));

    let undelegated_name = prefix.text(UNDELEGATED);
    let mut graphs = Vec::new();
    let mut undelegated = Vec::new();
    for (index, graph) in root.tables(model::SUBGRAPHS)?.into_iter().enumerate() {
        let users = Vec::from_iter(
            outline
                .signatures
                .iter()
                .filter(|signature| signature.subgraph == index),
        );
        let mut fields = vec![
            (subgraph::TENSORS, graph.share(subgraph::TENSORS)?),
            (subgraph::INPUTS, graph.share(subgraph::INPUTS)?),
        ];
        if users.is_empty() {
            for field in [subgraph::OUTPUTS, subgraph::OPERATORS] {
                fields.push((field, graph.share(field)?));
            }
            graphs.push(Field::Link(graph.place()));
        } else {
            fields.extend(collecting_fields(prefix, graph, &users, collect_index)?);
            let name = (subgraph::NAME, graph.share(subgraph::NAME)?);
            graphs.push(prefix.table(&[&fields[..], &[name]].concat()));
        }
        fields.push((subgraph::NAME, undelegated_name));
        undelegated.push(prefix.table(&fields));
    }
    let signatures = outline.signatures.iter().enumerate();
    let signatures = Vec::from_iter(
        signatures.map(|(index, signature)| numbered_signature(prefix, index, signature)),
    );

    let mut fields = vec![
        (
            model::VERSION,
            Field::Number(root.index(model::VERSION)? as u32),
        ),
        (model::OPERATOR_CODES, prefix.vector(&codes)),
        (model::SIGNATURE_DEFS, prefix.vector(&signatures)),
    ];
    for field in [
        model::BUFFERS,
        model::METADATA,
        model::EXTERNAL_BUFFER_GROUPS,
        model::EXTERNAL_BUFFERS,
    ] {
        fields.push((field, root.share(field)?));
    }
    let mut root_with = |graphs: &[Field]| {
        let graphs = (model::SUBGRAPHS, prefix.vector(graphs));
        prefix.table(&[&fields[..], &[graphs]].concat())
    };
    let real_root = root_with(&graphs);
    let signature_roots = outline.signatures.iter().map(|signature| {
        let mut own = undelegated.clone();
        own[signature.subgraph] = graphs[signature.subgraph];
        root_with(&own)
    });
    Ok((real_root, signature_roots.collect()))
}

fn links(tables: Vec<Table>) -> Vec<Field> {
    tables
        .into_iter()
        .map(|table| Field::Link(table.place()))
        .collect()
}

fn collect_code(prefix: &mut Prefix) -> Field {
    let name = prefix.text(&COLLECT_OP.to_string_lossy());
    let custom = Field::Number(builtin::CUSTOM as u32);
    prefix.table(&[
        (operator_code::DEPRECATED_BUILTIN_CODE, custom),
        (operator_code::CUSTOM_CODE, name),
        (operator_code::BUILTIN_CODE, custom),
    ])
}

/// A graph's outputs and operators, where its last op collects.
fn collecting_fields(
    prefix: &mut Prefix,
    graph: Table,
    users: &[&Signature],
    code_index: usize,
) -> Result<[(usize, Field); 2]> {
    let outputs = users.iter().flat_map(|signature| &signature.outputs);
    let outputs = prefix.vector(&Vec::from_iter(
        outputs.map(|slot| Field::Number(slot.tensor as u32)),
    ));
    let nothing = prefix.vector(&[]);
    let mut operators = links(graph.tables(subgraph::OPERATORS)?);
    operators.push(prefix.table(&[
        (operator::OPCODE_INDEX, Field::Number(code_index as u32)),
        (operator::INPUTS, outputs),
        (operator::OUTPUTS, nothing),
    ]));
    let operators = prefix.vector(&operators);
    Ok([
        (subgraph::OUTPUTS, nothing),
        (subgraph::OPERATORS, operators),
    ])
}

/// LiteRT finds signatures and inputs by name, so each gets one that is sure to be its own.
fn numbered_signature(prefix: &mut Prefix, index: usize, signature: &Signature) -> Field {
    let mut inputs = Vec::new();
    for (position, slot) in signature.inputs.iter().enumerate() {
        let name = prefix.text(&position.to_string());
        let tensor = Field::Number(slot.tensor as u32);
        inputs.push(prefix.table(&[(tensor_map::NAME, name), (tensor_map::TENSOR_INDEX, tensor)]));
    }
    let fields = [
        (signature_def::INPUTS, prefix.vector(&inputs)),
        (signature_def::OUTPUTS, prefix.vector(&[])),
        (
            signature_def::SIGNATURE_KEY,
            prefix.text(&index.to_string()),
        ),
        (
            signature_def::SUBGRAPH_INDEX,
            Field::Number(signature.subgraph as u32),
        ),
    ];
    prefix.table(&fields)
}

fn empty_model(prefix: &mut Prefix) -> Field {
    let nothing = prefix.vector(&[]);
    let sides = [
        subgraph::TENSORS,
        subgraph::INPUTS,
        subgraph::OUTPUTS,
        subgraph::OPERATORS,
    ];
    let graph = prefix.table(&sides.map(|field| (field, nothing)));
    let graphs = prefix.vector(&[graph]);
    prefix.table(&[
        (model::VERSION, Field::Number(SCHEMA_VERSION)),
        (model::OPERATOR_CODES, nothing),
        (model::SUBGRAPHS, graphs),
        (model::BUFFERS, nothing),
    ])
}
