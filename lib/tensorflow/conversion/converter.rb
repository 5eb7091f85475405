# frozen_string_literal: true

module TensorFlow
  module Conversion
    # Google's converter, on one signature. It may abort, so only a child process uses this.
    class Converter
      # The numbers in tflite/converter/converter_flags.proto and types.proto.
      GRAPH_DEF = 1
      LITE = 2
      FLOAT = 1
      FORMATS = {input_format: GRAPH_DEF, output_format: LITE,
                 inference_type: FLOAT, inference_input_type: FLOAT}.freeze
      # Ops that Lite lacks are let into the file, where Obstacles reads their names.
      ANY_OPS = {allow_custom_ops: true, enable_select_tf_ops: true,
                 allow_all_select_tf_ops: true}.freeze
      ROUNDING = {post_training_quantize: true, enable_mlir_dynamic_range_quantizer: true}.freeze
      WEIGHTS = {
        nil => {},
        # A layer norm's scale would be folded into the next kernel, which then rounds worse.
        int8: {**ROUNDING, disable_fuse_mul_and_fc: true},
        float16: {**ROUNDING, quantize_to_float16: true}
      }.freeze
      # The converter reads the path as a glob, so it gets a link with a plain name.
      LINK = "model"

      # Makes the link in the working directory.
      def initialize(folder, tags, signature, keep_assertions:)
        File.symlink(folder, LINK)
        # Version 1 reads the flat graph, which SavedModels of every age have.
        @model = {saved_model_dir: LINK, saved_model_version: 1, saved_model_tags: tags,
                  saved_model_exported_names: [signature]}
        @flags = {**FORMATS, **ANY_OPS, preserve_assert_op: keep_assertions ? true : false}
      end

      def run(quantize)
        flags = @flags.merge(WEIGHTS.fetch(quantize))
        Native.convert_to_lite(Native.encode_proto(:ModelFlags, @model),
                               Native.encode_proto(:ConverterFlags, flags))
      rescue LibraryError, NotFoundError, PermissionDeniedError, ResourceExhaustedError
        raise # These may pass, so they are no refusal of the model.
      rescue Error => e
        # The lines after the first are a dump of its own code.
        raise UnimplementedError, "the converter says: #{e.message.scrub.lines.first&.strip}"
      end
    end
  end
end
