# frozen_string_literal: true

require_relative "recurrence"
require_relative "wrapping"

module TensorFlow
  module Keras
    module Layers
      # How Bidirectional makes its two layers, and shares out and merges what they take and give.
      module Directions
        MODES = %w[concat sum mul ave].freeze
        SHARED_SETTINGS = %i[stateful return_sequences return_state].freeze

        class << self
          # The forward and the backward layer.
          def pair(pattern, backward)
            forward = Wrapping.remake(pattern, name: name_for("forward", pattern))
            backward ||=
              Wrapping.remake(pattern, name: name_for("backward", pattern), go_backwards: true)
            check_pair(forward, backward)
            # Otherwise padding would repeat an output in one direction, and be zeros in the other.
            [forward, backward].each do |side|
              State.of(side).settings[:zero_output_for_mask] = side.return_sequences
            end
          end

          # The initial state of each side.
          def split_state(given, sides)
            return [nil, nil] unless given

            parts = Recurrence.state_parts(given)
            counts = sides.map { |side| tensors_in_state(side) }
            return [parts.first(counts.first), parts.last(counts.last)] if parts.size == counts.sum

            Backend.invalid!("initial_state needs #{counts.sum} tensors, got #{parts.size}")
          end

          # An Array of the merged output, or of both.
          def merge(forward, backward, mode)
            return [forward, backward] unless mode
            return [Tf.concat([forward, backward], -1)] if mode == "concat"

            check_widths(forward, backward, mode)
            return [forward * backward] if mode == "mul"

            sum = forward + backward
            [mode == "sum" ? sum : sum / 2]
          end

          private

          def name_for(side, layer) = "#{side}_#{layer.name.delete_prefix("#{side}_")}"

          def tensors_in_state(side)
            return [side.cell.state_size].flatten.size if side.is_a?(RNN)

            RecurrentCell.of(side).state_count
          end

          def check_pair(forward, backward)
            differ = ->(name) { !forward.public_send(name) ^ !backward.public_send(name) }
            unless differ.call(:go_backwards)
              Backend.invalid!("Bidirectional: exactly one of its two layers must have " \
                               "go_backwards: true")
            end

            odd = SHARED_SETTINGS.find(&differ)
            Backend.invalid!("Bidirectional: its two layers must have the same #{odd}:") if odd
          end

          def check_widths(forward, backward, mode)
            widths = [forward, backward].map { |output| output.shape.last }
            return if widths.compact.uniq.size < 2

            Backend.invalid!("merge_mode: #{mode} needs outputs of one size, got #{widths}")
          end
        end
      end
      private_constant :Directions
    end
  end
end
