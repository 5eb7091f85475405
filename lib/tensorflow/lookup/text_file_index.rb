# frozen_string_literal: true

module TensorFlow
  module Lookup
    # What a TextFileInitializer may take from each line, besides a column by its number.
    module TextFileIndex
      # All of the line's text.
      WHOLE_LINE = -2

      # The line's place in the file, from 0.
      LINE_NUMBER = -1
    end
  end
end
