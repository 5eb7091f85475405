# frozen_string_literal: true

require "test_helper"
require "fixtures/stored/every_layer"

# The figures are what the model gave in the process that wrote these files.
class StoredStateTest < Minitest::Test
  STORED = "#{ROOT}/test/fixtures/stored/version1".freeze
  PREDICTION = [[0.005212359], [0.005652981]].freeze

  def test_a_checkpoint_of_the_first_format_resumes_training
    model = EveryLayer.model
    Tf::Train::Checkpoint.new(model:).restore(STORED)

    assert_close PREDICTION, model.predict(EveryLayer::INPUT), 1e-6
    losses = model.fit(EveryLayer::INPUT, EveryLayer::LABELS, epochs: 2, verbose: 0, shuffle: false)[:loss]

    assert_close [0.6520427, 0.3591221], Tf.constant(losses), 1e-4
  end

  def test_an_export_of_the_first_format_predicts
    assert_close PREDICTION, Tf.load_model(STORED).predict(EveryLayer::INPUT)[:output_0], 1e-6
  end

  # The same weights, exported with an object graph.
  def test_an_export_of_the_second_format_predicts_and_has_its_variables
    model = Tf.load_model("#{ROOT}/test/fixtures/stored/version2")

    assert_close PREDICTION, model.predict(EveryLayer::INPUT)[:output_0], 1e-6
    assert_equal EveryLayer.model.weights.map(&:shape), model.variables.map(&:shape)
  end
end
