# frozen_string_literal: true

require_relative "directions"
require_relative "recurrent"
require_relative "wrapping"

module TensorFlow
  module Keras
    module Layers
      # Reads sequences in both directions, each with a recurrent layer of its own, and merges the
      # two outputs.
      #
      # @example
      #   layer = Tf::Keras::Layers::Bidirectional.new(Tf::Keras::Layers::LSTM.new(4))
      #   layer.call(Tf.ones([2, 5, 3])).shape # => [2, 8]
      class Bidirectional < Layer
        Declaration.write(self) do
          recurrent = lambda do |value, checks|
            layer = checks.layer(value)
            layer.is_a?(Recurrent) ? layer : checks.refuse(layer, "a recurrent layer")
          end
          mode = ->(value, checks) { value && checks.choice(value, Directions::MODES) }
          settings layer: recurrent, merge_mode: mode
          keyword_settings backward_layer: ->(value, checks) { value && recurrent[value, checks] }
          fixed weights: nil
          layer_folder do |layer, inner|
            %w[forward_layer backward_layer].find { |side| layer.public_send(side).equal?(inner) }
          end
        end

        # `layer` is the pattern for both directions, and is not used itself. A `backward_layer:` is
        # used as it is, and needs `go_backwards: true`.
        def initialize(layer, merge_mode: "concat", backward_layer: nil, **options)
          super(layer:, merge_mode:, backward_layer:, **options)
          forward, backward = Directions.pair(self.layer, self.backward_layer)
          State.of(self).settings.update(layer: forward, backward_layer: backward)
          Wrapping.hold(self, "forward_layer", forward, given: layer)
          Wrapping.hold(self, "backward_layer", backward, given: layer)
        end

        # The layer that reads from the first step to the last.
        def forward_layer = State.of(self)[:layer]

        # The same as `forward_layer`.
        def layer = forward_layer

        # The layer that reads from the last step to the first.
        def backward_layer = State.of(self)[:backward_layer]

        # `"concat"`, `"sum"`, `"mul"` or `"ave"`, or nil for an Array of the two outputs.
        def merge_mode = State.of(self)[:merge_mode]

        # Whether it gives the output of every step, and not only of the last.
        def return_sequences = forward_layer.return_sequences

        # Whether the last states follow the output, the forward one first.
        def return_state = forward_layer.return_state

        # Whether each call goes on from the last states of the call before.
        def stateful = forward_layer.stateful

        # The variables with the states of stateful layers, once they are built, or nil.
        def states = forward_layer.states && (forward_layer.states + backward_layer.states)

        # Sets the states of stateful layers to zeros.
        def reset_state
          forward_layer.reset_state
          backward_layer.reset_state
        end

        # The same as `reset_state`.
        def reset_states = reset_state

        # Builds both layers.
        def build(input_shape)
          [forward_layer, backward_layer].each { |one| one.build(input_shape) unless one.built? }
        end

        # Takes what its layers take. `initial_state:` has the forward state and then the backward.
        def call(sequences, initial_state: nil, mask: nil)
          sides = [forward_layer, backward_layer]
          results = sides.zip(Directions.split_state(initial_state, sides)).map do |side, state|
            result = side.call(sequences, **{initial_state: state, mask:}.compact)
            return_state ? result : [result]
          end
          (forward, *forward_state), (backward, *backward_state) = results
          backward = Tf.reverse(backward, [1]) if return_sequences
          all = Directions.merge(forward, backward, merge_mode) + forward_state + backward_state
          all.size == 1 ? all.first : all
        end

        # The mask of each result. Only a sequence of outputs has one, which is that of the input.
        def compute_mask(inputs, mask)
          forward, backward = [forward_layer, backward_layer].map do |side|
            return_state ? side.compute_mask(inputs, mask) : [side.compute_mask(inputs, mask)]
          end
          all = ([forward.first] * (merge_mode ? 1 : 2)) + forward.drop(1) + backward.drop(1)
          all.size == 1 ? all.first : all
        end
      end
    end
  end
end
