# frozen_string_literal: true

require "test_helper"

class KerasTrainingTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  X = Array.new(40) { [(_1 % 7) / 7.0, (_1 % 5) / 5.0] }.freeze
  Y = X.map { |a, b| a > b ? 1 : 0 }.freeze

  class Scaled < Keras::Layer
    def build(shape) = @scale = add_weight(shape: shape.last(1), initializer: :ones)
    def call(inputs, training:) = (inputs * @scale).tap { add_loss(100) if training }
  end

  class Subclassed < Keras::Model
    def initialize
      super
      @stack = [Scaled.new, Layers::Dense.new(1, activation: :sigmoid)]
    end

    def call(inputs) = @stack.reduce(inputs) { |x, layer| layer.call(x) }
  end

  def setup = Tf::Random.set_seed(1)
  def teardown = Tf::Random.set_seed(nil)

  def classifier(**options)
    Keras::Sequential.new([Layers::Dense.new(8, activation: :tanh), Layers::Dense.new(2, activation: :softmax)])
                     .compile(optimizer: Keras::Optimizers::Adam.new(0.1), loss: :sparse_categorical_crossentropy,
                              metrics: [:accuracy], jit_compile: false, **options)
  end

  def fit(model, *data, **options) = model.fit(*(data.empty? ? [X, Y] : data), verbose: 0, **options)

  def test_it_learns_alike_compiled_traced_and_eager
    histories = [{jit_compile: true}, {}, {run_eagerly: true}].map do |options|
      Tf::Random.set_seed(1)
      fit(classifier(**options), epochs: 15, batch_size: 16, validation_split: 0.2).history
    end

    assert_equal %w[loss accuracy val_loss val_accuracy], histories.first.keys
    assert_operator histories.first[:accuracy].last, :>, 0.9
    histories.drop(1).each { assert_close histories.first[:val_loss], _1[:val_loss], 1e-3 }
  end

  def test_datasets_give_what_tensors_give
    dataset = Tf::Data::Dataset.from_tensor_slices(X, Y).batch(16)
    streamed = Tf::Data::Dataset.from_enumerable(X.zip(Y)).batch(16)
    runs = [[[X, Y], {batch_size: 16, shuffle: false}], [[dataset], {}], [[streamed], {}],
            [[dataset.repeat], {steps_per_epoch: 3}]]
    losses = runs.map do |data, options|
      Tf::Random.set_seed(1)
      fit(classifier, *data, epochs: 2, **options)[:loss]
    end

    losses.each { assert_close losses.first, _1 }
    assert_refused(/never ends; pass steps_per_epoch/) { fit(classifier, dataset.repeat) }
  end

  def test_class_weights_are_sample_weights
    by_class, by_sample = [{class_weight: {1 => 3}}, {sample_weight: Y.map { (_1 * 2) + 1 }}].map do |options|
      Tf::Random.set_seed(1).then { fit(classifier, **options)[:loss] }
    end

    assert_close by_sample, by_class
  end

  def test_a_short_last_batch_counts_by_its_size
    model = classifier

    assert_close model.evaluate(X, Y, batch_size: 40, verbose: 0), model.evaluate(X, Y, batch_size: 33, verbose: 0)
    assert_close model.call(X), model.predict(X, batch_size: 7)
  end

  def test_frozen_layers_stay_as_they_are
    model = classifier.tap { fit(_1) }
    model.layers.first.trainable = false
    before = model.get_weights
    fit(model)
    unchanged = before.zip(model.get_weights).map { |old, new| old == new }

    assert_equal [true, true, false, false], unchanged
  end

  def test_a_subclass_gets_training_and_its_added_loss
    metrics = [:accuracy, ->(y, p) { (y - p).abs }]
    model = Subclassed.new.compile(optimizer: :sgd, loss: :binary_crossentropy, metrics:)

    assert_operator fit(model)[:loss].first, :>, 100
    assert_operator model.evaluate(X, Y, verbose: 0, return_dict: true)[:loss], :<, 2
    assert_equal [[2], [2, 1], [1]], model.trainable_weights.map(&:shape)
  end

  def test_a_validation_split_must_leave_samples_on_both_sides
    [1, -0.5, Float::NAN, Float::INFINITY].each do |validation_split|
      assert_refused(/leaves no samples/) { fit(classifier, validation_split:) }
    end
  end

  def test_a_subclass_may_use_ordinary_names_but_not_a_hook_that_is_never_called
    ordinary = Class.new(Subclassed) { %i[step logs forward train measure].each { define_method(_1) { raise } } }
    overriding = Class.new(Subclassed) { def predict_step(_data) = nil }

    assert_equal 1, ordinary.new.compile(loss: :mse).fit(x: X, y: Y, verbose: 0, validation_split: nil).epoch.size
    assert_refused(/overriding predict_step/, Tf::UnimplementedError) { overriding.new.compile(loss: :mse) }
    assert_refused(/only inside call/, Tf::FailedPreconditionError) { Scaled.new.add_loss(1) }
  end

  def test_a_layer_that_is_added_later_takes_part
    input = Keras::Input([1])
    model = Keras::Sequential.new([Keras::Model.new(input, (input * 2) + 1)])
    before = model.predict([[1]])

    assert_equal [[[3]], [[-3]]], [before.value, model.add(Layers::Rescaling.new(-1)).predict([[1]]).value]
  end

  def test_dropout_is_for_training_only
    dropout = Layers::Dropout.new(0.75)

    assert_equal [[1], [0, 4]], [false, true].map { dropout.call([[1.0] * 99], training: _1).value.flatten.uniq.sort }
  end

  def test_normalization_adapts_to_batches
    layer = Layers::Normalization.new.adapt(Tf::Data::Dataset.from_tensor_slices(X).batch(9))

    assert_close [[0.0, 0.0], [1.0, 1.0]], Tf.stack(Tf::NN.moments(layer.call(X), 0)), 1e-5
  end

  def test_initializers_have_keras_s_spread
    spreads = {glorot_uniform: 0.1, glorot_normal: 0.1, he_normal: 0.02**0.5, lecun_uniform: 0.1, orthogonal: 0.1}
    spreads.each do |name, stddev|
      assert_in_delta stddev, Tf::Math.reduce_std(Keras::Initializers.get(name).call([100, 100])).to_f, 0.003, name
    end
  end

  def test_mistakes_are_named
    assert_refused(/call compile/, Tf::FailedPreconditionError) { Subclassed.new.fit(X, Y) }
    assert_refused(/no "adem".*Adam/, Tf::NotFoundError) { classifier(optimizer: "adem") }
    assert_refused(/first dimensions must agree/) { fit(classifier, X, Y.first(9)) }
    assert_refused(/labels run from 0 to 2.*2 classes/) { fit(classifier(jit_compile: true), X, Y.map { _1 * 2 }) }
    assert_refused(/use the sparse form/) { fit(classifier(loss: :categorical_crossentropy)) }
    assert_refused(/Dense has no option unit:/) { Layers::Dense.new(1, unit: 1) }
    assert_refused(/only autocast: true/, Tf::UnimplementedError) { Layers::Embedding.new(2, 2, autocast: false) }
    assert_refused(/expected shape \[nil, 3\], got \[1, 2\]/) do
      Keras::Sequential.new([Keras::Input([3])]).predict([[1, 2]])
    end
  end

  def test_a_log_gets_one_line_an_epoch_and_a_terminal_a_bar
    log, = capture_io { classifier.fit(X, Y, epochs: 2) }
    terminal, = capture_io do
      $stdout.define_singleton_method(:tty?) { true }
      classifier.fit(X, Y, callbacks: [Keras::Callbacks::LambdaCallback.new(on_batch_end: proc { sleep 0.11 })])
    end

    assert_match(%r{\A(Epoch \d/2 - 2/2 steps - [\d.]+s - loss: [\d.]+ - accuracy: [\d.]+\n){2}\z}, log)
    assert_match(%r{\r.*1/2 steps \[={10} {10}\] - [\d.]+s left - loss}, terminal)
  end

  def test_summary
    output, = capture_io { classifier.build([nil, 200]).summary }

    assert_match(/\(Dense\) +\[nil, 8\] +1,608\n.*Total params: 1,626/m, output)
  end

  def test_early_stopping_goes_back_to_the_best_epoch
    model = classifier
    stopper = Keras::Callbacks::EarlyStopping.new(patience: 2, restore_best_weights: true)
    opposite = [X, Y.map { 1 - _1 }]
    losses = fit(model, epochs: 30, validation_data: opposite, callbacks: [stopper])[:val_loss]

    assert_equal losses.index(losses.min) + 3, losses.size
    assert_close losses.min, model.evaluate(*opposite, verbose: 0).first
    assert_refused(/monitors val_loss/) { fit(model, callbacks: [stopper]) }
  end

  def test_callbacks_that_write_and_that_set_the_rate
    Dir.mktmpdir do |folder|
      callbacks = [Keras::Callbacks::ModelCheckpoint.new("#{folder}/100%-{epoch:02d}.keras"),
                   Keras::Callbacks::TensorBoard.new("#{folder}/logs"),
                   Keras::Callbacks::LearningRateScheduler.new { |_, rate| rate / 2 },
                   Keras::Callbacks::ReduceLROnPlateau.new(patience: 1, min_delta: 9)]
      model = classifier.tap { fit(_1, epochs: 2, validation_split: 0.5, callbacks:) }

      assert_equal %w[100%-01.keras 100%-02.keras logs], Dir.children(folder).sort
      assert_includes File.binread(Dir.glob("#{folder}/logs/validation/events.*").first), "epoch_accuracy"
      assert_close 0.0025, model.optimizer.learning_rate
    end
  end

  def test_the_earlier_gems_mean
    mean = Keras::Metrics::Mean.new.tap { _1.update_state([1, 3, 5, 7]) }

    assert_equal [4, 0], [mean.result.value, mean.tap(&:reset_states).result.value]
  end

  # A step that left the length open would run a loop, which has no gradient.
  def test_sequences_of_many_lengths_train_without_a_warning
    model = Keras::Sequential.new([Keras::Input([nil, 1]), Keras::Layers::GRU.new(1)]).compile(loss: :mse)

    assert_silent { (1..6).each { |length| model.train_on_batch(Tf.ones([2, length, 1]), [0, 1]) } }
    assert_equal 6, model.optimizer.iterations.value
  end
end
