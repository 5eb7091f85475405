# frozen_string_literal: true

module TensorFlow
  # Reading and writing WAV files of 16-bit PCM samples, as in Python's `tf.audio`. The functions
  # take and give the file's bytes, which `Tf::IO.read_file` and `write_file` move to and from disk.
  module Audio
    extend Functions::Namespace

    functions { require_relative "audio/wav" }
  end
end
