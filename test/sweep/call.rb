# frozen_string_literal: true

module Sweep
  # A call that is still to be made. Its receiver and its arguments may be such calls too.
  class Call
    def self.resolve(value)
      case value
      when Call then value.run
      when Array then value.map { resolve(_1) }
      when Hash then value.transform_values { resolve(_1) }
      else value
      end
    end

    attr_reader :receiver, :name, :arguments, :keywords

    def initialize(receiver, name, *arguments, **keywords, &block)
      @receiver = receiver
      @name = name
      @arguments = arguments
      @keywords = keywords
      @block = block
    end

    # Another call, on the result of this one.
    def and(...) = Call.new(self, ...)

    # The same call, with the tensors that the block gives in place of its own.
    def map_tensors(&)
      replace = lambda do |value|
        case value
        when Call then value.map_tensors(&)
        when Array then value.map(&replace)
        when Hash then value.transform_values(&replace)
        else value.is_a?(Tf::Tensor) ? yield(value) : value
        end
      end
      Call.new(replace.call(receiver), name, *replace.call(arguments), **replace.call(keywords), &@block)
    end

    def tensors = [].tap { |found| map_tensors { |tensor| found << tensor } }

    def run
      Call.resolve(receiver).public_send(name, *Call.resolve(arguments), **Call.resolve(keywords), &@block)
    end

    def inspect
      listed = [*arguments.map { Runner.describe(_1) }, *(Runner.describe(keywords) if keywords.any?)]
      "#{Runner.describe(receiver).sub(/\A(\w+::)+/, "")}.#{name}(#{listed.join(", ")})"
    end
  end
end
