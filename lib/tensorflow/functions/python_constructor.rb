# frozen_string_literal: true

require_relative "signature"

module TensorFlow
  module Functions
    # What a class is extended with, so that `new` takes each argument by position or by name.
    module PythonConstructor
      # @api private
      def new(*arguments, **keywords)
        Signature.new(instance_method(:initialize).parameters).arrange(arguments, keywords)
        super
      end
    end
  end
end
