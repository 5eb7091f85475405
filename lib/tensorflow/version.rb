# frozen_string_literal: true

module TensorFlow
  # The version of the gem. That of TensorFlow itself is `Tf.library_version`.
  VERSION = "0.3.0"
end
