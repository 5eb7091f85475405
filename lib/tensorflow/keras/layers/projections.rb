# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The learned maps into the heads and out of them. Each is a pair of a kernel and a bias or
      # nil.
      module Projections
        class << self
          # The number of features in each of the inputs.
          def sizes(layer, shapes)
            return shapes.map(&:last) if shapes.all? { |shape| shape&.size == 3 }

            raise UnimplementedError, "#{layer.name} takes [batch, steps, features], got #{shapes}"
          end

          def add(layer, part, inputs, outputs)
            # The first values are those of a matrix from all inputs to all outputs.
            initializer = lambda do |shape|
              matrix_shape = [Backend.product(inputs), Backend.product(outputs)]
              Tf.reshape(layer.kernel_initializer.call(matrix_shape), shape)
            end
            kernel = layer.add_weight(name: "#{part}/kernel", shape: inputs + outputs,
                                      initializer:, regularizer: layer.kernel_regularizer,
                                      constraint: State.of(layer)[:kernel_constraint])
            return [kernel, nil] unless layer.use_bias

            [kernel, layer.add_weight(name: "#{part}/bias", shape: outputs,
                                      initializer: layer.bias_initializer,
                                      regularizer: layer.bias_regularizer,
                                      constraint: State.of(layer)[:bias_constraint])]
          end

          # From [batch, steps, features] to [batch, heads, steps, size].
          def split_heads(x, kernel, bias)
            swap_steps_and_heads(project(Backend.floats(x), 1, kernel, bias))
          end

          # From [batch, heads, steps, size] to [batch, steps, ...].
          def join_heads(x, kernel, bias) = project(swap_steps_and_heads(x), 2, kernel, bias)

          private

          def swap_steps_and_heads(x) = Tf.transpose(x, perm: [0, 2, 1, 3])

          # Contracts x's last `axes` with the kernel's first.
          def project(x, axes, kernel, bias)
            size = Backend.product(kernel.shape.first(axes))
            y = Linalg.matmul(Tf.reshape(x, [-1, size]), Tf.reshape(kernel, [size, -1]))
            y = Tf.reshape(y, Backend.dims(x).first(2) + kernel.shape.drop(axes))
            bias ? y + bias : y
          end
        end
      end
      private_constant :Projections
    end
  end
end
