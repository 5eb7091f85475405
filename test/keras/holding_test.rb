# frozen_string_literal: true

require "set"
require "test_helper"

# Whatever a model holds is trained, saved and copied.
class KerasHoldingTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  X = [[1.0, 2.0], [3.0, 5.0]].freeze
  Y = [1.0, 0.0].freeze
  Pair = Struct.new(:layer, :other)

  class Holder < Keras::Model
    def initialize(variable, held, &find)
      super()
      instance_variable_set(variable, held)
      @find = -> { find.call(instance_variable_get(variable)) }
    end

    def call(inputs) = @find.call.call(inputs)
  end

  class Traced < Keras::Model
    def initialize
      super
      @dense = Layers::Dense.new(1)
      @forward = Tf.function { |x| @dense.call(x) }
    end

    def call(inputs) = @forward.call(inputs)
  end

  def trained(model) = model.compile(optimizer: :adam, loss: :mse).tap { _1.fit(X, Y, verbose: 0) }

  def assert_trains_and_saves(label)
    model = yield
    before = model.predict(X)
    after = trained(model).predict(X)
    restored = yield.compile(optimizer: :adam, loss: :mse)
    Dir.mktmpdir do |folder|
      Tf::Train::Checkpoint.new(model:).save("#{folder}/c")
      Tf::Train::Checkpoint.new(model: restored).restore(folder)

      refute_equal before, after, label
      assert_equal after, restored.predict(X), label
    end
  end

  def test_a_layer_under_any_name
    %i[@output @settings @penalties @own_weights @build_specs @last_losses @optimizer @trainer @shuffler @strategy
       @building @stop_training @keras_state @restore_later @name @layers].each do |name|
      assert_trains_and_saves(name) { Holder.new(name, Layers::Dense.new(1), &:itself) }
    end
  end

  def test_a_layer_in_any_collection
    assert_trains_and_saves("Struct") { Holder.new(:@parts, Pair.new(Layers::Dense.new(1)), &:layer) }
    assert_trains_and_saves("Set") { Holder.new(:@parts, Set[Layers::Dense.new(1)], &:first) }
    assert_trains_and_saves("a circle") do
      Holder.new(:@parts, [Pair.new(Layers::Dense.new(1)).tap { _1.other = _1 }]) { _1.first.layer }
    end
  end

  def test_a_weight_whose_name_an_instance_variable_has
    scale = Class.new(Keras::Layer) do
      def build(_shape) = @factor = add_weight(name: "factor", shape: [2]).then { 2 }
      def call(inputs) = (inputs * weights.first * @factor).sum(axis: 1)
    end

    assert_trains_and_saves("factor") { Keras::Sequential.new([scale.new]) }
  end

  def test_a_layer_that_cannot_be_found_is_refused_unless_frozen
    hidden = Layers::Dense.new(1, name: "hidden")
    model = Keras::Sequential.new([Layers::Dense.new(2), Layers::Lambda.new { hidden.call(_1) }])

    assert_refused(/calls hidden without holding it/, Tf::FailedPreconditionError) { trained(model) }
    hidden.trainable = false

    assert_equal 1, trained(model).optimizer.iterations.value
  end

  def test_several_inputs_in_a_struct
    inputs = {layer: Keras::Input([1]), other: Keras::Input([1])}
    model = Keras::Model.new(inputs, inputs[:layer] - inputs[:other])

    assert_equal [[3]], model.predict(Pair.new(Tf.constant([[5.0]]), Tf.constant([[2.0]]))).value
  end

  def shared_functional
    input = Keras::Input([2])
    shared = Layers::Dense.new(2, kernel_regularizer: :l2)
    head = Keras::Sequential.new([Layers::BatchNormalization.new, Layers::Dropout.new(0.5), Layers::Dense.new(1)])
    Keras::Model.new(input, head.call(shared.call(shared.call(input))))
  end

  def test_a_copy_trains_alone_and_as_the_original_would
    models = [shared_functional, Traced.new, Holder.new(:@parts, Pair.new(Layers::Dense.new(1)), &:layer)]
    models.product(%i[dup clone]) do |model, copying|
      before = trained(model).predict(X)
      copy = model.public_send(copying)
      history = copy.fit(X, Y, epochs: 3, verbose: 0)

      assert_equal before, model.predict(X)
      refute_equal before, copy.predict(X)
      assert_equal history[:loss], model.fit(X, Y, epochs: 3, verbose: 0)[:loss]
      assert_equal model.get_weights, copy.get_weights
    end
  end

  def test_a_copy_keeps_its_wiring_and_has_its_own_settings
    model = shared_functional
    copy = model.dup

    assert_equal model.get_config, copy.get_config
    assert_equal(*[model, copy].map { |one| capture_io { one.summary } })
    copy.trainable = false

    assert_equal [6, 0], [model, copy].map { _1.trainable_weights.size }
  end

  def test_a_copy_of_a_layer
    unbuilt = Layers::Dense.new(1)
    unbuilt.dup.call(X)
    built = Layers::Dense.new(1, kernel_initializer: :ones).tap { _1.call(Keras::Input([2])) }
    built.dup.kernel.assign([[0], [0]])

    assert_equal [[], [[3], [8]]], [unbuilt.weights, built.call(X).value]
  end
end
