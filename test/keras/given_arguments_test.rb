# frozen_string_literal: true

require "test_helper"
require_relative "../support/custom_files"

# The remembered arguments of a subclass, beside a `get_config` of its own and after later changes.
class KerasGivenArgumentsTest < Minitest::Test
  include CustomFiles

  class Scale < Keras::Layer
    attr_accessor :k

    def initialize(k: 1.0, range: nil, **options)
      super(**options)
      @k = k
      @limit = range&.end || 99
    end

    def call(x) = Tf.minimum(x * @k, @limit)
  end

  def scaled(layer) = reloaded(functional(layer)).predict([[1, 2, 3]]).value.first

  def test_a_get_config_of_its_own_gets_the_arguments_from_super
    passing = register(Class.new(Scale) { def get_config = super.dup }, name: "passing")
    partial = Class.new(Scale) do
      def self.from_config(config) = super(config.except("limit").merge("range" => 0..config["limit"]))
      def get_config = super.merge("limit" => @limit)
    end
    silent = register(Class.new(Scale) { def get_config = {} }, name: "silent")

    assert_equal [5, 10, 15], scaled(passing.new(k: 5.0))
    assert_equal [5, 10, 12], scaled(register(partial).new(k: 5.0, range: 0..12))
    assert_refused(/a Range as range/, Tf::UnimplementedError) { scaled(passing.new(range: 0..1)) }
    assert_refused(/its config lacks k/, Tf::UnimplementedError) { scaled(silent.new(k: 5.0)) }
  end

  def test_an_argument_that_has_changed_raises_until_get_config_gives_it
    plain = register(Class.new(Scale))
    telling = register(Class.new(Scale) { def get_config = super.merge("k" => k) }, name: "telling")

    [plain.new(k: 2.0), plain.new].each do |layer|
      layer.k = 5.0

      assert_refused(/k changed/, Tf::UnimplementedError) { scaled(layer) }
      assert_refused(/k changed/, Tf::UnimplementedError) { Keras.clone_model(functional(layer)) }
    end
    assert_equal [5, 10, 15], scaled(telling.new(k: 2.0).tap { _1.k = 5.0 })
  end

  class Late < Scale
    def build(shape) = @k *= shape.last
    def call(x) = (@last ||= Tf::Keras::Layers::Rescaling.new(10)).call(super)
  end

  def test_what_build_changes_is_no_later_change
    layer = register(Late).new(k: 2.0)

    assert_equal [60, 120, 180], scaled(layer)
    assert_equal([[60, 120, 180]] * 2, [layer.dup, Marshal.load(Marshal.dump(layer))].map { scaled(_1) })
  end

  class Chain < Keras::Layer
    attr_reader :given, :own

    def initialize(steps)
      super()
      @given = steps
      @own = []
    end

    def call(x) = (@given + @own).reduce(x) { |y, layer| layer.call(y) }
  end

  def test_a_layer_without_weights_that_came_later_raises
    klass = register(Chain)
    {given: /steps changed/, own: /its layers changed/}.each do |list, message|
      layer = klass.new([Layers::Rescaling.new(2)])

      assert_equal [2, 4, 6], scaled(layer.dup)
      layer.public_send(list) << Layers::Rescaling.new(5)

      assert_refused(message, Tf::UnimplementedError) { scaled(layer) }
    end
  end

  def test_a_lambda_as_an_argument_is_cloned_and_does_not_hinder_marshal
    dense = Class.new(Layers::Dense) { def initialize(width, **options) = super(width * 2, **options) }
    model = functional(dense.new(1, kernel_initializer: :ones, activation: ->(x) { -x }))

    assert_equal [[-6, -6]], Keras.clone_model(model).predict([[1, 2, 3]]).value
    assert_equal 3, Marshal.load(Marshal.dump(Once.new(-> { 3 }))).k
  end

  class Once < Scale
    def initialize(source) = super(k: source.call)
  end
end
