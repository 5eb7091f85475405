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
            unless shapes.all? { |shape| shape&.size == 3 }
              raise UnimplementedError,
                    "#{layer.name} takes [batch, steps, features], got #{shapes}"
            end

            sizes = shapes.map(&:last)
            sizes.include?(0) ? Backend.invalid!("an input has no features: #{shapes}") : sizes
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
            y = project(Backend.floats(x), kernel.shape.first, kernel, bias)
            swap_steps_and_heads(with_step_shape(y, kernel.shape.drop(1)))
          end

          # From [batch, heads, steps, size] to [batch, steps, ...].
          def join_heads(x, kernel, bias)
            features = Backend.product(kernel.shape.first(2))
            joined = with_step_shape(swap_steps_and_heads(x), [features])
            with_step_shape(project(joined, features, kernel, bias), kernel.shape.drop(2))
          end

          private

          def swap_steps_and_heads(x) = Tf.transpose(x, perm: [0, 2, 1, 3])

          def with_step_shape(x, shape)
            x.shape&.drop(2) == shape ? x : Tf.reshape(x, batch_and_steps_with(x, shape))
          end

          # LiteRT works out a gather and a concat of sizes once for each input shape. After a slice
          # or a stack, it plans its memory anew in every run.
          def batch_and_steps_with(x, sizes)
            is_open = x.shape && !x.shape.all?
            return Backend.dims(x).first(2) + sizes unless is_open && Backend.serving?

            # A trace cannot see through a gather, so a size that it knows goes in as it is.
            shape = Tf.shape(x)
            leading = x.shape.first(2).each_with_index.map do |size, axis|
              size ? [size] : Tf.gather(shape, [axis])
            end
            Tf.concat([*leading, sizes], 0)
          end

          # With the kernel as a matrix that has a row for each of x's features.
          def project(x, features, kernel, bias)
            matrix = Tf.reshape(kernel, [features, kernel.shape.reduce(:*) / features])
            Backend.affine(x, matrix, bias && Tf.reshape(bias, [-1]))
          end
        end
      end
      private_constant :Projections
    end
  end
end
