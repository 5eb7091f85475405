# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Variables that follow a series of values.
      module MovingAverages
        def self.update(variables, values, momentum)
          variables.zip(values) do |variable, value|
            latest = Tf.reshape(value, variable.shape)
            variable.assign((variable * momentum) + (latest * (1.0 - momentum)))
          end
        end
      end
      private_constant :MovingAverages
    end
  end
end
