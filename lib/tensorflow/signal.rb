# frozen_string_literal: true

module TensorFlow
  # Fourier and cosine transforms, windows and spectrograms, as in Python's `tf.signal`.
  #
  # Samples lie along the last axis unless a function says otherwise, and any axes before it are a
  # batch. Lengths and steps count samples.
  module Signal
    extend Functions::Namespace

    functions do
      require_relative "signal/fourier"
      require_relative "signal/windows"
      require_relative "signal/frames"
      require_relative "signal/spectra"
      require_relative "signal/cosine_transforms"
    end
  end
end
