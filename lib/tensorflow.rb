# frozen_string_literal: true

require_relative "tensorflow/version"
require_relative "tensorflow/errors"
require_relative "tensorflow/native"
require_relative "tensorflow/parts/core"

# TensorFlow for Ruby. Requiring it loads no library and starts no thread. The first op that needs
# one of TensorFlow's kernels does.
module TensorFlow
  # @!parse extend Loading::Hooks
  Loading.install
end

# The short name, as `tf` is in Python.
Tf = TensorFlow

require_relative "tensorflow/rails_support/active_support_hooks"
require_relative "tensorflow/rails" if defined?(Rails::Railtie) || defined?(ActiveJob)
