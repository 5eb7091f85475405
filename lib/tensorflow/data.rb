# frozen_string_literal: true

require_relative "data/dataset"

module TensorFlow
  # Input pipelines, as in Python's `tf.data`. Start with {Dataset}.
  module Data
    # Lets TensorFlow choose the size for `prefetch` or `num_parallel_calls:`.
    AUTOTUNE = -1

    # Python's name for {Dataset.text_lines}.
    module TextLineDataset
      # Gives a {Dataset} of the files' lines.
      def self.new(filenames, compression_type: nil)
        Dataset.text_lines(filenames, compression_type:)
      end
    end

    # Python's name for {Dataset.tf_records}.
    module TFRecordDataset
      # Gives a {Dataset} of the files' records.
      def self.new(filenames, compression_type: nil)
        Dataset.tf_records(filenames, compression_type:)
      end
    end
  end
end
