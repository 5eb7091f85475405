# frozen_string_literal: true

require "test_helper"
require_relative "support/source_file"

# The two rules of docs/architecture.md: a path names its constant, and layers point one way.
class LayoutTest < Minitest::Test
  # Lowest first. Each name is a file or a folder of lib/tensorflow; the longest match counts.
  LAYERS = [
    %w[version errors native],
    %w[library],
    %w[concurrency loading],
    %w[files],
    %w[dispatch operation],
    %w[tensor symbolic_tensor tensor_spec variable tensor_methods serialization raw_ops functions top_level
       audio bitwise image io linalg lookup math nn random signal strings
       ragged ragged_tensor ragged_tensor_spec sparse sparse_tensor sparse_tensor_spec],
    %w[autodiff gradient_tape top_level/gradients],
    %w[tracing function concrete_function graph session top_level/tracing],
    %w[module tracking formats train saved_model],
    %w[data distribute model],
    %w[keras],
    %w[serving conversion hub pretrained model_registry lite saved_model/load top_level/models],
    %w[rails rails_support railtie tensor_serializer cli parts]
  ].freeze
  # The extension defines these classes, so every layer may ask whether a value is one.
  NATIVE_CLASSES = %w[Tensor SymbolicTensor].freeze
  # Lists of requires, the exception classes, and the functions of TensorFlow itself.
  NAMING_NO_CONSTANT = %r{\A(parts/|top_level|(version|errors|rails)\z)}

  def setup
    Tf.constants.each { |name| Tf.const_get(name) }
    require "tensorflow/conversion"
  end

  # A file may also add to the module of its folder, as math/unary.rb does.
  def test_a_path_names_its_constant
    files = SourceFile.all.reject { |file| NAMING_NO_CONSTANT.match?(file.name) }
    misnamed = files.reject do |file|
      opened = file.opened.map { |name| squeezed(name.delete_prefix("TensorFlow::").gsub("::", "/")) }
      own = squeezed(file.name)
      only_its_own?(opened, own) || only_its_own?(opened, File.dirname(own))
    end

    assert_empty misnamed.map(&:name)
  end

  def test_internals_live_in_namespaces
    top_level = SourceFile.all.flat_map(&:opened).grep(/\ATensorFlow::\w+\z/).uniq.map { _1[/\w+\z/] }
    internal = top_level - Tf.constants.map(&:name) - %w[Railtie TensorSerializer]

    assert_equal %w[Autodiff CLI Concurrency Conversion Dispatch Files Formats Functions Hub Library Loading
                    Native RailsSupport Serialization Serving TensorMethods Tracing Tracking], internal.sort
  end

  def test_no_file_names_a_higher_layer
    upward = SourceFile.all.flat_map do |file|
      higher = names_used_by(file).select { |_, home| layer_of(home) > layer_of(file.name) }
      higher.keys.map { |name| "#{file.name} names #{name}" }
    end

    assert_empty upward
  end

  private

  def squeezed(name) = name.downcase.delete("_")

  # It opens that constant, and apart from that only what is around it or inside it.
  def only_its_own?(opened, own)
    related = ->(name) { name == "tensorflow" || "#{own}/".start_with?("#{name}/") || name.start_with?("#{own}/") }
    opened.include?(own) && opened.all?(related)
  end

  def layer_of(name)
    matches = LAYERS.flatten.select { |entry| "#{squeezed(name)}/".start_with?("#{squeezed(entry)}/") }
    longest = matches.max_by(&:size) or flunk "#{name} is in no layer"
    LAYERS.index { |layer| layer.include?(longest) }
  end

  # Each constant and function, with the file or folder that it comes from.
  def names_used_by(file)
    constants = file.references.filter_map { _1.path.first } - NATIVE_CLASSES
    homes = constants.to_h { |name| [name, home_of_constant(name)] }
    homes.merge(file.functions.to_h { |name| ["Tf.#{name}", home_of_function(name)] }.compact)
  end

  # Marshal data holds the names of the classes of `Tf.unique`'s results, so they stay where they are.
  def home_of_constant(name)
    case name
    when /Error\z/ then "errors"
    when /\AUnique/ then "top_level"
    else name
    end
  end

  # nil for Ruby's own methods.
  def home_of_function(name)
    function = Tf.method(name)
    function = function.super_method while function.owner != Tf.singleton_class && function.super_method
    path, = function.source_location
    path.delete_prefix("#{SourceFile::LIB}/").delete_suffix(".rb") if path&.start_with?(SourceFile::LIB)
  end
end
