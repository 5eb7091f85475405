# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Wraps a layer with a kernel or embeddings. Each call in training first divides that weight
      # by an estimate of its largest singular value.
      #
      # @example
      #   dense = Tf::Keras::Layers::Dense.new(1, kernel_initializer: :ones)
      #   layer = Tf::Keras::Layers::SpectralNormalization.new(dense)
      #   layer.call([[1, 1, 1, 1]], training: true).value[0][0].round(3) # => 2.0
      class SpectralNormalization < Layer
        Declaration.write(self) do
          settings layer: :layer, power_iterations: :count
          layer_folder { "layer" }
        end

        # The estimate of the first right singular vector, once it is built.
        attr_reader :vector_u

        def initialize(layer, power_iterations: 1, **options)
          super(layer:, power_iterations:, **options)
          State.of(self).checkpointed["layer"] = self.layer
        end

        # The layer that it wraps.
        def layer = State.of(self)[:layer]

        # How many times each call improves the estimate.
        def power_iterations = State.of(self)[:power_iterations]

        # The weight that it normalizes, once it is built.
        def kernel = State.of(self).weights["kernel"]

        # Builds the wrapped layer too.
        def build(input_shape)
          layer.build(input_shape) unless layer.built?
          # Keras lists the kernel among the wrapper's own weights too, and first.
          State.of(self).weights["kernel"] = SpectralNorm.weight_of(layer)
          @vector_u = add_weight(name: "vector_u", shape: [1, kernel.shape.last], trainable: false,
                                 initializer: Initializers::TruncatedNormal.new(stddev: 0.02))
        end

        # Gives what the wrapped layer gives.
        def call(inputs, training: false)
          SpectralNorm.update(self) if training
          layer.call(inputs)
        end
      end

      # The maths of SpectralNormalization.
      module SpectralNorm
        class << self
          def weight_of(layer)
            name = %i[kernel embeddings].find { |reader| layer.respond_to?(reader) }
            return layer.public_send(name) if name

            Backend.invalid!("#{layer.name} has neither a kernel nor embeddings to normalize")
          end

          def update(wrapper)
            check_supported(wrapper)
            kernel = Tf.stop_gradient(wrapper.kernel)
            matrix = Tf.reshape(kernel, [-1, kernel.shape.last])
            vector, norm = estimate(matrix, wrapper.vector_u, wrapper.power_iterations)
            # A kernel of zeros has no direction, and stays as it is.
            usable = norm > 0
            wrapper.vector_u.assign(Tf.where(usable, vector, wrapper.vector_u))
            wrapper.kernel.assign(kernel / Tf.where(usable, norm, 1.0))
          end

          private

          def check_supported(wrapper)
            if CallContext.current.distributed?
              raise UnimplementedError, "SpectralNormalization cannot train on several workers"
            end
            return if wrapper.layer.trainable? || !wrapper.trainable?

            raise UnimplementedError, "#{wrapper.name} would train the kernel of the frozen " \
                                      "#{wrapper.layer.name}; freeze the SpectralNormalization too"
          end

          # The first right singular vector and its singular value, by power iteration.
          def estimate(matrix, vector, iterations)
            image = nil
            iterations.times do
              image = Tf.matmul(unit(Tf.matmul(vector, matrix, transpose_b: true)), matrix)
              vector = unit(image)
            end
            [vector, Math.reduce_sum(image * vector)]
          end

          def unit(x) = Math.l2_normalize(x, epsilon: Backend::EPSILON**2)
        end
      end
      private_constant :SpectralNorm
    end
  end
end
