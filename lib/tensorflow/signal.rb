# frozen_string_literal: true

module TensorFlow
  # Python's tf.signal.
  module Signal
    extend Functions::Namespace

    functions { %w[fourier windows frames spectra].each { |file| require_relative "signal/#{file}" } }
  end
end
