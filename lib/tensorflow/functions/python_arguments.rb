# frozen_string_literal: true

module TensorFlow
  module Functions
    # Wraps functions so that both `reduce_sum(x, 0)` and `concat(xs, axis: 0)` work, as they do in Python,
    # and so that `name:` names the result's node in a graph.
    class PythonArguments < ::Module
      # Moves arguments to where one function's Ruby signature has them.
      class Signature
        def initialize(parameters)
          # A trailing underscore stands in for a reserved word, as in `begin_`.
          @positional = parameters.filter_map { |kind, name| name.name.delete_suffix("_").to_sym if kind == :req }
          @keywords = parameters.filter_map { |kind, name| name if kind == :key }
          @variadic = parameters.any? { |kind, _| kind == :rest }
        end

        def names_itself? = @keywords.include?(:name)

        def keywords?(arguments) = arguments.last.is_a?(Hash) && Hash.ruby2_keywords_hash?(arguments.last)

        def takes_as_is?(arguments)
          return arguments.size == @positional.size unless keywords?(arguments)

          arguments.size == @positional.size + 1 && !arguments.last.key?(:name)
        end

        def arrange(arguments, keywords)
          return arguments if @variadic || arguments.size == @positional.size

          named = @positional.drop(arguments.size).take_while { |name| keywords.key?(name) }
          surplus = arguments.drop(@positional.size)
          return arguments if surplus.size > @keywords.size

          surplus.zip(@keywords) do |value, name|
            raise ArgumentError, "#{name} is given both by position and by name" if keywords.key?(name)

            keywords[name] = value
          end
          arguments.first(@positional.size) + named.map { |name| keywords.delete(name) }
        end
      end

      def self.label(result, name)
        return result unless Dispatch::Scope.current.builder
        return Dispatch::Scope.current.builder.after(result, name) if result.is_a?(Operation)

        tensors = Dispatch::Structure.flatten(result)
        return result unless tensors.all?(Tensor)

        Dispatch::Structure.pack(result, Dispatch::Scope.current.builder.label(tensors, name))
      end

      def initialize(functions)
        super()
        functions.each { |function| wrap(function) }
      end

      private

      def wrap(function)
        signature = nil
        define_method(function.name) do |*arguments, &block|
          signature ||= Signature.new(function.parameters)
          next super(*arguments, &block) if signature.takes_as_is?(arguments)

          keywords = signature.keywords?(arguments) ? arguments.pop.to_a.to_h : {}
          name = keywords.delete(:name) unless signature.names_itself?
          result = super(*signature.arrange(arguments, keywords), **keywords, &block)
          name ? PythonArguments.label(result, name) : result
        end
        ruby2_keywords(function.name)
      end
    end
  end
end
