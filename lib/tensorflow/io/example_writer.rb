# frozen_string_literal: true

require_relative "feature_names"
require_relative "features"

module TensorFlow
  module IO
    # Turns Hashes of Ruby values into serialized Examples.
    class ExampleWriter
      include Dispatch::Support

      LISTS = {float: :float_list, int64: :int64_list, string: :bytes_list}.freeze
      USAGE = "serialize_example({age: 31}, {age: :float})"

      # `types` has a dtype or a Feature for some of the names.
      def initialize(types)
        invalid!("types must be a Hash, as in #{USAGE}") unless types.is_a?(Hash)

        pairs = types.map do |key, type|
          next [type.stored_name(key), type.dtype] if type.is_a?(Feature)

          [key, FeatureNames.about(key.to_s) { dtype_from(type) }]
        end
        @dtypes = FeatureNames.index(pairs)
      end

      # The names are sorted, so that equal records give equal bytes.
      def write(record)
        invalid!("a record must be a Hash, got #{brief(record)}") unless record.is_a?(Hash)

        feature = FeatureNames.index(record).compact.sort_by(&:first).to_h do |name, value|
          [name, FeatureNames.about(name) { list(value, @dtypes[name]) }]
        end
        Native.encode_proto(:Example, features: {feature:})
      end

      private

      def dtype_from(type)
        invalid!("types go in the second Hash itself, as in #{USAGE}") if type.is_a?(Hash)

        Feature.dtype(type)
      end

      # An empty list that has no type suits a feature of any.
      def list(value, dtype)
        invalid!("an Example holds no Hash. To give types, write #{USAGE}") if value.is_a?(Hash)

        values = Dispatch::Composites.map(value) { |leaf| plain(leaf) }
        dtype ||= usual_dtype([values].flatten)
        dtype ? {LISTS[dtype] => {value: [tensor(values, dtype).value].flatten}} : {}
      end

      def usual_dtype(values)
        return if values.empty?
        return :string if values.first.is_a?(String)

        values.all?(Integer) ? :int64 : :float
      end

      # A number or a String, or Arrays of them for a tensor.
      def plain(leaf)
        case leaf
        when Numeric, String then leaf
        when Symbol then leaf.name
        when true, false then leaf ? 1 : 0
        else tensor_values(leaf)
        end
      end

      def tensor_values(leaf)
        unless tensor?(leaf) || Dispatch::NumoBridge.array?(leaf)
          invalid!("an Example holds numbers, Strings, Symbols and booleans, got #{brief(leaf)}")
        end

        given = tensor(leaf)
        given.dtype == :bool ? Dispatch::Structure.map(given.value) { plain(_1) } : given.value
      end
    end
    private_constant :ExampleWriter
  end
end
