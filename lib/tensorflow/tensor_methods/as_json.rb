# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # JSON, for tensors and variables.
    module AsJSON
      # The `value`, in a form that JSON can hold: NaN and the infinities become nil, and a complex
      # number becomes a pair.
      #
      # @example
      #   Tf.constant([1.5, Float::NAN]).as_json # => [1.5, nil]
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
      #
      # @example
      #   Tf.constant([[1, 2]]).to_json # => "[[1,2]]"
      def to_json(*options)
        Loading.library("json")
        as_json.to_json(*options)
      end
    end
  end
end
