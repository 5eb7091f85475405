# frozen_string_literal: true

require_relative "cell_calls"
require_relative "wrapping"

module TensorFlow
  module Keras
    module Layers
      # Several cells as one: each takes the output of the one before. Its state is an Array with
      # the state of each.
      #
      # @example
      #   cells = [Tf::Keras::Layers::LSTMCell.new(4), Tf::Keras::Layers::GRUCell.new(2)]
      #   Tf::Keras::Layers::StackedRNNCells.new(cells).state_size # => [[4, 4], 2]
      class StackedRNNCells < Layer
        Declaration.write(self) do
          some_cells = lambda do |value, checks|
            checks.refuse(value, "an Array of cells") unless value.is_a?(Array) && value.any?
            value.map { |cell| CellCalls.checked_cell(cell, checks) }
          end
          settings cells: some_cells
          layer_folder do |layer, inner, usual|
            "cells/#{usual}" if layer.cells.include?(inner)
          end
        end

        def initialize(cells, **options)
          super(cells:, **options)
          Wrapping.hold(self, "cells", self.cells, given: cells)
        end

        # The cells, from the first to the last.
        def cells = State.of(self)[:cells]

        # The `state_size` of each cell.
        def state_size = cells.map(&:state_size)

        # The size of the last cell's output.
        def output_size = CellCalls.output_size(cells.last)

        # The first state of each cell.
        def get_initial_state(batch_size:) = cells.map { CellCalls.first_state(_1, batch_size) }

        # Builds each cell.
        def build(input_shape)
          cells.reduce(input_shape) do |shape, cell|
            CellCalls.build(cell, shape)
            [shape.first, *CellCalls.output_size(cell)]
          end
        end

        # Takes `[batch, features]` and the state, and gives the output and the next state.
        def call(inputs, states)
          unless states.is_a?(Array) && states.size == cells.size
            Backend.invalid!("states must be an Array with one for each of #{cells.size} cells")
          end

          next_states = cells.zip(states).map do |cell, state|
            inputs, state = CellCalls.step(cell, inputs, state.is_a?(Array) ? state : [state])
            state
          end
          [inputs, next_states]
        end
      end
    end
  end
end
