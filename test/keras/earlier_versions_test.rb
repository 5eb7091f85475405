# frozen_string_literal: true

require "test_helper"
require_relative "../fixtures/stored/built_ins"
require_relative "../fixtures/stored/earlier_models"

# Models that version 1 stored still open.
class KerasEarlierVersionsTest < Minitest::Test
  STORED = File.expand_path("../fixtures/stored", __dir__)
  X = EarlierModels::X
  Y = EarlierModels::Y
  HIDDEN = [[[1, 2], [3, 4]], [5, 6]].freeze

  def restore(model) = Tf::Train::Checkpoint.new(model:).restore("#{STORED}/output_layer")
  def slots(model) = model.optimizer.variables.drop(2).map(&:value)

  def test_a_checkpoint_without_some_layers_into_a_trained_model
    model = EarlierModels::Net.new
    model.fit(X, Y, epochs: 3, verbose: 0)
    before = slots(model)

    assert_output(nil, %r{does not restore .*model/output/kernel}) { restore(model) }
    assert_equal HIDDEN, model.hidden.get_weights.map(&:value)
    assert_equal [1, before], [model.optimizer.iterations.value, slots(model)]
  end

  def test_a_checkpoint_without_some_layers_into_a_new_model
    model = EarlierModels::Net.new

    assert_output(nil, %r{does not restore model/output, model/parts/0/layer}) { restore(model) }
    model.predict(X)

    assert_equal HIDDEN, model.hidden.get_weights.map(&:value)
    assert_output(nil, %r{does not restore model/optimizer/slots}) { model.fit(X, Y, verbose: 0) }
    assert_equal 2, model.optimizer.iterations.value
  end

  def test_any_other_missing_layer_is_refused
    model = EarlierModels::Net.new
    model.instance_variable_set(:@extra, Tf::Variable.new(1.0))

    assert_refused(%r{has no value for model/extra\z}) { restore(model) }
  end

  # It gets its last layer first, so its list and its attributes have them in different orders.
  class Listing < Tf::Keras::Layer
    def initialize
      super
      @output_layer = Tf::Keras::Layers::Dense.new(1, use_bias: false)
      @layers = [Tf::Keras::Layers::Dense.new(1, use_bias: false, activation: :relu), @output_layer]
    end

    def call(x) = @layers.reduce(x) { |y, layer| layer.call(y) }
  end

  def test_a_weights_file_of_a_subclass_with_a_list_of_layers
    Dir.mktmpdir do |folder|
      [false, true].each do |own_weight|
        model, copy = Array.new(2) { Tf::Keras::Sequential.new([Tf::Keras::Input([1]), Listing.new]) }
        [model, copy].each { _1.add_weight(shape: []) } if own_weight
        File.binwrite("#{folder}/1.weights.h5", weights_as_in_version1(own_weight))
        model.load_weights("#{folder}/1.weights.h5")
        copy.load_weights(model.save_weights("#{folder}/2.weights.h5"))

        assert_equal([[[-6]]] * 2, [model, copy].map { _1.predict([[1]]).value })
      end
    end
  end

  # Version 1 went by the order of assignment, and wrote no group without a weight, and no name.
  def weights_as_in_version1(own_weight)
    values = {"layers/listing/layers/dense/vars/0" => [[-3.0]], "layers/listing/layers/dense_1/vars/0" => [[2.0]]}
    values["vars/0"] = 1.0 if own_weight
    pieces = Tf::Keras.const_get(:Saving)::Hdf5Layout.new(values.transform_values { Tf.constant(_1) }).pieces
    pieces.map { |piece| piece.is_a?(String) ? piece : [piece.value].flatten.pack("e*") }.join
  end

  def test_its_weights_files_are_told_from_pythons
    layout = Tf::Keras.const_get(:Saving)::ListedLayout
    found = ["#{STORED}/version1.keras", "#{STORED}/../keras/nadam.keras"].map do |path|
      archive = Tf.const_get(:Native)::Zip.new(path)
      layout.serves?(archive.hdf5("model.weights.h5", 1 << 20), []).tap { archive.close }
    end

    assert_equal [true, false], found
  end

  def records = JSON.load_file("#{STORED}/built_ins.json")
  def unmarshal(name) = Marshal.load(File.binread("#{STORED}/#{name}.marshal")) # rubocop:disable Security/MarshalLoad

  def assert_described(objects)
    assert_equal records.map { _1["class"] }, objects.map(&:class).map(&:name)
    records.zip(objects) do |record, object|
      described = BuiltIns.describe(object)
      # Versions of the json library spell a small Float differently.
      config = JSON.generate(JSON.parse(record["config"]))

      assert_equal [record["keys"], config], described.values_at("keys", "config"), record["class"]
    end
  end

  def test_each_class_has_the_same_checkpoint_keys_and_config
    assert_described BuiltIns.objects + BuiltIns.models
  end

  def test_each_class_through_marshal
    [unmarshal("built_ins"), Marshal.load(Marshal.dump(unmarshal("built_ins").each(&:get_config)))].each do |objects|
      assert_described objects
      records.zip(objects) do |record, object|
        assert_close record["result"], BuiltIns.use(object), 1e-5, record["class"]
      end
    end
  end

  def test_what_has_only_settings_may_be_frozen_once_it_is_loaded
    records.zip(unmarshal("built_ins")) do |record, object|
      next if object.is_a?(Tf::Module)

      assert_equal record["config"], BuiltIns.describe(object.freeze)["config"], record["class"]
    end
  end

  def test_a_trained_model_keeps_its_metrics_and_trains_on
    model = unmarshal("built_ins").last

    assert_equal %w[loss mae], model.metrics.map(&:name)
    assert_operator model.metrics.last.result.value, :>, 0
    [model.dup, model].each do |one|
      one.fit([BuiltIns::SCORES], [[0, 1]], verbose: 0)

      assert_equal 2, one.optimizer.iterations.value
    end
  end

  def test_compiled_models_through_marshal
    earlier = unmarshal("sequential")
    present = Marshal.load(Marshal.dump(EarlierModels.sequential))
    [earlier, present].each do |model|
      assert_equal [[3], [8]], model.predict(X).value
      assert_in_delta 34, model.train_on_batch(X, Y)
      assert_operator model.evaluate(X, Y, verbose: 0), :<, 34
    end
  end
end
