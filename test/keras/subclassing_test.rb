# frozen_string_literal: true

require "test_helper"

# Ways to extend Keras's classes that version 1 allowed.
class KerasSubclassingTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  X = [[1.0, 2.0], [3.0, 5.0]].freeze

  class ByWidth < Keras::Model
    def initialize
      super
      @dense = Layers::Dense.new(1)
    end

    def build(width = 2) = super([nil, width])
    def call(inputs) = @dense.call(inputs)
  end

  class Stack < Keras::Sequential
    def build(shape = [nil, 2])
      add(Keras::Input(shape.drop(1)))
      add(Layers::Dense.new(1))
    end
  end

  class Wired < Keras::Functional
    def initialize = super(*build)

    def build
      input = Keras::Input([2])
      [input, Layers::Dense.new(1).call(input)]
    end
  end

  class FrozenCount < Keras::Metrics::Metric
    def initialize # rubocop:disable Lint/MissingSuper
      @count = add_variable
      freeze
    end
  end

  def test_a_models_build_may_hand_another_shape_to_super
    assert_equal [3, 5], [ByWidth.new.build, ByWidth.new.build(4)].map(&:count_params)
  end

  def test_a_build_that_wires_the_model
    models = [Stack.new.build, Stack.new.build([nil, 2]), Wired.new]

    assert_equal([[2, 1]] * 3, models.map { |model| model.predict(X).shape })
  end

  def test_build_gets_its_block
    layer = Class.new(Keras::Layer) { def build(shape) = yield(shape) }.new

    assert_equal 2, layer.build([nil, 2], &:last)
  end

  def test_an_optimizer_clips_by_its_own_readers
    variable = Tf::Variable.new([0.0])
    Class.new(Keras::Optimizers::SGD) { def clipvalue = 0.5 }.new(1.0).apply([[8.0]], [variable])

    assert_equal [-0.5], variable.value
  end

  def test_a_frozen_metric_that_does_not_call_super
    assert_equal 1, FrozenCount.new.variables.size
  end

  def test_a_class_of_ones_own_in_the_namespace
    assert_equal ["relu", 3], in_child(<<~RUBY)
      class Tf::Keras::Layers::Head < Tf::Keras::Layers::Dense
        def initialize(units, activation = :relu) = super
      end
      Tf::Keras::Layers::Head.new(3).get_config.values_at("activation", "units")
    RUBY
  end

  def test_a_module_prepended_to_a_built_in_class
    assert_equal 3, in_child(<<~RUBY)
      Tf::Keras::Layers::Dense.prepend(Module.new { def initialize(...) = super })
      Tf::Keras::Layers::Dense.new(3).units
    RUBY
  end

  def test_active_support_makes_json_of_them
    needs "active_support"
    json = in_child(<<~RUBY)
      require "active_support"
      require "active_support/json"
      [Tf::Module.new(name: "mine"), Tf::Keras::Losses::Huber.new(2.5), Tf::Keras::Layers::Dense.new(7)].to_json
    RUBY

    assert_match(/"name":"mine".*"delta":2.5.*"units":7/, json)
  end
end
