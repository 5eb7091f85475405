# frozen_string_literal: true

# Trained models. The classes behind them load at first use.
module TensorFlow
  class << self
    # Loads a SavedModel folder, a frozen `.pb` graph, or a `.tflite`, `.keras` or Keras `.h5` file,
    # and returns a Model. From a folder of numbered versions it takes the highest.
    #
    # **Loading a model runs its code**, so load only models that you trust.
    #
    # `tags:` picks a SavedModel's graph: by default `serve`, or the only one. `inputs:` and
    # `outputs:` name a frozen graph's tensors: by default its placeholders, and the nodes that
    # nothing uses.
    #
    # `optimize: true` converts a SavedModel or a Keras file for LiteRT, which is faster.
    # `optimize: :int8` also rounds the weights to bytes. The conversion takes seconds, and is
    # cached on disk. What cannot be converted stays on TensorFlow: see {Model#optimized?}.
    #
    # `device: :gpu` runs a `.tflite` file or an optimized model on the GPU, in `precision: :float`
    # or `:half`.
    #
    # @example
    #   model = Tf.load_model("models/churn")
    #   model.predict(amounts: [[1, 2, 3, 4]], plan: [1])[:churn] # => [30.0]
    def load_model(path, tags: nil, inputs: nil, outputs: nil, optimize: false, device: nil,
                   precision: nil)
      Loading.load(:models)
      Serving::Loader.load(path, {tags:, inputs:, outputs:, optimize:, device:, precision:}.compact)
    end

    # The ModelRegistry, which gives the models of one folder by name and loads each just once:
    # `Tf.models[:churn]`.
    def models = Tf::ModelRegistry.instance
  end
end
