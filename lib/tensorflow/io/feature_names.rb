# frozen_string_literal: true

module TensorFlow
  module IO
    # The names of an Example's features, which a program gives as Strings or Symbols.
    module FeatureNames
      extend Dispatch::Support

      class << self
        # A Hash of the pairs, by their names as Strings.
        def index(pairs)
          pairs.each_with_object({}) do |(key, value), found|
            name = text(key)
            invalid!("the feature #{name.inspect} is given twice") if found.key?(name)
            found[name] = value
          end
        end

        # Says which feature an error of the block is about.
        def about(name, &) = refusals_about("the feature #{name.inspect}", &)

        private

        def text(key)
          return key.to_s if key in String | Symbol

          invalid!("a feature's name must be a String or a Symbol, got #{brief(key)}")
        end
      end
    end
    private_constant :FeatureNames
  end
end
