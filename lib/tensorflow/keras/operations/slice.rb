# frozen_string_literal: true

module TensorFlow
  module Keras
    module Operations
      # Python's slice, which leaves out `stop`. A node keeps these in place of Ranges with a step,
      # which Marshal cannot dump.
      class Slice
        class << self
          # The key of `get_item` as a node keeps it. Python takes a slice only within a list.
          def key_from(key) = (key.is_a?(Array) ? key : [key]).map { |index| from(index) }

          private

          def from(index)
            case index
            when Integer, nil, :ellipsis, Slice then index
            when true then new(nil, nil, nil)
            when Range then from_range(index, nil)
            when Enumerator::ArithmeticSequence then from_range(index, index.step)
            else
              Backend.invalid!("cannot index a KerasTensor with #{Backend.brief(index)}; " \
                               "Ops.take selects by a list or a tensor")
            end
          end

          def from_range(range, step)
            unless [range.begin, range.end, step].compact.all?(Integer)
              Backend.invalid!("a range in an index needs Integers, got #{range.inspect}")
            end

            stop = range.end
            stop = past(stop, step || 1) unless stop.nil? || range.exclude_end?
            new(range.begin, stop, step)
          end

          # Beyond the final element, the stop would wrap around, so it is left open.
          def past(last, step)
            final = step.positive? ? -1 : 0
            last + (step <=> 0) unless last == final
          end
        end

        attr_reader :start, :stop, :step

        def initialize(start, stop, step)
          @start = start
          @stop = stop
          @step = step
        end

        # As `Tensor#[]` takes it.
        def to_range
          return start...stop unless step

          first = start || (step.positive? ? 0 : -1)
          (first...stop).step(step)
        end
      end
    end
  end
end
