# frozen_string_literal: true

require "test_helper"

# Most of the gem loads on first use, so any part may come first.
class LoadingOrderTest < Minitest::Test
  parallelize_me!

  def test_each_part_loads_first_without_a_warning
    loaded = in_child(<<~RUBY, before: "$VERBOSE = true")
      waiting = ->(space) { space.constants(false).select { space.autoload?(_1) } }
      paths = waiting.(Tf).flat_map do |name|
        [name, *forked { Tf.const_get(name).then { _1.is_a?(::Module) ? waiting.(_1) : [] } }.map { "\#{name}::\#{_1}" }]
      end
      paths.map { |path| forked { Tf.const_get(path).name } }
    RUBY

    assert_empty %w[TensorFlow::Model TensorFlow::Keras::Utils TensorFlow::Train::Checkpoint] - loaded
  end

  def test_each_format_loads_first_without_a_warning
    paths = %W[#{MODELS}/churn #{MODELS}/frozen.pb #{MODELS}/pair.tflite #{ROOT}/test/fixtures/keras/mixed.keras]

    assert_equal [false] * 4, in_child(<<~RUBY, before: "$VERBOSE = true")
      Tf.library_version
      #{paths}.map { |path| forked { Tf.load_model(path).closed? } }
    RUBY
  end
end
