# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # An archive's weights file, under the paths that the present Keras would have written.
      # Keras 2 on Windows put backslashes in them, and attention's inner layers once had an
      # underscore in front, as those of GroupedQueryAttention still do.
      class RenamedPaths
        def self.renamed(path)
          return path if path.include?("grouped_query_attention")

          path.gsub(%r{/_(?=\w+_dense/)}, "/")
        end

        # `stored` gives the file's own path for each, if it is in another layout altogether.
        def initialize(file, stored = nil)
          @file = file
          @stored = stored || file.paths.to_h do |path|
            [RenamedPaths.renamed(path.scrub.tr("\\", "/")), path]
          end
        end

        def paths = @stored.keys
        def shape(path) = @file.shape(@stored.fetch(path, path))
        def read(path, dtype) = @file.read(@stored.fetch(path, path), dtype)
        def texts(group) = @file.texts(group)
        def close = @file.close
      end
    end
  end
end
