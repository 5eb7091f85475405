# frozen_string_literal: true

module TensorFlow
  # Files. A name is a String, a Pathname or a string tensor.
  module IO
    define_ops "filename", read_file: :ReadFile
    define_ops "filename, contents", write_file: :WriteFile
    define_ops "pattern", matching_files: :MatchingFiles
  end
end
