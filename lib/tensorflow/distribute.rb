# frozen_string_literal: true

require_relative "distribute/cluster"
require_relative "distribute/data_parallel_strategy"

module TensorFlow
  # Training across machines, on TensorFlow's own gRPC runtime.
  module Distribute
  end
end
