# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The maths of RNN, for one call: it leaves each step to the layer's cell. It answers what
      # Recurrence asks of a RecurrentCell.
      class CellCalls
        # The maths of the built-in cells within the running RNN, by cell, in fiber-local storage.
        # That is how all steps drop the same features, however deep such a cell lies.
        STARTED = :tensorflow_keras_started_cells

        class << self
          def started(cell) = Thread.current[STARTED]&.[](cell)

          # A setting's check. It takes a cell, or its entry in a config.
          def checked_cell(value, checks)
            cell = value.is_a?(Hash) ? Saving::LayerConfig.read(value) : value
            sizes = [cell.state_size].flatten if cell.is_a?(Layer) && cell.respond_to?(:state_size)
            return cell if sizes&.any? && sizes&.all?(Integer)

            checks.refuse(value, "a layer whose state_size is an Integer or an Array of them")
          end

          # The parts of a cell's state as a flat Array.
          def checked_state(cell, state, count)
            parts = Dispatch::Structure.flatten(state)
            return parts if parts.size == count

            Backend.invalid!("the state of #{cell.name} needs #{count} tensors, got #{parts.size}")
          end

          def output_size(cell)
            (cell.output_size if cell.respond_to?(:output_size)) || [cell.state_size].flatten.first
          end

          # Always an Array.
          def first_state(cell, batch_size)
            own = cell.get_initial_state(batch_size:) if cell.respond_to?(:get_initial_state)
            state = own || Dispatch::Structure.map(cell.state_size) do |size|
              Tf.zeros([batch_size, size], dtype: :float)
            end
            state.is_a?(Array) ? state : [state]
          end

          # Gives the cell's output, and its next state in the form of `state`.
          def step(cell, inputs, state)
            result = cell.call(inputs, state)
            unless result in [_, _]
              Backend.invalid!("the call of #{cell.name} must give [output, next_state]")
            end

            parts = checked_state(cell, result.last, Dispatch::Structure.flatten(state).size)
            [result.first, Dispatch::Structure.pack(state, parts)]
          end

          # Also builds the layers within the cell, which only a call can do.
          def build(cell, step_shape)
            cell.build(step_shape) unless cell.built?
            return if State.of(cell).all_layers.all?(&:built?)

            state = Dispatch::Structure.map(first_state(cell, 1)) { |part| Parts.any_batch(part) }
            DryRun.call(cell, [TensorSpec.new([nil, *step_shape.drop(1)], :float), state])
          end
        end

        def initialize(layer)
          @cell = layer.cell
        end

        def state_count = [@cell.state_size].flatten(1).size
        def first_state(batch, _features) = CellCalls.first_state(@cell, batch)
        def project(x) = x

        def blank_output(batch, _state)
          Tf.zeros([batch, *CellCalls.output_size(@cell)], dtype: :float)
        end

        # Dropout is drawn here, since a loop that draws may have no gradient.
        def start(batch, training)
          cells = training ? State.of(@cell).all_layers.grep(BuiltInCell).select(&:built?) : []
          @started = {}.compare_by_identity
          cells.each do |cell|
            maths = @started[cell] = RecurrentCell.of(cell).start(batch, training)
            maths.draw_dropout(cell.kernel.shape.first(1))
          end
        end

        def step(inputs, state)
          Concurrency::FiberLocal.with(STARTED, @started) { CellCalls.step(@cell, inputs, state) }
        end
      end
      private_constant :CellCalls
    end
  end
end
