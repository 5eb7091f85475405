# frozen_string_literal: true

require_relative "tensorflow/version"
%w[errors nest shapes tensor_spec].each { |file| require_relative "tensorflow/values/#{file}" }
require_relative "tensorflow/library/search"

# The platform gem holds an extension for each Ruby; any other install has built its own.
prebuilt = Dir.glob("[0-9]*", base: "#{__dir__}/tensorflow")
series = RUBY_VERSION[/\d+\.\d+/]
extension = prebuilt.include?(series) ? "#{__dir__}/tensorflow/#{series}/tensorflow_ruby" : "tensorflow/tensorflow_ruby"
if prebuilt.any? && !$LOAD_PATH.resolve_feature_path(extension)
  raise LoadError, "this tensorflow gem was built for Ruby #{prebuilt.join(" and ")}, and this is #{series}; " \
                   "install it from source, or run `rake gem:native` with this Ruby"
end
require extension

%w[loading fork_gate interruptible].each { |file| require_relative "tensorflow/process/#{file}" }
%w[runtime support operation guards scope devices conversion tensor symbolic_tensor replay raw_ops]
  .each { |file| require_relative "tensorflow/dispatch/#{file}" }
%w[core operand variable serialization yaml].each { |file| require_relative "tensorflow/ops/#{file}" }
require_relative "tensorflow/transforms"

# TensorFlow for Ruby. Requiring it loads no library and starts no thread; the first op does.
module TensorFlow
  private_constant :Native

  Loading.install

  # Loads a SavedModel folder, a frozen .pb graph, a .tflite file or a .keras file. Loading a model runs its code.
  # `tags:` picks a SavedModel's graph; `inputs:` and `outputs:` name a frozen graph's tensors.
  def self.load_model(path, tags: nil, inputs: nil, outputs: nil)
    Loading.load(:models)
    ModelLoader.load(path, {tags:, inputs:, outputs:}.compact)
  end

  # The models of one folder, by name: `Tf.models[:churn]`.
  def self.models = Tf::ModelRegistry.instance
end

Tf = TensorFlow

require_relative "tensorflow/rails/active_support_hooks"
require_relative "tensorflow/rails" if defined?(Rails::Railtie) || defined?(ActiveJob)
