# frozen_string_literal: true

# Predictions, from plain values to plain values. MODELS names the folder that make_models.py fills.
module Rows
  def self.model_path(name) = File.join(ENV.fetch("MODELS"), name)

  def self.prediction(name, inputs)
    model = Tf.load_model(model_path(name))
    -> { model.predict(inputs).transform_values(&:value) }
  end

  def self.photos(count, &) = Array.new(count) { Array.new(224) { Array.new(224) { Array.new(3, &) } } }
  def self.mobilenet(size) = prediction("mobilenet", photos(size) { rand })

  row(:tabular, "one row through a small SavedModel", 8) do |size|
    row = {amounts: [1.0, 2.0, 3.0, 4.0], plan: [1], trial: [true]}
    prediction("tabular", row.transform_values { [_1] * size })
  end

  row(:mobilenet, "MobileNet V2, oneDNN off", 1) { |size| mobilenet(size) }
  row(:mobilenet_onednn, "MobileNet V2, oneDNN on", 1, env: {"TF_ENABLE_ONEDNN_OPTS" => "1"}) { mobilenet(_1) }

  row(:lite_mobilenet, "MobileNet V2, uint8, on LiteRT", 0.9) do |size|
    prediction("mobilenet_uint8.tflite", photos(size) { rand(256) })
  end

  row(:lite_tiny, "a tiny int8 model on LiteRT", 1) { |size| prediction("tiny_int8.tflite", [[7]] * size) }
end
