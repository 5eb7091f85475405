# frozen_string_literal: true

require_relative "settings"

module TensorFlow
  module Keras
    # Stands between a user's subclass and a built-in class, so that the subclass's `super` takes
    # all that the built-in `new` does.
    module ArrangedArguments
      def initialize(*arguments, **options, &)
        arguments, options = Settings.new(self.class).arrange(arguments, options)
        super(*arguments, **options, &)
      end
    end
    private_constant :ArrangedArguments
  end
end
