# frozen_string_literal: true

require "test_helper"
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

  def test_compiled_models_through_marshal
    earlier = Marshal.load(File.binread("#{STORED}/sequential.marshal")) # rubocop:disable Security/MarshalLoad
    present = Marshal.load(Marshal.dump(EarlierModels.sequential))
    [earlier, present].each do |model|
      assert_equal [[3], [8]], model.predict(X).value
      assert_in_delta 34, model.train_on_batch(X, Y)
      assert_operator model.evaluate(X, Y, verbose: 0), :<, 34
    end
  end
end
