# frozen_string_literal: true

module TensorFlow
  module Keras
    # A model's several inputs or outputs, which callers give in order or by name.
    module Parts
      module_function

      # One value for each name. `optional` lets a Hash leave some out.
      def split(value, names, what, optional: false)
        return by_name(value.transform_keys(&:to_s), names, what, optional) if value.is_a?(Hash)
        return [lone(value)] if names.one?
        return value if value.is_a?(Array) && value.size == names.size

        raise InvalidArgumentError, "#{what} must be an Array or a Hash with one entry for each of #{names}"
      end

      def by_name(given, names, what, optional)
        return given.values_at(*names) if (given.keys - names).empty? && (optional || given.size == names.size)

        raise InvalidArgumentError, "#{what} has the keys #{given.keys}, and the model has #{names}"
      end

      def lone(value) = value.is_a?(Array) && value.size == 1 && value.first.is_a?(Tensor) ? value.first : value

      # The block converts the value. Where its rows make no tensor, the error names the odd one, often a header.
      def naming_odd_row(value)
        yield value
      rescue InvalidArgumentError => e
        mixture = Dispatch::Table.new(value).mixture if value.is_a?(Array)
        raise InvalidArgumentError, mixture || e.message, cause: nil
      end

      # Converts to the spec's dtype and checks the shape. As in Keras, a last axis of 1 may be added or dropped.
      def conform(value, spec)
        dtype = spec.dtype if value.is_a?(Array) && spec.dtype != :bool
        x = Tf.cast(Native.convert(value, dtype), spec.dtype)
        x = Tf.expand_dims(x, -1) if x.num_dims == spec.shape.size - 1 && spec.shape.last == 1
        x = Tf.squeeze(x, axis: -1) if x.num_dims == spec.shape.size + 1 && x.shape.last == 1
        spec.convert(x)
      end
    end
    private_constant :Parts
  end
end
