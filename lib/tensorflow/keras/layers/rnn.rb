# frozen_string_literal: true

require_relative "cell_calls"
require_relative "recurrent"
require_relative "wrapping"

module TensorFlow
  module Keras
    module Layers
      # Runs a cell over `[batch, steps, features]`.
      #
      # A cell is a layer with a `state_size`, whose `call(inputs, states)` takes one step and an
      # Array, and gives `[output, next_states]`. It may also have `output_size` and
      # `get_initial_state(batch_size:)`.
      #
      # @example
      #   total = Class.new(Tf::Keras::Layer) do
      #     def state_size = 1
      #     def call(inputs, states) = (states.first + inputs).then { |sum| [sum, [sum]] }
      #   end
      #   Tf::Keras::Layers::RNN.new(total.new).call([[[1], [2], [3]]]) # => [[6.0]]
      class RNN < Recurrent
        Declaration.write(self) do
          one_cell = lambda do |value, checks|
            CellCalls.checked_cell(value.is_a?(Array) ? StackedRNNCells.new(value) : value, checks)
          end
          settings cell: one_cell, **Recurrence::SETTINGS
          by_position :cell, :return_sequences, :return_state, :go_backwards, :stateful
          input_rank (3..), "[batch, steps, features]"
          layer_folder { |layer, inner| "cell" if inner.equal?(layer.cell) }
          cell CellCalls
        end

        # An Array of cells stands for a StackedRNNCells of them.
        def initialize(cell, return_sequences: false, return_state: false, go_backwards: false,
                       stateful: false, zero_output_for_mask: false, **options)
          super(cell:, return_sequences:, return_state:, go_backwards:, stateful:,
                zero_output_for_mask:, **options)
          Wrapping.hold(self, "cell", self.cell, given: cell)
        end

        # The layer that takes each step.
        def cell = State.of(self)[:cell]

        # Builds the cell.
        def build(input_shape)
          CellCalls.build(cell, [input_shape.first, *input_shape.drop(2)])
          super
        end
      end
    end
  end
end
