//! Tells whether the shapes of a graph's inputs decide how long it runs, whatever their values.
//!
//! That holds if each op on the way to the outputs is one that we know, and every size, axis or
//! count that it takes comes from constants and shapes alone. Any other graph might loop or grow,
//! so a quick run of it proves nothing.

use std::collections::{HashMap, HashSet};

use prost::Message;

use crate::proto::graph::{node_name, FunctionDef, GraphDef, NodeDef};
use crate::proto::ops::{OpDef, Value};
use crate::proto::Bytes;

/// Which of an op's inputs are sizes, axes or counts.
#[derive(Clone, Copy)]
enum Sizes {
    None,
    /// All from this position on.
    From(usize),
    First,
    Last,
}

const SHAPE_OPS: [&str; 4] = ["Rank", "Shape", "ShapeN", "Size"];
/// Their values come from outside the graph.
const SOURCES: [&str; 5] = [
    "HashTableV2",
    "Placeholder",
    "PlaceholderWithDefault",
    "VarHandleOp",
    "VariableV2",
];
const WITHOUT_SIZES: &str = "\
    Abs Add AddN AddV2 AsString Assert AvgPool BatchMatMul BatchMatMulV2 BatchMatMulV3 BiasAdd \
    Bucketize Cast Ceil CheckNumerics ClipByValue Const Conv2D Cos Cumsum DepthwiseConv2dNative \
    Div DivNoNan Einsum Elu EnsureShape Equal Erf Erfc Exp Expm1 Floor FloorDiv FloorMod \
    FusedBatchNorm FusedBatchNormV3 Greater GreaterEqual Identity IdentityN IsFinite IsInf IsNan \
    LeakyRelu Less LessEqual Log Log1p LogSoftmax LogicalAnd LogicalNot LogicalOr \
    LookupTableFindV2 MatMul MaxPool Maximum Minimum Mul Neg NoOp NotEqual OnesLike Pack Pow \
    ReadVariableOp RealDiv Reciprocal Relu Relu6 ResourceGather Round Rsqrt Select SelectV2 Selu \
    Sigmoid Sign Sin Softmax Softplus Softsign Sqrt Square SquaredDifference Squeeze StopGradient \
    StringToHashBucketFast Sub Tanh Unpack ZerosLike";
const DATA_THEN_SIZES: &str = "\
    All Any ArgMax ArgMin BroadcastTo ExpandDims Max Mean Min OneHot Pad PadV2 Prod Reshape \
    ReverseV2 Slice SplitV StridedSlice Sum Tile TopKV2 Transpose";

fn sizes_of(op: &str) -> Option<Sizes> {
    let among = |names: &str| names.split_ascii_whitespace().any(|name| name == op);
    match op {
        "Range" => Some(Sizes::From(0)),
        "Fill" | "Split" => Some(Sizes::First),
        "ConcatV2" | "GatherV2" => Some(Sizes::Last),
        _ if among(DATA_THEN_SIZES) => Some(Sizes::From(1)),
        _ if among(WITHOUT_SIZES) || SHAPE_OPS.contains(&op) || SOURCES.contains(&op) => {
            Some(Sizes::None)
        }
        _ => None,
    }
}

/// "node:0" and "node" are one tensor.
fn shortest_name(tensor: &str) -> &str {
    tensor.strip_suffix(":0").unwrap_or(tensor)
}

/// A decoded graph, which can be asked about each of its signatures.
pub struct GraphCost {
    nodes: Vec<NodeDef>,
    functions: HashMap<String, FunctionDef>,
}

impl GraphCost {
    /// `None` for a damaged graph.
    pub fn read(graph_def: &Bytes) -> Option<Self> {
        let graph = GraphDef::decode(graph_def.clone()).ok()?;
        let mut functions = HashMap::new();
        for function in graph.library.unwrap_or_default().function {
            let signature = OpDef::decode(function.signature.clone()).ok()?;
            functions.insert(signature.name, function);
        }
        Some(Self {
            nodes: graph.node,
            functions,
        })
    }

    pub fn follows_shapes(&self, feeds: &[String], fetches: &[String]) -> bool {
        let mut graph = Body::new(&self.nodes);
        for name in self.replaced_nodes(feeds, fetches) {
            graph.0.remove(name);
        }
        let callees = graph.callees(fetches.iter().map(String::as_str));
        callees.is_some_and(|names| functions_follow_shapes(&self.functions, names))
    }

    /// A node with a fed output still runs if another of its outputs is used.
    fn replaced_nodes<'a>(&self, feeds: &'a [String], fetches: &[String]) -> HashSet<&'a str> {
        let mut replaced = HashSet::from_iter(feeds.iter().map(|feed| node_name(feed)));
        let fed = HashSet::<_>::from_iter(feeds.iter().map(|feed| shortest_name(feed)));
        let inputs = self.nodes.iter().flat_map(|node| &node.input);
        for used in inputs.chain(fetches) {
            if !fed.contains(shortest_name(used)) {
                replaced.remove(node_name(used));
            }
        }
        replaced
    }
}

/// Whether these functions do, with all that they call.
pub(crate) fn functions_follow_shapes(
    functions: &HashMap<String, FunctionDef>,
    mut waiting: Vec<String>,
) -> bool {
    // A function that called itself would need a branch to stop, and no op that we know branches.
    let mut seen = HashSet::new();
    while let Some(name) = waiting.pop() {
        let Some(function) = functions.get(&name) else {
            return false;
        };
        if !seen.insert(name) {
            continue;
        }
        let every_node = function.node_def.iter().map(|node| node.name.as_str());
        let Some(callees) = Body::new(&function.node_def).callees(every_node) else {
            return false;
        };
        waiting.extend(callees);
    }
    true
}

/// The nodes of a graph or a function, by name, without those that are fed.
struct Body<'a>(HashMap<&'a str, &'a NodeDef>);

impl<'a> Body<'a> {
    fn new(nodes: &'a [NodeDef]) -> Self {
        Self(
            nodes
                .iter()
                .map(|node| (node.name.as_str(), node))
                .collect(),
        )
    }

    /// The functions that it calls on the way to `ends`, or `None` if one of its own ops may follow
    /// values. An op that we do not know counts as a function, which the caller then fails to find.
    fn callees(&self, ends: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
        let mut callees = Vec::new();
        let mut size_inputs = Vec::new();
        let mut waiting: Vec<_> = ends.collect();
        let mut seen = HashSet::new();
        while let Some(input) = waiting.pop() {
            let Some(node) = self.0.get(node_name(input)) else {
                continue;
            };
            if !seen.insert(&node.name) {
                continue;
            }
            waiting.extend(node.input.iter().map(String::as_str));
            let data: Vec<_> = node.data_inputs().collect();
            match sizes_of(&node.op) {
                Some(Sizes::None) => {}
                Some(Sizes::From(position)) => size_inputs.extend(data.iter().skip(position)),
                Some(Sizes::First) => size_inputs.extend(data.first()),
                Some(Sizes::Last) => size_inputs.extend(data.last()),
                None if node.is_call() => callees.push(called_function(node)?),
                None => callees.push(node.op.clone()),
            }
        }
        self.follow_from_shapes(size_inputs).then_some(callees)
    }

    /// Whether these values are computed from constants and shapes alone.
    fn follow_from_shapes(&self, mut waiting: Vec<&'a str>) -> bool {
        let mut seen = HashSet::new();
        while let Some(input) = waiting.pop() {
            // What is no node is fed, or is a function's argument.
            let Some(node) = self.0.get(node_name(input)) else {
                return false;
            };
            if SOURCES.contains(&node.op.as_str()) {
                return false;
            }
            if seen.insert(&node.name) && !SHAPE_OPS.contains(&node.op.as_str()) {
                waiting.extend(node.data_inputs());
            }
        }
        true
    }
}

fn called_function(node: &NodeDef) -> Option<String> {
    match node.attr_value("f")? {
        Value::Func(function) => Some(function.name),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::graph::FunctionDefLibrary;
    use crate::proto::ops::{AttrValue, NameAttrList};

    /// Each line is a node's name, its op and its inputs. A call's function is "body".
    fn nodes(lines: &[&str]) -> Vec<NodeDef> {
        let body = NameAttrList {
            name: "body".into(),
            ..Default::default()
        };
        let callee = AttrValue {
            value: Some(Value::Func(body)),
        };
        let node = |line: &&str| {
            let mut words = line.split(' ').map(String::from);
            NodeDef {
                name: words.next().unwrap(),
                op: words.next().unwrap(),
                input: words.collect(),
                attr: [("f".into(), callee.encode_to_vec().into())].into(),
                ..Default::default()
            }
        };
        lines.iter().map(node).collect()
    }

    /// For a graph that is fed "x" and gives "y".
    fn follows_shapes(graph: &[&str], body: &[&str]) -> bool {
        let signature = OpDef {
            name: "body".into(),
            ..Default::default()
        };
        let function = FunctionDef {
            signature: signature.encode_to_vec().into(),
            node_def: nodes(body),
            ..Default::default()
        };
        let library = FunctionDefLibrary {
            function: vec![function],
            ..Default::default()
        };
        let graph = GraphDef {
            node: nodes(graph),
            library: Some(library),
            ..Default::default()
        };
        let cost = GraphCost::read(&graph.encode_to_vec().into()).unwrap();
        cost.follows_shapes(&["x:0".into()], &["y:0".into()])
    }

    #[test]
    fn sizes_may_come_from_constants_and_shapes() {
        assert!(follows_shapes(&["c Const", "y Tile x c"], &[]));
        assert!(follows_shapes(
            &["s Shape x", "n Mul s s", "y Fill n x"],
            &[]
        ));
    }

    #[test]
    fn sizes_may_not_come_from_values() {
        assert!(!follows_shapes(&["n Cast x", "y Fill n x"], &[]));
        assert!(!follows_shapes(
            &["x Const", "c Const", "y Range c x c"],
            &[]
        ));
        assert!(!follows_shapes(
            &["v VarHandleOp", "n ReadVariableOp v", "y Tile x n"],
            &[]
        ));
        assert!(!follows_shapes(&["c Const", "y ConcatV2 c c x ^c"], &[]));
    }

    #[test]
    fn an_unknown_op_counts_only_on_the_way_to_an_output() {
        assert!(follows_shapes(&["loop While x", "y Relu x"], &[]));
        assert!(!follows_shapes(&["loop While x", "y Relu loop:1"], &[]));
        assert!(!follows_shapes(&["loop While x", "y Relu x ^loop"], &[]));
    }

    #[test]
    fn a_fed_node_counts_if_another_of_its_outputs_is_used() {
        assert!(follows_shapes(&["x While", "y Add x x:0"], &[]));
        assert!(!follows_shapes(&["x While", "y Add x x:1"], &[]));
    }

    #[test]
    fn calls_are_followed() {
        for graph in [
            "y PartitionedCall x",
            "y StatefulPartitionedCall x",
            "y body x",
        ] {
            assert!(follows_shapes(&[graph], &["a Relu argument"]));
            assert!(!follows_shapes(&[graph], &["a Fill argument argument"]));
            assert!(!follows_shapes(&[graph], &["a While argument"]));
        }
    }

    #[test]
    fn a_cycle_ends_the_walk() {
        assert!(follows_shapes(&["a Neg b", "b Neg a", "y Tile x a"], &[]));
    }

    #[test]
    fn each_listed_op_exists() {
        let all = [WITHOUT_SIZES, DATA_THEN_SIZES].join(" ");
        for op in all.split_ascii_whitespace().chain(SHAPE_OPS).chain(SOURCES) {
            assert!(
                crate::testing::registry().signature(op).is_ok(),
                "there is no op {op}"
            );
        }
    }
}
