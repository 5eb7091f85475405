# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

# Plain layers, activations and constraints, against what test/oracle/record_core_layers.py recorded.
class KerasCoreLayersTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers

  def self.records(file) = File.readlines("#{ROOT}/test/fixtures/keras/#{file}.jsonl").map { JSON.parse(_1) }

  records("core_layers").each_with_index do |record, index|
    define_method(:"test_layer_#{index}_#{record["subject"]["class_name"]}") do
      inputs = record["inputs"].map { Tf.constant(_1) }
      layer = Layers.get(JSON.parse(described_again(record["subject"]).to_json))
      checked(layer, :call, argument(inputs))
      layer.set_weights(record["weights"])

      assert_close record["inference"], layer.call(argument(inputs)), 1e-4
      [layer.dup.then { |copy| [copy, traced_step(copy, inputs)] }, [layer, step(layer, inputs)]].each do |one, found|
        wanted = [record["loss"], *record["gradients"], *record["after"]]
        wanted.zip(found + one.get_weights) { |expected, actual| assert_close expected, actual, 2e-4 }
      end
    end
  end

  def test_softmax_over_several_axes
    layer = Layers::Softmax.new([1, 2])
    x = Tf.ones([1, 2, 2])

    assert_close [[[0.25, 0.25], [0.25, 0.25]]], layer.call(x)
    assert_close [[[0.5, 0], [0.5, 0]]], layer.call(x, mask: [true, false])
  end

  def test_activations_with_options
    self.class.records("activations").each do |record|
      name, options, x, y = record.values_at("name", "options", "x", "y")

      assert_close y, checked(Keras::Activations, name.to_sym, Tf.constant(x), **options.transform_keys(&:to_sym))
    end
    assert_equal [7, 7, 2], Keras::Activations.threshold(Tf.constant([0.0, 1.0, 2.0]), 1, 7).value
  end

  def test_constraints
    self.class.records("constraints").each do |record|
      constraint = Keras::Constraints.get(record["subject"])

      assert_close record["y"], constraint.call(record["x"])
      assert_equal record["subject"]["config"], constraint.get_config
    end
  end

  def test_an_einsum_kernel_starts_from_its_true_fans
    layer = checked(Layers::EinsumDense, :new, "ab,bcd->acd", [50, 40], kernel_initializer: :lecun_uniform)
    layer.build([nil, 3])

    assert_in_delta 1, layer.kernel.abs.max.value, 0.02
  end

  def test_synchronized_statistics_need_the_whole_batch
    layer = checked(Layers::BatchNormalization, :new, synchronized: true, epsilon: 0)

    assert_equal [[-1], [1]], layer.call([[1], [3]], training: true).value
    assert layer.get_config["synchronized"]
    assert_refused(/synchronized: true is not implemented/, Tf::UnimplementedError) do
      Keras.const_get(:CallContext).open([]) { layer.call([[1], [3]], training: true) }
    end
  end

  def test_bad_equations
    assert_refused(/equation must be like/) { Layers::EinsumDense.new("...b,bc->c", 2) }
    assert_refused(/bias_axes must be letters/) { Layers::EinsumDense.new("ab,bc->ac", 2, bias_axes: 1) }
    {["abc,cd->abd", [nil, 2]] => /does not fit an input of shape \[1, 2\]/, ["ab,bc->ac", [2, 2]] => /of 1 sizes/,
     ["ab,bc->ac", [nil]] => /a known size for c/, ["ab,bc->abc", [3, 2]] => /b of size 2 in the input, and 3/,
     ["ab,bc->ad", 2] => /uses d only once/, ["ab,bc->ac", 2, nil, "b"] => /no output axes "b"/}.each do |given, words|
      assert_refused(words) { Layers::EinsumDense.new(*given).call([[1, 2]]) }
    end
    built = Layers::EinsumDense.new("ab...,bc->ac...", 2).tap { _1.build([nil, 2, 2]) }

    assert_refused(/built for inputs of rank 3/) { built.call([[1, 2]]) }
  end

  def test_bad_settings
    assert_refused(/dims must be an Array of 1, 2/) { Layers::Permute.new([0, 1]) }
    assert_refused(/axes must be one Integer or 2/) { Layers::Dot.new([1, 1, 1]) }
    assert_refused(/groups must be a positive/) { Layers::GroupNormalization.new(0) }
    assert_refused(/takes l1: and l2:/) { Layers::ActivityRegularization.new(activity_regularizer: :l2) }
    assert_refused(/any of rmin/) { Layers::BatchNormalization.new(renorm: true, renorm_clipping: {max: 1}) }
    assert_refused(/rmin <= rmax/) { Layers::BatchNormalization.new(renorm: true, renorm_clipping: {rmin: 2, rmax: 1}) }
    assert_refused(/no activation :threshold/, Tf::NotFoundError) { Layers::Activation.new(:threshold) }
  end

  def test_bad_inputs
    x = Tf.ones([2, 3])

    assert_refused(/dims \[2, 1\] do not fit/) { Layers::Permute.new([2, 1]).call(x) }
    assert_refused(/an Array of two/) { Layers::Dot.new(1).call([x, x, x]) }
    assert_refused(/is the batch/) { Layers::Dot.new(0).call([x, x]) }
    assert_refused(/differ in their batch size/) { Layers::Dot.new(1).call([x, Tf.ones([1, 3])]) }
    assert_refused(/differ in their size along/) { Layers::Dot.new(1).call([x, Tf.ones([2, 1])]) }
    assert_refused(/does not split into 2 groups/) { Layers::GroupNormalization.new(2).call(x) }
    assert_refused(/built for 2 channels/) { Layers::GroupNormalization.new(2).tap { _1.build([nil, 2]) }.call(x) }
    assert_refused(/must be the last/) { Layers::RMSNormalization.new(1).call(Tf.ones([1, 2, 3])) }
    assert_refused(/cannot halve/) { Layers::Activation.new(:glu).call(x) }
  end

  def test_a_model_of_them_trains_and_is_saved_and_exported
    input = Keras::Input([nil, 4])
    steps = [Layers::GaussianNoise.new(0.1), Layers::EinsumDense.new("abc,cd->abd", [nil, 8], :glu, "d"),
             Layers::GroupNormalization.new(2), Layers::SpatialDropout1D.new(0.1), Layers::AlphaDropout.new(0.1),
             Layers::BatchNormalization.new(renorm: true), Layers::RMSNormalization.new, Layers::Identity.new,
             Layers::ActivityRegularization.new(l2: 0.01), Layers::Activation.new(:sparsemax)]
    hidden = steps.reduce(input) { |x, layer| layer.call(x) }
    output = Layers::Dot.new([2, 1]).call([Layers::Permute.new([2, 1]).call(hidden), hidden])
    model = Keras::Model.new(input, output).compile(optimizer: :adam, loss: :mse)
    x = Tf::Random.normal([4, 3, 4])
    before = model.get_weights
    model.fit(x, Tf.ones([4, 4, 4]), verbose: 0)

    assert_equal [nil, 4, 4], output.shape
    before.zip(model.get_weights) { |earlier, later| refute_equal earlier, later }
    Dir.mktmpdir do |folder|
      assert_close model.predict(x), Keras.load_model(model.save("#{folder}/m.keras")).predict(x)
      assert_close model.predict(x), Tf.load_model(model.export("#{folder}/served")).predict(x)[:output_0]
    end
  end

  private

  def argument(inputs) = inputs.one? ? inputs.first : inputs

  # The subject with the config that the gem writes for it.
  def described_again(subject)
    layer = Layers.get(subject)
    read layer, *Keras.const_get(:Declaration).of(layer.class).checks.keys
    subject.merge("config" => layer.get_config)
  end

  # A loss in training, and its gradients.
  def step(layer, inputs)
    tape = Tf::GradientTape.new
    loss = tape.record do
      tape.watch(inputs)
      layer.call(argument(inputs), training: true).then { [Tf.sin(_1).sum, *layer.losses].reduce(:+) }
    end
    [loss, *tape.gradient(loss, inputs + layer.trainable_weights)]
  end

  def traced_step(layer, inputs)
    input_signature = inputs.map { Tf::TensorSpec.new([nil, *_1.shape.drop(1)], :float) }
    Tf.function(input_signature:) { |*given| step(layer, given) }.call(*inputs)
  end
end
