# frozen_string_literal: true

require "test_helper"
require "yaml"

# Programs for version 1 whose names or calls come close to those of later features.
class KerasReleasedProgramsTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers

  def test_an_input_may_be_named_mask
    inputs = {ids: Keras::Input([1], name: "ids"), mask: Keras::Input([1], name: "mask")}
    model = Keras::Model.new(inputs:, outputs: inputs[:ids] - inputs[:mask])

    assert_equal [[3]], model.call(ids: [[5.0]], mask: [[2.0]]).value
  end

  def test_an_operator_with_a_whole_batch_is_a_merging_layer
    input = Keras::Input([2])
    [Tf::Variable.new([[2.0, 3]]), Tf.constant([[2.0, 3]])].each do |factors|
      model = Keras::Model.new(input, input * factors)

      assert_kind_of Layers::Multiply, model.layers.last
      assert_equal [[2, 6]], model.call([[1.0, 2]]).value
    end
  end

  def test_convolutions_and_recurrent_layers_do_not_call_a_subclasss_constraint
    {Layers::Conv1D => [1, 1], Layers::GRU => [1]}.each do |base, sizes|
      layer = Class.new(base) { def kernel_constraint = raise("it was called") }.new(*sizes)

      assert_equal 1, layer.call([[[1.0]]]).shape.first
    end
  end

  def test_the_config_of_a_class_that_is_not_registered_has_only_its_settings
    by_hash = Class.new(Keras::Layer) do
      attr_reader :k

      def initialize(options = {}) = super(name: options[:name]).then { @k = options[:k] }
      def get_config = super.merge("k" => k)
    end
    by_name = Class.new(Keras::Layer) do
      def self.from_config(config) = new(**config.transform_keys(&:to_sym))
      def initialize(_size = 2, **options) = super(**options)
    end

    assert_equal 3, by_hash.from_config(by_hash.new(k: 3).get_config).k
    assert_equal "a", by_name.from_config(by_name.new(3, name: "a").get_config).name
  end

  def test_such_a_config_goes_to_the_constructor_by_name
    gated = Class.new(Layers::Dense) do
      def initialize(units = nil, **options) = units ? super(units * 2, **options) : super(**options)
    end

    assert_equal 4, gated.from_config(gated.new(2).get_config).units
  end

  def test_a_compute_mask_with_other_names_warns_once_where_it_is_skipped
    klass = Class.new(Keras::Layer) do
      def call(x) = x
      def compute_mask(x, _mask) = Tf.reduce_max(x, axis: -1) > 0
    end
    mean = ->(layer) { Layers::GlobalAveragePooling1D.new.call(layer.call([[[2.0], [-8.0]]])).value }
    decided = [true, false].map { |flag| klass.new.tap { _1.supports_masking = flag } }

    assert_silent { assert_equal [[[2]], [[-3]]], decided.map(&mean) }
    assert_output(nil, /compute_mask is skipped.*\(inputs, mask\)/) { assert_equal [[-3]], mean.call(klass.new) }
    assert_silent { mean.call(klass.new) }
  end

  class Warm < Keras::Optimizers::Schedules::LearningRateSchedule
    def initialize(rate) = @rate = rate # rubocop:disable Lint/MissingSuper
    def call(_step) = @rate
  end

  def test_a_schedule_that_calls_no_super_goes_through_yaml
    assert_in_delta 0.1, YAML.safe_load(YAML.dump(Warm.new(0.1)), permitted_classes: [Warm]).call(0)
  end

  def test_a_subclass_keeps_the_names_of_later_settings
    {Layers::Dense => [:kernel_constraint, 1], Layers::LSTM => [:stateful, 1], Layers::BatchNormalization => [:renorm],
     Layers::LayerNormalization => [:rms_scaling], Layers::PReLU => [:alpha_constraint]}.each do |base, (name, *size)|
      layer = Class.new(base) { define_method(name) { raise "#{name} was called" } }.new(*size)

      assert_equal 3, layer.call([[[1.0]]] * 3, training: true).shape.first
    end
  end
end
