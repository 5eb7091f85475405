# frozen_string_literal: true

require_relative "pipeline"

module TensorFlow
  module Data
    # A Pipeline that starts from `text_lines` or `tf_records`. It holds no data until it is read,
    # so many may be kept at once.
    class FilePipeline < Pipeline
      private

      def derive(spec: @spec, max_size: @max_size, &recipe)
        FilePipeline.new(spec, @steps + 1, max_size:, &recipe)
      end
    end
    private_constant :FilePipeline
  end
end
