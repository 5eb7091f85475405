# frozen_string_literal: true

require "test_helper"

# What each built-in class declares about itself, and the constructors that follow from that.
class KerasDeclarationsTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  Declaration = Keras.const_get(:Declaration)
  HOMES = [Layers, Keras::Losses, Keras::Metrics, Keras::Optimizers, Keras::Optimizers::Schedules,
           Keras::Initializers, Keras::Regularizers, Keras::Constraints, Keras::Callbacks].freeze

  def classes = HOMES.flat_map { |home| home.constants.map { home.const_get(_1) } }.grep(Class).uniq
  def parameters(klass) = klass.instance_method(:initialize).parameters

  def test_constructors_name_their_parameters
    assert_equal [%i[req units], %i[key activation], %i[key use_bias]], parameters(Layers::Dense).first(3)
    assert_match(%r{layers/dense\.rb\z}, Layers::Dense.instance_method(:initialize).source_location.first)
    assert_empty(classes.select { parameters(_1).assoc(:rest) })
  end

  def test_each_setting_is_a_parameter_and_has_a_reader
    classes.select { Declaration.of(_1) }.each do |klass|
      settings = Declaration.of(klass).checks.keys
      named = klass.ancestors.grep(Class).flat_map { parameters(_1).map(&:last) }

      assert_empty settings - named, klass
      assert_empty settings - klass.public_instance_methods, klass
    end
  end

  def test_a_setting_goes_by_position_or_by_name_also_from_a_subclass
    subclass = Class.new(Layers::Dense) { def initialize(...) = super(...) } # rubocop:disable Lint/UselessMethodDefinition
    [Layers::Dense, subclass, Class.new(subclass)].each do |klass|
      layers = [klass.new(2, :relu, false), klass.new(2, activation: :relu, use_bias: false),
                klass.new(use_bias: false, units: 2, activation: :relu), klass.new(2, :relu, false, activation: nil)]

      assert_equal [[2, :relu, false]], layers.map { [_1.units, _1.activation, _1.use_bias] }.uniq
    end
    assert_in_delta 0.5, Keras::Optimizers::AdamW.new(0.1, 0.5).weight_decay
  end

  def test_wrong_arguments
    assert_match(/Dense needs units/, assert_raises(ArgumentError) { Layers::Dense.new(input_shape: [2]) }.message)
    assert_match(/at most 1 arguments/, assert_raises(ArgumentError) { Layers::Softmax.new(1, 2) }.message)
    assert_refused(/has no option unit:/) { Layers::Dense.new(unit: 2) }
    assert_refused(/units must be a positive Integer/) { Layers::Dense.new(0) }
    assert_refused(/kernel_size must be one Integer or 2/) { Layers::Conv2D.new(1, [3]) }
    assert_refused(/padding must be one of valid, same,? got/) { Layers::Conv2D.new(1, 3, padding: :causal) }
  end

  def test_a_declared_rank_is_checked
    [Layers::Conv2D.new(1, 1), Layers::MaxPooling2D.new, Layers::ZeroPadding2D.new].each do |layer|
      assert_refused(/must be \[batch, height, width, channels\], got shape \[1, 2\]/) { layer.call([[1, 2]]) }
    end
    built = Layers::GRU.new(1).tap { _1.build([nil, 3, 2]) }

    assert_refused(/the input must be \[batch, steps, features\]/) { built.call([[1, 2]]) }
  end

  def test_a_subclass_may_take_another_rank
    klass = Class.new(Layers::GlobalMaxPooling1D) { def call(inputs) = super(Tf.expand_dims(inputs, -1)) }

    assert_equal [[5]], klass.new.call([[1, 5, 2]]).value
  end

  def test_which_layers_suit_xla
    suits = ->(layer) { Tf.const_get(:Tracking)::State.of(layer).suits_xla? }
    suited = [Layers::Dense.new(1), Layers::Average.new, Layers::MaxPooling2D.new, Keras::Sequential.new]
    others = [Layers::Conv1D.new(1, 1), Layers::LSTM.new(1), Layers::Embedding.new(2, 2), Layers::Lambda.new { _1 },
              Class.new(Layers::Dense).new(1), Class.new(Keras::Model).new]

    assert_equal suited, (suited + others).select(&suits)
  end
end
