# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # An archive's weights file, under the paths that the present Keras would have written.
      # Keras 2 on Windows put backslashes in them, and attention's inner layers once had an
      # underscore in front.
      class RenamedPaths
        def initialize(file)
          @file = file
          @stored = file.paths.to_h do |path|
            [path.scrub.tr("\\", "/").gsub(%r{/_(?=\w+_dense/)}, "/"), path]
          end
        end

        def paths = @stored.keys
        def shape(path) = @file.shape(@stored.fetch(path, path))
        def read(path, dtype) = @file.read(@stored.fetch(path, path), dtype)
        def close = @file.close
      end
    end
  end
end
