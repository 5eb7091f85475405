# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

# Replays what test/oracle/record_keras_training.py recorded.
class KerasRecordedTrainingTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze

  {optimizer_states: :replay_optimizer, losses: :replay_loss, metrics: :replay_metric}.each do |file, replay|
    File.foreach("#{FIXTURES}/#{file}.jsonl").with_index do |line, index|
      record = JSON.parse(line, symbolize_names: true)
      subject = JSON.parse(line)["subject"]
      define_method(:"test_#{file}_#{index}_#{subject["class_name"]}") { send(replay, subject, record) }
    end
  end

  def test_a_model_from_python_trains_on_as_it_does_there_also_after_a_save
    record = JSON.load_file("#{FIXTURES}/nadam.json")
    model = Keras.load_model("#{FIXTURES}/nadam.keras")
    saved = Dir.mktmpdir { |folder| Keras.load_model(model.save("#{folder}/m.keras")) }

    [model.dup, saved, model].each do |one|
      history = one.fit(record["x"], record["y"], batch_size: 4, epochs: 3, verbose: 0, shuffle: false).history

      assert_equal record["history"].keys.sort, history.keys.sort
      history.each { |name, values| assert_close record["history"][name], values, 1e-4, name }
    end
  end

  private

  def replay_optimizer(subject, record)
    [->(&step) { step }, ->(&step) { Tf.function(jit_compile: true, &step) }].each do |wrap|
      optimizer = made(Keras::Optimizers, subject)
      variables = record[:start].map { Tf::Variable.new(_1) }
      step = wrap.call { |count| optimizer.apply(variables.map { Tf.cos(_1 + count) }, variables) }
      6.times { step.call(Tf.constant(_1.to_f)) }
      found = variables + optimizer.variables

      assert_equal record[:end].size, found.size
      record[:end].zip(found) { |wanted, variable| assert_close wanted, variable, 1e-5, variable.name }
    end
  end

  def replay_loss(subject, record)
    loss = made(Keras::Losses, subject)
    batch = record.values_at(:labels, :scores, :weights).map { Tf.constant(_1) }
    labels, scores, weights = batch
    traced = with_open_batch(batch) { |y_true, y_pred, sample_weight| loss.call(y_true, y_pred, sample_weight:) }

    assert_close record[:result], loss.call(labels, scores)
    assert_close record[:weighted], checked(loss, :call, labels, scores, sample_weight: weights)
    assert_close record[:weighted], traced.call(*batch)
    assert_close record[:gradient], gradient_of(scores) { loss.call(labels, _1) }
  end

  def replay_metric(subject, record)
    first, second = record[:batches].map { |batch| batch.map { Tf.constant(_1) } }
    eager, traced = Array.new(2) { made(Keras::Metrics, subject) }
    step = with_open_batch(first) { |labels, scores| traced.call(labels, scores) }

    assert_close record[:results].first, step.call(*first)
    eager.update_state(*second)
    eager.reset_state

    assert_close record[:results].first, checked(eager, :call, *first)
    capture_io { checked eager, :update_state, *second, sample_weight: record[:weights] }

    assert_close record[:results].last, checked(eager, :result)
  end

  def with_open_batch(tensors, &)
    Tf.function(input_signature: tensors.map { Tf::TensorSpec.new([nil, *_1.shape.drop(1)], _1.dtype) }, &)
  end

  # Python refuses a config with a key that it does not know.
  def made(home, subject)
    object = home.get(subject)
    config = object.get_config

    assert_empty config.keys - subject["config"].keys
    read object, *config.keys.map(&:to_sym)
    object
  end
end
