# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # JSON, for tensors and variables.
    module AsJSON
      # Nested Arrays. JSON has no NaN or infinity, which become nil, and a complex number becomes
      # a pair.
      def as_json(_options = nil)
        plain = ->(number) { number if number.finite? }
        if Dispatch::Support::COMPLEX.key?(dtype)
          Dispatch::Structure.map(value) { |number| number.rect.map(&plain) }
        elsif Dispatch::Support::FLOATS.include?(dtype)
          Dispatch::Structure.map(value, &plain)
        else
          value
        end
      end

      # `as_json`, as a String of JSON.
      def to_json(*options)
        Loading.library("json")
        as_json.to_json(*options)
      end
    end
  end
end
