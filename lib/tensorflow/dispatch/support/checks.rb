# frozen_string_literal: true

module TensorFlow
  module Dispatch
    module Support
      # Checking arguments, and the errors for those that fail.
      module Checks
        private

        # Returns the tensor, having checked its rank where that is known.
        def ranked(value, ranks, name)
          x = tensor(value)
          rank = x.num_dims
          return x if rank.nil? || rank == ranks || (ranks.is_a?(Range) && ranks.cover?(rank))

          invalid!("#{name} must have rank #{ranks_in_words(ranks)}, got shape #{x.shape}")
        end

        def ranks_in_words(ranks)
          return ranks unless ranks.is_a?(Range)

          ranks.end ? "#{ranks.begin} to #{ranks.end}" : "#{ranks.begin} or more"
        end

        def same_shape!(x, y, names)
          return if Shapes.compatible?(x.shape, y.shape)

          invalid!("#{names} must have the same shape, got #{x.shape} and #{y.shape}")
        end

        # One of `choices`, from a Symbol or a String in either case.
        def option(value, name, *choices)
          if value in String | Symbol
            found = choices.find { |choice| choice.to_s.casecmp?(value.to_s) }
            return found if found
          end
          listed = choices.map(&:inspect).join(", ")
          invalid!("#{name} must be one of #{listed}, got #{brief(value)}")
        end

        # Raises now if the condition is known, and else when the graph runs.
        def check(condition, message)
          condition = op(:All, condition, [*0...rank_of(condition)]) if condition.is_a?(Tensor)
          holds = known(condition)
          return op(:Assert, condition, [message]) if holds.nil?

          holds || invalid!(message)
        end

        # Refuses whichever of these options of Python's is switched on.
        def unsupported!(options)
          name, = options.find { |_, value| value }
          raise UnimplementedError, "the option #{name}: is not implemented" if name
        end

        # Puts the subject in front of the message of any input that the block refuses.
        def refusals_about(subject)
          yield
        rescue InvalidArgumentError => e
          raise e.exception("#{subject}: #{e.message}"), cause: nil
        end

        # A value for an error message, without its contents if those could be long.
        def brief(value)
          return "an Array of #{value.size}" if value.is_a?(Array)

          value.is_a?(Hash) ? "a Hash of #{value.size}" : value.inspect[0, 80]
        end

        def invalid!(message) = raise(InvalidArgumentError, message)
      end
    end
  end
end
