# frozen_string_literal: true

require_relative "distribute/cluster"
require_relative "distribute/data_parallel_strategy"

module TensorFlow
  # Training across machines, on TensorFlow's own gRPC runtime. A {Cluster} names the workers, and
  # a {DataParallelStrategy} trains a Keras model on them.
  module Distribute
  end
end
