# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What `Keras::Input` makes.
      class InputLayer < Layer
        fixed sparse: false, ragged: false, optional: false

        attr_reader :output

        def self.from_config(config) = super(config.except("optional"))

        def initialize(shape: nil, batch_size: nil, batch_shape: nil, dtype: nil, **options)
          super(**options)
          invalid!("an Input needs shape: as an Array, got #{brief(shape)}") unless batch_shape || shape.is_a?(Array)
          keras_state.construction.run(self) { nil }
          spec = TensorSpec.new(batch_shape || [batch_size, *shape], dtype || :float)
          @output = KerasTensor.record(self, [], {}, spec)
        end

        def get_config
          dtype = {float: "float32", double: "float64", half: "float16"}.fetch(output.dtype, output.dtype.name)
          {"batch_shape" => output.shape, "dtype" => dtype, "name" => name}
        end
      end

      # `activation(x . kernel + bias)`, along the last axis.
      class Dense < Layer
        settings :units, activation: nil, use_bias: true, kernel_initializer: "glorot_uniform",
                         bias_initializer: "zeros", kernel_regularizer: nil, bias_regularizer: nil
        fixed kernel_constraint: nil, bias_constraint: nil

        attr_reader :kernel, :bias

        def build(input_shape)
          invalid!("the input needs a batch dimension, got shape #{input_shape.inspect}") unless input_shape&.size&.>(1)
          @kernel = weight_named(:kernel, [input_shape.last, units])
          @bias = weight_named(:bias, [units]) if use_bias
        end

        def call(inputs)
          y = Linalg.matmul(as_rows(floats(inputs)), @kernel)
          y = NN.bias_add(y, @bias) if use_bias
          activate(inputs.num_dims == 2 ? y : Tf.reshape(y, [*dims(inputs)[..-2], units]))
        end
      end

      # Looks up a vector for each id.
      class Embedding < Layer
        settings :input_dim, :output_dim, embeddings_initializer: "uniform", embeddings_regularizer: nil
        fixed embeddings_constraint: nil, mask_zero: false

        attr_reader :embeddings

        def build(_input_shape) = @embeddings = weight_named(:embeddings, [input_dim, output_dim])
        def call(inputs) = Tf.gather(@embeddings, inputs.dtype == :int64 ? inputs : cast_to(inputs, :int32))
      end

      # While training, zeroes each value with probability `rate` and scales up the rest.
      class Dropout < Layer
        settings :rate, noise_shape: nil, seed: nil

        def initialize(...)
          super
          @seed_generator = SeedGenerator.new(seed)
        end

        def call(inputs, training: false)
          return inputs unless training && rate.positive?

          shape = noise_shape ? noise_shape.zip(dims(inputs)).map { |size, own| size || own } : shape_of(inputs)
          @seed_generator.dropout(floats(inputs), rate, shape)
        end
      end

      # An activation by itself.
      class Activation < Layer
        settings :activation
        def call(inputs) = activate(floats(inputs))
      end

      # The rectifier, with a ceiling, a slope below the threshold, or both.
      class ReLU < Layer
        settings max_value: nil, negative_slope: 0.0, threshold: 0.0

        def call(inputs)
          x = floats(inputs)
          y = threshold.zero? ? NN.relu(x) : x * floats(x > threshold)
          y = Tf.clip_by_value(y, 0, max_value) if max_value
          negative_slope.zero? ? y : y - (NN.relu(threshold - x) * negative_slope)
        end
      end

      # The rectifier with a slope below zero.
      class LeakyReLU < Layer
        settings negative_slope: 0.3
        def call(inputs) = NN.leaky_relu(floats(inputs), alpha: negative_slope)
      end

      # Softmax along an axis.
      class Softmax < Layer
        settings axis: -1
        def call(inputs) = NN.softmax(floats(inputs), axis:)
      end

      # `x * scale + offset`.
      class Rescaling < Layer
        settings :scale, offset: 0.0
        def call(inputs) = (floats(inputs) * scale) + offset
      end

      # A block as a layer. It trains and exports, but a .keras file cannot hold it.
      class Lambda < Layer
        def initialize(function = nil, **options, &block)
          super(**options)
          @function = function || block || raise(ArgumentError, "Lambda needs a block")
        end

        def call(inputs) = @function.call(inputs)

        def get_config
          raise UnimplementedError, "#{name} is a Lambda layer, which a .keras file cannot hold; use export"
        end
      end
    end
  end
end
