# frozen_string_literal: true

require "test_helper"
require "yaml"
require_relative "../support/checked_calls"

class KerasConstraintsTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers
  Constraints = Keras::Constraints
  X = [[1.0, 0.0], [0.0, 1.0]].freeze
  Y = [[-5.0], [5.0]].freeze

  class AtMost < Constraints::Constraint
    def initialize(most)
      super()
      @most = most
    end

    def call(w) = Tf.minimum(w, @most)
  end

  def new_model(**options)
    dense = Layers::Dense.new(1, use_bias: false, kernel_initializer: :ones, kernel_constraint: :non_neg)
    Keras::Sequential.new([Keras::Input([2]), dense])
                     .compile(optimizer: Keras::Optimizers::SGD.new(0.5), loss: :mse, **options)
  end

  def test_yaml_of_a_variable_keeps_its_constraint_or_refuses_it
    weight = ->(constraint) { Keras::Layer.new.add_weight(shape: [1], initializer: :ones, constraint:) }
    yaml = YAML.dump(weight.call(Constraints::MaxNorm.new(3)))
    loaded = YAML.safe_load(yaml, permitted_classes: [Tf::Variable, Tf::Tensor, Constraints::MaxNorm])
    Keras::Optimizers::SGD.new(1.0).apply([[-9.0]], [loaded])

    assert_close [3], loaded
    assert_equal [2], YAML.unsafe_load(YAML.dump(AtMost.new(2))).call([5]).value
    assert_raises(Tf::UnimplementedError) { YAML.dump(weight.call(->(w) { w })) }
  end

  # Without the constraint, the kernel would be [[-2], [3]].
  def assert_constrained(model)
    model.fit(X, Y, verbose: 0)

    assert_equal [[0], [3]], model.weights.first.value
  end

  def push_down(layer) = Keras::Optimizers::SGD.new(9.0).apply(layer.weights.map { Tf.ones_like(_1) }, layer.weights)

  def test_each_limits_a_weight
    wanted = {max_norm: [-1.2, 1.6], min_max_norm: [-0.6, 0.8], non_neg: [0.0, 4.0], unit_norm: [-0.6, 0.8]}
    wanted.each do |name, values|
      constraint = checked(Constraints, :get, name)
      copy = checked(constraint.class, :from_config, checked(constraint, :get_config))

      assert_close values, checked(copy, :call, [-3.0, 4.0])
    end
    assert_close [2.25, 3.0], checked(Constraints::MinMaxNorm, :new, 0, 2.5, 0.5, nil).call([3, 4])
    assert_equal [0, 0], Constraints::UnitNorm.new.call([0.0, 0.0]).value
  end

  def test_fit_applies_it
    [{}, {run_eagerly: true}, {jit_compile: true}].each { assert_constrained new_model(**_1) }
  end

  def test_copies_and_files_keep_it
    loaded = Dir.mktmpdir { |folder| Keras.load_model(new_model.save("#{folder}/m.keras")) }

    [loaded, new_model.dup, Marshal.load(Marshal.dump(new_model))].each { assert_constrained _1 }
  end

  def test_each_layer_limits_each_of_its_weights
    steps = Tf.ones([1, 2, 2])
    arguments = {Dense: [2], Embedding: [2, 2], PReLU: [], LayerNormalization: [], BatchNormalization: [], LSTM: [2],
                 GRU: [2], MultiHeadAttention: [1, 2]}
    arguments.each do |name, given|
      klass = Layers.const_get(name)
      options = klass.public_instance_methods.grep(/_constraint\z/).to_h { [_1, :non_neg] }
      layer = checked(klass, :new, *given, **options)
      layer.call(*[steps] * (name == :MultiHeadAttention ? 2 : 1))
      push_down(layer)

      assert_equal [0], layer.trainable_weights.flat_map { _1.value.flatten }.uniq.map(&:to_i), name
      assert_empty read(klass.from_config(layer.get_config), *options.keys).grep_v(Constraints::NonNeg), name
    end
  end

  def test_a_weight_without_a_gradient_is_left_alone
    layer = Keras::Layer.new
    weights = Array.new(2) { checked(layer, :add_weight, shape: [1], initializer: :ones, constraint: ->(w) { w * 4 }) }
    Keras::Optimizers::SGD.new(0.5).apply_gradients([[[1.0], weights.first], [nil, weights.last]])

    assert_equal [[2], [1]], weights.map(&:value)
  end

  def test_a_block_within_a_layer_runs_on_its_copy
    klass = Class.new(Keras::Layer) do
      attr_writer :floor

      def build(_shape) = add_weight(shape: [1], constraint: ->(w) { Tf.maximum(w, @floor) })
    end
    layer = klass.new.tap { _1.build([1]) }
    layers = [layer, layer.dup]
    layers.zip([2, 3]) { |one, floor| one.floor = floor }

    assert_equal [[2], [3]], layers.each { push_down(_1) }.map { _1.weights.first.value }
  end

  def test_bad_constraints
    assert_refused(/no "max"; it has MaxNorm/, Tf::NotFoundError) { Layers::Dense.new(1, bias_constraint: :max) }
    assert_refused(/max_value must be a number/) { Constraints::MaxNorm.new(-1) }
    assert_refused(/axis must be an Integer/) { Constraints::UnitNorm.new(:rows) }
    assert_refused(/min_value 2 is above/) { Constraints::MinMaxNorm.new(2, 1) }
    [Constraints::MaxNorm.new(axis: 1), ->(w) { w.sum }].each do |bias_constraint|
      layer = Layers::Dense.new(2, name: "d", bias_constraint:).tap { _1.build([nil, 1]) }

      assert_refused(%r{the constraint of d/bias}) { push_down(layer) }
    end
  end
end
