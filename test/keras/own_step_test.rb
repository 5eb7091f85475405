# frozen_string_literal: true

require "test_helper"

class KerasOwnStepTest < Minitest::Test
  Keras = Tf::Keras
  X = [[0.0, 1], [1, 0], [1, 1], [2, 1]].freeze
  Y = [[1.0], [2], [3], [5]].freeze

  class Usual < Keras::Model
    def initialize
      super()
      @dense = Keras::Layers::Dense.new(1, kernel_initializer: :ones)
    end

    def call(inputs) = @dense.call(inputs)
  end

  # Does by hand what `loss: :mse` does.
  class ByHand < Usual
    def initialize
      super
      @tracker = Keras::Metrics::Mean.new(name: "loss")
    end

    def train_step((x, y))
      tape = Tf::GradientTape.new
      loss = tape.record { Tf.square(call(x) - y).mean }
      optimizer.apply(tape.gradient(loss, trainable_weights), trainable_weights)
      {loss: @tracker.call(loss)}
    end
  end

  # Has no `call`, and notes what it is given.
  class Listener < Keras::Model
    attr_reader :given

    def train_step(data)
      @given = data
      {answer: 42}
    end
    alias test_step train_step
  end

  def test_it_trains_as_the_usual_step_does
    options = {epochs: 3, batch_size: 2, shuffle: false, verbose: 0, validation_data: [X, Y]}
    expected = Usual.new.compile(optimizer: :adam, loss: :mse).fit(X, Y, **options)
    [{}, {run_eagerly: true}, {jit_compile: true}].each do |mode|
      history = ByHand.new.compile(optimizer: :adam, loss: :mse, **mode).fit(X, Y, **options)

      %i[loss val_loss].each { |name| assert_close expected[name], history[name] }
    end
  end

  def test_an_evaluation_within_an_epoch_leaves_its_figures_alone
    plain, disturbed = Array.new(2) { ByHand.new.compile(optimizer: :sgd, loss: :mse) }
    evaluate = ->(*) { disturbed.evaluate(X, Y, verbose: 0) }
    evaluating = Keras::Callbacks::LambdaCallback.new(on_train_batch_end: evaluate)
    options = {batch_size: 1, shuffle: false, verbose: 0}

    assert_equal plain.fit(X, Y, **options)[:loss], disturbed.fit(X, Y, callbacks: [evaluating], **options)[:loss]
  end

  def test_the_step_gets_the_data_as_it_was_given
    model = Listener.new.compile(run_eagerly: true)

    assert_equal 42, model.train_on_batch(X)
    assert_equal X, model.given.value
    model.evaluate({a: X}, Y, sample_weight: [1, 2, 3, 4], verbose: 0)

    assert_equal [X, Y, [1, 2, 3, 4]], [model.given[0][:a].value, *model.given.drop(1).map(&:value)]
    columns = Tf::Data::Dataset.from_tensor_slices(Array.new(4) { Tf.constant(Y) }).batch(4)

    assert_equal [42], model.fit(columns, verbose: 0)[:answer]
    assert_equal [Y] * 4, model.given.map(&:value)
  end

  def test_a_copy_trains_by_itself
    model = ByHand.new.compile(optimizer: :sgd)
    model.train_on_batch(X, Y)
    losses = [model.dup, model].map { _1.train_on_batch(X, Y) }

    assert_equal(*losses)
  end

  def test_steps_that_leave_out_what_compile_was_given_warn_once
    model = Listener.new.compile(metrics: [:mae], run_eagerly: true)

    assert_output(nil, /train_step does not use the metrics: of compile/) { model.train_on_batch(X) }
    assert_silent { model.train_on_batch(X) }
  end

  def test_refusals
    silent = Class.new(Usual) { def train_step(_data) = nil }

    assert_refused(/must return a Hash/) { silent.new.compile.train_on_batch(X) }
    assert_refused(/class_weight/) { ByHand.new.compile.train_on_batch(X, Y, class_weight: {1 => 2}) }
    assert_refused(/there is no loss/) { ByHand.new.compile.evaluate(X, Y, verbose: 0) }
  end
end
