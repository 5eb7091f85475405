# frozen_string_literal: true

require "json"

# Writes tiny ResNets and ViTs as their publishers lay them out, with weights that follow from their names.
# test/oracle/tiny_photo_models.py says what transformers makes of them.
module TinyPhotoModels
  LABELS = {"id2label" => {"0" => "a", "1" => "b", "2" => "c"}}.freeze
  RESNET = {"model_type" => "resnet", "architectures" => ["ResNetForImageClassification"], "embedding_size" => 4,
            "hidden_sizes" => [8, 16], "depths" => [1, 1], **LABELS}.freeze
  VIT = {"model_type" => "vit", "architectures" => ["ViTForImageClassification"], "hidden_size" => 8,
         "num_hidden_layers" => 1, "num_attention_heads" => 2, "intermediate_size" => 12, "image_size" => [8, 12],
         "patch_size" => 4, **LABELS}.freeze
  CONVNEXT_PROCESSOR = {"image_processor_type" => "ConvNextImageProcessor", "size" => 14, "crop_pct" => 0.8,
                        "image_mean" => [0.4, 0.5, 0.6], "image_std" => [0.2, 0.3, 0.4]}.freeze
  VIT_PROCESSOR = {"image_processor_type" => "ViTImageProcessor", "size" => {"height" => 8, "width" => 12}}.freeze
  KINDS = {
    "bottleneck" => [RESNET, CONVNEXT_PROCESSOR],
    "early_stride" => [RESNET.merge("downsample_in_bottleneck" => true, "downsample_in_first_stage" => true),
                       CONVNEXT_PROCESSOR],
    "basic" => [RESNET.merge("layer_type" => "basic", "hidden_sizes" => [4, 8]), CONVNEXT_PROCESSOR],
    "vit" => [VIT, VIT_PROCESSOR]
  }.freeze
  RECORD = File.expand_path("../oracle/tiny_photo_models.json", __dir__)

  class << self
    def recorded = @recorded ||= JSON.load_file(RECORD)

    def write(folder, kind, config: {}, processor: {})
      FileUtils.mkdir_p(folder)
      File.write("#{folder}/config.json", KINDS[kind].first.merge(config).to_json)
      File.write("#{folder}/preprocessor_config.json", KINDS[kind].last.merge(processor).to_json)
      File.binwrite("#{folder}/model.safetensors", safetensors(recorded[kind]["shapes"]))
      folder
    end

    def pixels(height, width)
      values = Array.new(height * width * 3) { |place| ((place * place) + (7 * place)) % 251 }
      Tf.reshape(Tf.constant(values, dtype: :uint8), [height, width, 3])
    end

    private

    def safetensors(shapes)
      data = "".b
      header = shapes.to_h do |name, shape|
        start = data.bytesize
        data << weights(name, shape.reduce(:*)).pack("e*")
        [name, {dtype: "F32", shape:, data_offsets: [start, data.bytesize]}]
      end.to_json
      [header.bytesize].pack("Q<") + header + data
    end

    def weights(name, count)
      middle = name.match?(/running_var|norm\w*\.weight/) ? 1 : 0
      Array.new(count) { |place| middle + (Math.sin((place * place) + name.sum) / 2) }
    end
  end
end
