//! A .tflite file in memory, behind the front that `rewrite` makes for it.

use std::ops::Range;

use super::api::out_of_memory;
use super::flatbuffer::Table;
use super::outline::Outline;
use super::rewrite::{Front, Link, ALIGNMENT};
use super::schema::{buffer, model, operator, subgraph};
use crate::error::Result;

/// XNNPACK's kernels read a little past the end of a tensor.
const PADDING: usize = 128;

pub struct Image {
    block: Vec<u8>,
    range: Range<usize>,
    front: Front,
}

impl Image {
    /// Moves the file up within its own memory, which is much quicker than a copy to new memory.
    pub fn new(mut block: Vec<u8>, outline: &Outline) -> Result<Self> {
        let root = Table::root(&block)?;
        let front = Front::new(root, outline)?;
        let offsets = absolute_offsets(root)?;
        let (front_length, file_length) = (front.bytes.len(), block.len());

        let more = ALIGNMENT + front_length + PADDING;
        block.try_reserve_exact(more).map_err(|_| out_of_memory())?;
        block.resize(file_length + more, 0);
        let start = block.as_ptr().align_offset(ALIGNMENT);
        let file_start = start + front_length;
        block.copy_within(..file_length, file_start);
        block[start..file_start].copy_from_slice(&front.bytes);
        for (position, offset) in offsets {
            let moved = offset.saturating_add(front_length as u64).to_le_bytes();
            block[file_start + position..][..moved.len()].copy_from_slice(&moved);
        }

        let mut image = Self {
            block,
            range: start..file_start + file_length,
            front,
        };
        image.set_root(image.front.real_root);
        Ok(image)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.block[self.range.clone()]
    }

    /// Shows `read` the same memory as a model with nothing in it.
    pub fn with_empty_root<T>(&mut self, read: impl FnOnce(*const u8, usize) -> T) -> T {
        self.set_root(self.front.empty_root);
        let result = read(self.bytes().as_ptr(), self.range.len());
        self.set_root(self.front.real_root);
        result
    }

    /// While `compile` runs, delegates see only this signature's graph. The others have other
    /// shapes, or get theirs during a run.
    pub fn with_only_signature<T>(&mut self, index: usize, compile: impl FnOnce() -> T) -> T {
        self.set_root(self.front.signature_roots[index]);
        let result = compile();
        self.set_root(self.front.real_root);
        result
    }

    fn set_root(&mut self, link: Link) {
        self.block[self.range.start..][..link.len()].copy_from_slice(&link);
    }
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
    use crate::error::Code;
    use crate::lite::schema::operator_code;
    use crate::testing::{damage, failure, fixture, fixture_path, for_each_seed};

    fn rewrite(file: &[u8]) -> Result<(Outline, Image)> {
        let outline = Outline::read(Table::root(file)?)?;
        let image = Image::new(file.to_vec(), &outline)?;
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
