# frozen_string_literal: true

require "test_helper"
require_relative "../support/source_file"

# Most of the gem loads on first use, so any part may come first.
class LoadingOrderTest < Minitest::Test
  parallelize_me!

  LOADING = Tf.const_get(:Loading)
  AFTER_AN_EXPLICIT_LOAD = [
    "top_level/gradients: Autodiff::CustomGradient", "top_level/models: Serving::Loader",
    "top_level/control_flow: Functions::LoopSteps", "top_level/devices: Dispatch::OpCatalog",
    "top_level/row_loops: Dispatch::Tuples", "top_level/row_loops: Functions::RowLoop",
    "top_level/row_loops: Functions::Scan", "serving/keras_engine: Tracking::State",
    "keras/applications: Keras::Architectures", "conversion/source: Tracking::State",
    "model: Dispatch::Records", "model/answers: Dispatch::Records"
  ].freeze

  slow def test_each_part_loads_first_without_a_warning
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
    LOADING::PARTS.each_key { |part| LOADING.load(part) }
    files_of = files_of_each_part
    bare = files_of.flat_map do |part, paths|
      loaded = files_of.values_at(:core, *with_needs(part)).flatten
      later = constants_beyond(loaded)
      SourceFile.all.select { paths.include?(_1.path) }.flat_map { bare_names_among(_1, later) }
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
      Tf.constant("a").tap(&:inspect) + "b" # What this loads by itself counts as core.
      parts = loading::PARTS.to_h do |name, part|
        files = forked do
          part.needs.each { loading.load(_1) }
          before = own_files.call
          loading.load(name)
          # These come later still, and can count on no more than this part.
          Dir["#{ROOT}/lib/tensorflow/{conversion,serving/*_engine}.rb"].each { require _1 } if name == :models
          own_files.call - before
        end
        [name, files]
      end
      {core: own_files.call, **parts}
    RUBY
  end

  def constants_beyond(loaded)
    opened = SourceFile.all.select { loaded.include?(_1.path) }.flat_map(&:opened)
    SourceFile.all.flat_map(&:opened) - opened
  end

  def bare_names_among(file, later)
    named = file.references.select(&:bare).flat_map { |found| [found.path.first(1), found.path.first(2)] }
    names = named.uniq.map { _1.join("::") }.select { later.include?("TensorFlow::#{_1}") }
    names.map { "#{file.name}: #{_1}" }
  end
end
