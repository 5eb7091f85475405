# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

class KerasComputeLossTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers
  RECORD = JSON.load_file("#{ROOT}/test/fixtures/keras/curves.json")
  X = [[0.0, 1], [1, 0], [1, 1], [2, 1]].freeze
  Y = [[1.0], [2], [3], [5]].freeze
  FIT = {epochs: 2, batch_size: 2, shuffle: false, verbose: 0, validation_data: [X, Y]}.freeze

  class Usual < Keras::Model
    def initialize
      super()
      @dense = Layers::Dense.new(1, kernel_initializer: :ones, kernel_regularizer: :l2, activity_regularizer: :l1)
    end

    def call(inputs) = @dense.call(inputs)
  end

  class OwnSteps < Usual
    def train_step((x, y, sample_weight))
      tape = Tf::GradientTape.new
      y_pred = tape.record { call(x, training: true) }
      loss = tape.record { compute_loss(y:, y_pred:, sample_weight:) }
      optimizer.apply(tape.gradient(loss, trainable_weights), trainable_weights)
      metrics.first.update_state(loss)
      compute_metrics(x, y, y_pred, sample_weight)
    end

    def test_step((x, y))
      y_pred = call(x)
      metrics.first.update_state(compute_loss(x, y, y_pred))
      compute_metrics(y:, y_pred:)
    end
  end

  # As in test/oracle/record_keras_curves.py.
  class Overriding < Keras::Model
    def initialize
      super()
      @near = Layers::Dense.new(3, kernel_initializer: :ones, kernel_regularizer: :l2, activity_regularizer: :l1)
      @far = Layers::Dense.new(3, kernel_initializer: :zeros)
      @gap = Keras::Metrics::Mean.new(name: "gap")
    end

    def call(x) = {far: @far.call(x), near: @near.call(x)}

    def compute_loss(x, y, y_pred, sample_weight, training:)
      gap = Tf.square(y_pred[:near] - x).mean
      @gap.update_state(gap)
      super + (gap * (training ? 0.5 : 0.1))
    end
  end

  def history(klass, **mode)
    model = klass.new.compile(optimizer: :adam, loss: :mse, metrics: [:mae], weighted_metrics: [:mae], **mode)
    model.fit(X, Y, sample_weight: [1, 2, 0, 3], **FIT).history
  end

  def assert_history(expected, found)
    assert_equal expected.keys.sort, found.keys.sort
    expected.each { |name, values| assert_close values, found[name], 1e-4, name }
  end

  def test_steps_that_call_them_train_as_the_usual_ones_do
    expected = history(Usual)

    [{}, {run_eagerly: true}, {jit_compile: true}].each { assert_history expected, history(OwnSteps, **_1) }
  end

  def test_an_override_trains_as_in_python
    labels, x = RECORD["batches"].first
    y = {near: labels, far: x}
    model = Overriding.new.compile(optimizer: :sgd, loss: {near: :mse, far: :mae}, loss_weights: {far: 2},
                                   weighted_metrics: {far: [:mse]})
    found = model.fit(x, y, **FIT, batch_size: 4, sample_weight: RECORD["weights"], validation_data: [x, y])

    assert_history RECORD["overriding"], found.history
  end

  def test_no_step_leaves_the_losses_of_its_trace_behind
    [OwnSteps, Class.new(Usual) { def compute_loss(...) = super * 1 }].each do |klass|
      model = klass.new.compile(loss: :mse)
      model.train_on_batch(X, Y)
      model.predict(X)

      assert_close [Tf.square(model.weights.first).sum.value * 0.01], model.losses.map(&:value)
    end
  end

  class Adding < Keras::Layer
    def call(x) = x.tap { add_loss(x.mean) }
  end

  # Its step runs the block on a batch of x, and logs the loss.
  class InParts < Keras::Model
    def initialize(&calls)
      super()
      @calls = calls
      @encoder = Keras::Sequential.new([Keras::Input([1]), Adding.new])
      @decoder = Adding.new
    end

    def call(x) = @decoder.call(@encoder.call(x) * 10)
    def train_step(x) = {loss: compute_loss(x, x, x.tap { instance_exec(x, &@calls) })}
  end

  def test_a_step_gets_the_losses_of_the_latest_call_of_each_layer_within_it
    {proc {} => 0, proc { @encoder.call(_1) } => 2, proc { @decoder.call(@encoder.call(_1) * 3) } => 8,
     proc { [call(_1 * 5), call(_1)] } => 22, proc { [call(_1), @encoder.call(_1 * 2)] } => 24}.each do |calls, loss|
      [false, true].each do |run_eagerly|
        model = InParts.new(&calls).compile(loss: :mse, run_eagerly:)
        model.call([[700.0]])

        assert_equal loss, model.train_on_batch([[2.0]])
      end
    end
  end

  def test_a_compute_metrics_without_all_parameters_is_not_called
    klass = Class.new(Usual) { def compute_metrics(x, y, y_pred) = raise("it was called with #{[x, y, y_pred]}") }

    assert_output(nil, /only if its parameters are/) { assert_history history(Usual), history(klass) }
  end

  def test_an_override_takes_its_arguments_in_any_way
    expected = history(Usual)
    [Class.new(Usual) { def compute_loss(...) = super * 1 },
     Class.new(Usual) { def compute_loss(x, y, y_pred, sample_weight, training) = super * 1 },
     Class.new(Usual) { def compute_loss(y_pred:, **) = super * 1 },
     Class.new(Usual) { def compute_loss(_x, y, y_pred, sample_weight: nil) = super(y:, y_pred:, sample_weight:) },
     Class.new(Usual) { def compute_metrics(*) = super.to_h }].each do |klass|
      assert_history expected, history(klass, run_eagerly: true)
    end
  end

  def test_an_override_needs_neither_a_compiled_loss_nor_labels
    klass = Class.new(Usual) do
      def compute_loss(x, _y, y_pred) = (y_pred - x).mean
      def compute_metrics(x, y, y_pred, _sample_weight) = super.merge(highest: y_pred.max, across: x.max)
    end

    assert_close [0.875, 3, 2], klass.new.compile.evaluate(X, verbose: 0)
    assert_refused(/takes no sample_weight/) { klass.new.compile.train_on_batch(X, sample_weight: [1, 1, 1, 2]) }
  end

  def test_a_loop_of_ones_own_calls_them
    input = Keras::Input([1])
    model = Keras::Model.new(input, {a: input, b: input * 2}).compile(loss: %i[mae mse], metrics: {b: :mae})
    y = {a: [[0.0]], b: [[0.0]]}

    assert_equal 38, checked(model, :compute_loss, y:, y_pred: {b: [[6.0]], a: [[2.0]]}).value
    figures = checked(model, :compute_metrics, y:, y_pred: model.call([[1.0]])).transform_values(&:value)

    assert_equal({"loss" => 0, "a_loss" => 2, "b_loss" => 36, "b_mae" => 2}, figures.to_h)
    assert_refused(/no labels for b/) { model.compute_loss(y: y.slice(:a), y_pred: y) }
    assert_refused(/y_pred has 1 tensors/) { model.compute_loss(y:, y_pred: [[1.0]]) }
    assert_refused(/no predictions/) { model.compute_loss(y:) }
  end

  def test_without_compile_the_loss_is_that_of_the_layers
    model = Usual.new.tap { _1.call([[1.0, 2]]) }

    assert_close 0.05, model.compute_loss
    assert_raises(Tf::FailedPreconditionError) { model.compute_metrics }
    assert_refused(/there is no loss/) { Keras::Sequential.new.compute_loss }
  end

  def test_a_subclass_keeps_the_names_for_other_purposes
    klass = Class.new(Usual) do
      def compute_metrics(y, y_pred) = raise("it was called with #{y} and #{y_pred}")

      private

      def compute_loss(*) = raise("it was called")
    end

    assert_silent { assert_history history(Usual), history(klass) }
  end

  def test_methods_that_miss_the_form
    renamed = Class.new(Usual) { def compute_metrics(_inputs, _labels, _outputs) = {} }
    helper = Class.new(Usual) { def compute_loss(batch) = batch }
    no_tensor = Class.new(Usual) { def compute_loss(*) = nil }

    assert_output(nil, /compute_metrics only if its parameters are/) { renamed.new.compile }
    assert_refused(/its parameters must be \(x, y, y_pred/) { helper.new.compile }
    assert_refused(/must return a tensor/) { no_tensor.new.compile.train_on_batch(X) }
  end
end
