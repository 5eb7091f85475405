# frozen_string_literal: true

require_relative "../../functions/indexed_row_loop"
require_relative "../../functions/lite_row_loop"
require_relative "fused_lstm"

module TensorFlow
  module Keras
    module Layers
      # One call of a recurrent layer: takes its maths through the steps of a batch of sequences.
      class Recurrence
        # The checks of the settings that it follows, in the order of a config.
        SETTINGS = {return_sequences: :any, return_state: :any, go_backwards: :any,
                    stateful: :any, zero_output_for_mask: :any}.freeze
        # On LiteRT a long sequence is quicker in a loop.
        MOST_UNROLLED_FOR_LITE = 16

        class << self
          # Of the masks of several inputs, the first is that of the sequences.
          def step_mask(mask)
            mask.is_a?(Array) && !plain_rows?(mask) ? step_mask(mask.first) : mask
          end

          # The parts of an `initial_state:` as a flat Array. A part may be rows of plain numbers.
          def state_parts(given)
            [given].flatten(1).flat_map do |part|
              part.is_a?(Array) && !plain_rows?(part) ? state_parts(part) : [part]
            end
          end

          def swap_batch_and_steps(x) = Tf.transpose(x, perm: [1, 0, *2...x.shape.size])

          private

          def plain_rows?(list) = (list.flatten.first in Numeric | true | false)
        end

        def initialize(layer, sequences, mask)
          @layer = layer
          @cell = RecurrentCell.of(layer)
          @carried = State.of(layer).checkpointed["states"]
          @x = @carried ? @carried.fitting(sequences) : sequences
          @batch, = Backend.dims(@x)
          @mask = mask && in_order(checked_mask(mask))
        end

        # Gives the layer's output and its last state.
        def run(initial_state, training)
          @cell.start(@batch, training)
          output, state = all_steps(in_order(@x), first_state(initial_state), training)
          CallContext.current.update { @carried.write(state) } if @carried
          [@layer.return_sequences ? Recurrence.swap_batch_and_steps(output) : output, state]
        end

        private

        # All outputs or only the last, and the last state.
        def all_steps(x, state, training)
          check_steps(Backend.dims(x).first)
          if FusedLSTM.fits?(@layer, training)
            return FusedLSTM.run(@layer, @cell.with_dropout(x), @mask, state)
          end

          steps = @cell.project(x)
          unrolls? ? unroll(steps, state) : run_in_loop(steps, state)
        end

        # Lite has no assertions. Its loop fails by itself.
        def check_steps(count)
          return if Backend.for_lite? && !count.is_a?(Integer)

          Backend.check(count > 0, "a sequence needs at least one step")
        end

        # Unrolled steps are quicker to run than a loop, but slower to trace. XLA takes seconds to
        # compile 16 of them, and many minutes for 200.
        def unrolls?
          count = @x.shape[1]
          return false if count.nil? || CallContext.current.dry_run?
          return false if Dispatch::Scope.current.builder&.for_xla?

          !Backend.for_lite? || count <= MOST_UNROLLED_FOR_LITE
        end

        def checked_mask(given)
          mask = Backend.cast_to(Recurrence.step_mask(given), :bool)
          mask = Tf.squeeze(mask, axis: -1) if mask.shape in [_, _, 1]
          wanted = @x.shape.first(2)
          fits = mask.shape && Dispatch::Shapes.compatible?(mask.shape, wanted)
          return Tf.ensure_shape(mask, wanted) if fits

          Backend.invalid!("the mask must be [batch, steps], here #{wanted}, " \
                           "got shape #{mask.shape.inspect}")
        end

        # With the steps on the first axis, in the order in which the layer reads them.
        def in_order(x)
          Recurrence.swap_batch_and_steps(@layer.go_backwards ? Tf.reverse(x, [1]) : x)
        end

        def first_state(given)
          usual = @carried ? @carried.read : @cell.first_state(@batch, @x.shape.drop(2))
          return usual unless given

          parts = Recurrence.state_parts(given).map { |part| for_each_sample(part) }
          count = Dispatch::Structure.flatten(usual).size
          return Dispatch::Structure.pack(usual, parts) if parts.size == count

          Backend.invalid!("initial_state needs #{count} tensors, got #{parts.size}")
        end

        # One row may stand for all samples.
        def for_each_sample(given)
          part = Backend.floats(given)
          sizes = [@batch, *Backend.dims(part).drop(1)]
          part.shape == sizes ? part : Backend.with_dims(Tf.broadcast_to(part, sizes), sizes)
        end

        def unroll(steps, state)
          kept = @mask ? Tf.unstack(@mask) : []
          output = nil
          outputs = Tf.unstack(steps).zip(kept).map do |step, keep|
            output, state = advance(step, keep, output, state)
            output
          end
          [@layer.return_sequences ? Tf.stack(outputs) : output, state]
        end

        def run_in_loop(steps, state)
          blank = @cell.blank_output(@batch, state)
          results = @layer.return_sequences ? [blank] : []
          specs = results.map { |result| TensorSpec.from_tensor(result) }
          rows = row_loop([steps, @mask].compact, results)
          outputs, = rows.run([blank, state], specs) do |before, (step, keep)|
            after = advance(step, keep, *before)
            check_output(after.first, blank)
            after = shaped_like(before, after)
            [after, after.first(specs.size)]
          end
          output, last_state = rows.carried
          [outputs || output, last_state]
        end

        def row_loop(rows, results)
          return Functions::RowLoop.new(rows) unless Backend.serving?

          kind = Backend.for_lite? ? Functions::LiteRowLoop : Functions::IndexedRowLoop
          kind.new(rows, results)
        end

        # A loop must know what a step gives before it has run one.
        def check_output(output, blank)
          fits = output.is_a?(Tensor) && output.dtype == blank.dtype
          return if fits && Dispatch::Shapes.compatible?(output.shape, blank.shape)

          Backend.invalid!("in a loop over the steps, a cell's output must be #{blank.dtype} of " \
                           "shape #{blank.shape}, by its output_size; got #{Backend.brief(output)}")
        end

        def shaped_like(before, after)
          pairs = Dispatch::Structure.flatten(before).zip(Dispatch::Structure.flatten(after))
          shaped = pairs.map { |model, value| Dispatch::Shapes.enforce(model.shape, value) }
          Dispatch::Structure.pack(before, shaped)
        end

        # The next output and state. `keep` tells for each sample whether the step counts.
        def advance(step, keep, last_output, state)
          output, next_state = @cell.step(step, state)
          return [output, next_state] unless keep

          zeroed = !last_output || State.of(@layer)[:zero_output_for_mask]
          last_output = Tf.zeros_like(output) if zeroed
          taken = Dispatch::Structure.flatten([output, next_state])
          skipped = Dispatch::Structure.flatten([last_output, state])
          chosen = taken.zip(skipped).map { |after, before| choose(keep, after, before) }
          Dispatch::Structure.pack([output, state], chosen)
        end

        def choose(keep, after, before)
          Tf.where(Tf.reshape(keep, [-1] + ([1] * (after.shape.size - 1))), after, before)
        end
      end
      private_constant :Recurrence
    end
  end
end
