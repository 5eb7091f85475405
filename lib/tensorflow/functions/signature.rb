# frozen_string_literal: true

module TensorFlow
  module Functions
    # One function's Ruby parameters, and how to move a call's arguments to where those want them.
    class Signature
      # The names of the parameters of each kind. The last two are nil for most functions.
      attr_reader :positional, :keywords, :rest, :keyword_rest

      # `parameters` is the result of `Method#parameters`.
      def initialize(parameters)
        @positional = names(parameters, :req, :opt)
        @keywords = names(parameters, :keyreq, :key)
        @rest = names(parameters, :rest).first
        @keyword_rest = names(parameters, :keyrest).first
      end

      # Yields the arguments and keywords in their places, and gives `name:` to the block's result.
      def call(arguments, keywords)
        arguments.pop while PythonArguments::OMITTED.equal?(arguments.last)
        node_name = keywords.delete(:name) unless @keywords.include?(:name)
        arrange(arguments, keywords)
        result = yield(arguments, keywords)
        node_name ? named(result, node_name) : result
      end

      # Changes both, so that each argument is where the function wants it.
      def arrange(arguments, keywords)
        return if rest

        move_to_keywords(arguments, keywords)
        move_to_positions(arguments, keywords)
      end

      private

      def names(parameters, *kinds)
        parameters.filter_map { |kind, name| name if kinds.include?(kind) }
      end

      # With too many to move, Ruby's own error about their number is the clearest.
      def move_to_keywords(arguments, keywords)
        surplus = arguments.size - positional.size
        return unless surplus.between?(1, @keywords.size)

        arguments.pop(surplus).zip(@keywords) do |value, name|
          if keywords.key?(name)
            raise ArgumentError, "#{name} is given both by position and by name"
          end

          keywords[name] = value
        end
      end

      def move_to_positions(arguments, keywords)
        positional.drop(arguments.size).each do |parameter|
          # A trailing underscore stands in for a reserved word, as in `begin_`.
          name = parameter.name.delete_suffix("_").to_sym
          break unless keywords.key?(name)

          arguments << keywords.delete(name)
        end
      end

      # Only a graph has nodes to name.
      def named(result, name)
        builder = Dispatch::Scope.current.builder
        return result unless builder
        return builder.after(result, name) if result.is_a?(Operation)

        tensors = Dispatch::Structure.flatten(result)
        return result unless tensors.all?(Tensor)

        Dispatch::Structure.pack(result, builder.label(tensors, name))
      end
    end
  end
end
