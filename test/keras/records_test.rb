# frozen_string_literal: true

require "test_helper"
require_relative "../support/record_models"

# Models that take records, from `fit` to a loaded export.
class KerasRecordsTest < Minitest::Test
  include RecordModels

  def test_every_copy_answers_alike
    churn = trained(model, USERS, :churned, validation_split: 0.2)
    answers = churn.predict_records(ODD)

    assert_equal [[false, true], [true, false, false]], [churn.classes, labels(churn)]
    assert_equal answers[1], answers[2]
    assert_empty churn.predict_records([])
    assert_equal answers.map { [_1["score"]] }, churn.predict(ODD).value
    Dir.mktmpdir { |folder| copies(churn, folder).each { assert_same_answers answers, _1.predict_records(ODD) } }
    assert_equal [4, 1], Keras.clone_model(churn).predict(ODD).shape
    assert_output(/FeatureSpace/) { churn.summary }
  end

  def test_a_functional_model_with_named_classes
    features = space
    output = Dense.new(3, activation: :softmax, name: "score").call(features.get_encoded_features)
    tiers = compiled(Keras::Model.new(features.get_inputs, output), :sparse_categorical_crossentropy)
    trained(tiers, USERS, USERS.map { _1[:tier] }, class_weight: {low: 2}, validation_data: [USERS, :tier])

    assert_equal [%w[low mid top]] * 2, [tiers.classes, labels(tiers)]
    Dir.mktmpdir do |folder|
      copies(tiers, folder).each { assert_same_answers tiers.predict_records(ODD), _1.predict_records(ODD) }
    end
    assert_refused(/label of record 0 must be one of .*got :new/) { tiers.evaluate(USERS.first(1), [:new], verbose: 0) }
  end

  def test_a_sequential_may_start_with_one_that_has_a_space
    churn = trained(model(first: Keras::Sequential.new([space, Dense.new(2)])), USERS, :churned, epochs: 1)
    loaded = Dir.mktmpdir { |folder| Keras.load_model(churn.save("#{folder}/m.keras")) }

    assert_same_answers churn.predict_records(ODD), loaded.predict_records(ODD)
  end

  def test_lite_fills_gaps_too
    numbers = Keras::FeatureSpace.new(age: :float_normalized, seats: :integer_categorical).adapt(USERS)
    churn = trained(model(first: numbers), USERS, :churned, epochs: 1)
    Dir.mktmpdir do |folder|
      Tf::Lite.convert(churn, "#{folder}/m.tflite")

      assert_same_answers churn.predict_records(ODD), Tf.load_model("#{folder}/m.tflite").predict_records(ODD)
    end
  end

  def test_a_subclass_and_logits
    klass = Class.new(Keras::Model) do
      def initialize(space)
        super()
        @space = space
        @dense = Dense.new(1)
      end

      def call(inputs) = @dense.call(@space.call(inputs))
    end
    own = compiled(klass.new(space), Keras::Losses::BinaryCrossentropy.new(from_logits: true))
    trained(own, USERS, :churned, epochs: 1)
    answers = Dir.mktmpdir { Tf.load_model(own.export(_1)).predict_records(USERS) }

    assert_equal answers.map { _1[:output_0] > 0 }, labels(own, USERS)
  end

  def test_a_dataset_of_columns_trains_as_records_do
    columns = %i[id plan trial].to_h { |key| [key, Tf.constant(USERS.map { _1[key] })] }
    columns.update(%i[age seats].to_h { |key| [key, Tf.constant(USERS.map { (_1[key] || Float::NAN).to_f })] })
    rows = Dataset.from_tensor_slices(columns, Tf.constant(USERS.map { _1[:tier].name }))
    sources = [[USERS, :tier], [rows], [rows.batch(32)], [Dataset.from_records(USERS, label: :tier).batch(32)]]
    models = sources.map do |data|
      setup
      trained(model(3, :categorical_crossentropy, first: space(data.first)), *data, shuffle: false, epochs: 2)
    end

    models.each { assert_same_answers models.first.predict_records(ODD), _1.predict_records(ODD) }
    assert_equal models.first.evaluate(USERS, :tier, verbose: 0), models.first.evaluate(rows, verbose: 0)
    assert_equal models.first.predict(USERS), models.first.predict(rows)
    assert_equal %w[age plan seats trial], Keras::FeatureSpace.infer(rows).features.keys
  end

  def test_classes_are_found_beyond_the_first_batch
    sorted = Dataset.from_records(USERS.sort_by { _1[:tier] }, label: :tier).batch(10)

    assert_equal %w[low mid top], trained(model(3, :sparse_categorical_crossentropy), sorted, epochs: 1).classes
  end

  def test_structs_and_a_space_that_is_adapted_later
    user = Struct.new(*USERS.first.keys, keyword_init: true)
    structs = USERS.map { user.new(**_1) }
    late = Keras::FeatureSpace.new(plan: :string_categorical)
    churn = model(first: late)

    assert_raises(Tf::FailedPreconditionError) { churn.predict(structs) }
    late.adapt(structs)

    assert_equal [true, false, false], labels(trained(churn, structs, :churned), structs.first(3))
  end

  def test_wrong_records_are_named
    churn = model
    good = USERS.first
    Dir.mktmpdir do |folder|
      [churn, Tf.load_model(churn.export(folder))].each do |one|
        assert_refused(/age of record 300 must be a finite number, got "old"/) do
          one.predict_records([*[good] * 300, {age: "old"}])
        end
        assert_refused(/plan of record 1 must be text.*Date/) { one.predict_records([good, {plan: Date.new}]) }
        assert_refused(/no record has "age"; record 0 has agee/) do
          one.predict_records([{agee: 3, **good.except(:age)}])
        end
        assert_refused(/put a single record in an Array/) { one.predict_records(good) }
        assert_refused(/record 1 must be a Hash/) { one.predict_records([good, nil]) }
      end
    end
  end

  def test_wrong_labels_are_named
    assert_refused(/labels have 3 classes/) { model.fit(USERS, :tier) }
    assert_refused(/record 1 has no label/) { model.fit(USERS.first(2), [true, nil]) }
    assert_refused(/no record has "churn"/) { model.fit(USERS, :churn) }
    assert_refused(/trial is both the label and a feature/) { model.fit(USERS, :trial) }
    leaking = model(first: Keras::FeatureSpace.infer(USERS).adapt(USERS))

    assert_refused(/churned is both the label and a feature/) { leaking.fit(USERS, USERS.map { _1[:churned] ? 1 : 0 }) }
  end

  def test_a_model_without_a_space_takes_records_but_no_gaps
    inputs = {a: Keras::Input([1]), b: Keras::Input([2])}
    plain = Keras::Model.new(inputs, {sum: inputs[:a] + inputs[:b]}).compile(loss: :mse)

    assert_equal [{"sum" => [3.0, 4.0]}], plain.predict_records([{a: 1, b: [2, 3]}])
    assert_refused(/a of record 0 has no value/) { plain.predict_records([{a: nil, b: [2, 3]}]) }
    assert_refused(/b of record 0 must be an Array of 2/) { plain.predict_records([{a: 1, b: 2}]) }
    assert_refused(/has NaN in sample 0/) { plain.fit([{a: nil, b: [2, 3]}], [[1, 2]]) }
    assert_refused(/make a FeatureSpace its first layer/) { Keras::Sequential.new([Dense.new(1)]).predict(USERS) }
  end

  def test_from_records_gives_each_column_one_dtype
    rows = Dataset.from_records([{a: 1, b: 1, c: true, d: Date.new(2020, 1, 2)}, {"a" => 2, c: nil, e: :x}])

    assert_equal({a: :int64, b: :float, c: :string, d: :string, e: :string},
                 rows.element_spec.transform_values(&:dtype))
    assert_equal [["true", ""], ["2020-01-02", ""]], rows.batch(2).first.values_at(:c, :d).map(&:value)
    assert_refused(/a of record 1 must be a number, got "x"/) { Dataset.from_records([{a: 1}, {a: "x"}]).first }
  end
end
