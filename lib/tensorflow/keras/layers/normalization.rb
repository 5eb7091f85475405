# frozen_string_literal: true

require_relative "../finite"
require_relative "adapting"
require_relative "axes"

module TensorFlow
  module Keras
    module Layers
      # Standardises features by a mean and a variance, which are given or come from `adapt`.
      #
      # @example
      #   layer = Tf::Keras::Layers::Normalization.new.adapt([[1], [5]])
      #   layer.call([[3], [7]]) # => [[0.0], [2.0]]
      class Normalization < Layer
        Declaration.write(self) do
          settings axis: :any, mean: :any, variance: :any, invert: :any
          suits_xla
          passes_masks
        end

        def initialize(axis: -1, mean: nil, variance: nil, invert: false, **options) = super

        # The axis or axes of the features, or nil for one mean and variance over all values.
        def axis = State.of(self)[:axis]

        # The mean that it was given, or nil.
        def mean = State.of(self)[:mean]

        # The variance that it was given, or nil.
        def variance = State.of(self)[:variance]

        # Whether it turns standardised values back.
        def invert = State.of(self)[:invert]

        # Makes the weights that `adapt` fills, unless it was given a mean and a variance.
        def build(input_shape)
          unless mean.nil? == variance.nil?
            Backend.invalid!("give both mean: and variance:, or neither")
          end

          extras = State.of(self).extras
          shape = extras[:shape] = Axes.new(axis, input_shape.size).weight_shape(input_shape)
          return if mean

          extras[:moments] = [
            add_weight(name: "mean", shape:, initializer: "zeros", trainable: false),
            add_weight(name: "variance", shape:, initializer: "ones", trainable: false)
          ]
          # Unused, but Keras's files have it.
          add_weight(name: "count", shape: [], dtype: :int64,
                     initializer: "zeros", trainable: false)
        end

        # Gives `(x - mean) / sqrt(variance)`, or the inverse.
        def call(inputs)
          x = Backend.floats(inputs)
          moments, shape = State.of(self).extras.values_at(:moments, :shape)
          moments ||= [mean, variance].map { |given| Tf.broadcast_to(Backend.floats(given), shape) }
          axes = Axes.of(x, axis)
          center, spread = moments.map { |moment| axes.align(moment) }
          deviation = Math.maximum(Math.sqrt(spread), Backend::EPSILON)
          invert ? center + (x * deviation) : (x - center) / deviation
        end

        # Learns the mean and the variance from values with a batch dimension, or from at most
        # `steps:` batches of a dataset or an Enumerator. Returns the layer.
        def adapt(data, steps: nil)
          Backend.invalid!("#{name} was given its mean and variance") if mean

          state = State.of(self)
          moments = RunningMoments.new
          Adapting.batches(data, steps).each do |batch|
            features, = Dispatch::Structure.flatten(state.accept_input(batch))
            x = Backend.cast_to(features, :double)
            Finite.check(x, "the data for adapt")
            state.build_once([x])
            moments.add(x, Axes.of(x, axis).others)
          end
          Weights.assign(state.extras[:moments], moments.result)
          self
        end

        # The mean and the variance of all batches so far.
        class RunningMoments
          def initialize
            @count = 0
            @mean = 0.0
            @variance = 0.0
          end

          def add(batch, axes)
            size = Backend.product(batch.shape.values_at(*axes))
            return if size.zero?

            mean, variance = NN.moments(batch, axes)
            @count += size
            share = size.fdiv(@count)
            shift = mean - @mean
            within_parts = ((1 - share) * @variance) + (variance * share)
            between_parts = shift * shift * (share * (1 - share))
            @variance = within_parts + between_parts
            @mean += shift * share
          end

          def result
            Backend.invalid!("there is no data to adapt to") if @count.zero?

            [Backend.floats(@mean), Backend.floats(@variance)]
          end
        end
        private_constant :RunningMoments
      end
    end
  end
end
