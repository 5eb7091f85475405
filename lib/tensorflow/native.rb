# frozen_string_literal: true

# The platform gem holds an extension for each Ruby; any other install has built its own.
prebuilt = Dir.glob("[0-9]*", base: __dir__)
series = RUBY_VERSION[/\d+\.\d+/]
folder = prebuilt.include?(series) ? "#{__dir__}/#{series}" : "tensorflow"
extension = "#{folder}/tensorflow_ruby"
if prebuilt.any? && !$LOAD_PATH.resolve_feature_path(extension)
  raise LoadError,
        "this tensorflow gem was built for Ruby #{prebuilt.join(" and ")}, and this is " \
        "#{series}; install it from source, or run `rake gem:native` with this Ruby"
end
require extension

module TensorFlow
  # What the Rust extension defines. Its methods are listed in sig/internal/native.rbs.
  module Native
  end
  private_constant :Native
end
