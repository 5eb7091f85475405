# frozen_string_literal: true

module TensorFlow
  module Keras
    module Utils
      # A dataset of the files in a folder. Its steps give plain datasets, so read the names first.
      class DirectoryDataset < Data::Dataset
        # The name of each class, at the place of its number. It is nil without labels. With a list
        # of `labels:`, it has the different ones, sorted.
        attr_reader :class_names

        # The files. A dataset that does not shuffle reads them in this order.
        attr_reader :file_paths

        # @api private
        def initialize(engine, class_names = nil, file_paths = [])
          super(engine)
          @class_names = class_names
          @file_paths = file_paths
        end
      end
    end
  end
end
