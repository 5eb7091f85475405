# frozen_string_literal: true

# Predictions, from plain values to plain values. MODELS names a folder of public models, which are not in the project.
module Rows
  MODELS = ENV.fetch("MODELS", File.expand_path("../../../shared/models", __dir__))

  def self.prediction(path, inputs)
    model = Tf.load_model(File.join(MODELS, path))
    -> { model.predict(inputs).transform_values(&:value) }
  end

  def self.photos(count, &) = Array.new(count) { Array.new(224) { Array.new(224) { Array.new(3, &) } } }
  def self.mobilenet(size) = prediction("mobilenet_v2/saved_model", photos(size) { rand })

  if File.directory?(MODELS)
    row(:tabular, "one row through a small SavedModel", 8) do |size|
      row = {amounts: [1.0, 2.0, 3.0, 4.0], plan: [1], trial: [true]}
      prediction("tabular_multi_io/saved_model", row.transform_values { [_1] * size })
    end

    row(:mobilenet, "MobileNet V2, oneDNN off", 1) { |size| mobilenet(size) }
    row(:mobilenet_onednn, "MobileNet V2, oneDNN on", 1, env: {"TF_ENABLE_ONEDNN_OPTS" => "1"}) { mobilenet(_1) }

    row(:lite_mobilenet, "MobileNet V2, uint8, on LiteRT", 0.9) do |size|
      prediction("mobilenet_v2_uint8/model.tflite", photos(size) { rand(256) })
    end

    row(:lite_sine, "a tiny int8 model on LiteRT", 1) { |size| prediction("sine_int8/model.tflite", [[7]] * size) }
  end
end
