# frozen_string_literal: true

require "test_helper"
require_relative "../support/custom_files"

# How a registered class is made again from its config.
class KerasCustomConfigsTest < Minitest::Test
  include CustomFiles

  def test_arguments_come_back_as_they_were_given
    klass = Class.new(Keras::Layer) do
      attr_reader :given

      def initialize(mode, size = 1, flag: true, table: nil, **options)
        super(**options)
        @given = [mode, size, flag, table.dup]
        table&.clear
      end

      def call(inputs, how:) = how == :sum ? inputs[:a] + inputs[:b] : inputs[:a]
    end
    x = Keras::Input([3])
    layer = register(klass).new(:fast, 2.0, flag: false, table: {a: [:b, "c", nil], "d" => 1}, name: :mine)
    copy = reloaded(Keras::Model.new(x, layer.call({a: x, b: x}, how: :sum)))

    assert_equal layer.given, copy.get_layer("mine").given
    assert_equal layer.given, klass.from_config(layer.get_config).given
    assert_equal [[2, 4, 6]], copy.predict([[1, 2, 3]]).value
  end

  def test_arguments_that_would_not_come_back_raise
    klass = Class.new(Keras::Layer) do
      def initialize(*rest, value: nil, name: nil, &) = super() # rubocop:disable Lint/UnusedMethodArgument
      def call(x) = x
    end
    register klass
    {"a Range as value" => klass.new(value: 1..2), "a Rational" => klass.new(value: [1r]), "a block" => klass.new { 1 },
     "a Range as rest" => klass.new(1, 1..2), "keys other than Strings and Symbols" => klass.new(value: {1 => 2}),
     "too many" => klass.new(value: [0] * 200_000), "did not hand on" => klass.new(name: "x")}.each do |cause, layer|
      assert_refused(/#{cause}.*get_config/, Tf::UnimplementedError) { saved(functional(layer)) }
    end
    assert_refused(/Proc.*register_keras/, Tf::UnimplementedError) { saved(functional(klass.new(value: -> {}))) }
    assert_empty Dir.children(@folder)
  end

  def test_a_get_config_and_a_from_config_of_its_own
    klass = Class.new(Keras::Layer) do
      def self.from_config(config) = new(config["low"]..config["high"], Layers.get(config["inner"]))

      def initialize(range, inner)
        super()
        @range = range
        @inner = inner
      end

      def call(x) = Tf.clip_by_value(@inner.call(x), @range.begin, @range.end)
      def get_config = super.merge(low: @range.begin, high: @range.end, inner: @inner)
    end
    register klass
    model = functional(klass.new(0.0..0.5, functional(Layers::Dense.new(8))))

    assert_equal model.predict(X), reloaded(model).predict(X)
  end

  def test_keras2s_hard_sigmoid_in_a_layer_of_ones_own
    klass = Class.new(Keras::Layer) do
      def initialize(gate_activation, **options)
        super(**options)
        @gate = Keras::Activations.get(gate_activation)
      end

      def call(x) = @gate.call(x)
    end
    path = saved(Keras::Sequential.new([Keras::Input([1]), register(klass).new("hard_sigmoid")]))
    entries = ZipFile.read(path, %w[config.json model.weights.h5])
    File.binwrite(path, ZipFile.pack(entries.merge("metadata.json" => {keras_version: "2.15.0"}.to_json)))
    loaded = Keras.load_model(path)

    [loaded, reloaded(loaded), Keras.clone_model(loaded)].each { assert_close [[0.7]], _1.predict([[1]]) }
  end

  def test_subclasses_of_built_in_layers
    doubled = Class.new(Layers::Dense) { def initialize(units, **options) = super(units * 2, **options) }
    fixed = Class.new(Layers::Dense) { def initialize = super(2, use_bias: false) }
    plain = Class.new(Layers::Dense) { def call(x) = super * 2 }
    {doubled:, fixed:, plain:}.each { |name, klass| register klass, name: }
    model = functional(doubled.new(2, activation: :tanh, use_bias: false), fixed.new, plain.new(3))

    assert_equal model.predict(X), reloaded(model).predict(X)
  end

  def test_a_config_that_does_not_fit_the_constructor
    path = saved(Tower.new(3).build([nil, 3]))

    assert_refused(/Tower#initialize needs width/) { Keras.load_model(with_config(path) { _1.sub('"width"', '"w"') }) }
    assert_refused(/does not take the wide/) do
      Keras.load_model(with_config(path) { _1.sub('"width"', '"wide":false,"width"') })
    end
  end

  def test_a_build_config_of_its_own
    klass = Class.new(Keras::Layer) do
      def get_build_config = {width: @table.shape.first}
      def build_from_config(config) = grow(config["width"])
      def grow(width) = tap { @table = add_weight(shape: [width]) }
      def call(x) = x * @table.sum
    end
    register klass
    model = functional(klass.new.grow(5))

    assert_equal model.predict(X), reloaded(model).predict(X)
  end

  def test_a_layer_given_twice_loads_shared
    shared = Affine.new(3)
    copy = reloaded(Pair.new(shared, functional(shared)).build([nil, 3]))

    assert_same copy.encoder, copy.decoder.layers.last
  end

  def test_layers_that_a_file_would_lose_raise
    stack = Class.new(Keras::Sequential) { def initialize = super([Keras::Input([3]), Layers::Dense.new(1)]) }
    model = register(stack).new

    assert_equal model.predict(X), reloaded(model).predict(X)
    assert_refused(/its layers changed/, Tf::UnimplementedError) { saved(model << Layers::ReLU.new) }
    assert_refused(/affine.*activation/, Tf::UnimplementedError) do
      saved(functional(Layers::Dense.new(1, activation: Affine.new(1))))
    end
  end
end
