# frozen_string_literal: true

require "test_helper"

class KerasMaskingTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  PADDED = [[[2.0], [4.0], [0.0]]].freeze
  MASK = [[true, true, false]].freeze

  File.foreach("#{ROOT}/test/fixtures/keras/masks.jsonl").with_index do |line, index|
    record = JSON.parse(line)
    define_method(:"test_recorded_#{index}_#{record["steps"].last["layer"]["class_name"]}") do
      model = wire(record["steps"]).tap { _1.set_weights(record["weights"]) }
      inputs = record["ids"].map { Tf.constant(_1, dtype: :float) }
      record["history"] ? check_fit(model, inputs, record) : check_outputs(model, inputs, record)
    end
  end

  def test_nested_models_and_a_subclass_carry_the_mask
    klass = Class.new(Keras::Model) do
      def build(_shape) = @parts = [Layers::Masking.new, Keras::Sequential.new([Layers::Dropout.new(0.5)])]
      def call(inputs) = @parts.reduce(inputs) { |x, part| part.call(x) }
    end
    input = Keras::Input([nil, 1])
    inner = Keras::Model.new(input, Layers::GlobalAveragePooling1D.new.call(input))
    model = Keras::Sequential.new([Keras::Input([nil, 1]), klass.new, inner])

    assert_equal [[[3.0]]] * 3, [model.call(PADDED), model.predict(PADDED), model.dup.predict(PADDED)].map(&:value)
    assert_equal [[3.0]], inner.call(PADDED, mask: MASK).value
    assert_equal [[2.0]], inner.call(PADDED).value
  end

  def test_a_saved_or_exported_model_still_masks
    model = Keras::Sequential.new([Keras::Input([nil]), Layers::Embedding.new(3, 2, mask_zero: true),
                                   Layers::GlobalAveragePooling1D.new])
    copy = Marshal.load(Marshal.dump(model))
    wanted = model.predict([[1, 2]]).value
    Dir.mktmpdir do |folder|
      model.save("#{folder}/m.keras")

      assert_close wanted, Keras.load_model("#{folder}/m.keras").predict([[1, 2, 0]])
      assert_close wanted, Tf.load_model(model.export("#{folder}/m")).predict([[1, 2, 0]])[:output_0]
      assert_close wanted, copy.predict([[1, 2, 0]])
    end
  end

  def test_a_subclass_gets_the_mask_while_it_is_wired_and_gives_its_own
    klass = Class.new(Keras::Layer) do
      def call(inputs, mask:) = inputs + Tf.expand_dims(mask.cast(:float), -1)
      def compute_mask(_inputs, mask) = Tf::Math.logical_not(mask)
    end
    model = Keras::Sequential.new([Keras::Input([3, 1]), Layers::Masking.new, klass.new])

    assert_equal [[[3], [5], [0]]], model.predict(PADDED).value
    assert_equal [[false, false, true]], mask_of(model.call(PADDED))
  end

  def test_a_subclass_keeps_the_names_for_itself_without_a_mask_in_play
    klass = Class.new(Layers::Dense) do
      def call(inputs, mask: 2.0) = super(inputs) * compute_mask(mask)
      def compute_mask(factor) = factor + 1
    end
    layer = klass.new(1, kernel_initializer: :ones)

    assert_equal [[[3]], [[5]]], [layer.call([[1]]).value, layer.call([[1]], mask: 4.0).value]
  end

  def test_an_override_as_in_keras_makes_a_mask_from_nothing
    klass = Class.new(Keras::Layer) do
      def call(inputs) = inputs
      def compute_mask(inputs, _mask = nil) = Tf.reduce_max(inputs, axis: -1) > 0
    end
    model = Keras::Sequential.new([Keras::Input([3, 1]), klass.new, Layers::GlobalAveragePooling1D.new])

    assert_equal [[3]], model.predict(PADDED).value
    assert_nil mask_of(klass.new.tap { _1.supports_masking = false }.call(PADDED))
  end

  def test_a_mask_from_a_layer_within_brings_compute_mask_into_play
    klass = Class.new(Keras::Layer) do
      def build(_shape) = @words = Layers::Embedding.new(3, 1, mask_zero: true)
      def call(inputs) = @words.call(inputs) * 2
      def compute_mask(inputs, _mask) = @words.compute_mask(inputs)
    end

    assert_equal MASK, mask_of(klass.new.call([[1, 2, 0]]))
  end

  def test_making_a_mask_leaves_the_input_alone
    layer = Class.new(Keras::Layer) do
      def call(inputs) = inputs
      def compute_mask(*) = MASK
    end.new
    layer.supports_masking = true
    input = Tf.constant(PADDED)

    assert_equal [MASK, nil], [mask_of(layer.call(input)), mask_of(input)]
  end

  def test_a_layer_that_ends_a_mask_warns_once
    layer = Layers::Flatten.new(name: "flat")
    _, warnings = capture_io { 2.times { layer.call(masked) } }

    assert_equal 1, warnings.scan(/flat .* neither uses the mask/).size
  end

  def test_softmax_gives_masked_places_nothing
    assert_equal [[0.5, 0.5, 0]], Layers::Softmax.new.call([[1, 1, 9]], mask: MASK).value
  end

  def test_a_metric_called_by_hand_leaves_masked_steps_out
    labels = [[[1.0], [1.0], [5.0]]]

    assert_close 5, Keras::Metrics::MeanSquaredError.new.call(labels, masked)
    assert_close Math.sqrt(35 / 3.0), Keras::Metrics::RootMeanSquaredError.new.call(labels, masked)
  end

  def test_attention_takes_plain_masks_and_drops_scores_only_in_training
    inputs = [Tf.zeros([1, 1, 1]), Tf.constant(PADDED)]
    layer = Layers::Attention.new(dropout: 0.9, seed: 1)

    assert_equal [[[3]]], layer.call(inputs, mask: [nil, MASK]).value
    refute_equal [[[3]]], layer.call(inputs, mask: [nil, MASK], training: true).value
  end

  def test_attention_layers_come_back_from_a_file
    input = Keras::Input([3, 1])
    steps = Layers::Attention.new(true, :concat).call([Layers::Masking.new.call(input), input])
    steps = Layers::AdditiveAttention.new.call([steps, input])
    model = Keras::Model.new(input, Layers::GroupQueryAttention.new(2, 4, 2, use_gate: true).call(steps, steps))
    Dir.mktmpdir do |folder|
      model.save("#{folder}/m.keras")

      assert_equal model.predict(PADDED), Keras.load_model("#{folder}/m.keras").predict(PADDED)
    end
  end

  def test_bad_input_is_refused
    {
      /one axis less/ => -> { Layers::BatchNormalization.new.call(PADDED, mask: [true]) },
      /\[query, value\]/ => -> { Layers::Attention.new.call(Tf.ones([1, 2, 2])) },
      /mask: must be an Array/ => -> { Layers::Attention.new.call([masked] * 2, mask: Tf.constant(MASK)) },
      /must divide/ => -> { Layers::GroupQueryAttention.new(2, 3, 2) }
    }.each { |message, call| assert_match message, assert_raises(Tf::InvalidArgumentError, &call).message }
  end

  private

  def masked = Layers::Masking.new.call(PADDED)

  def mask_of(tensor)
    found = nil
    Layers::Lambda.new { |x, mask: nil| x.tap { found = mask } }.call(tensor)
    found&.value
  end

  def wire(steps)
    results = [Keras::Input([4]), Keras::Input([4])]
    pick = ->(place) { place.is_a?(Array) ? place.map(&pick) : results[place] }
    capture_io do
      steps.each do |step|
        options = step["call"].to_h { |name, value| [name.to_sym, value == true || results[value]] }
        results << Layers.get(step["layer"]).call(*pick.call(step["arguments"]), **options)
      end
    end
    Keras::Model.new(results.first(2), results.last)
  end

  def check_outputs(model, inputs, record)
    traced = Tf.function(input_signature: [Tf::TensorSpec.new([nil, 4])] * 2) { |*x| model.call(x, training: true) }
    eager = [model.call(inputs, training: true)].flatten

    assert_equal [record["mask"]&.map { |row| row.map(&:positive?) }], [mask_of(eager.first)]
    [eager, [traced.call(*inputs)].flatten].each do |outputs|
      record["outputs"].zip(outputs) { |wanted, found| assert_close wanted, found, 1e-4 }
    end
  end

  def check_fit(model, inputs, record)
    loss = Keras::Losses::SparseCategoricalCrossentropy.new(from_logits: true, reduction: record["reduction"])
    metrics = [:sparse_categorical_accuracy]
    model.compile(optimizer: :sgd, loss:, metrics:, weighted_metrics: metrics)
    options = {epochs: 2, verbose: 0, shuffle: false, sample_weight: record["sample_weight"]}
    history = model.fit(inputs, record["labels"], **options).history

    record["history"].each { |name, values| assert_close values, history.fetch(name), 1e-4, name }
  end
end
