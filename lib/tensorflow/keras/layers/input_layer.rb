# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The start of a model. `Keras::Input` makes one, and gives its `output`.
      class InputLayer < Layer
        Declaration.write(self) do
          fixed sparse: false, ragged: false, optional: false
          suits_xla
        end

        # Makes one from what `get_config` gave, here or in Python.
        def self.from_config(config) = super(config.except("optional"))

        # The KerasTensor that stands for the input.
        attr_reader :output

        # `shape:` leaves out the batch dimension, and `batch_shape:` includes it.
        def initialize(shape: nil, batch_size: nil, batch_shape: nil, dtype: nil, **options)
          super(**options)
          unless batch_shape || shape.is_a?(Array)
            Backend.invalid!("an Input needs shape: as an Array, got #{Backend.brief(shape)}")
          end

          State.of(self).construction = Building::Construction.new(:done)
          spec = TensorSpec.new(batch_shape || [batch_size, *shape], dtype || :float)
          @output = KerasTensor.record(self, [], {}, spec)
        end

        # Its shape, dtype and name, as a .keras file has them.
        def get_config
          dtype = Operations::Promotion.keras_name(output.dtype)
          {"batch_shape" => output.shape, "dtype" => dtype, "name" => name}
        end
      end
    end
  end
end
