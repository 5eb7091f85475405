# frozen_string_literal: true

require_relative "structured_value"

module TensorFlow
  module Formats
    # Fits a caller's arguments to those that a function was traced with. What does not fit raises
    # an InvalidArgumentError that says where and why.
    class ArgumentFit
      include Dispatch::Support

      # `converts` says which plain values may become tensors: :none, :kept (but no Float becomes an
      # integer, and no number a bool) or :all.
      def initialize(converts)
        @converts = converts
      end

      # Both Hashes are by parameter. Gives `expected` with a value in place of each spec.
      def arguments(expected, given)
        extra, = given.keys - expected.keys
        invalid!("there are too many arguments") if extra.is_a?(Integer)
        invalid!("there is no parameter #{extra}") if extra

        expected.to_h do |key, wanted|
          place = key.is_a?(Integer) ? "argument #{key + 1}" : key
          [key, fit(wanted, given.fetch(key) { invalid!("#{place} is missing") }, place)]
        end
      end

      def fit(wanted, value, place)
        case wanted
        when Array then fit_array(wanted, value, place)
        when Hash then fit_hash(wanted, value, place)
        when TensorSpec then refusals_about(place) { fit_tensor(wanted, value) }
        when Dispatch::Structure::Composite
          refusals_about(place) { fit_composite(wanted, value) }
        when StructuredValue::TypeSpec then refusals_about(place) { wanted.convert(value) }
        else same?(wanted, value) ? wanted : invalid!("#{place} must be #{wanted.inspect}")
        end
      end

      private

      def fit_array(wanted, value, place)
        unless value.is_a?(Array) && value.size == wanted.size
          invalid!("#{place} must be an Array of #{wanted.size}")
        end

        wanted.each_index.map { |index| fit(wanted[index], value[index], "#{place}[#{index}]") }
      end

      # A Struct stands for a named tuple.
      def fit_hash(wanted, value, place)
        kind = value.is_a?(Hash) ? Dispatch::Structure::Kinds::Hashes : record_kind(value)
        keys = kind&.keys(value)&.map(&:to_s)
        invalid!("#{place} must be a Hash of #{wanted.keys}") unless keys&.sort == wanted.keys.sort

        named = keys.zip(kind.values(value)).to_h
        wanted.to_h { |key, own| [key, fit(own, named[key], "#{place}[#{key.inspect}]")] }
      end

      def record_kind(value) = Dispatch::Structure::Kinds.record_kind(value)

      def fit_tensor(spec, value)
        value = tensor(value) if @converts == :none && Dispatch::NumoBridge.array?(value)
        invalid!("it needs converting") unless may_convert?(value, spec.dtype)
        TensorSpec.new(spec.shape, spec.dtype).convert(value)
      end

      # A trace for dense tensors comes first for whatever is not ragged or sparse already.
      def fit_composite(spec, value)
        ready = @converts == :all || value.is_a?(Dispatch::Structure::Composite)
        ready ? spec.convert(value) : invalid!("it needs converting")
      end

      def may_convert?(value, dtype)
        return true if @converts == :all || value.is_a?(Dispatch::Structure::TensorLike)
        return false if @converts == :none

        changed = dtype == :bool ? Numeric : (Float if INTEGER_RANGES.key?(dtype))
        changed.nil? || [value].flatten.none?(changed)
      end

      def same?(wanted, value)
        case wanted
        when String then (value in String | Symbol) && value.to_s.b == wanted.b
        when Symbol then (value in String | Symbol) && same_dtype?(wanted, value)
        when Numeric then value.is_a?(Numeric) && (value.equal?(wanted) || value == wanted)
        else value.equal?(wanted)
        end
      end

      def same_dtype?(wanted, value)
        Native.dtype(value) == wanted
      rescue InvalidArgumentError
        false
      end
    end
  end
end
