# frozen_string_literal: true

module TensorFlow
  module Keras
    # A model's several inputs or outputs, which callers give in order or by name.
    module Parts
      class << self
        # One value for each name. `optional` lets a Hash leave some out, and `what` names the value
        # in an error.
        def split(value, names, what, optional: false)
          return by_name(value, names, what, optional) if named?(value)
          return [unwrap(value)] if names.one?
          return value if value.is_a?(Array) && value.size == names.size

          raise InvalidArgumentError,
                "#{what} must be an Array or a Hash with one entry for each of #{names}"
        end

        # A tensor or nil for each of the outputs with these names.
        def per_output(value, names, what)
          return [nil] * names.size if value.nil?

          split(value, names, what, optional: true).map { |part| part && rows_to_tensor(part) }
        end

        # The same for sample weights, of which one set may serve all outputs.
        def weights_per_output(weights, names)
          several = weights.is_a?(Array) ? !weights.first.is_a?(Numeric) : named?(weights)
          shared = names.size > 1 && !several
          per_output(shared ? [weights] * names.size : weights, names, "sample_weight")
        end

        # Whether it is a Hash, or a Struct of tensors.
        def named?(value)
          return false if value in Array | Dispatch::Structure::Composite

          Dispatch::Structure.container?(value)
        end

        # An Array of one tensor stands for that tensor.
        def unwrap(value)
          value.is_a?(Array) && value.size == 1 && value.first.is_a?(Tensor) ? value.first : value
        end

        # As a tensor. Where its rows make none, the error names the odd row, which is often a
        # header.
        def rows_to_tensor(value)
          Native.convert(value, nil)
        rescue InvalidArgumentError => e
          odd_row = Dispatch::Table.new(value).mixture if value.is_a?(Array)
          raise InvalidArgumentError, odd_row || e.message, cause: nil
        end

        # Converts to the spec's dtype and checks the shape. As in Keras, a last axis of 1 may be
        # added or dropped.
        def conform(value, spec)
          dtype = spec.dtype if value.is_a?(Array) && spec.dtype != :bool
          x = Backend.cast_to(Native.convert(value, dtype), spec.dtype)
          rank = spec.shape.size
          x = Tf.expand_dims(x, -1) if x.num_dims == rank - 1 && spec.shape.last == 1
          x = Tf.squeeze(x, axis: -1) if x.num_dims == rank + 1 && x.shape.last == 1
          Masks.keep(value, spec.convert(x))
        end

        # A spec like this one, or like this tensor, that takes any batch size.
        def any_batch(spec, name = nil)
          TensorSpec.new([nil, *spec.shape.drop(1)], spec.dtype, name:)
        end

        private

        def by_name(value, names, what, optional)
          given = Dispatch::Structure.entries(value).to_h.transform_keys(&:to_s)
          fits = (given.keys - names).empty? && (optional || given.size == names.size)
          return given.values_at(*names) if fits

          Backend.invalid!("#{what} has the keys #{given.keys}, and the model has #{names}")
        end
      end
    end
    private_constant :Parts
  end
end
