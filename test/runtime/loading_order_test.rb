# frozen_string_literal: true

require "test_helper"
require "ripper"

# Most of the gem loads on first use, so any part may come first.
class LoadingOrderTest < Minitest::Test
  parallelize_me!

  LOADING = Tf.const_get(:Loading)
  AFTER_AN_EXPLICIT_LOAD = [
    "tensorflow.rb: ModelLoader",
    *%w[Backprop Conditional CustomGradient Loop Trace].map { "tensorflow/transforms.rb: #{_1}" }
  ].freeze

  def test_each_part_loads_first_without_a_warning
    names = [*LOADING::PART_OF.keys, "Keras::Utils", "Train::Checkpoint"]
    loaded = in_child(<<~RUBY, before: "$VERBOSE = true")
      #{names}.map { |name| forked { eval("Tf::\#{name}").name } }
    RUBY

    assert_equal names.map { "TensorFlow::#{_1}" }, loaded
  end

  def test_ruby_finds_a_part_in_each_of_its_other_ways
    outputs = Marshal.dump(Tf::Model::Outputs["y" => 1])

    assert_equal [true, 1, "TensorFlow::Data::Dataset", "TensorFlow::Keras", "TensorFlow::NN"], in_child(<<~RUBY)
      [Tf.constants.include?(:Keras),
       forked { Marshal.load(#{outputs.bytes}.pack("C*"))[:y] },
       forked { Object.const_get("TensorFlow::Data::Dataset").name },
       forked { Class.new { include Tf }.const_get(:Keras).name },
       forked { Tf.const_get(:NN).name }]
    RUBY
  end

  # A bare name would load a part on the caller's thread, or find one that is half loaded.
  def test_no_file_names_a_later_part_bare
    files_of = files_of_each_part
    constants_of = files_of.transform_values { |files| files.flat_map { top_level_constants(_1) }.uniq }
    bare = files_of.flat_map do |part, files|
      later = constants_of.values.flatten - constants_of.values_at(:core, *with_needs(part)).flatten
      files.flat_map { |file| (bare_names(file) & later).map { "#{file.delete_prefix("#{ROOT}/lib/")}: #{_1}" } }
    end

    assert_empty bare - AFTER_AN_EXPLICIT_LOAD
  end

  def test_each_format_loads_first_without_a_warning
    paths = %W[#{MODELS}/churn #{MODELS}/frozen.pb #{MODELS}/pair.tflite #{ROOT}/test/fixtures/keras/mixed.keras]

    assert_equal [false] * 4, in_child(<<~RUBY, before: "$VERBOSE = true")
      Tf.library_version
      #{paths}.map { |path| forked { Tf.load_model(path).closed? } }
    RUBY
  end

  private

  def with_needs(part) = part == :core ? [] : [part, *LOADING::PARTS[part].needs.flat_map { with_needs(_1) }]

  def files_of_each_part
    in_child(<<~RUBY).transform_keys(&:to_sym)
      own_files = -> { $LOADED_FEATURES.select { _1.start_with?("#{ROOT}/lib/") && _1.end_with?(".rb") } }
      loading = Tf.const_get(:Loading)
      parts = loading::PARTS.to_h do |name, part|
        files = forked do
          part.needs.each { loading.load(_1) }
          before = own_files.call
          loading.load(name)
          own_files.call - before
        end
        [name, files]
      end
      {core: own_files.call, **parts}
    RUBY
  end

  def top_level_constants(file) = File.read(file, encoding: "UTF-8").scan(/^  (?:class|module) (\w+)/).flatten

  # Without those that the file defines itself, at any depth.
  def bare_names(file)
    source = File.read(file, encoding: "UTF-8")
    names = Ripper.lex(source).each_cons(2).filter_map do |(_, _, before), (_, kind, name)|
      name if kind == :on_const && !["::", ":"].include?(before)
    end
    names.uniq - source.scan(/^ +(?:class |module |(?=\w+ = ))(\w+)/).flatten
  end
end
