# frozen_string_literal: true

require_relative "data/dataset"

module TensorFlow
  # Python's tf.data.
  module Data
    # For `prefetch` and `num_parallel_calls:`.
    AUTOTUNE = -1

    # Python's names for `Dataset.text_lines` and `Dataset.tf_records`.
    module TextLineDataset
      def self.new(...) = Dataset.text_lines(...)
    end

    # See TextLineDataset.
    module TFRecordDataset
      def self.new(...) = Dataset.tf_records(...)
    end
  end
end
