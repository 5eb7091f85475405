# frozen_string_literal: true

require_relative "data/dataset"
require_relative "data/buckets"
require_relative "data/csv"
require_relative "data/dataset/combining"
require_relative "data/dataset/from_csv"
require_relative "data/dataset/from_records"
require_relative "data/dataset/regrouping"
require_relative "data/file_patterns"
require_relative "data/interleaving"
require_relative "data/padding"
require_relative "data/pipeline/combining"
require_relative "data/pipeline/regrouping"
require_relative "data/pipeline/repeating"
require_relative "data/pipeline/skipping"
require_relative "data/sampling"
require_relative "data/shared_spec"
require_relative "data/stream/combining"
require_relative "data/stream/regrouping"
require_relative "data/window_stream"
require_relative "data/windowing"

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
