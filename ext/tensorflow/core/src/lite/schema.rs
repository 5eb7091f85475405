//! The numbers of the fields and operators that we use from TF Lite's schema.fbs.
//! `rake test:lite` compares them with the schema in LiteRT's Python package.

pub const IDENTIFIER: [u8; 4] = *b"TFL3";

pub mod model {
    pub const VERSION: usize = 0;
    pub const OPERATOR_CODES: usize = 1;
    pub const SUBGRAPHS: usize = 2;
    pub const BUFFERS: usize = 4;
    pub const METADATA: usize = 6;
    pub const SIGNATURE_DEFS: usize = 7;
    pub const EXTERNAL_BUFFER_GROUPS: usize = 8;
    pub const EXTERNAL_BUFFERS: usize = 9;
}

pub mod subgraph {
    pub const TENSORS: usize = 0;
    pub const INPUTS: usize = 1;
    pub const OUTPUTS: usize = 2;
    pub const OPERATORS: usize = 3;
    pub const NAME: usize = 4;
}

pub mod tensor {
    pub const SHAPE: usize = 0;
    pub const TYPE: usize = 1;
    pub const NAME: usize = 3;
    pub const QUANTIZATION: usize = 4;
    pub const IS_VARIABLE: usize = 5;
    pub const SHAPE_SIGNATURE: usize = 7;
    pub const HAS_RANK: usize = 8;
}

pub mod quantization_parameters {
    pub const SCALE: usize = 2;
    pub const ZERO_POINT: usize = 3;
}

pub mod operator {
    pub const OPCODE_INDEX: usize = 0;
    pub const INPUTS: usize = 1;
    pub const OUTPUTS: usize = 2;
    pub const BUILTIN_OPTIONS: usize = 4;
    pub const LARGE_CUSTOM_OPTIONS_OFFSET: usize = 9;
}

pub mod call_once_options {
    pub const INIT_SUBGRAPH_INDEX: usize = 0;
}

pub mod if_options {
    pub const THEN_SUBGRAPH_INDEX: usize = 0;
    pub const ELSE_SUBGRAPH_INDEX: usize = 1;
}

pub mod while_options {
    pub const COND_SUBGRAPH_INDEX: usize = 0;
    pub const BODY_SUBGRAPH_INDEX: usize = 1;
}

pub mod operator_code {
    pub const DEPRECATED_BUILTIN_CODE: usize = 0;
    pub const CUSTOM_CODE: usize = 1;
    pub const BUILTIN_CODE: usize = 3;
}

pub mod buffer {
    pub const OFFSET: usize = 1;
}

pub mod signature_def {
    pub const INPUTS: usize = 0;
    pub const OUTPUTS: usize = 1;
    pub const SIGNATURE_KEY: usize = 2;
    pub const SUBGRAPH_INDEX: usize = 4;
}

pub mod tensor_map {
    pub const NAME: usize = 0;
    pub const TENSOR_INDEX: usize = 1;
}

pub mod builtin {
    pub const ADD: i32 = 0;
    pub const AVERAGE_POOL_2D: i32 = 1;
    pub const CONCATENATION: i32 = 2;
    pub const CONV_2D: i32 = 3;
    pub const DEPTHWISE_CONV_2D: i32 = 4;
    pub const FULLY_CONNECTED: i32 = 9;
    pub const MAX_POOL_2D: i32 = 17;
    pub const MUL: i32 = 18;
    pub const RESHAPE: i32 = 22;
    pub const CUSTOM: i32 = 32;
    pub const GATHER: i32 = 36;
    pub const SUB: i32 = 41;
    pub const DIV: i32 = 42;
    pub const SQUEEZE: i32 = 43;
    pub const STRIDED_SLICE: i32 = 45;
    pub const SPLIT: i32 = 49;
    pub const DELEGATE: i32 = 51;
    pub const CAST: i32 = 53;
    pub const MAXIMUM: i32 = 55;
    pub const MINIMUM: i32 = 57;
    pub const SLICE: i32 = 65;
    pub const EXPAND_DIMS: i32 = 70;
    pub const SUM: i32 = 74;
    pub const SHAPE: i32 = 77;
    pub const REDUCE_PROD: i32 = 81;
    pub const PACK: i32 = 83;
    pub const UNPACK: i32 = 88;
    pub const FLOOR_DIV: i32 = 90;
    pub const FILL: i32 = 94;
    pub const FLOOR_MOD: i32 = 95;
    pub const RANGE: i32 = 96;
    pub const MIRROR_PAD: i32 = 100;
    pub const RANK: i32 = 110;
    pub const IF: i32 = 118;
    pub const WHILE: i32 = 119;
    pub const NON_MAX_SUPPRESSION_V4: i32 = 120;
    pub const NON_MAX_SUPPRESSION_V5: i32 = 121;
    pub const BATCH_MATMUL: i32 = 126;
    pub const CALL_ONCE: i32 = 129;
    pub const HASHTABLE_IMPORT: i32 = 138;
    pub const ASSIGN_VARIABLE: i32 = 144;
    pub const BROADCAST_ARGS: i32 = 145;
    pub const RANDOM_STANDARD_NORMAL: i32 = 146;
    pub const RANDOM_UNIFORM: i32 = 148;
    pub const MULTINOMIAL: i32 = 149;
    pub const UNSORTED_SEGMENT_PROD: i32 = 153;
    pub const STABLEHLO_WHILE: i32 = 200;
    pub const STABLEHLO_CASE: i32 = 209;
}

/// An element type that has a plain binary form.
pub struct Element {
    /// TensorFlow's name for it.
    pub dtype: &'static str,
    /// The file and the interpreter number the types differently.
    pub in_file: u8,
    pub in_interpreter: i32,
}

pub const STRING_IN_FILE: u8 = 5;

pub static ELEMENTS: [Element; 15] = [
    Element {
        dtype: "float",
        in_file: 0,
        in_interpreter: 1,
    },
    Element {
        dtype: "half",
        in_file: 1,
        in_interpreter: 10,
    },
    Element {
        dtype: "int32",
        in_file: 2,
        in_interpreter: 2,
    },
    Element {
        dtype: "uint8",
        in_file: 3,
        in_interpreter: 3,
    },
    Element {
        dtype: "int64",
        in_file: 4,
        in_interpreter: 4,
    },
    Element {
        dtype: "bool",
        in_file: 6,
        in_interpreter: 6,
    },
    Element {
        dtype: "int16",
        in_file: 7,
        in_interpreter: 7,
    },
    Element {
        dtype: "complex64",
        in_file: 8,
        in_interpreter: 8,
    },
    Element {
        dtype: "int8",
        in_file: 9,
        in_interpreter: 9,
    },
    Element {
        dtype: "double",
        in_file: 10,
        in_interpreter: 11,
    },
    Element {
        dtype: "complex128",
        in_file: 11,
        in_interpreter: 12,
    },
    Element {
        dtype: "uint64",
        in_file: 12,
        in_interpreter: 13,
    },
    Element {
        dtype: "uint32",
        in_file: 15,
        in_interpreter: 16,
    },
    Element {
        dtype: "uint16",
        in_file: 16,
        in_interpreter: 17,
    },
    Element {
        dtype: "bfloat16",
        in_file: 18,
        in_interpreter: 19,
    },
];
