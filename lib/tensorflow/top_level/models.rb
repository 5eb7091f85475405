# frozen_string_literal: true

# Trained models. The classes behind them load at first use.
module TensorFlow
  class << self
    # Loads a SavedModel folder, a frozen .pb graph, a .tflite file or a .keras file. Loading a model runs its code.
    # `tags:` picks a SavedModel's graph; `inputs:` and `outputs:` name a frozen graph's tensors.
    def load_model(path, tags: nil, inputs: nil, outputs: nil)
      Loading.load(:models)
      Serving::Loader.load(path, {tags:, inputs:, outputs:}.compact)
    end

    # The models of one folder, by name: `Tf.models[:churn]`.
    def models = Tf::ModelRegistry.instance
  end
end
