# frozen_string_literal: true

require_relative "call_key"

module TensorFlow
  module Tracing
    # The ragged and sparse arguments of a trace. Its placeholders know only their components, so
    # they cannot tell whether those fit each other, or the shape that the trace has built in.
    class CompositeInputs
      def initialize(key)
        composites = Dispatch::Composites.flatten(key).grep(Dispatch::Structure::Composite)
        # Each spec, by the place of its first component among the inputs.
        @specs = composites.to_h { |one| [one.components.first.position - 1, one.type_spec] }
      end

      def any? = @specs.any?

      # The arguments with its components in place of each composite. The block converts those to
      # tensors.
      def flatten(arguments)
        loose = @specs.dup
        inputs = arguments.each_with_object([]) do |argument, flat|
          next flat << argument unless Dispatch::Composites.composite?(argument)

          spec = loose.delete(flat.size)
          flat.concat((spec ? spec.convert(argument) : argument).components)
        end
        checked(yield(inputs), loose)
      end

      # The same tensors, behind the checks that making each composite of them needs.
      def checked(tensors, specs = @specs)
        specs.each_with_object(tensors.dup) do |(first, spec), result|
          places = first...(first + spec.components.size)
          result[places] = Dispatch::Structure.flatten(spec.checked(tensors[places]))
        end
      end
    end
  end
end
