# frozen_string_literal: true

require_relative "tensorflow/version"
require_relative "tensorflow/values/errors"
require_relative "tensorflow/values/nest"
require_relative "tensorflow/values/shapes"
require_relative "tensorflow/values/tensor_spec"
require_relative "tensorflow/library/search"

require "tensorflow/tensorflow_ruby"

%w[runtime fork_gate support operation interruptible guards scope devices conversion tensor symbolic_tensor replay raw_ops]
  .each { |file| require_relative "tensorflow/dispatch/#{file}" }
%w[core operand variable].each { |file| require_relative "tensorflow/ops/#{file}" }
require_relative "tensorflow/transforms"

# TensorFlow for Ruby. Requiring it loads no library and starts no thread; the first op does.
module TensorFlow
  private_constant :Native

  {
    Audio: "ops/audio", Bitwise: "ops/bitwise", Image: "ops/image", IO: "ops/io", Linalg: "ops/linalg",
    Math: "ops/math", NN: "ops/nn", Random: "ops/random", Signal: "ops/signal", Strings: "ops/strings"
  }.each { |name, file| autoload name, "#{__dir__}/tensorflow/#{file}" }
end

Tf = TensorFlow
