//! What the Lite converter is told. lib/tensorflow/conversion/converter.rb says why.

use super::data::{messages, Text};

messages! {
    pub struct ModelFlags {
        #[prost(bytes = "vec", tag = 20)]
        pub saved_model_dir: Text,
        #[prost(int32, tag = 21)]
        pub saved_model_version: i32,
        #[prost(bytes = "vec", repeated, tag = 22)]
        pub saved_model_tags: Vec<Text>,
        #[prost(bytes = "vec", repeated, tag = 23)]
        pub saved_model_exported_names: Vec<Text>,
    }

    pub struct ConverterFlags {
        #[prost(int32, tag = 1)]
        pub input_format: i32,
        #[prost(int32, tag = 2)]
        pub output_format: i32,
        #[prost(int32, tag = 4)]
        pub inference_type: i32,
        #[prost(bool, tag = 10)]
        pub allow_custom_ops: bool,
        #[prost(int32, tag = 11)]
        pub inference_input_type: i32,
        #[prost(bool, tag = 26)]
        pub post_training_quantize: bool,
        #[prost(bool, tag = 27)]
        pub enable_select_tf_ops: bool,
        #[prost(bool, tag = 29)]
        pub quantize_to_float16: bool,
        #[prost(bool, tag = 39)]
        pub allow_all_select_tf_ops: bool,
        #[prost(bool, tag = 44)]
        pub enable_mlir_dynamic_range_quantizer: bool,
        #[prost(bool, tag = 49)]
        pub preserve_assert_op: bool,
        #[prost(bool, tag = 53)]
        pub disable_fuse_mul_and_fc: bool,
    }
}
