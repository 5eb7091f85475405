# frozen_string_literal: true

require_relative "feature_names"
require_relative "features"

module TensorFlow
  module IO
    # Reads features from serialized Examples with one op, which takes them in three groups.
    class ExampleParser
      include Dispatch::Support

      def initialize(features)
        check_features(features)
        @keys = features.keys
        @features = FeatureNames.index(features.map { |key, own| [own.stored_name(key), own] })
      end

      # `serialized` is a string tensor. The result has the keys and the order of the features.
      def parse(serialized, example_names)
        group_features(serialized.num_dims)
        *sparse_parts, dense, values, splits = run(serialized, example_names)
        sparse = sparse_parts.transpose.map { |parts| SparseTensor.assemble(parts) }
        ragged = serialized.shape == [] ? values : from_rows(values, splits)
        by_name = [*@sparse.keys, *@dense.keys, *@ragged.keys].zip(sparse + dense + ragged).to_h
        @keys.zip(by_name.values_at(*@features.keys)).to_h
      end

      private

      def check_features(features)
        unless features.is_a?(Hash) && features.any?
          invalid!("features must be a Hash with at least one feature, got #{brief(features)}")
        end
        features.each do |key, feature|
          next if feature.is_a?(Feature)

          invalid!("the feature #{key.inspect} must be a FixedLenFeature, a VarLenFeature, a " \
                   "FixedLenSequenceFeature or a RaggedFeature, got #{brief(feature)}")
        end
      end

      # The op would crash if a padded batch did not fit in memory, so its sequences are read as
      # ragged and padded afterwards.
      def group_features(rank)
        @sparse = features_of(VarLenFeature)
        @ragged = features_of(RaggedFeature)
        @ragged.merge!(features_of(FixedLenSequenceFeature)) unless rank&.zero?
        @dense = @features.except(*@sparse.keys, *@ragged.keys)
        return if rank || @ragged.empty?

        invalid!("a RaggedFeature or a FixedLenSequenceFeature needs a known rank of serialized")
      end

      def features_of(kind) = @features.select { |_, feature| feature.is_a?(kind) }

      def run(serialized, example_names)
        keys = [@sparse, @dense, @ragged].map(&:keys)
        defaults = @dense.map { |name, feature| default_of(name, feature) }
        op(:ParseExampleV2, serialized, example_names || [], *keys, defaults, attrs)
      end

      def attrs
        {
          num_sparse: @sparse.size,
          sparse_types: @sparse.values.map(&:dtype),
          dense_shapes: @dense.values.map(&:dense_shape),
          ragged_value_types: @ragged.values.map(&:dtype),
          ragged_split_types: @ragged.values.map(&:row_splits_dtype)
        }
      end

      def from_rows(values, splits)
        @ragged.zip(values, splits).map do |(name, feature), flat, row_splits|
          rows = RaggedTensor.over(flat, [row_splits])
          feature.is_a?(RaggedFeature) ? rows : padded(name, feature, rows)
        end
      end

      def padded(name, feature, rows)
        item_size = product(feature.shape)
        rows = with_whole_items(name, rows, item_size) if item_size > 1
        matrix = rows.to_tensor(default_value: default_of(name, feature))
        records, width = dims(matrix)
        Tf.reshape(matrix, [records, floor_div(width, item_size), *feature.shape])
      end

      def with_whole_items(name, rows, item_size)
        whole = (rows.row_splits % item_size).eq(0)
        message = "the feature #{name.inspect} needs a multiple of #{item_size} values in a record"
        rows.with_elements(TensorMethods::Partitions.verified(rows.flat_values, [whole, message]))
      end

      def default_of(name, feature) = FeatureNames.about(name) { feature.dense_default }
    end
    private_constant :ExampleParser
  end
end
