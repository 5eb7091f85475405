# frozen_string_literal: true

module TensorFlow
  module Functions
    # Writes the Ruby of one function's wrapper. It is source, and not a block, because only a `def`
    # can show the function's own parameters in `Method#parameters`. For `def sum(x, axis: nil)`:
    #
    #     def sum(x = OMITTED, *by_position, axis: OMITTED, **by_name)
    #       as_written = by_position.empty? && by_name.empty? && OMITTED != x
    #       by_name[:axis] = axis if OMITTED != axis
    #       return super(x, **by_name) if as_written
    #       SIGNATURES[:sum].call([x, *by_position], by_name) { |list, hash| super(*list, **hash) }
    #     end
    class WrapperSource
      def initialize(name, signature)
        @name = name
        @signature = signature
        @rest = signature.rest || :by_position
        @keyword_rest = signature.keyword_rest || :by_name
      end

      # All on one line, so that a backtrace names the line of the real `def`.
      def to_s
        ["def #{@name}(#{parameters.join(", ")})",
         "as_written = #{conditions.join(" && ")}",
         *gather_keywords,
         "return super(#{plain_arguments.join(", ")}) if as_written",
         rearranged_call,
         "end"].join("; ")
      end

      private

      def positional = @signature.positional

      def parameters
        [*positional.map { |name| "#{name} = OMITTED" },
         "*#{@rest}",
         *@signature.keywords.map { |name| "#{name}: OMITTED" },
         "**#{@keyword_rest}"]
      end

      # Whether each argument is already where the function wants it.
      def conditions
        last_is_given = positional.last(1).map { |name| "OMITTED != #{name}" }
        ["#{@rest}.empty?", "#{@keyword_rest}.empty?", *last_is_given]
      end

      def gather_keywords
        @signature.keywords.map do |name|
          "#{@keyword_rest}[:#{name}] = #{name} if OMITTED != #{name}"
        end
      end

      def plain_arguments
        @signature.keywords.empty? ? positional : [*positional, "**#{@keyword_rest}"]
      end

      def rearranged_call
        given = [*positional, "*#{@rest}"].join(", ")
        "SIGNATURES[:#{@name}].call([#{given}], #{@keyword_rest}) " \
          "{ |list, hash| super(*list, **hash) }"
      end
    end
  end
end
