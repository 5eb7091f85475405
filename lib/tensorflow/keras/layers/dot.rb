# frozen_string_literal: true

require_relative "merging"

module TensorFlow
  module Keras
    module Layers
      # Multiplies two tensors sample by sample, and sums along one axis of each.
      #
      # @example
      #   pair = [Tf.constant([[1, 2]]), Tf.constant([[3, 4]])]
      #   Tf::Keras::Layers::Dot.new(1).call(pair) # => [[11]]
      class Dot < Layer
        Declaration.write(self) do
          one_or_two = lambda do |axes, checks|
            fits = axes.is_a?(Integer) || [*axes].size == 2
            fits ? checks.axes(axes) : checks.refuse(axes, "one Integer or 2")
          end
          settings axes: one_or_two, normalize: :flag
          suits_xla
          passes_masks
        end

        def initialize(axes, normalize: false, **options)
          super(axes:, normalize:, **options)
        end

        # The axis to sum along: one for both inputs, or an Array with one for each.
        def axes = State.of(self)[:axes]

        # Whether it first scales the vectors to length 1, and so gives their cosines.
        def normalize = State.of(self)[:normalize]

        # Takes an Array of two tensors. The result has the batch, and then the other axes of each.
        # Two batches of vectors give `[batch, 1]`.
        def call(inputs)
          unless inputs.is_a?(Array) && inputs.size == 2
            Backend.invalid!("it takes an Array of two tensors")
          end

          pair = Merging.of_one_dtype(inputs).zip([*axes] * 2)
          x, y = pair.map { |input, axis| Vectors.along(input, axis) }
          Vectors.check_fit(x, y, inputs.map(&:shape))
          x, y = [x, y].map { |vectors| Vectors.of_length_one(vectors) } if normalize
          Vectors.products(x, y)
        end

        # nil, since no steps are left to mask.
        def compute_mask(_inputs, _mask = nil) = nil

        # Batches of vectors, which lie along the last axis.
        module Vectors
          class << self
            # x with that axis last.
            def along(x, axis)
              order = [*0...Backend.rank_of(x)]
              summed = Backend.axis_in(axis, order.size)
              Backend.invalid!("axis #{axis} of shape #{x.shape} is the batch") if summed.zero?

              summed == order.last ? x : Tf.transpose(x, perm: [*(order - [summed]), summed])
            end

            def check_fit(x, y, given_shapes)
              {"batch size" => 0, "size along the axes to sum" => -1}.each do |what, axis|
                sizes = [x.shape[axis], y.shape[axis]].compact.uniq
                Backend.invalid!("shapes #{given_shapes} differ in their #{what}") if sizes.size > 1
              end
            end

            def of_length_one(x)
              Math.l2_normalize(Backend.floats(x), axis: -1, epsilon: Backend::EPSILON**2)
            end

            # Of each vector of a sample in x with each of that sample in y.
            def products(x, y)
              batch, *from_x, _ = Backend.dims(x)
              _, *from_y, _ = Backend.dims(y)
              matrices = Linalg.matmul(as_matrices(x), as_matrices(y), transpose_b: true)
              sample = from_x + from_y
              Tf.reshape(matrices, [batch, *(sample.empty? ? [1] : sample)])
            end

            private

            def as_matrices(x)
              batch, *others, length = Backend.dims(x)
              Tf.reshape(x, [batch, Backend.product(others), length])
            end
          end
        end
        private_constant :Vectors
      end
    end
  end
end
