# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"
require_relative "../support/custom_classes"

class KerasCloningTest < Minitest::Test
  include CheckedCalls
  include CustomClasses

  def functional(...) = CustomClasses.functional(...)

  # It has weights of its own, and with the original's it computes the same.
  def assert_clone(model, clone, x = X)
    assert_instance_of model.class, clone
    assert_nil clone.optimizer
    assert_empty clone.weights & model.weights
    assert_equal model.trainable_weights.map(&:shape), clone.trainable_weights.map(&:shape)
    refute_equal model.get_weights, clone.get_weights
    clone.set_weights(model.get_weights)

    assert_equal model.call(x), clone.call(x)
  end

  def test_models_of_registered_classes
    CustomClasses.trained_models.each_value { assert_clone _1, checked(Keras, :clone_model, _1) }
  end

  def test_unregistered_classes_lambdas_and_wrappers
    steps = [Layers::Dense.new(2, activation: ->(x) { x * 2 }), Class.new(Affine).new(2), Layers::RepeatVector.new(2),
             Layers::TimeDistributed.new(Layers::Lambda.new { _1 + 1 }),
             Layers::Bidirectional.new(Layers::RNN.new(LeakyCell.new(2)))]
    model = Keras::Sequential.new(steps).build([nil, 3])
    steps.first.trainable = false

    assert_clone model, checked(Keras::Models, :clone_model, model)
    assert_equal model.layers.map(&:name), Keras.clone_model(model).layers.map(&:name)
    refute_predicate Keras.clone_model(Keras::Sequential.new([Layers::Dense.new(1)])), :built?
  end

  def test_shared_layers_ops_and_nested_models
    shared = Layers::Dense.new(3)
    inputs = {a: Keras::Input([3]), b: Keras::Input([3])}
    mixed = (shared.call(inputs[:a]) + functional(shared, Layers::Dense.new(3)).call(inputs[:b])) / 2
    model = Keras::Model.new(inputs, {sum: Keras::Ops.sum(mixed, axis: 1), part: shared.call(mixed)[true, 1..] * 3})

    assert_clone model, Keras.clone_model(model), {a: X, b: X.reverse}
  end

  def test_what_adapt_has_learned_stays
    text = Layers::TextVectorization.new(output_mode: :tf_idf).adapt(["a b", "b c"])
    model = Keras::Sequential.new([Keras::Input([1], dtype: :string), text, Layers::Dense.new(2)])
    bins = functional(Layers::Discretization.new(num_bins: 3).adapt(X), Layers::IntegerLookup.new(vocabulary: [1, 2]),
                      Layers::Embedding.new(3, 2))

    assert_clone model, Keras.clone_model(model), [["c b"]]
    assert_clone bins, Keras.clone_model(bins)
  end

  def test_input_tensors
    input = Keras::Input([5])
    [functional(Layers::Dense.new(2)), Keras::Sequential.new([Keras::Input([3]), Layers::Dense.new(2)])].each do |model|
      clone = checked(Keras, :clone_model, model, input_tensors: [input])

      assert_equal [input, 12], [clone.input, clone.count_params]
      [X, [input] * 2].each { |bad| assert_refused(/input_tensors/) { Keras.clone_model(model, input_tensors: bad) } }
    end
  end

  def test_a_clone_function_gets_each_layer_once
    inner = Layers::Dense.new(3, name: "inner")
    twice = Layers::Dense.new(3, name: "twice")
    model = functional(twice, Keras::Sequential.new([inner], name: "nested"), ->(x) { x / 2 }, twice)
    {false => %w[twice nested], true => %w[twice inner]}.each do |recursive, names|
      seen = []
      clone_function = ->(layer) { layer.tap { seen << layer.name } }
      clone = checked(Keras, :clone_model, model, recursive:, clone_function:)

      assert_equal [names, model.weights], [seen, clone.weights]
    end
  end

  def test_a_call_function_may_add_layers
    model = functional(Layers::Dense.new(2))
    negated = ->(layer, *inputs, **options) { -layer.call(*inputs, **options) }
    clone = checked(Keras, :clone_model, model, clone_function: :itself.to_proc, call_function: negated)

    assert_equal(-model.predict(X), clone.predict(X))
  end

  def test_bad_arguments
    model = functional(Layers::Dense.new(2))

    assert_refused(/takes a model/) { Keras.clone_model(model.layers.last) }
    assert_refused(/must give a layer/) { Keras.clone_model(model, clone_function: ->(_) {}) }
    assert_refused(/must give 1 KerasTensors/) { Keras.clone_model(model, call_function: ->(*) {}) }
    assert_refused(/only for a functional/) { Keras.clone_model(Keras::Sequential.new, call_function: -> {}) }
    assert_refused(/makes its own layers/) { Keras.clone_model(Tower.new(1), input_tensors: model.input) }
  end

  def test_marshal_takes_a_fitted_model
    steps = [Layers::Dense.new(2, activity_regularizer: :l2), Layers::BatchNormalization.new, Layers::Dropout.new(0.5)]
    [functional(*steps), Tower.new(2)].each do |model|
      model.compile(optimizer: :adam, loss: :mse, metrics: [:mae]).fit(X, Y, validation_data: [X, Y], verbose: 0)
      before = model.predict(X)
      copy = Marshal.load(Marshal.dump(model))
      trained = copy.fit(X, Y, epochs: 2, verbose: 0).history

      assert_equal before, model.predict(X)
      assert_equal trained, model.fit(X, Y, epochs: 2, verbose: 0).history
    end
  end
end
