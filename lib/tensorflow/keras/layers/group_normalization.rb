# frozen_string_literal: true

require_relative "learned_normalization"

module TensorFlow
  module Keras
    module Layers
      # Splits each sample's channels into groups, and normalises each group over all its values.
      #
      # @example
      #   layer = Tf::Keras::Layers::GroupNormalization.new(2, epsilon: 0)
      #   layer.call([[1, 3, 50, 10]]) # => [[-1.0, 1.0, 1.0, -1.0]]
      class GroupNormalization < LearnedNormalization
        Declaration.write(self) do
          groups = ->(count, checks) { count.eql?(-1) ? count : checks.count(count) }
          settings groups:, axis: :integer, epsilon: (0..)
          by_position :groups, :axis, :epsilon, :center, :scale
        end

        def initialize(groups: 32, **options) = super

        # How many groups there are. -1 makes a group of each channel.
        def groups = State.of(self)[:groups]

        # Makes `gamma` and `beta`, with a value for each channel.
        def build(input_shape)
          channel_axis = Backend.axis_in(axis, input_shape.size)
          Backend.invalid!("axis #{axis} of #{input_shape} is the batch") if channel_axis.zero?

          channels = input_shape[channel_axis]
          unless channels && (channels % groups).zero?
            Backend.invalid!("axis #{axis} of #{input_shape} does not split into #{groups} groups")
          end

          State.of(self).extras[:channels] = channels
          super
        end

        # Gives the same result in training and outside it.
        def call(inputs)
          x = Backend.floats(inputs)
          axes = Axes.of(x, axis)
          channels = State.of(self).extras[:channels]
          count = groups == -1 ? channels : groups
          y = Groups.normalize(x, axes.kept.first, channels, count, epsilon)
          y *= axes.align(@gamma) if @gamma
          @beta ? y + axes.align(@beta) : y
        end

        # The maths before the learned scale and offset.
        module Groups
          def self.normalize(x, axis, channels, count, epsilon)
            unless [nil, channels].include?(x.shape[axis])
              Backend.invalid!("it was built for #{channels} channels, got shape #{x.shape}")
            end

            sizes = Backend.dims(x)
            split = [*sizes.first(axis), count, channels / count, *sizes.drop(axis + 1)]
            grouped = Tf.reshape(x, split)
            mean, variance = NN.moments(grouped, [*1...split.size] - [axis], keepdims: true)
            Tf.reshape((grouped - mean) * Math.rsqrt(variance + epsilon), sizes)
          end
        end
        private_constant :Groups
      end
    end
  end
end
