# frozen_string_literal: true

require_relative "io/example_parser"
require_relative "io/example_writer"
require_relative "io/record_spool"
require_relative "io/tf_record_writer"

module TensorFlow
  # Files, image formats and other encodings, as in Python's `tf.io`.
  #
  # These are ops, so they also work inside a traced function or a dataset's `map`. A decoder takes
  # a file's bytes, as a String or a string tensor, and not its name.
  #
  # @example
  #   image = Tf.zeros([4, 6, 3], dtype: :uint8)
  #   Tf::IO.write_file("black.png", Tf::IO.encode_png(image))
  #   Tf::IO.decode_image(Tf::IO.read_file("black.png")).shape # => [4, 6, 3]
  module IO
    extend Functions::Namespace

    functions do
      require_relative "io/files"
      require_relative "io/encodings"
      require_relative "io/examples"
      require_relative "io/images"
    end

    # It is not wrapped, since the wrapper would take a feature called `name:` for its own.
    require_relative "io/serializing"
  end
end
