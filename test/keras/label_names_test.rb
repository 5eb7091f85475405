# frozen_string_literal: true

require "test_helper"

# Strings and Symbols as the labels of a model without a FeatureSpace.
class KerasLabelNamesTest < Minitest::Test
  Keras = Tf::Keras
  TEXTS = ["win cash", "lunch today", "invoice due"].freeze
  NAMES = %w[spam home work].freeze

  def test_a_text_model_answers_with_the_names_in_every_copy
    model = text_model(3, :softmax, :sparse_categorical_crossentropy)
    model.fit(TEXTS * 4, NAMES * 4, epochs: 15, verbose: 0, class_weight: {spam: 2}, validation_data: [TEXTS, NAMES])

    assert_equal [%w[home spam work], NAMES], [model.classes, best(model)]
    assert_in_delta 1.0, model.evaluate(TEXTS, NAMES.map(&:to_sym), verbose: 0).last
    Dir.mktmpdir do |folder|
      [model.export("#{folder}/export"), model.save("#{folder}/m.keras")].each do |path|
        assert_equal NAMES, Tf.load_model(path).predict(TEXTS)[:label].value
      end
    end
  end

  def test_load_weights_takes_the_names_from_a_keras_file
    saved, named, unnamed = Array.new(3) { text_model(3, :softmax, :sparse_categorical_crossentropy) }
    saved.fit(TEXTS, NAMES, verbose: 0)
    Dir.mktmpdir do |folder|
      named.load_weights(saved.save("#{folder}/m.keras"))
      unnamed.load_weights(saved.save_weights("#{folder}/m.weights.h5"))
    end

    assert_equal [%w[home spam work], nil], [named.classes, unnamed.classes]
    assert_equal best(saved), best(named)
  end

  def test_a_dataset_is_searched_for_the_classes_that_its_first_batch_lacks
    batches = Tf::Data::Dataset.from_tensor_slices(TEXTS, NAMES).batch(1)
    model = text_model(3, :softmax, :categorical_crossentropy)
    model.fit(batches.repeat, steps_per_epoch: 30, verbose: 0)

    assert_equal NAMES, best(model)
    unknown = Tf::Data::Dataset.from_tensor_slices(%w[win], %w[other]).batch(1)
    assert_refused(/label of a sample must be one of .*got "other"/) { model.evaluate(unknown, verbose: 0) }
  end

  def test_names_in_memory_validate_a_dataset_that_has_yet_to_be_read
    pairs = Tf::Data::Dataset.from_tensor_slices(TEXTS, NAMES).batch(1)
    columns = Tf::Data::Dataset.from_tensor_slices({body: TEXTS}, NAMES).batch(1)
    space = Keras::FeatureSpace.new(body: :text).adapt(columns)
    spaced = Keras::Sequential.new([space, Keras::Layers::Dense.new(3, activation: :softmax)])
    {text_model(3, :softmax, :sparse_categorical_crossentropy) => [pairs, TEXTS.first(1)],
     spaced.compile(loss: :sparse_categorical_crossentropy) => [columns, [{body: "win"}]]}.each do |model, (data, x)|
      history = model.fit(data, validation_data: [x, %w[spam]], verbose: 0)

      assert_equal Array(model.evaluate(x, %w[spam], verbose: 0)).first, history[:val_loss].last
    end
  end

  def test_one_unit_stands_for_the_second_name_also_with_records
    model = text_model(1, :sigmoid, :binary_crossentropy)
    records = [{body: "win cash", kind: :spam}, {body: "lunch today", kind: :ham}]
    model.fit(records, :kind, epochs: 15, verbose: 0)

    assert_equal %w[spam ham], model.predict_records(records).map { _1[:label] }
  end

  def test_loaded_weights_bring_their_classes
    saved, model = Array.new(2) { text_model(3, :softmax, :sparse_categorical_crossentropy) }
    saved.fit(TEXTS * 4, NAMES * 4, epochs: 15, verbose: 0)
    model.fit(TEXTS, %w[a b c], verbose: 0)
    Dir.mktmpdir { |folder| model.load_weights(saved.save("#{folder}/m.keras")) }

    assert_equal NAMES, best(model)
  end

  def test_booleans_and_numbers_name_no_classes
    model = text_model(1, :sigmoid, :binary_crossentropy)
    [[true, false, false], [1, 0, 0]].each { |labels| model.fit(TEXTS, labels, verbose: 0) }

    assert_nil model.classes
  end

  def test_a_models_own_step_gets_the_strings
    model = Class.new(Keras::Sequential) do
      def train_step(data) = {length: Tf::Strings.length(data.last).sum}
    end.new([Keras::Input([3]), Keras::Layers::Dense.new(1)]) # The step's x need not suit the Input.
    history = model.compile.fit([[1.0], [2.0]], %w[spam ham], verbose: 0)

    assert_equal [[7], nil], [history.history["length"], model.classes]
  end

  def test_gaps_alone_name_no_classes
    model = text_model(1, :sigmoid, :binary_crossentropy)

    assert_refused(/have 0 classes/) { model.fit(TEXTS, [""] * 3, verbose: 0) }
    assert_nil model.classes
  end

  def test_mistakes_are_named
    model = text_model(3, :softmax, :sparse_categorical_crossentropy)

    assert_refused(/numbers as text, such as "1"/) { model.fit(TEXTS, %w[1 2 10], verbose: 0) }
    assert_refused(/have 2 classes.*3 output units/) { model.fit(TEXTS, %w[a b a], verbose: 0) }
    assert_raises(Tf::FailedPreconditionError) { model.evaluate(TEXTS, NAMES, verbose: 0) }
    assert_nil model.classes
  end

  private

  def text_model(units, activation, loss)
    Keras::Utils.set_random_seed(1)
    words = Keras::Layers::TextVectorization.new(output_mode: :multi_hot).adapt(TEXTS)
    layers = [Keras::Input([], dtype: :string, name: "body"), words, Keras::Layers::Dense.new(units, activation:)]
    model = Keras::Sequential.new(layers)
    model.compile(optimizer: Keras::Optimizers::Adam.new(0.2), loss:, metrics: [:accuracy])
  end

  def best(model) = model.predict(TEXTS).argmax(axis: 1).map { model.classes[_1] }
end
