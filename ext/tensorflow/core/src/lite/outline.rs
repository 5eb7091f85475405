//! What a .tflite file declares: its signatures, and whether it loops or keeps state.

use std::collections::{BTreeSet, HashSet};

use super::flatbuffer::{damaged, Table};
use super::schema::{
    self, builtin, call_once_options, model, operator, operator_code, quantization_parameters,
};
use super::schema::{signature_def, subgraph, tensor, tensor_map, Element};
use crate::error::{Code, Error, Result};

const DEFAULT_SIGNATURE: &str = "serving_default";
/// Their time can follow the inputs' values, even where all sizes are fixed.
const OPEN_ENDED_OPS: [i32; 7] = [
    builtin::CUSTOM,
    builtin::IF,
    builtin::WHILE,
    builtin::NON_MAX_SUPPRESSION_V4,
    builtin::NON_MAX_SUPPRESSION_V5,
    builtin::STABLEHLO_WHILE,
    builtin::STABLEHLO_CASE,
];
/// Their fast kernels take the shapes of their inputs on trust.
const TRUSTING_OPS: [i32; 5] = [
    builtin::AVERAGE_POOL_2D,
    builtin::BATCH_MATMUL,
    builtin::CONV_2D,
    builtin::DEPTHWISE_CONV_2D,
    builtin::MAX_POOL_2D,
];
const RANDOM_OPS: [i32; 3] = [
    builtin::MULTINOMIAL,
    builtin::RANDOM_STANDARD_NORMAL,
    builtin::RANDOM_UNIFORM,
];
const WRITING_OPS: [i32; 2] = [builtin::ASSIGN_VARIABLE, builtin::HASHTABLE_IMPORT];

pub struct Outline {
    pub signatures: Vec<Signature>,
    pub custom_ops: BTreeSet<String>,
    pub has_open_ended_ops: bool,
    pub has_loops: bool,
    pub has_random_ops: bool,
    /// Whether a run can change a resource variable or a table. Only a new interpreter undoes that.
    pub writes_resources: bool,
    pub(super) subgraphs: Vec<Subgraph>,
}

pub(super) struct Subgraph {
    pub operator_count: usize,
    /// The tensors in which ops such as a fused LSTM keep their state.
    pub state_tensors: Vec<usize>,
    /// The tensors that its `TRUSTING_OPS` give.
    pub trusting_outputs: Vec<usize>,
}

pub struct Signature {
    pub key: String,
    pub inputs: Vec<Slot>,
    pub outputs: Vec<Slot>,
    pub(super) subgraph: usize,
}

/// An input or an output.
pub struct Slot {
    /// Its name in the signature.
    pub key: String,
    pub name: String,
    pub element: &'static Element,
    pub shape: Vec<i32>,
    /// With -1 for each open dimension. `None` where the file leaves the whole shape to the op.
    pub shape_signature: Option<Vec<i32>>,
    /// The scale and the zero point, or zeros unless there is exactly one of each.
    pub quantization: (f32, i64),
    pub(super) tensor: usize,
}

impl Outline {
    pub(super) fn read(root: Table) -> Result<Self> {
        let graphs = root.tables(model::SUBGRAPHS)?;
        let codes = root.tables(model::OPERATOR_CODES)?;
        let mut custom_ops = BTreeSet::new();
        let mut has_open_ended_ops = false;
        let mut has_loops = false;
        let mut has_random_ops = false;
        // Both hold subgraphs' indices.
        let mut writers = HashSet::new();
        let mut initializers = HashSet::new();
        for (index, graph) in graphs.iter().enumerate() {
            for op in graph.tables(subgraph::OPERATORS)? {
                let code = *codes
                    .get(op.index(operator::OPCODE_INDEX)?)
                    .ok_or_else(damaged)?;
                let kind = builtin_code(code)?;
                has_open_ended_ops |= OPEN_ENDED_OPS.contains(&kind);
                has_loops |= kind == builtin::WHILE;
                has_random_ops |= RANDOM_OPS.contains(&kind);
                if kind == builtin::CUSTOM {
                    custom_ops.insert(code.text(operator_code::CUSTOM_CODE)?);
                } else if kind == builtin::CALL_ONCE {
                    let options = op.table(operator::BUILTIN_OPTIONS)?.ok_or_else(damaged)?;
                    initializers.insert(options.index(call_once_options::INIT_SUBGRAPH_INDEX)?);
                } else if WRITING_OPS.contains(&kind) {
                    writers.insert(index);
                }
            }
        }
        Ok(Self {
            signatures: signatures(root, &graphs)?,
            custom_ops,
            has_open_ended_ops,
            has_loops,
            has_random_ops,
            writes_resources: !writers.is_subset(&initializers),
            subgraphs: graphs
                .into_iter()
                .map(|graph| Subgraph::read(graph, &codes))
                .collect::<Result<_>>()?,
        })
    }

    pub fn keeps_state(&self) -> bool {
        self.writes_resources
            || self
                .subgraphs
                .iter()
                .any(|graph| !graph.state_tensors.is_empty())
    }
}

/// The file's ops that are not built into LiteRT, also where `Outline::read` would refuse it.
pub fn custom_ops(file: &[u8]) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for code in Table::root(file)?.tables(model::OPERATOR_CODES)? {
        if builtin_code(code)? == builtin::CUSTOM {
            names.insert(code.text(operator_code::CUSTOM_CODE)?);
        }
    }
    Ok(names)
}

/// Old files have only the narrow field, and new ones cap it at 127.
pub(super) fn builtin_code(code: Table) -> Result<i32> {
    let narrow = i8::from_le_bytes(code.scalar(operator_code::DEPRECATED_BUILTIN_CODE)?);
    Ok(i32::from_le_bytes(code.scalar(operator_code::BUILTIN_CODE)?).max(narrow.into()))
}

impl Subgraph {
    fn read(graph: Table, codes: &[Table]) -> Result<Self> {
        let tensors = graph.tables(subgraph::TENSORS)?;
        let operators = graph.tables(subgraph::OPERATORS)?;
        let mut lists = vec![(graph, subgraph::INPUTS), (graph, subgraph::OUTPUTS)];
        lists.extend(
            operators
                .iter()
                .flat_map(|&op| [(op, operator::INPUTS), (op, operator::OUTPUTS)]),
        );
        for (table, field) in lists {
            // -1 stands for an optional input that is left out.
            let is_tensor = |index: i32| (-1..tensors.len() as i64).contains(&index.into());
            let indices = table.numbers(field, i32::from_le_bytes)?;
            if !indices.into_iter().all(is_tensor) {
                return Err(damaged());
            }
        }
        let mut state_tensors = Vec::new();
        for (index, declared) in tensors.into_iter().enumerate() {
            if declared.flag(tensor::IS_VARIABLE)? {
                state_tensors.push(index);
            }
        }
        let mut trusting_outputs = Vec::new();
        for op in &operators {
            let code = codes.get(op.index(operator::OPCODE_INDEX)?);
            if TRUSTING_OPS.contains(&builtin_code(*code.ok_or_else(damaged)?)?) {
                let outputs = op.numbers(operator::OUTPUTS, i32::from_le_bytes)?;
                trusting_outputs.extend(outputs.into_iter().flat_map(usize::try_from));
            }
        }
        Ok(Self {
            trusting_outputs,
            operator_count: operators.len(),
            state_tensors,
        })
    }
}

/// A file that declares none has one for its first graph.
fn signatures(root: Table, graphs: &[Table]) -> Result<Vec<Signature>> {
    let declared = root.tables(model::SIGNATURE_DEFS)?;
    if declared.is_empty() {
        return Ok(vec![Signature::read(
            DEFAULT_SIGNATURE.into(),
            graphs,
            0,
            [vec![], vec![]],
        )?]);
    }
    let read = |definition: Table| {
        let names = [
            definition.tables(signature_def::INPUTS)?,
            definition.tables(signature_def::OUTPUTS)?,
        ];
        let graph = definition.index(signature_def::SUBGRAPH_INDEX)?;
        Signature::read(
            definition.text(signature_def::SIGNATURE_KEY)?,
            graphs,
            graph,
            names,
        )
    };
    declared.into_iter().map(read).collect()
}

impl Signature {
    fn read(
        key: String,
        graphs: &[Table],
        index: usize,
        [inputs, outputs]: [Vec<Table>; 2],
    ) -> Result<Self> {
        let graph = *graphs.get(index).ok_or_else(damaged)?;
        let inputs = slots(graph, subgraph::INPUTS, &inputs)?;
        let outputs = slots(graph, subgraph::OUTPUTS, &outputs)?;
        Ok(Self {
            key,
            inputs,
            outputs,
            subgraph: index,
        })
    }
}

/// The graph's inputs or outputs in its own order, under the signature's names. One tensor may have
/// several names.
fn slots(graph: Table, side: usize, names: &[Table]) -> Result<Vec<Slot>> {
    let read_name = |entry: &Table| {
        Ok((
            entry.index(tensor_map::TENSOR_INDEX)?,
            entry.text(tensor_map::NAME)?,
        ))
    };
    let mut unused_names = names.iter().map(read_name).collect::<Result<Vec<_>>>()?;
    let mut named = Vec::new();
    for index in graph.numbers(side, |bytes| u32::from_le_bytes(bytes) as usize)? {
        match unused_names.iter().position(|(own, _)| *own == index) {
            Some(position) => named.push(unused_names.remove(position)),
            None => named.push((index, String::new())),
        }
    }
    named.append(&mut unused_names);

    let tensors = graph.tables(subgraph::TENSORS)?;
    let mut keys = HashSet::new();
    let mut slots = Vec::new();
    for (index, key) in named {
        let mut slot = Slot::read(key, index, *tensors.get(index).ok_or_else(damaged)?)?;
        // Tensors' own names need not differ, and results go into a Hash.
        while !keys.insert(slot.key.clone()) {
            slot.key = format!("{}_{}", slot.key, slots.len());
        }
        slots.push(slot);
    }
    Ok(slots)
}

impl Slot {
    fn read(key: String, index: usize, declared: Table) -> Result<Self> {
        let name = declared.text(tensor::NAME)?;
        let [kind] = declared.scalar(tensor::TYPE)?;
        let Some(element) = schema::ELEMENTS
            .iter()
            .find(|element| element.in_file == kind)
        else {
            let kind = if kind == schema::STRING_IN_FILE {
                "a string"
            } else {
                "a packed or opaque"
            };
            return Err(Error::Status(
                Code::Unimplemented,
                format!("LiteRT cannot pass {name:?}, {kind} tensor"),
            ));
        };
        let shape = declared.numbers(tensor::SHAPE, i32::from_le_bytes)?;
        let open_shape = declared.numbers(tensor::SHAPE_SIGNATURE, i32::from_le_bytes)?;
        let shape_signature = if !open_shape.is_empty() {
            Some(open_shape)
        } else if !shape.is_empty() || declared.flag(tensor::HAS_RANK)? {
            Some(shape.clone())
        } else {
            None
        };
        let key = if key.is_empty() { name.clone() } else { key };
        Ok(Self {
            key,
            name,
            element,
            shape,
            shape_signature,
            quantization: quantization(declared)?,
            tensor: index,
        })
    }
}

fn quantization(declared: Table) -> Result<(f32, i64)> {
    let Some(parameters) = declared.table(tensor::QUANTIZATION)? else {
        return Ok((0.0, 0));
    };
    let scales = parameters.numbers(quantization_parameters::SCALE, f32::from_le_bytes)?;
    let zero_points =
        parameters.numbers(quantization_parameters::ZERO_POINT, i64::from_le_bytes)?;
    Ok(match (&scales[..], &zero_points[..]) {
        (&[scale], &[zero_point]) => (scale, zero_point),
        _ => (0.0, 0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lite::flatbuffer::{root_link, Field, Prefix};
    use crate::testing::{assert_fails, fixture};

    fn read(file: &[u8]) -> Result<Outline> {
        Outline::read(Table::root(file)?)
    }

    fn outline(name: &str) -> Outline {
        read(&fixture(&format!("{name}.tflite"))).unwrap()
    }

    /// A model with no signature and one tensor, "x", whose graph has these outputs.
    fn model_with(kind: u8, outputs: &[u32]) -> Vec<u8> {
        let mut prefix = Prefix::default();
        let name = prefix.text("x");
        let x = prefix.table(&[
            (tensor::NAME, name),
            (tensor::TYPE, Field::Number(kind.into())),
        ]);
        let tensors = prefix.vector(&[x]);
        let outputs = prefix.vector(&Vec::from_iter(outputs.iter().copied().map(Field::Number)));
        let graph = prefix.table(&[(subgraph::TENSORS, tensors), (subgraph::OUTPUTS, outputs)]);
        let graphs = prefix.vector(&[graph]);
        let root = prefix.table(&[(model::SUBGRAPHS, graphs)]);
        let mut file = prefix.finish(schema::IDENTIFIER, 4);
        let link = root_link(root, file.len());
        file[..4].copy_from_slice(&link);
        file
    }

    #[test]
    fn a_signature_names_and_describes_its_slots() {
        let outline = outline("models/pair");
        let [signature] = &outline.signatures[..] else {
            panic!("expected one signature")
        };
        let [a, z] = &signature.inputs[..] else {
            panic!("expected two inputs")
        };
        assert_eq!(
            [&signature.key, &a.key, &z.key],
            ["serving_default", "a", "z"]
        );
        assert_eq!(z.name, "serving_default_z:0");
        assert_eq!(z.element.dtype, "float");
        assert_eq!(z.shape, [1, 4]);
        assert_eq!(z.shape_signature, Some(vec![-1, 4]));
        assert_eq!(z.quantization, (0.0, 0));
    }

    #[test]
    fn a_quantised_slot_has_its_scale() {
        let (scale, _) = outline("models/int8").signatures[0].inputs[0].quantization;
        assert!((scale - 2.0 / 255.0).abs() < 1e-4, "{scale}");
    }

    #[test]
    fn loops_state_and_custom_ops_are_found() {
        let traits = |name| {
            let outline = outline(name);
            [
                outline.has_open_ended_ops,
                outline.keeps_state(),
                outline.writes_resources,
            ]
        };
        assert_eq!(traits("models/pair"), [false, false, false]);
        assert_eq!(traits("lite/while"), [true, false, false]);
        assert_eq!(traits("lite/fused_lstm"), [false, true, false]);
        assert_eq!(traits("lite/counter"), [false, true, true]);
        let custom_ops = Vec::from_iter(outline("lite/detector").custom_ops);
        assert_eq!(custom_ops, ["TFLite_Detection_PostProcess"]);
    }

    #[test]
    fn a_file_with_no_signature_gets_one_with_distinct_keys() {
        let outline = read(&model_with(0, &[0, 0, 0])).unwrap();
        let signature = &outline.signatures[0];
        let keys = Vec::from_iter(signature.outputs.iter().map(|slot| &slot.key));
        assert_eq!(signature.key, "serving_default");
        assert_eq!(keys, ["x", "x_1", "x_2"]);
        assert_eq!(signature.outputs[0].shape_signature, None);
    }

    #[test]
    fn a_missing_tensor_or_a_string_is_refused() {
        assert_fails(read(&model_with(0, &[1])), Code::DataLoss, "damaged");
        let with_a_string = model_with(schema::STRING_IN_FILE, &[0]);
        assert_fails(
            read(&with_a_string),
            Code::Unimplemented,
            "\"x\", a string tensor",
        );
    }
}
