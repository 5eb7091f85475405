# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # The activation that Keras 2 called hard_sigmoid. Its slope is 1/5, and that of Keras 3's is
      # 1/6. Recurrent layers had it for their gates until Keras 2.2.
      module SteepHardSigmoid
        # As a config names it. Python's Keras 3 keeps such a function there.
        DESCRIBED = {
          "module" => "keras._legacy.backend", "class_name" => "function",
          "config" => "hard_sigmoid", "registered_name" => nil
        }.freeze

        def self.call(x) = Tf.clip_by_value((x * 0.2) + 0.5, 0, 1)
      end
    end
  end
end
