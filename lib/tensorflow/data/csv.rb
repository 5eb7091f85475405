# frozen_string_literal: true

require_relative "stream"
require_relative "csv/column"
require_relative "csv/decimal_mark"
require_relative "csv/head"
require_relative "csv/header"
require_relative "csv/options"
require_relative "csv/source"
require_relative "csv/row_stream"
require_relative "csv/table"
require_relative "csv/text_file"

module TensorFlow
  module Data
    # What `Dataset.from_csv` is made of. The extension splits and converts the rows. This side
    # reads the files, and decides on the separator, the header and the types.
    module Csv
    end
    private_constant :Csv
  end
end
