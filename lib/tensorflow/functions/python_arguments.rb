# frozen_string_literal: true

require_relative "signature"
require_relative "wrapper_source"

module TensorFlow
  module Functions
    # Wraps functions so that they take arguments as Python's do: both `reduce_sum(x, 0)` and
    # `concat(values: xs, axis: 0)` work, and `name:` names the result's node in a graph.
    #
    # An instance is prepended to a namespace, and has one wrapper for each of its functions.
    class PythonArguments < ::Module
      # A wrapper's default for every parameter. The real defaults stay with the function.
      OMITTED = Object.new.freeze

      # Call it once. Returns itself.
      def wrap(functions)
        signatures = functions.to_h do |function|
          [function.name, Signature.new(function.parameters)]
        end
        const_set(:SIGNATURES, signatures.freeze)
        private_constant :SIGNATURES
        functions.each { |function| define_wrapper(function, signatures[function.name]) }
        self
      end

      private

      # The wrapper takes the function's own file and line, so that IRB's `show_source`, editors and
      # backtraces all lead to the real `def`.
      def define_wrapper(function, signature)
        source = WrapperSource.new(function.name, signature).to_s
        module_eval(source, *function.source_location)
      end
    end
  end
end
