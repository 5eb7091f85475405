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
        @sparse = @features.select { |_, feature| feature.is_a?(VarLenFeature) }
        @ragged = @features.select { |_, feature| feature.is_a?(RaggedFeature) }
        @dense = @features.except(*@sparse.keys, *@ragged.keys)
      end

      # `serialized` is a string tensor. The result has the keys and the order of the features.
      def parse(serialized, example_names)
        if @ragged.any? && serialized.shape.nil?
          invalid!("a RaggedFeature needs serialized to have a known rank")
        end

        *sparse_parts, dense, values, splits = run(serialized, example_names)
        sparse = sparse_parts.transpose.map { |parts| SparseTensor.assemble(parts) }
        ragged = serialized.shape == [] ? values : ragged_tensors(values, splits)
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

      def run(serialized, example_names)
        keys = [@sparse, @dense, @ragged].map(&:keys)
        defaults = @dense.map { |name, own| FeatureNames.about(name) { own.dense_default } }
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

      def ragged_tensors(values, splits)
        values.zip(splits).map { |flat, row_splits| RaggedTensor.over(flat, [row_splits]) }
      end
    end
    private_constant :ExampleParser
  end
end
