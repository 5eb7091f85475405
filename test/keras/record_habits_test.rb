# frozen_string_literal: true

require "test_helper"
require "csv"
require "set"
require_relative "../support/record_models"

# Records as apps have them, and models that are adapted, compiled or loaded again.
class KerasRecordHabitsTest < Minitest::Test
  include RecordModels

  def test_numbers_may_come_as_a_form_has_them
    churn = model
    typed = [{age: 31.5, plan: "pro", seats: 3, trial: true}]
    form = [{"age" => "31.5", "plan" => "pro", "seats" => "3", "trial" => "true"}]

    assert_equal churn.predict_records(typed), churn.predict_records(form)
    ["1,5", "0x1f", "1_0", "1e99", "3 years"].each do |age|
      assert_refused(/age of record 0 must be a finite number/) { churn.predict_records([{age:}]) }
    end
    assert_refused(/at most 2\*\*53/) { churn.predict_records([{seats: ((2**53) + 1).to_s}]) }
  end

  def test_any_enumerable_and_validation_records
    queue = USERS.dup
    once = Enumerator.new { |out| out << queue.shift while queue.any? }
    runs = [[USERS, [USERS.first(2), :churned]], [once, USERS.first(2)], [USERS.to_set, USERS.lazy.take(2)]]
    histories = runs.map do |records, validation_data|
      setup
      model.fit(records, :churned, validation_data:, epochs: 2, verbose: 0).history
    end

    assert_equal [histories.first] * 3, histories
    assert_equal [60, 1], model.predict(USERS.lazy).shape
    assert_equal [1, 1], model.call(CSV.parse("age,plan,seats,trial\n31,pro,3,true\n", headers: true)).shape
    assert_refused(/there are no records/) { model.fit([], :churned) }
    assert_refused(/never end/) { model.fit(USERS.cycle, :churned) }
    assert_refused(/never end/) { model.predict(USERS.cycle) }
  end

  def test_adapt_does_not_reorder_categories_under_a_model
    features = model.layers.first

    assert_raises(Tf::FailedPreconditionError) { features.adapt(USERS + [USERS.first]) }
    assert_same features, features.adapt(USERS.map { _1.merge(age: 1) })
  end

  def test_a_model_may_have_its_own_method_named_classes
    own = Keras::Sequential.new([Keras::Input([1]), Dense.new(1)])
    own.define_singleton_method(:classes) { 10 }

    Dir.mktmpdir { |folder| assert_nil Keras.load_model(own.save("#{folder}/m.keras")).classes }
  end

  def test_load_weights_keeps_the_places_of_categories_and_classes
    churn = trained(model, USERS, :churned, epochs: 1)
    reordered = model(first: space(USERS + [USERS.first]))
    Dir.mktmpdir do |folder|
      file = churn.save("#{folder}/m.keras")

      assert_same_answers churn.predict_records(ODD), model.load_weights(file).predict_records(ODD)
      error = assert_raises(Tf::InvalidArgumentError) { reordered.load_weights(file) }

      assert_match(/other categories of plan/, error.message)
    end
  end

  def test_the_threshold_follows_the_latest_loss
    churn = trained(compiled(Keras::Sequential.new([space, Dense.new(1)]), :mse), USERS, :churned, epochs: 1)
    trained(compiled(churn, Keras::Losses::BinaryCrossentropy.new(from_logits: true)), USERS, :churned, epochs: 1)
    kernel, = churn.get_weights
    churn.set_weights([Tf.zeros_like(kernel), [0.25]])

    assert_equal [true] * 3, labels(churn)
  end

  def test_a_sigmoid_output_is_read_as_a_probability_whatever_the_loss_says
    churn = Keras::Sequential.new([space, Dense.new(1, :sigmoid)])
    trained(compiled(churn, Keras::Losses::BinaryCrossentropy.new(from_logits: true)), USERS, :churned, epochs: 1)
    churn.set_weights([Tf.zeros_like(churn.get_weights.first), [-1.0]])

    assert_equal [false] * 3, labels(churn)
  end

  def test_an_own_step_takes_records
    own = model
    own.define_singleton_method(:train_step) { |(x, y)| {loss: (call(x) * 0).sum + Tf.cast(y, :float).sum} }

    assert_equal [20.0], own.fit(USERS, :churned, batch_size: 60, verbose: 0).history["loss"]
  end
end
