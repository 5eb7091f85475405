//! Puts a new root in front of a .tflite file. In it, each signature's graph has no outputs, and
//! ends in an op that takes the real outputs as inputs. Everything else is shared with the file.

use std::ffi::CStr;

use super::flatbuffer::{root_link, Field, Prefix, Table};
use super::outline::{Outline, Signature};
use super::schema::{
    self, buffer, builtin, model, operator, operator_code, signature_def, subgraph, tensor_map,
};
use crate::error::{Code, Error, Result};

pub const COLLECT_OP: &CStr = c"TensorFlowRubyCollect";
const SCHEMA_VERSION: u32 = 3;
/// The most that any kernel asks of its weights.
const ALIGNMENT: usize = 64;
/// XNNPACK's kernels read a little past the end of a tensor.
const PADDING: usize = 128;
/// LiteRT shows no delegate a graph whose name starts so.
const UNDELEGATED: &str = "VALIDATION:";

/// The rewritten file, which has more roots: that of a model with nothing in it, and one for each
/// signature, in which delegates see only that signature's graph.
pub struct Image {
    block: Vec<u8>,
    range: std::ops::Range<usize>,
    real_root: [u8; 4],
    empty_root: [u8; 4],
    signature_roots: Vec<[u8; 4]>,
}

impl Image {
    pub fn new(file: &[u8], outline: &Outline) -> Result<Self> {
        let root = Table::root(file)?;
        let mut prefix = Prefix::default();
        let (real_root, signature_roots) = new_roots(&mut prefix, root, outline)?;
        let empty_root = empty_model(&mut prefix);
        let prefix = prefix.finish(schema::IDENTIFIER, ALIGNMENT);

        let length = prefix.len() + file.len();
        let mut block: Vec<u8> =
            bytemuck::try_zeroed_vec(ALIGNMENT + length + PADDING).map_err(|()| {
                Error::Status(
                    Code::ResourceExhausted,
                    "not enough memory for a Lite model".into(),
                )
            })?;
        prefer_huge_pages(&mut block);
        let start = block.as_ptr().align_offset(ALIGNMENT);
        let (front, back) = block[start..start + length].split_at_mut(prefix.len());
        front.copy_from_slice(&prefix);
        back.copy_from_slice(file);
        for (position, offset) in absolute_offsets(root)? {
            let moved = offset.saturating_add(prefix.len() as u64).to_le_bytes();
            back[position..][..moved.len()].copy_from_slice(&moved);
        }

        let link = |root| root_link(root, prefix.len());
        let [real_root, empty_root] = [real_root, empty_root].map(link);
        let mut image = Self {
            block,
            range: start..start + length,
            real_root,
            empty_root,
            signature_roots: signature_roots.into_iter().map(link).collect(),
        };
        image.set_root(real_root);
        Ok(image)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.block[self.range.clone()]
    }

    /// Shows `read` the same memory as a model with nothing in it.
    pub fn with_empty_root<T>(&mut self, read: impl FnOnce(*const u8, usize) -> T) -> T {
        self.set_root(self.empty_root);
        let result = read(self.bytes().as_ptr(), self.range.len());
        self.set_root(self.real_root);
        result
    }

    /// While `compile` runs, delegates see only this signature's graph. The others have other
    /// shapes, or get theirs during a run.
    pub fn with_only_signature<T>(&mut self, index: usize, compile: impl FnOnce() -> T) -> T {
        self.set_root(self.signature_roots[index]);
        let result = compile();
        self.set_root(self.real_root);
        result
    }

    fn set_root(&mut self, link: [u8; 4]) {
        self.block[self.range.start..][..link.len()].copy_from_slice(&link);
    }
}

/// Most of the time that it takes to fill new memory goes into faults on its small pages.
#[cfg(target_os = "linux")]
fn prefer_huge_pages(block: &mut [u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = block.as_ptr().align_offset(HUGE_PAGE).min(block.len());
    let length = (block.len() - start) / HUGE_PAGE * HUGE_PAGE;
    let pages = block[start..].as_mut_ptr();
    // SAFETY: the pages are ours, and the advice leaves their contents alone.
    unsafe { libc::madvise(pages.cast(), length, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_block: &mut [u8]) {}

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

/// A large model keeps its weights after the FlatBuffer, at offsets from the start of the file,
/// which a prefix moves. Gives where each such offset is stored, and its value.
fn absolute_offsets(root: Table) -> Result<Vec<(usize, u64)>> {
    let mut fields = Vec::from_iter(
        root.tables(model::BUFFERS)?
            .into_iter()
            .map(|table| (table, buffer::OFFSET)),
    );
    for graph in root.tables(model::SUBGRAPHS)? {
        let operators = graph.tables(subgraph::OPERATORS)?.into_iter();
        fields.extend(operators.map(|table| (table, operator::LARGE_CUSTOM_OPTIONS_OFFSET)));
    }
    let mut offsets = Vec::new();
    for (table, field) in fields {
        let offset = u64::from_le_bytes(table.scalar(field)?);
        // The schema counts 0 and 1 as unset.
        if let (Some(position), 2..) = (table.position(field)?, offset) {
            offsets.push((position, offset));
        }
    }
    Ok(offsets)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::testing::{damage, failure, fixture, fixture_path, for_each_seed};

    fn rewrite(file: &[u8]) -> Result<(Outline, Image)> {
        let outline = Outline::read(Table::root(file)?)?;
        let image = Image::new(file, &outline)?;
        Ok((outline, image))
    }

    fn models() -> Vec<Vec<u8>> {
        let entries = fs::read_dir(fixture_path("lite")).unwrap();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
        paths.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension == "tflite")
        });
        paths.sort();
        assert!(paths.len() > 30);
        paths.iter().map(|path| fs::read(path).unwrap()).collect()
    }

    fn indices(table: Table, field: usize) -> Vec<usize> {
        table
            .numbers(field, |bytes| u32::from_le_bytes(bytes) as usize)
            .unwrap()
    }

    #[test]
    fn each_signatures_graph_ends_in_an_op_that_takes_its_outputs() {
        for file in models() {
            let (outline, image) = rewrite(&file).unwrap();
            let root = Table::root(image.bytes()).unwrap();
            let codes = root.tables(model::OPERATOR_CODES).unwrap();
            for signature in &outline.signatures {
                let graph = root.tables(model::SUBGRAPHS).unwrap()[signature.subgraph];
                let operators = graph.tables(subgraph::OPERATORS).unwrap();
                let (last, own) = operators.split_last().unwrap();
                let code = codes[last.index(operator::OPCODE_INDEX).unwrap()];
                let outputs = Vec::from_iter(signature.outputs.iter().map(|slot| slot.tensor));
                assert_eq!(
                    own.len(),
                    outline.subgraphs[signature.subgraph].operator_count
                );
                assert_eq!(
                    code.text(operator_code::CUSTOM_CODE).unwrap(),
                    "TensorFlowRubyCollect"
                );
                assert_eq!(indices(*last, operator::INPUTS), outputs);
                assert!(indices(graph, subgraph::OUTPUTS).is_empty());
            }
        }
    }

    #[test]
    fn the_file_follows_the_prefix_unchanged_aligned_and_padded() {
        let file = fixture("models/pair.tflite");
        let (_, image) = rewrite(&file).unwrap();
        let copy = &image.bytes()[image.bytes().len() - file.len()..];
        assert_eq!(copy, file);
        assert_eq!(copy.as_ptr().addr() % ALIGNMENT, 0);
        assert!(image.block.len() - image.range.end >= PADDING);
    }

    #[test]
    fn weights_after_the_flatbuffer_are_still_found() {
        let file = fixture("lite/weights_after_the_flatbuffer.tflite");
        let (_, image) = rewrite(&file).unwrap();
        let weights = |bytes: &[u8]| {
            let offsets = absolute_offsets(Table::root(bytes).unwrap()).unwrap();
            Vec::from_iter(
                offsets
                    .iter()
                    .map(|&(_, offset)| bytes[offset as usize..].to_vec()),
            )
        };
        assert!(!weights(&file).is_empty());
        assert_eq!(weights(image.bytes()), weights(&file));
    }

    #[test]
    fn the_second_root_is_an_empty_model_and_is_shown_only_for_a_while() {
        let (_, mut image) = rewrite(&fixture("models/pair.tflite")).unwrap();
        let before = image.bytes().to_vec();
        let shown = image.with_empty_root(|bytes, length| {
            // SAFETY: the image lends that many bytes.
            unsafe { std::slice::from_raw_parts(bytes, length) }.to_vec()
        });
        let empty = Outline::read(Table::root(&shown).unwrap()).unwrap();
        assert_eq!(empty.subgraphs[0].operator_count, 0);
        assert_eq!(image.bytes(), before);
    }

    #[test]
    fn a_damaged_file_is_refused_or_names_only_tensors_that_it_has() {
        let models = models();
        for_each_seed(|random| {
            for whole in &models {
                let file = damage(random, whole);
                match rewrite(&file) {
                    Ok((outline, _)) => assert_slots_exist(&outline, &file),
                    refused => {
                        let (code, _) = failure(refused);
                        assert!([Code::DataLoss, Code::Unimplemented].contains(&code));
                    }
                }
            }
        });
    }

    /// The kernel that copies the outputs counts on this.
    fn assert_slots_exist(outline: &Outline, file: &[u8]) {
        let graphs = Table::root(file).unwrap().tables(model::SUBGRAPHS).unwrap();
        for signature in &outline.signatures {
            let tensors = graphs[signature.subgraph]
                .tables(subgraph::TENSORS)
                .unwrap();
            let mut slots = signature.inputs.iter().chain(&signature.outputs);
            assert!(slots.all(|slot| slot.tensor < tensors.len()));
        }
    }
}
