# frozen_string_literal: true

require "test_helper"
require_relative "../support/exported_models"

class ExportGradientsTest < Minitest::Test
  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_gradients_flow_through_a_loaded_export
    %i[plain gru lstm].each do |name|
      model, x = ExportedModels.send(name)
      loaded = Tf.load_model(Tf::SavedModel.save(model, @folder))
      expected = ExportedModels.gradients(model.trainable_variables) { model.call(x) }
      found = ExportedModels.gradients(loaded.trainable_variables) { loaded.predict(x).to_h }

      expected.zip(found) { |want, got| assert_close want, got, 1e-4, name }
    end
  end

  def test_the_lstm_kernel_under_a_tape_runs_and_refuses_a_gradient
    model, x = ExportedModels.lstm
    spec = Tf::TensorSpec.from_tensor(x)
    watched = Tf.function(input_signature: [spec]) { |steps| Tf::GradientTape.new.record { model.call(steps) } }
    loaded = Tf.load_model(Tf::SavedModel.save(model, @folder, signatures: watched))

    assert_close model.call(x), loaded.predict(x)[:output_0]
    assert_refused(/BlockLSTMV2.* not saved/, Tf::UnimplementedError) do
      ExportedModels.gradients(loaded.variables) { loaded.predict(x).to_h }
    end
  end

  # Another program would fail on a node that asks for the gem's kernel.
  def test_a_function_that_a_step_traced_first_asks_for_no_kernel_of_the_gem
    model, x = ExportedModels.lstm
    slopes = Tf.function(input_signature: [Tf::TensorSpec.from_tensor(x)]) do |steps|
      tape = Tf::GradientTape.new
      tape.watch(steps)
      tape.gradient(tape.record { model.call(steps) }, steps)
    end
    model.define_singleton_method(:train_step) { |steps| {slope: Tf::Math.reduce_sum(slopes.call(steps))} }
    model.compile(optimizer: :sgd).train_on_batch(x)
    graph = File.binread("#{Tf::SavedModel.save(model, @folder, signatures: slopes)}/saved_model.pb")

    assert_equal [true, false], %w[BlockLSTMGradV2 tensorflow_ruby].map { graph.include?(_1) }
  end

  def test_a_custom_gradient_is_not_replaced_by_the_plain_one
    halved = Tf.custom_gradient { |x| [x * 1, ->(gradient) { gradient / 2 }] }
    weight = Tf::Variable.new(2.0)
    scaled = Tf.function(input_signature: [Tf::TensorSpec.new([nil])]) { |x| halved.call(x * weight) }
    loaded = Tf.load_model(Tf::SavedModel.save(scaled, @folder))

    assert_equal [2], loaded.predict([1])[:output_0].value
    assert_refused(/custom gradient/, Tf::UnimplementedError) do
      ExportedModels.gradients(loaded.variables) { loaded.predict([1]).to_h }
    end
  end
end
