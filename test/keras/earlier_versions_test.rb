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
