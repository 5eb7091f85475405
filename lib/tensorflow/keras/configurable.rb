# frozen_string_literal: true

require_relative "catalog"
require_relative "given_arguments"
require_relative "state"

module TensorFlow
  module Keras
    # What all Keras classes with settings share. Such a class also extends Constructible.
    module Configurable
      # Its settings as plain values, as a .keras file has them. A registered subclass also gets
      # the arguments of its constructor.
      def get_config
        settings = State.of(self).settings
        off = Declaration.of(self.class).omitted_when_off.reject { |name| settings[name] }
        own = settings.except(*off).to_h { |name, value| [name.name, Catalog.dump(value)] }
        GivenArguments.add_to(own, self)
      end
    end
    private_constant :Configurable
  end
end
