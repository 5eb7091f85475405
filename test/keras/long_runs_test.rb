# frozen_string_literal: true

require "test_helper"
require "support/dropped_models"

# Training beside other work, and in a process that lives long.
class KerasLongRunsTest < Minitest::Test
  include DroppedModels

  Keras = Tf::Keras
  X = Array.new(12) { [_1 / 12.0] }.freeze

  def model(rate: 0.0, loss: :mse, **options)
    Keras::Sequential.new([Keras::Input([1]), Keras::Layers::Dense.new(1, kernel_initializer: :zeros)])
                     .compile(optimizer: Keras::Optimizers::SGD.new(rate), loss:, metrics: [:mae], **options)
  end

  def evaluate(model, label) = model.evaluate(X, [label] * 12, batch_size: 1, verbose: 0)

  def test_threads_get_their_own_figures
    shared = model
    threads = (1..3).map { |label| Thread.new { Array.new(5) { evaluate(shared, label) }.uniq } }

    assert_equal [16] * 5, shared.fit(X, [4] * 12, batch_size: 1, epochs: 5, verbose: 0)[:loss]
    assert_equal [[[1, 1]], [[4, 2]], [[9, 3]]], threads.map(&:value)
  end

  def test_an_evaluation_in_a_callback_leaves_the_epoch_alone
    shared = model
    found = []
    callback = Keras::Callbacks::LambdaCallback.new(on_batch_end: proc { found << evaluate(shared, 1) })
    history = shared.fit(X, [4] * 12, batch_size: 4, callbacks: [callback], verbose: 0)

    assert_equal [[16], [[1, 1]] * 3], [history[:loss], found]
  end

  # Each step takes 1 from every weight, so all are equal between steps.
  def test_another_thread_sees_whole_steps
    layer = Class.new(Keras::Layer) do
      def build(_shape) = 8.times { add_weight(shape: [50_000], initializer: :zeros) }
      def call(inputs) = inputs + Tf.add_n(weights.map(&:sum))
    end
    shared = Keras::Sequential.new([Keras::Input([1]), layer.new])
    shared.compile(optimizer: Keras::Optimizers::SGD.new(1), loss: ->(_, p) { p })
    training = Thread.new { shared.fit(X, X, batch_size: 1, epochs: 10, verbose: 0) }
    moments = []
    moments << shared.get_weights.flat_map { [_1[0].value, _1[-1].value] }.uniq until training.join(0.001)

    assert_empty moments.reject(&:one?)
    assert_equal(-120, shared.weights.last[0].value)
  end

  def test_a_trap_may_wait_for_a_thread_that_reads_the_weights
    assert_equal 2, in_child(<<~RUBY, deadline: 60)
      model = Tf::Keras::Sequential.new([Tf::Keras::Layers::Dense.new(1)]).compile(optimizer: :sgd, loss: :mse)
      model.fit([[1.0]], [1.0], verbose: 0)
      seen = []
      trap(:USR1) { model.stop_training = (seen << Thread.new { model.get_weights }.value).size > 20 }
      Thread.new { loop { Process.kill(:USR1, Process.pid) && sleep(0.01) } }
      model.fit([[1.0]] * 100, [1.0] * 100, batch_size: 1, epochs: 10**6, verbose: 0)
      trap(:USR1, "IGNORE")
      seen.last.size
    RUBY
  end

  # An endless dataset, and the starts and ends of its passes.
  def watched_dataset
    events = []
    source = Enumerator.new do |out|
      events << :start
      loop { out << [[[1.0]], [1.0]] }
    ensure
      events << :end
    end
    [Tf::Data::Dataset.from_enumerable(source), events]
  end

  def test_a_pass_that_steps_cut_short_is_ended
    calls = {
      1 => [->(data) { model.fit(data, steps_per_epoch: 2, epochs: 3, verbose: 0) },
            ->(data) { model.evaluate(data, steps: 2, verbose: 0) }, ->(data) { model.predict(data, steps: 2) }],
      3 => [->(data) { model.fit(X, X, validation_data: data, validation_steps: 2, epochs: 3, verbose: 0) }]
    }
    calls.each do |passes, list|
      list.each do |call|
        data, events = watched_dataset
        call.call(data)

        assert_equal %i[start end] * passes, events
      end
    end
  end

  def test_steps_beyond_the_data_take_no_sample_twice
    x = [[1.0], [2.0], [7.0]]
    data = Tf::Data::Dataset.from_tensor_slices(x, [0.0, 0.0, 0.0]).batch(2)
    layers = [Keras::Input([1]), Keras::Layers::Dense.new(1, kernel_initializer: :ones)]
    net = Keras::Sequential.new(layers).compile(loss: :mse)
    history = net.fit(x, x, validation_data: data, validation_steps: 3, verbose: 0)
    whole = net.evaluate(data, verbose: 0)

    assert_equal [whole, whole], [net.evaluate(data, steps: 3, verbose: 0), history[:val_loss].last]
    assert_equal [[3, 1], [2, 1]], [3, 1].map { net.predict(data, steps: _1).shape }
  end

  def test_a_dataset_without_batches_has_no_loss
    empty = Tf::Data::Dataset.from_tensor_slices(X, X).batch(999, drop_remainder: true)

    assert_refused(/gave no batches/) { model.evaluate(empty, verbose: 0) }
    assert_refused(/gave no batches/) { model.fit(X, X, validation_data: empty, verbose: 0) }
  end

  def test_a_pass_is_ended_on_an_exception
    data, events = watched_dataset
    failing = Keras::Callbacks::LambdaCallback.new(on_batch_end: proc { raise "no" })
    assert_raises(RuntimeError) { model.fit(data, steps_per_epoch: 2, callbacks: [failing], verbose: 0) }

    assert_equal %i[start end], events
  end

  slow def test_dropped_models_leave_the_process_level
    assert_level_after_dropped_models(20)
  end

  # A fit that is planned long and stopped at once.
  def test_xla_compiles_long_fits_within_a_budget
    linux_only
    short, long, beyond = in_child(<<~RUBY)
      Tf.configure(onednn: false) # which also maps code
      Tf::Keras.const_get(:Training)::AutoStep.then { _1.send(:remove_const, :MAX_PER_PROCESS) && _1.const_set(:MAX_PER_PROCESS, 1) }
      def code_maps = File.foreach("/proc/self/maps").grep(/ r-xp 0+ 00:00 0 *$/).size
      [1, 5000, 5000].map do |epochs|
        model = Tf::Keras::Sequential.new([Tf::Keras::Layers::Dense.new(2)]).compile(optimizer: :adam, loss: :mse)
        stop = Tf::Keras::Callbacks::LambdaCallback.new(on_epoch_end: proc { model.stop_training = true })
        before = code_maps
        model.fit([[1.0]] * 40, [[1.0, 2.0]] * 40, epochs:, callbacks: [stop], verbose: 0)
        code_maps - before
      end
    RUBY

    assert_equal [0, true, 0], [short, long.positive?, beyond]
  end

  def test_dropout_draws_the_same_with_and_without_xla
    [[7, 3], [32, 128]].each do |shape|
      masks = [false, true].map do |jit_compile|
        layer = Keras::Layers::Dropout.new(0.5, seed: 1)
        function = Tf.function(jit_compile:) { |x| layer.call(x, training: true) }
        Array.new(2) { function.call(Tf.ones(shape, dtype: :float)).value }
      end

      assert_equal(*masks)
    end
  end

  def test_a_long_fit_learns_alike_with_and_without_xla
    uncompilable = ->(y, p) { ((y - p)**2) + (Tf::Strings.length(Tf.as_string(y)).cast(:float) * 0) }
    runs = [{jit_compile: false}, {}, {loss: uncompilable}].map do |options|
      trained = model(rate: 0.1, **options)
      stop = Keras::Callbacks::LambdaCallback.new(on_epoch_end: ->(epoch, _) { trained.stop_training = epoch == 3 })
      trained.fit(X, X, batch_size: 5, epochs: 5000, shuffle: false, callbacks: [stop], verbose: 0)[:loss]
    end

    runs.drop(1).each { assert_close runs.first, _1 }
  end
end
