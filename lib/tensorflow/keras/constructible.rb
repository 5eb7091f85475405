# frozen_string_literal: true

require_relative "arranged_arguments"
require_relative "given_arguments"

module TensorFlow
  module Keras
    # The class methods of all Keras classes with settings.
    #
    # A built-in class has a plain `initialize`, which documentation tools can read. Arguments are
    # moved between position and name before they reach it: by `new`, or by ArrangedArguments where
    # a subclass calls `super`.
    module Constructible
      # @api private
      def new(*arguments, **options, &block)
        unless Declaration.built_in?(self)
          return GivenArguments.note(self, arguments, options, block) { super }
        end

        arguments, options = Settings.new(self).arrange(arguments, options)
        super(*arguments, **options, &block)
      end

      # Makes an object from what `get_config` gave, here or in Python.
      def from_config(config)
        own = Constructor.registered(self)
        own ? own.make(config) : new(**Settings.new(self).from_config(config))
      end

      private

      def inherited(subclass)
        super
        subclass.include(ArrangedArguments) unless Declaration.built_in?(subclass)
      end
    end
    private_constant :Constructible
  end
end
