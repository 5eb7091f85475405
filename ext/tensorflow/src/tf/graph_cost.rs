//! Tells whether the shapes of a graph's inputs settle how long it runs, whatever their values.
//!
//! That holds if each op on the way to the outputs is one that we know, and every size, axis or count that it takes
//! comes from constants and shapes alone. Any other graph might loop or grow, so a quick run of it proves nothing.

use std::collections::{BTreeMap, HashMap, HashSet};

use prost::Message;

/// The parts of TensorFlow's messages that we read; the rest, such as weights, is skipped.
#[derive(Message)]
pub struct GraphDef {
    #[prost(message, repeated, tag = 1)]
    node: Vec<NodeDef>,
    #[prost(message, optional, tag = 2)]
    library: Option<FunctionDefLibrary>,
}

#[derive(Message)]
struct FunctionDefLibrary {
    #[prost(message, repeated, tag = 1)]
    function: Vec<FunctionDef>,
}

#[derive(Message)]
struct FunctionDef {
    #[prost(message, optional, tag = 1)]
    signature: Option<Named>,
    #[prost(message, repeated, tag = 3)]
    node_def: Vec<NodeDef>,
}

#[derive(Message)]
struct NodeDef {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(string, tag = 2)]
    op: String,
    #[prost(string, repeated, tag = 3)]
    input: Vec<String>,
    #[prost(btree_map = "string, message", tag = 5)]
    attr: BTreeMap<String, AttrValue>,
}

#[derive(Message, PartialEq)]
struct AttrValue {
    #[prost(message, optional, tag = 10)]
    func: Option<Named>,
}

/// An OpDef or a NameAttrList.
#[derive(Message, PartialEq)]
struct Named {
    #[prost(string, tag = 1)]
    name: String,
}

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
const SOURCES: [&str; 5] = ["HashTableV2", "Placeholder", "PlaceholderWithDefault", "VarHandleOp", "VariableV2"];
const CALLS: [&str; 2] = ["PartitionedCall", "StatefulPartitionedCall"];
const WITHOUT_SIZES: &str = "Abs Add AddN AddV2 AsString Assert AvgPool BatchMatMul BatchMatMulV2 BatchMatMulV3 \
    BiasAdd Bucketize Cast Ceil CheckNumerics ClipByValue Const Conv2D Cos Cumsum DepthwiseConv2dNative Div DivNoNan \
    Einsum Elu EnsureShape Equal Erf Erfc Exp Expm1 Floor FloorDiv FloorMod FusedBatchNorm FusedBatchNormV3 Greater \
    GreaterEqual Identity IdentityN IsFinite IsInf IsNan LeakyRelu Less LessEqual Log Log1p LogSoftmax LogicalAnd \
    LogicalNot LogicalOr LookupTableFindV2 MatMul MaxPool Maximum Minimum Mul Neg NoOp NotEqual OnesLike Pack Pow \
    ReadVariableOp RealDiv Reciprocal Relu Relu6 ResourceGather Round Rsqrt Select SelectV2 Selu Sigmoid Sign Sin \
    Softmax Softplus Softsign Sqrt Square SquaredDifference Squeeze StopGradient StringToHashBucketFast Sub Tanh \
    Unpack ZerosLike";
const DATA_THEN_SIZES: &str = "All Any ArgMax ArgMin BroadcastTo ExpandDims Max Mean Min OneHot Pad PadV2 Prod \
    Reshape ReverseV2 Slice SplitV StridedSlice Sum Tile TopKV2 Transpose";

fn sizes_of(op: &str) -> Option<Sizes> {
    let among = |names: &str| names.split_ascii_whitespace().any(|name| name == op);
    match op {
        "Range" => Some(Sizes::From(0)),
        "Fill" | "Split" => Some(Sizes::First),
        "ConcatV2" | "GatherV2" => Some(Sizes::Last),
        _ if among(DATA_THEN_SIZES) => Some(Sizes::From(1)),
        _ if among(WITHOUT_SIZES) || SHAPE_OPS.contains(&op) || SOURCES.contains(&op) => Some(Sizes::None),
        _ => None,
    }
}

/// The node in "node", "node:0", "node:output:0" or "^node".
fn node_name(input: &str) -> &str {
    input.trim_start_matches('^').split(':').next().unwrap_or_default()
}

/// The nodes of a graph or a function, by name, without those that are fed.
struct Body<'a>(HashMap<&'a str, &'a NodeDef>);

impl GraphDef {
    pub fn cost_follows_shapes(&self, feeds: &[String], fetches: &[String]) -> bool {
        let functions = self.library.iter().flat_map(|library| &library.function);
        let functions: HashMap<_, _> = functions.filter_map(|it| Some((&*it.signature.as_ref()?.name, it))).collect();

        let mut graph = Body::new(&self.node);
        graph.0.retain(|name, _| !feeds.iter().any(|feed| node_name(feed) == *name));
        let Some(mut waiting) = graph.callees(fetches.iter().map(String::as_str)) else { return false };
        // A function that called itself would need a branch to stop, which no known op is.
        let mut seen = HashSet::new();
        while let Some(name) = waiting.pop() {
            if !seen.insert(name) {
                continue;
            }
            let Some(function) = functions.get(name) else { return false };
            let every_node = function.node_def.iter().map(|node| &*node.name);
            let Some(callees) = Body::new(&function.node_def).callees(every_node) else { return false };
            waiting.extend(callees);
        }
        true
    }
}

impl<'a> Body<'a> {
    fn new(nodes: &'a [NodeDef]) -> Self {
        Self(nodes.iter().map(|node| (&*node.name, node)).collect())
    }

    /// The functions that it calls on the way to `ends`, or `None` if one of its own ops may follow values.
    /// An op that we do not know counts as a function, which the caller then fails to find.
    fn callees(&self, ends: impl Iterator<Item = &'a str>) -> Option<Vec<&'a str>> {
        let (mut callees, mut size_inputs) = (Vec::new(), Vec::new());
        let (mut waiting, mut seen) = (Vec::from_iter(ends), HashSet::new());
        while let Some(input) = waiting.pop() {
            let Some(node) = self.0.get(node_name(input)).filter(|node| seen.insert(&node.name)) else { continue };
            waiting.extend(node.input.iter().map(String::as_str));
            let data = Vec::from_iter(node.data_inputs());
            match sizes_of(&node.op) {
                Some(Sizes::None) => {}
                Some(Sizes::From(position)) => size_inputs.extend(data.iter().skip(position)),
                Some(Sizes::First) => size_inputs.extend(data.first()),
                Some(Sizes::Last) => size_inputs.extend(data.last()),
                None if CALLS.contains(&&*node.op) => callees.push(&*node.attr.get("f")?.func.as_ref()?.name),
                None => callees.push(&*node.op),
            }
        }
        self.follow_from_shapes(size_inputs).then_some(callees)
    }

    /// Whether these values are computed from constants and shapes alone.
    fn follow_from_shapes(&self, mut waiting: Vec<&'a str>) -> bool {
        let mut seen = HashSet::new();
        while let Some(input) = waiting.pop() {
            // What is no node is fed, or is a function's argument.
            let Some(node) = self.0.get(node_name(input)) else { return false };
            if SOURCES.contains(&&*node.op) {
                return false;
            }
            if seen.insert(&node.name) && !SHAPE_OPS.contains(&&*node.op) {
                waiting.extend(node.data_inputs());
            }
        }
        true
    }
}

impl NodeDef {
    fn data_inputs(&self) -> impl Iterator<Item = &str> {
        self.input.iter().map(String::as_str).filter(|input| !input.starts_with('^'))
    }
}
